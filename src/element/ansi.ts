export interface Style {
  readonly color?: string | undefined;
  readonly background?: string | undefined;
  readonly bold?: boolean;
  readonly faint?: boolean;
  readonly italic?: boolean;
  readonly underline?: boolean;
  readonly inverse?: boolean;
}

export interface Styled {
  readonly text: string;
  readonly style: Style;
}

// Each may be cut short by the end of the text: the rest has not arrived yet.
const ESCAPE =
  /\x1b(?:\[([\d;:<=>?]*)[ -/]*([@-~]|$)|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)|[\0-\x08\x0b-\x1f\x7f]/g;
const SWITCHES: Readonly<Record<number, Style>> = {
  1: { bold: true },
  2: { faint: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, faint: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { color: undefined },
  49: { background: undefined },
};

export function withoutEscapes(text: string): string {
  return text.replace(ESCAPE, "");
}

/** Cuts text into runs of one style. The last run gives the style that later text starts with. */
export function styledRuns(text: string, initial: Style): Styled[] {
  const runs: Styled[] = [];
  let style = initial;
  let from = 0;
  for (const { 0: code, 1: parameters, 2: command, index } of text.matchAll(ESCAPE)) {
    if (index > from) runs.push({ text: text.slice(from, index), style });
    if (command === "m") style = restyle(style, parameters.split(/[;:]+/).map(Number));
    from = index + code.length;
  }
  runs.push({ text: text.slice(from), style });
  return runs;
}

export function styleAfter(text: string, initial: Style): Style {
  const reset = text.lastIndexOf("\x1b[0m");
  return styledRuns(text.slice(Math.max(0, reset)), initial).at(-1)?.style ?? initial;
}

function restyle(initial: Style, codes: number[]): Style {
  let style = initial;
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const layer = code >= 30 && code < 40 ? "color" : code >= 90 && code < 100 ? "color" : "background";
    if (code === 0) style = {};
    else if (code in SWITCHES) style = { ...style, ...SWITCHES[code] };
    else if (code === 38 || code === 48) style = { ...style, [layer]: extendedColor(codes) };
    else if (/^(3|4|9|10)[0-7]$/.test(String(code))) style = { ...style, [layer]: paletteColor(code % 10) };
  }
  return style;
}

/** Takes its arguments off `codes`. */
function extendedColor(codes: number[]): string {
  if (codes.shift() === 2) return `rgb(${codes.splice(0, 3).join(" ")})`;
  const index = codes.shift() ?? 0;
  if (index < 16) return paletteColor(index % 8);
  const level = (step: number): number => (step === 0 ? 0 : 55 + 40 * step);
  const cube = [36, 6, 1].map((unit) => level(Math.floor((index - 16) / unit) % 6));
  return `rgb(${(index < 232 ? cube : Array(3).fill(8 + 10 * (index - 232))).join(" ")})`;
}

/** The theme decides, so that each is readable on its background. */
function paletteColor(index: number): string {
  return `var(--ansi-${index})`;
}
