const ICON = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><circle cx='1' cy='1' r='1' fill='%239fb4e8'/></svg>`;

const HEAD = `<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Nacre</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<link rel="stylesheet" href="/page.css">`;

export const LOCKED_DOCUMENT = `<!doctype html>
<html lang="en">
<head>
${HEAD}
</head>
<body class="locked">
<h1>Nacre</h1>
<p>This address lacks the console's token, or has an old one.</p>
<p>Open the whole address that Nacre printed after <code>Console:</code> when it started. It ends in <code>?token=…</code>,
and is new each time. If an MCP client started Nacre, it is in that client's log of the server.</p>
</body>
</html>`;

/**
 * The page's skeleton. Nothing that a script or a model wrote ever goes into it.
 * The questions and the command box come before the runs, so that the Tab key reaches them first.
 */
export function documentFor(token: string): string {
  return `<!doctype html>
<html lang="en">
<head>
${HEAD}
<script type="module" src="/page.js?token=${token}"></script>
</head>
<body>
<header>
  <h1>Nacre</h1>
  <select id="client" aria-label="Client" hidden></select>
  <span id="tags"></span>
  <span id="place"></span>
  <span id="connection" role="status">Connecting</span>
</header>
<main>
  <section id="questions" aria-label="Waiting for approval" hidden>
    <h2 id="waiting"></h2>
    <div id="cards" aria-live="assertive"></div>
  </section>
  <form id="box">
    <textarea id="script" rows="1" aria-label="Command" spellcheck="false" autocapitalize="off"></textarea>
    <button id="run" class="primary">Run</button>
  </form>
  <p id="problem" role="alert"></p>
  <section id="runs" aria-label="Runs" tabindex="0">
    <div id="run-list"></div>
    <p class="empty">Commands appear here as they run.</p>
  </section>
</main>
<aside>
  <section aria-labelledby="jobs-title">
    <h2 id="jobs-title">Jobs</h2>
    <ul id="jobs" class="rows"></ul>
    <p class="empty">Nothing is running.</p>
  </section>
  <section class="optional" aria-labelledby="servers-title">
    <h2 id="servers-title">Servers</h2>
    <ul id="servers" class="rows"></ul>
  </section>
  <section class="optional" aria-labelledby="remembered-title">
    <h2 id="remembered-title">Always allowed</h2>
    <ul id="remembered" class="rows"></ul>
  </section>
  <section id="changes" aria-labelledby="changes-title" hidden>
    <h2 id="changes-title">Changes</h2>
    <div class="bar"><p id="branch"></p><button id="apply" hidden>Apply</button></div>
    <p id="applied" role="status"></p>
    <div id="diff"></div>
    <p id="no-diff" class="empty"></p>
  </section>
</aside>
<dialog id="confirm" aria-labelledby="confirm-text">
  <form method="dialog">
    <p id="confirm-text"></p>
    <div class="buttons"><button value="no">Cancel</button><button id="confirm-yes" value="yes" class="primary"></button></div>
  </form>
</dialog>
</body>
</html>`;
}
