import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Pair } from "../diff/changes.ts";
import { lacksLastNewline } from "../diff/lines.ts";
import type { LineTable } from "../shared/line-table.ts";
import { type Hunk, Side, SideTable } from "./hunks.ts";

export type Notation = "unified" | "context" | "normal";

/** How many blank lines of context a mailer or an editor may have cut off the end. */
const MOST_LOST_LINES = 3;
const LINE_WORK = 0.5;
const UNIFIED_HEADER = /^@@ -(\d+)(?:,(\d+))? ?\+(\d+)(?:,(\d+))? ?@@?(.*)/s;
export const NORMAL_HEADER = /^(\d+)(?:,(\d+))?([acd])(\d+)(?:,(\d+))?\r?\n/;

export const CUT_SHORT = "patch unexpectedly ends in middle of line\n";

export function fatal(message: Bytes): Failure {
  return new Failure(`**** ${message}`, 2);
}

function emptySides([old, next]: Pair<SideTable>): Pair<Side> {
  return [new Side(old), new Side(next)];
}

/** A context diff leaves out a half that has only context. This takes the context of each from the other. */
function* filledOut([old, next]: Pair<Side>, sides: Pair<Side>): Steps<Pair<Side>> {
  for (let x = 0, y = 0; x < old.length || y < next.length; ) {
    if (old.isChanged(x)) sides[0].add(old.line(x++), true);
    else if (next.isChanged(y)) sides[1].add(next.line(y++), true);
    else {
      for (const side of sides) side.add(x < old.length ? old.line(x) : next.line(y), false);
      x++;
      y++;
    }
    yield LINE_WORK;
  }
  return sides;
}

/** The text of a patch, line by line. */
export class HunkReader {
  readonly lines: LineTable;
  at = 0;
  /** How far the current patch is indented, and whether its lines end in CRLF. */
  indent = 0;
  stripsReturns = false;

  /** The last line has no newline, and so is left out. `overran` says that a hunk wanted it. */
  readonly unfinished: boolean;
  overran = false;

  /** The line that was looked at last. */
  #cached = { at: -1, text: "" };

  readonly #tables = [new SideTable(), new SideTable()] as const;
  /** The halves of context hunks, as they are written. */
  readonly #halves = [new SideTable(), new SideTable()] as const;

  constructor(lines: LineTable) {
    this.unfinished = lacksLastNewline(lines);
    this.lines = lines;
    if (this.unfinished) lines.length--;
  }

  /** "" at the end. */
  peek(): Bytes {
    if (this.#cached.at !== this.at) this.#cached = { at: this.at, text: this.lines.line(this.at) };
    let line = this.#cached.text;
    for (let column = 0; column < this.indent && /^[ \tX]/.test(line); line = line.slice(1)) {
      column += line[0] === "\t" ? 8 - (column % 8) : 1;
    }
    return this.stripsReturns ? line.replace(/\r\n$/, "\n") : line;
  }

  /** The next hunk, if one follows at once. */
  *read(notation: Notation): Steps<Hunk | undefined> {
    const line = this.peek();
    const { data, starts, length } = this.lines;
    // Room that is never written takes no memory.
    for (const table of notation === "context" ? [...this.#tables, ...this.#halves] : this.#tables) {
      if (table.lines.length === 0) yield* table.lines.makeRoom(data.length - starts[this.at], length - this.at);
    }
    if (notation === "unified") return line.startsWith("@@ -") ? yield* this.#unified() : undefined;
    if (notation === "context") return line.startsWith("********") ? yield* this.#context() : undefined;
    return NORMAL_HEADER.test(line) ? yield* this.#normal() : undefined;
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

  *#unified(): Steps<Hunk> {
    const header = this.#next();
    const [, oldStart, oldSize = "1", newStart, newSize = "1", heading] = UNIFIED_HEADER.exec(header) ?? [];
    if (!oldStart) throw this.#malformed(header);
    const left = [Number(oldSize), Number(newSize)];
    const starts = [
      Math.max(0, Number(oldStart) - Math.sign(left[0])),
      Math.max(0, Number(newStart) - Math.sign(left[1])),
    ] as const;
    const sides = emptySides(this.#tables);
    while (left[0] > 0 || left[1] > 0) {
      if (this.peek() === "" && left[1] > MOST_LOST_LINES) throw fatal("unexpected end of file in patch");
      const line = this.#next() || " \n";
      const isBare = line === "\n" || line[0] === "\t";
      const mark = isBare ? " " : line[0];
      if (mark !== "+") left[0]--;
      if (mark !== "-") left[1]--;
      if ((mark !== " " && mark !== "-" && mark !== "+") || left[0] < 0 || left[1] < 0) throw this.#malformed(line);
      const whole = isBare ? line : line.slice(1);
      // Only the last line of a side can lack its newline.
      const oldText = mark !== "+" && left[0] === 0 ? this.#ending(whole) : whole;
      const text = mark !== "-" && left[1] === 0 ? this.#ending(oldText) : oldText;
      if (mark !== "+") sides[0].add(oldText, mark === "-");
      if (mark !== "-") sides[1].add(text, mark === "+");
      if (sides[mark === "+" ? 1 : 0].length % 64 === 0) yield 64 * LINE_WORK;
    }
    if (sides.every((side) => side.endOfRun(0, false) === side.length))
      throw this.#malformed(this.lines.line(this.at - 1));
    return { starts, sides, heading: heading.replace(/\n$/, "") };
  }

  *#context(): Steps<Hunk> {
    const heading = this.#next().replace(/^\*+|\n$/g, "");
    const halves = emptySides(this.#halves);
    const old = yield* this.#half(/^\*\*\* (\d+)(?:,(\d+))?/, halves[0]);
    const next = yield* this.#half(/^--- (\d+)(?:,(\d+))?/, halves[1]);
    const sides = yield* filledOut(halves, emptySides(this.#tables));
    return {
      starts: [old - Math.sign(sides[0].length), next - Math.sign(sides[1].length)],
      sides,
      heading,
    };
  }

  /** Gives the first number of its header. */
  *#half(pattern: RegExp, side: Side): Steps<number> {
    const header = this.#next();
    const [, first, last = first] = pattern.exec(header) ?? [];
    if (!first) throw this.#malformed(header);
    while (side.length <= Number(last) - Number(first) && /^(?:[-+! ][ \t]|[-+! ]?\n)/.test(this.peek())) {
      const line = this.#next();
      const isLast = side.length === Number(last) - Number(first);
      if (!isLast && this.peek().startsWith("\\")) throw this.#malformed(this.#next());
      side.add(this.#ending(line.slice(2) || "\n"), !/^[ \n]/.test(line));
      yield LINE_WORK;
    }
    return Number(first);
  }

  *#normal(): Steps<Hunk> {
    const [, oldFirst, oldLast = oldFirst, letter, newFirst, newLast = newFirst] =
      NORMAL_HEADER.exec(this.#next()) ?? [];
    const sides = emptySides(this.#tables);
    if (letter !== "a") yield* this.#marked(Number(oldLast) - Number(oldFirst) + 1, "<", sides[0]);
    if (letter === "c" && !this.#next().startsWith("---")) throw fatal(`'---' expected at line ${this.at} of patch`);
    if (letter !== "d") yield* this.#marked(Number(newLast) - Number(newFirst) + 1, ">", sides[1]);
    return {
      starts: [Number(oldFirst) - Number(letter !== "a"), Number(newFirst) - Number(letter !== "d")],
      sides,
      heading: "",
    };
  }

  *#marked(count: number, sign: string, side: Side): Steps {
    for (let left = count; left > 0; left--) {
      const line = this.#next();
      if (line === "") throw fatal(`unexpected end of file in patch at line ${this.at}`);
      if (line[0] !== sign) throw fatal(`'${sign}' followed by space or tab expected at line ${this.at} of patch`);
      const text = line.slice(2) || "\n";
      side.add(left === 1 ? this.#ending(text) : text, true);
      yield LINE_WORK;
    }
  }
}
