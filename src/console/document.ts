const ICON = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><circle cx='1' cy='1' r='1' fill='%239fb4e8'/></svg>`;

/** The page's skeleton. Nothing that a script or a model wrote ever goes into it. */
export function documentFor(token: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Nacre</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<link rel="stylesheet" href="/page.css?token=${token}">
<script type="module" src="/page.js?token=${token}"></script>
</head>
<body>
<header>
  <h1>Nacre</h1>
  <span id="form" class="tag" hidden></span>
  <span id="place"></span>
  <span id="connection" role="status">Connecting</span>
</header>
<main>
  <section id="runs" aria-label="Runs" tabindex="0">
    <div id="run-list"></div>
    <p class="empty">Commands appear here as they run.</p>
  </section>
  <section id="questions" aria-label="Waiting for approval" aria-live="assertive"></section>
  <form id="box">
    <textarea id="script" rows="1" aria-label="Command" placeholder="Run a command" spellcheck="false" autocapitalize="off"></textarea>
    <button class="primary">Run</button>
  </form>
  <p id="problem" role="alert"></p>
</main>
<aside>
  <section aria-labelledby="jobs-title">
    <h2 id="jobs-title">Jobs</h2>
    <ul id="jobs"></ul>
    <p class="empty">Nothing is running.</p>
  </section>
  <section id="changes" aria-labelledby="changes-title" hidden>
    <h2 id="changes-title">Changes</h2>
    <p id="branch"></p>
    <div id="diff"></div>
    <p class="empty">The worktree has no changes.</p>
  </section>
</aside>
</body>
</html>`;
}

export const PAGE_STYLES = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f9, #0e1014);
  --surface: light-dark(#ffffff, #16181d);
  --text: light-dark(#1d2129, #e3e6ec);
  --muted: light-dark(#5f6877, #98a1b0);
  --line: light-dark(#dfe2e9, #282c35);
  --accent: light-dark(#3b55d9, #93a8ff);
  --caution: light-dark(#a86a00, #e8b44a);
  --good: light-dark(#1a7f37, #5ed286);
  --bad: light-dark(#c62828, #ff7b72);
  --mono: 12.5px / 19px ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
h1, h2, h3, p, ul, pre { margin: 0; }
body {
  display: grid;
  grid-template: auto minmax(0, 1fr) / minmax(0, 1fr) clamp(280px, 32vw, 520px);
  height: 100dvh;
  margin: 0;
  background: var(--page);
  color: var(--text);
  font: 14px / 1.45 system-ui, sans-serif;
}
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }

header { grid-column: 1 / -1; display: flex; align-items: center; gap: 12px; padding: 11px 20px; background: var(--surface); border-bottom: 1px solid var(--line); }
h1 { display: flex; align-items: center; gap: 9px; font-size: 16px; }
h1::before {
  content: "";
  width: 20px;
  height: 20px;
  border-radius: 50%;
  background: radial-gradient(circle at 32% 28%, #fff, transparent 55%), conic-gradient(#9fb4e8, #a9e0da, #f0d9b5, #e7b6dc, #9fb4e8);
}
.tag { padding: 1px 9px; border: 1px solid var(--line); border-radius: 99px; font-size: 12px; color: var(--muted); }
#place { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font: var(--mono); color: var(--muted); }
#connection { font-size: 12px; color: var(--caution); }
#connection::before { content: ""; display: inline-block; width: 7px; height: 7px; margin-right: 6px; border-radius: 50%; background: currentColor; }
#connection.live { color: var(--good); }

main { display: flex; flex-direction: column; min-height: 0; }
#runs { flex: 1; overflow-y: auto; padding: 18px 20px 8px; outline-offset: -2px; }
#run-list { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; }
.empty { color: var(--muted); font-size: 13px; }
#runs .empty { margin-top: 24vh; text-align: center; }
:is(#run-list, #jobs, #diff):not(:empty) + .empty { display: none; }

button { padding: 6px 14px; border: 1px solid var(--line); border-radius: 7px; background: var(--surface); color: inherit; font: 500 13px system-ui, sans-serif; cursor: pointer; }
button:hover { border-color: var(--muted); }
button:disabled { opacity: 0.5; cursor: default; }
button.primary { border-color: var(--accent); background: var(--accent); color: var(--surface); }
button.danger { color: var(--bad); }

#questions { flex: none; max-height: 55%; overflow-y: auto; padding: 0 20px; }
.question { display: grid; gap: 9px; margin-top: 10px; padding: 13px 16px; border: 1px solid var(--caution); border-left-width: 4px; border-radius: 8px; background: color-mix(in srgb, var(--caution) 7%, var(--surface)); }
.question h3 { font-size: 14px; }
.question h3 span { margin-left: 10px; font-weight: 400; color: var(--muted); }
.question pre { padding: 8px 11px; border: 1px solid var(--line); border-radius: 6px; background: var(--surface); font: var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; }
.question ul { padding-left: 18px; font-size: 13px; color: var(--muted); overflow-wrap: anywhere; }
.question code { font: var(--mono); color: var(--text); }
.question div { display: flex; gap: 8px; }

#box { display: flex; align-items: end; gap: 8px; margin: 12px 20px 16px; padding: 6px 6px 6px 14px; border: 1px solid var(--line); border-radius: 10px; background: var(--surface); }
#box:focus-within { border-color: var(--accent); }
#box::before { content: "$" / ""; align-self: start; padding: 5px 0; font: var(--mono); color: var(--muted); }
textarea { flex: 1; max-height: 30vh; padding: 5px 0; border: 0; background: none; color: inherit; font: var(--mono); resize: none; field-sizing: content; }
textarea:focus-visible { outline: none; }
#problem:not(:empty) { margin: -8px 20px 12px; font-size: 13px; color: var(--bad); }

aside { display: flex; flex-direction: column; gap: 24px; overflow-y: auto; padding: 18px 20px; border-left: 1px solid var(--line); background: var(--surface); }
h2 { margin-bottom: 8px; font-size: 12px; letter-spacing: 0.06em; text-transform: uppercase; color: var(--muted); }
#jobs { padding: 0; list-style: none; }
#jobs li { display: flex; align-items: center; gap: 10px; min-height: 38px; }
#jobs code { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font: var(--mono); }
#jobs button { padding: 3px 11px; }
#jobs .outcome, #branch { font-size: 12px; color: var(--muted); overflow-wrap: anywhere; }
#branch { margin-bottom: 10px; }
#diff details { margin-bottom: 10px; border: 1px solid var(--line); border-radius: 8px; overflow: hidden; font: var(--mono); }
#diff summary { padding: 6px 10px; background: var(--page); cursor: pointer; overflow-wrap: anywhere; }
#diff pre { display: grid; font: inherit; font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere; }
#diff pre > * { padding: 0 10px 0 calc(10px + 4ch); text-indent: -4ch; text-decoration: none; }
#diff ins { background: color-mix(in srgb, var(--good) 14%, transparent); }
#diff del { background: color-mix(in srgb, var(--bad) 14%, transparent); }
#diff .hunk { color: var(--muted); }
.added { margin-left: 10px; color: var(--good); }
.removed { margin-left: 6px; color: var(--bad); }

@media (max-width: 760px) {
  body { grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr); }
  aside { max-height: 28vh; border-left: 0; border-top: 1px solid var(--line); }
}
`;
