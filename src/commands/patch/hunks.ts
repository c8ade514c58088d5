import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { unifiedRange } from "../diff/context-formats.ts";
import { numbers } from "../diff/report.ts";

export type Mark = " " | "-" | "+";
export type Notation = "unified" | "context" | "normal";

export interface HunkLine {
  readonly mark: Mark;
  /** With its newline, unless the file ends without one. */
  readonly text: Bytes;
}

export interface Hunk {
  /** How many lines come before it, in the old file and in the new. */
  readonly starts: readonly [old: number, next: number];
  readonly lines: readonly HunkLine[];
  /** What follows the numbers in its header. */
  readonly heading: Bytes;
}

/** How many blank lines of context a mailer or an editor may have cut off the end. */
const MOST_LOST_LINES = 3;
const UNIFIED_HEADER = /^@@ -(\d+)(?:,(\d+))? ?\+(\d+)(?:,(\d+))? ?@@?(.*)/s;
export const NORMAL_HEADER = /^(\d+)(?:,(\d+))?([acd])(\d+)(?:,(\d+))?\r?\n/;

export const CUT_SHORT = "patch unexpectedly ends in middle of line\n";

export function fatal(message: Bytes): Failure {
  return new Failure(`**** ${message}`, 2);
}

/** The lines that a hunk looks for (side 0), or leaves (side 1). */
export function linesOf({ lines }: Hunk, side: number): HunkLine[] {
  return lines.filter(({ mark }) => mark !== "+-"[side]);
}

export function reversed(hunk: Hunk): Hunk {
  return { ...hunk, starts: [hunk.starts[1], hunk.starts[0]], lines: interleave(linesOf(hunk, 1), linesOf(hunk, 0)) };
}

/** Joins the two sides of a hunk into one list, with what is removed before what is added. */
function interleave(old: readonly HunkLine[], next: readonly HunkLine[]): HunkLine[] {
  const lines: HunkLine[] = [];
  for (let x = 0, y = 0; x < old.length || y < next.length; ) {
    if (x < old.length && old[x].mark !== " ") lines.push({ mark: "-", text: old[x++].text });
    else if (y < next.length && next[y].mark !== " ") lines.push({ mark: "+", text: next[y++].text });
    else {
      lines.push(old[x] ?? next[y]);
      x++;
      y++;
    }
  }
  return lines;
}

/** The text of a patch, line by line. */
export class HunkReader {
  readonly lines: readonly Bytes[];
  at = 0;
  /** How far the current patch is indented, and whether its lines end in CRLF. */
  indent = 0;
  stripsReturns = false;

  /** The last line has no newline, and so is left out. `overran` says that a hunk wanted it. */
  readonly unfinished: boolean;
  overran = false;

  constructor(lines: readonly Bytes[]) {
    this.unfinished = lines.at(-1)?.endsWith("\n") === false;
    this.lines = this.unfinished ? lines.slice(0, -1) : lines;
  }

  /** "" at the end. */
  peek(): Bytes {
    let line = this.lines[this.at] ?? "";
    for (let column = 0; column < this.indent && /^[ \tX]/.test(line); line = line.slice(1)) {
      column += line[0] === "\t" ? 8 - (column % 8) : 1;
    }
    return this.stripsReturns ? line.replace(/\r\n$/, "\n") : line;
  }

  /** The next hunk, if one follows at once. */
  read(notation: Notation): Hunk | undefined {
    const line = this.peek();
    if (notation === "unified") return line.startsWith("@@ -") ? this.#unified() : undefined;
    if (notation === "context") return line.startsWith("********") ? this.#context() : undefined;
    return NORMAL_HEADER.test(line) ? this.#normal() : undefined;
  }

  #next(): Bytes {
    const line = this.peek();
    if (this.at < this.lines.length) this.at++;
    else this.overran = this.unfinished;
    return line;
  }

  #malformed(line: Bytes): Failure {
    return fatal(`malformed patch at line ${this.at}: ${line}`);
  }

  /** The line just read, less its newline if a note follows that says so. */
  #ending(text: Bytes): Bytes {
    if (!this.peek().startsWith("\\")) return text;
    this.at++;
    return text.replace(/\n$/, "");
  }

  #unified(): Hunk {
    const header = this.#next();
    const [, oldStart, oldSize = "1", newStart, newSize = "1", heading] = UNIFIED_HEADER.exec(header) ?? [];
    if (!oldStart) throw this.#malformed(header);
    const left = [Number(oldSize), Number(newSize)];
    const starts = [
      Math.max(0, Number(oldStart) - Math.sign(left[0])),
      Math.max(0, Number(newStart) - Math.sign(left[1])),
    ] as const;
    const lines: HunkLine[] = [];
    while (left[0] > 0 || left[1] > 0) {
      if (this.peek() === "" && left[1] > MOST_LOST_LINES) throw fatal("unexpected end of file in patch");
      const line = this.#next() || " \n";
      const [mark, text] = line === "\n" || line[0] === "\t" ? [" ", line] : [line[0], line.slice(1)];
      if (mark !== "+") left[0]--;
      if (mark !== "-") left[1]--;
      if ((mark !== " " && mark !== "-" && mark !== "+") || left[0] < 0 || left[1] < 0) throw this.#malformed(line);
      lines.push({ mark, text: this.#ending(text) });
    }
    if (lines.every(({ mark }) => mark === " ")) throw this.#malformed(this.lines[this.at - 1]);
    return { starts, lines, heading: heading.replace(/\n$/, "") };
  }

  #context(): Hunk {
    const heading = this.#next().replace(/^\*+|\n$/g, "");
    const halves = [/^\*\*\* (\d+)(?:,(\d+))?/, /^--- (\d+)(?:,(\d+))?/].map((pattern, side) => {
      const header = this.#next();
      const [, first, last = first] = pattern.exec(header) ?? [];
      if (!first) throw this.#malformed(header);
      const lines: HunkLine[] = [];
      while (lines.length <= Number(last) - Number(first) && /^(?:[-+! ][ \t]|[-+! ]?\n)/.test(this.peek())) {
        const line = this.#next();
        lines.push({
          mark: /^[ \n]/.test(line) ? " " : side === 0 ? "-" : "+",
          text: this.#ending(line.slice(2) || "\n"),
        });
      }
      return { first: Number(first), lines };
    });
    const lines = interleave(halves[0].lines, halves[1].lines);
    const [old, next] = halves.map(({ first }, side) => first - Number(lines.some(({ mark }) => mark !== "+-"[side])));
    return { starts: [old, next], lines, heading };
  }

  #normal(): Hunk {
    const [, oldFirst, oldLast = oldFirst, letter, newFirst, newLast = newFirst] =
      NORMAL_HEADER.exec(this.#next()) ?? [];
    const lines: HunkLine[] = [];
    const take = (count: number, sign: string, mark: Mark): void => {
      for (let left = count; left > 0; left--) {
        const line = this.#next();
        if (line === "") throw fatal(`unexpected end of file in patch at line ${this.at}`);
        if (line[0] !== sign) throw fatal(`'${sign}' followed by space or tab expected at line ${this.at} of patch`);
        lines.push({ mark, text: this.#ending(line.slice(2) || "\n") });
      }
    };
    if (letter !== "a") take(Number(oldLast) - Number(oldFirst) + 1, "<", "-");
    if (letter === "c" && !this.#next().startsWith("---")) throw fatal(`'---' expected at line ${this.at} of patch`);
    if (letter !== "d") take(Number(newLast) - Number(newFirst) + 1, ">", "+");
    return {
      starts: [Number(oldFirst) - Number(letter !== "a"), Number(newFirst) - Number(letter !== "d")],
      lines,
      heading: "",
    };
  }
}

/** A hunk as it goes into a file of rejects, `shift` lines further down. */
export function formatReject(hunk: Hunk, shift: number, notation: string | undefined): Bytes {
  const sides = [0, 1].map((side) => linesOf(hunk, side));
  const [old, next] = sides.map(({ length }, side) => ({
    start: hunk.starts[side] + shift,
    end: hunk.starts[side] + shift + length,
  }));
  const show = (lines: readonly HunkLine[], markOf: (line: HunkLine) => string): Bytes =>
    lines.map((line) => markOf(line) + line.text).join("");
  if (notation === "unified")
    return `@@ -${unifiedRange(old)} +${unifiedRange(next)} @@${hunk.heading}\n${show(interleave(sides[0], sides[1]), ({ mark }) => mark)}`;
  const replaced = replacedLines(notation === "normal" ? [] : hunk.lines);
  const [before, after] = sides.map((lines) => show(lines, (line) => `${replaced.has(line) ? "!" : line.mark} `));
  const [from, to] = [old, next].map((range) => (range.start === range.end ? "0" : numbers(range)));
  const [stars, dashes] = notation === "normal" ? ["", " -----"] : [" ****", " ----"];
  return `***************${hunk.heading}\n*** ${from}${stars}\n${before}--- ${to}${dashes}\n${after}`;
}

/** The lines of those runs that both remove and add. */
function replacedLines(lines: readonly HunkLine[]): Set<HunkLine> {
  const marks = lines.map(({ mark }) => mark).join("");
  const runs = [...marks.matchAll(/[-+]+/g)].filter(([run]) => run.includes("-") && run.includes("+"));
  return new Set(runs.flatMap(({ 0: run, index }) => lines.slice(index, index + run.length)));
}
