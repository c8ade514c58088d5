// Git's choice of where a block of added or removed lines begins. The weights are git's, so that hunks come out the same.

import type { Bytes } from "../../../base/bytes.ts";

const BLANK = -1;
const MOST_BLANKS = 20;
const MOST_INDENT = 200;
const MOST_SLIDING = 100;
const INDENT_WEIGHT = 60;

function indentOf(line: Bytes): number {
  let indent = 0;
  for (const char of line) {
    if (!" \t\r\n".includes(char)) return indent;
    indent += char === " " ? 1 : char === "\t" ? 8 - (indent % 8) : 0;
    if (indent >= MOST_INDENT) return MOST_INDENT;
  }
  return BLANK;
}

/** How many blank lines there are from `from` on, and the indent of the line beyond them. */
function lookPast(lines: readonly Bytes[], from: number, step: number): [blanks: number, indent: number] {
  for (let blanks = 0; blanks < MOST_BLANKS; blanks++) {
    const line = lines[from + blanks * step];
    if (line === undefined) return [blanks, BLANK];
    if (indentOf(line) !== BLANK) return [blanks, indentOf(line)];
  }
  return [MOST_BLANKS, 0];
}

/** How bad it is to cut just before line `at`. */
function scoreCut(lines: readonly Bytes[], at: number): { indent: number; penalty: number } {
  const own = indentOf(lines[at] ?? "");
  const [blanksBefore, before] = lookPast(lines, at - 1, -1);
  const [blanksBeyond, after] = lookPast(lines, at + 1, 1);
  const blanksAfter = own === BLANK ? 1 + blanksBeyond : 0;
  const blanks = blanksBefore + blanksAfter;
  const indent = own === BLANK ? after : own;
  let penalty = (at === 0 ? 1 : 0) + (at >= lines.length ? 21 : 0) - 30 * blanks + 6 * blanksAfter;
  if (indent !== BLANK && before !== BLANK && indent !== before) {
    if (indent > before) penalty += blanks ? 10 : -4;
    else penalty += blanks ? 17 : after > indent ? 24 : 23;
  }
  return { indent, penalty };
}

/** The best end, from `earliest` to `latest`, for a run of `size` lines. */
export function bestEnd(lines: readonly Bytes[], earliest: number, latest: number, size: number): number {
  let best: { end: number; indent: number; penalty: number } | undefined;
  for (let end = Math.max(earliest, latest - size - 1, latest - MOST_SLIDING); end <= latest; end++) {
    const [top, bottom] = [scoreCut(lines, end - size), scoreCut(lines, end)];
    const [indent, penalty] = [top.indent + bottom.indent, top.penalty + bottom.penalty];
    if (!best || INDENT_WEIGHT * Math.sign(indent - best.indent) + penalty <= best.penalty)
      best = { end, indent, penalty };
  }
  return best?.end ?? latest;
}
