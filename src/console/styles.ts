import { PALETTE } from "../element/styles.ts";

export const PAGE_STYLES = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f9, #0e1014);
  --surface: light-dark(#ffffff, #16181d);
  --text: light-dark(#1d2129, #e3e6ec);
  --muted: light-dark(#5f6877, #98a1b0);
  --line: light-dark(#dfe2e9, #282c35);
  --accent: light-dark(#3b55d9, #93a8ff);
  --caution: light-dark(#8f5a00, #e8b44a);
  --good: light-dark(#1a7f37, #5ed286);
  --bad: light-dark(#c62828, #ff7b72);
  ${PALETTE}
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

header { grid-column: 1 / -1; display: flex; align-items: center; gap: 12px; height: 48px; padding: 0 20px; background: var(--surface); border-bottom: 1px solid var(--line); }
h1 { display: flex; align-items: center; gap: 9px; font-size: 16px; }
h1::before {
  content: "";
  width: 20px;
  height: 20px;
  border-radius: 50%;
  background: radial-gradient(circle at 32% 28%, #fff, transparent 55%), conic-gradient(#9fb4e8, #a9e0da, #f0d9b5, #e7b6dc, #9fb4e8);
}
select { min-width: 0; padding: 3px 6px; border: 1px solid var(--line); border-radius: 7px; background: var(--surface); color: inherit; font: inherit; }
#tags { display: flex; gap: 6px; }
body:not(.several) .owner { display: none; }
.tag { flex: none; white-space: nowrap; padding: 1px 9px; border: 1px solid var(--line); border-radius: 99px; font-size: 12px; color: var(--muted); }
#place { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font: var(--mono); color: var(--muted); }
#connection { flex: none; margin-left: auto; font-size: 12px; color: var(--caution); }
#connection::before { content: ""; display: inline-block; width: 7px; height: 7px; margin-right: 6px; border-radius: 50%; background: currentColor; }
#connection.live { color: var(--good); }

main { display: flex; flex-direction: column; min-height: 0; }
#runs { position: relative; flex: 1; min-height: 0; overflow-y: auto; padding: 18px 20px 8px; outline-offset: -2px; }
#run-list { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; }
.empty { color: var(--muted); font-size: 13px; }
#runs .empty { margin-top: 24vh; text-align: center; }
:is(#run-list, #jobs, #diff):not(:empty) + .empty { display: none; }

button { padding: 6px 14px; border: 1px solid var(--line); border-radius: 7px; background: var(--surface); color: inherit; font: 500 13px system-ui, sans-serif; cursor: pointer; }
button:hover { border-color: var(--muted); }
button:is(:disabled, [aria-disabled="true"]) { opacity: 0.5; cursor: default; }
button.primary { border-color: var(--accent); background: var(--accent); color: var(--surface); }
button.danger { color: var(--bad); }

#questions { flex: none; padding-top: 10px; border-bottom: 1px solid var(--line); }
#waiting { height: 18px; margin: 0 20px 6px; color: var(--caution); }
#cards { display: grid; grid-auto-rows: max-content; grid-template-columns: minmax(0, 1fr); gap: 10px; max-height: 60dvh; padding: 0 20px 12px; overflow-y: auto; overflow-anchor: none; scrollbar-gutter: stable; }
.question { position: relative; display: flex; flex-direction: column; gap: 8px; max-height: calc(60dvh - 14px); padding: 12px 16px; border: 1px solid var(--edge); border-left-width: 4px; border-radius: 8px; background: color-mix(in srgb, var(--edge) 7%, var(--surface)); --edge: var(--caution); }
.question.outside { --edge: var(--bad); }
.question h3 { font-size: 14px; overflow-wrap: anywhere; }
.question h3 .owner { float: right; font-weight: 400; }
body:not(.several) .question h3 .owner { display: block; visibility: hidden; }
.question :is(pre, ul) { overflow-y: auto; overflow-wrap: anywhere; }
.question pre { min-height: 37px; padding: 8px 11px; border: 1px solid var(--line); border-radius: 6px; background: var(--surface); font: var(--mono); white-space: pre-wrap; }
.question ul { flex: none; max-height: 14dvh; padding-left: 18px; }
.question :is(ul, p) { font-size: 13px; color: var(--muted); }
.question .unseen { font-weight: 600; color: var(--text); }
.question .remembers { flex: none; max-height: 12dvh; overflow-y: auto; overflow-wrap: anywhere; }
.question[data-outcome] { --edge: var(--line); }
.question[data-outcome] > * { opacity: 0.2; }
.question[data-outcome]::after { content: attr(data-outcome); position: absolute; inset: 0; display: grid; place-items: center; font-weight: 600; }
code { font: var(--mono); color: var(--text); }
.buttons { display: flex; flex-wrap: wrap; gap: 8px; }

.run > .owner { display: table; margin-bottom: 4px; }
.files, .terminal { margin: 0 8px; padding: 6px 12px; border: 1px solid var(--line); border-top: 0; border-radius: 0 0 8px 8px; background: var(--surface); font-size: 13px; }
.files ul { max-height: 133px; padding: 0; overflow-y: auto; list-style: none; overflow-wrap: anywhere; }
.files.undone code { text-decoration: line-through; color: var(--muted); }
.files .notes { margin-top: 4px; color: var(--caution); }
.change { display: inline-block; width: 66px; font: 12px system-ui, sans-serif; color: var(--muted); }
.change.added { margin: 0; }
.change.deleted { color: var(--bad); }
.bar { display: flex; align-items: center; justify-content: space-between; gap: 10px; min-height: 26px; color: var(--muted); }
:is(.bar, .rows, .terminal) button { flex: none; padding: 3px 11px; }
.bar button:not(.danger) { color: var(--text); }
.terminal pre { margin-bottom: 6px; overflow-x: auto; font: var(--mono); font-size: 12px; line-height: 15px; }
.terminal .buttons { gap: 6px; }
.terminal textarea { min-width: 150px; padding: 3px 8px; border: 1px solid var(--line); border-radius: 7px; }
.terminal textarea:focus { border-color: var(--accent); }

dialog { max-width: min(460px, 90vw); padding: 18px; border: 1px solid var(--line); border-radius: 10px; background: var(--surface); color: inherit; overflow-wrap: anywhere; }
dialog::backdrop { background: #0007; }
dialog .buttons { justify-content: end; margin-top: 14px; }
.locked code { white-space: nowrap; }
body.locked { display: grid; grid-template: none; place-content: center; gap: 12px; max-width: 520px; margin: auto; padding: 20px; }

#box, #problem { order: 1; }
#box { display: flex; align-items: end; gap: 8px; margin: 12px 20px 16px; padding: 6px 6px 6px 14px; border: 1px solid var(--line); border-radius: 10px; background: var(--surface); }
#box:focus-within { border-color: var(--accent); }
#box::before { content: "$" / ""; align-self: start; padding: 5px 0; font: var(--mono); color: var(--muted); }
textarea { flex: 1; max-height: 30vh; padding: 5px 0; border: 0; background: none; color: inherit; font: var(--mono); resize: none; field-sizing: content; }
textarea:focus-visible { outline: none; }
#problem:not(:empty) { max-height: 15dvh; overflow-y: auto; overflow-wrap: anywhere; margin: -4px 20px 12px; font-size: 13px; color: var(--bad); }

aside { display: flex; flex-direction: column; gap: 24px; overflow-y: auto; padding: 18px 20px; border-left: 1px solid var(--line); background: var(--surface); }
h2 { margin-bottom: 8px; font-size: 12px; letter-spacing: 0.06em; text-transform: uppercase; color: var(--muted); }
.rows { padding: 0; list-style: none; }
.rows li { display: flex; align-items: center; gap: 8px; min-height: 38px; }
.rows li > .text { flex: 1; min-width: 0; padding: 4px 0; font-size: 13px; overflow-wrap: anywhere; }
.optional:has(ul:empty) { display: none; }
a { color: var(--accent); }
#jobs code { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.outcome, #branch { font-size: 12px; color: var(--muted); overflow-wrap: anywhere; }
#changes .bar, #applied:not(:empty) { margin-bottom: 10px; }
#applied { font-size: 13px; white-space: pre-wrap; overflow-wrap: anywhere; color: var(--good); }
#applied.failed { color: var(--bad); }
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
  header { gap: 8px; padding: 0 12px; }
  .several :is(#tags, #place) { display: none; }
  #runs, #cards, aside { padding-inline: 12px; }
  #waiting { margin-inline: 12px; }
  #box { margin: 8px 12px; }
  .question { padding: 10px; }
  .question button { padding: 9px 11px; }
  aside { gap: 14px; max-height: 28dvh; padding-block: 10px; border-left: 0; border-top: 1px solid var(--line); }
  body:has(#questions:not([hidden])) aside { max-height: 12dvh; }
}
`;
