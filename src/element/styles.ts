/** The eight colours of a terminal, each readable on the surface of either theme. */
export const PALETTE = `
  --ansi-0: light-dark(#4b5260, #8b93a1);
  --ansi-1: light-dark(#c62828, #ff7b72);
  --ansi-2: light-dark(#1a7f37, #5ed286);
  --ansi-3: light-dark(#8f6200, #e8c25a);
  --ansi-4: light-dark(#1d5fd1, #7cb4ff);
  --ansi-5: light-dark(#8a3fc7, #d3a4ff);
  --ansi-6: light-dark(#0f7682, #5fd3dc);
  --ansi-7: light-dark(#5f6877, #e3e6ec);
`;

export const STYLES = `
:host {
  color-scheme: light dark;
  --surface: var(--nacre-surface, light-dark(#ffffff, #16181d));
  --text: var(--nacre-text, light-dark(#1d2129, #e3e6ec));
  --muted: var(--nacre-muted, light-dark(#5f6877, #98a1b0));
  --line: light-dark(#e7e9ee, #282c35);
  --neutral: var(--nacre-neutral, light-dark(#b4b8bf, #585c64));
  --success: var(--nacre-success, light-dark(#1c8a48, #43b96f));
  --failure: var(--nacre-failure, light-dark(#d0312d, #f2645f));
  --accent: var(--neutral);
  --mono: var(--nacre-font-mono, ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace);
  ${PALETTE}
  display: block;
}
:host([theme="light"]) { color-scheme: light; }
:host([theme="dark"]) { color-scheme: dark; }
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }

.frame {
  position: relative;
  border: 1px solid var(--accent);
  border-left-width: 4px;
  border-radius: 8px;
  background: var(--surface);
  color: var(--text);
  font-size: 13px;
  overflow: hidden;
}
.frame[data-outcome="success"] { --accent: var(--success); }
.frame[data-outcome="failure"] { --accent: var(--failure); }

button { all: unset; box-sizing: border-box; cursor: pointer; }
button:focus-visible, .output:focus-visible { outline: 2px solid var(--ansi-4); outline-offset: -2px; }

.header { display: flex; align-items: baseline; gap: 10px; width: 100%; padding: 9px 12px; }
.header:hover { background: color-mix(in srgb, var(--text) 4%, transparent); }
.header::before {
  content: "";
  flex: none;
  align-self: center;
  width: 6px;
  height: 6px;
  border: solid var(--muted);
  border-width: 0 1.5px 1.5px 0;
  rotate: -45deg;
}
.header[aria-expanded="true"]::before { rotate: 45deg; }
.summary, .description { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.summary { font: 600 13px var(--mono); }
.description { flex: 1 1 0; color: var(--muted); }
.duration, .status { flex: none; font-size: 12px; font-variant-numeric: tabular-nums; color: var(--muted); }
[data-outcome]:not([data-outcome="unknown"]) .status { color: var(--accent); font-weight: 600; }
.frame:not([data-outcome]) .status { animation: breathe 1.6s ease-in-out infinite; }
@keyframes breathe { 50% { opacity: 0.5; } }
@media (prefers-reduced-motion) { .status { animation: none !important; } }

.script, .preview, .output {
  border-top: 1px solid var(--line);
  font: 12.5px / 19px var(--mono);
  padding: 8px 12px 8px 28px;
  tab-size: 8;
}
.script, .output { white-space: pre-wrap; overflow-wrap: anywhere; overflow-y: auto; }
.script { max-height: 168px; color: var(--muted); }
.script::before { content: "$" / ""; margin: 0 calc(16px - 1ch) 0 -16px; }
.preview { white-space: pre; overflow: hidden; text-overflow: ellipsis; cursor: pointer; }
.output { max-height: var(--nacre-max-height, 420px); }
.output > div:nth-last-child(n + 3) { content-visibility: auto; contain-intrinsic-block-size: auto 3800px; }
.more { display: block; padding: 0 12px 8px 28px; margin-top: -4px; font-size: 12px; color: var(--muted); cursor: pointer; }
.more:hover { text-decoration: underline; }
.spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
`;
