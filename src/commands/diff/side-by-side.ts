import { type Bytes, charLength } from "../../base/bytes.ts";
import { LONGEST_LAID_OUT } from "../shared/line-reader.ts";
import { charWidth } from "../shared/width.ts";
import { type Pair, type Range, sizeOf } from "./changes.ts";
import type { Settings } from "./options.ts";
import type { Report } from "./report.ts";

const GUTTER = 3;

export function* sideBySide(report: Report): Iterable<Bytes> {
  const { suppressCommon, leftColumn } = report.settings.options;
  const columns = new Columns(report.settings);
  /** `marks` are for a row with both lines, with only the left, and with only the right. */
  function* rows([old, next]: Pair<Range>, marks: string): Iterable<Bytes> {
    for (let row = 0; row < Math.max(sizeOf(old), sizeOf(next)); row++) {
      const left = row < sizeOf(old) ? report.files[0].line(old.start + row) : "";
      const right = row < sizeOf(next) ? report.files[1].line(next.start + row) : "";
      const mark = marks[right === "" ? 1 : left === "" ? 2 : 0];
      yield report.paint(mark === "<" ? "de" : mark === ">" ? "ad" : undefined, columns.row(left, mark, right));
    }
  }
  for (const { common, change } of report.stretches()) {
    if (!suppressCommon) yield* rows(leftColumn ? [common[0], { start: 0, end: 0 }] : common, " ()");
    if (change) yield* rows(change.ranges, "|<>");
  }
}

class Columns {
  readonly #tabSize: number;
  readonly #usesTabs: boolean;
  readonly #halfWidth: number;
  readonly #rightStart: number;

  constructor({ width, tabSize, options }: Settings) {
    this.#tabSize = tabSize;
    this.#usesTabs = !options.expandTabs;
    const unit = this.#usesTabs ? tabSize : 1;
    const middle = Math.floor((width + unit + GUTTER) / (2 * unit)) * unit;
    this.#halfWidth = Math.max(0, Math.min(middle - GUTTER, width - middle));
    this.#rightStart = this.#halfWidth > 0 ? middle : width;
  }

  row(left: Bytes, mark: string, right: Bytes): Bytes {
    const [leftEnds, rightEnds] = [left.endsWith("\n"), right.endsWith("\n")];
    let [text, column] = this.#half(left, 0);
    if (mark !== " ") {
      const middle = (this.#halfWidth + this.#rightStart - 1) >> 1;
      text += this.#pad(column, middle) + (mark === "|" && leftEnds !== rightEnds ? (leftEnds ? "/" : "\\") : mark);
      column = middle + 1;
    }
    if (right !== "" && right !== "\n")
      text += this.#pad(column, this.#rightStart) + this.#half(right, this.#rightStart)[0];
    return leftEnds || rightEnds ? `${text}\n` : text;
  }

  #pad(from: number, to: number): Bytes {
    const tabs = this.#usesTabs ? Math.floor(to / this.#tabSize) - Math.floor(from / this.#tabSize) : 0;
    return tabs > 0 ? "\t".repeat(tabs) + " ".repeat(to % this.#tabSize) : " ".repeat(Math.max(0, to - from));
  }

  /** As much of a line as fits, and how wide that is. */
  #half(line: Bytes, indent: number): [Bytes, number] {
    // Each of the printable ASCII characters at its start takes one column.
    let shown = endOfPlain(line.slice(0, this.#halfWidth));
    let text = line.slice(0, shown);
    const lastBackspace = line.includes("\b") ? line.lastIndexOf("\b", LONGEST_LAID_OUT) : -1;
    for (let at = shown, wanted = shown; at < line.length && line[at] !== "\n"; at += charLength(line, at)) {
      // Past the edge, nothing more shows until the cursor goes back.
      if (wanted > this.#halfWidth && at > lastBackspace) at = line.indexOf("\r", at);
      if (at < 0) break;
      const char = line.slice(at, at + charLength(line, at));
      if (char === "\r") {
        text += char + this.#pad(0, indent);
        shown = wanted = 0;
      } else if (char === "\t") {
        const fits = wanted === shown;
        wanted += this.#tabSize - (wanted % this.#tabSize);
        if (!fits || (this.#usesTabs && wanted >= this.#halfWidth)) continue;
        const stop = Math.min(wanted, this.#halfWidth);
        text += this.#usesTabs ? char : " ".repeat(stop - shown);
        shown = stop;
      } else if (char === "\b") {
        if (wanted === 0 || --wanted >= this.#halfWidth) continue;
        text += shown > wanted ? char : " ".repeat(wanted - shown);
        shown = wanted;
      } else if (isUnmeasured(char)) {
        if (wanted < this.#halfWidth) text += char;
      } else {
        wanted += Math.max(0, charWidth(char));
        if (wanted > this.#halfWidth) continue;
        text += char;
        shown = wanted;
      }
    }
    return [text, shown];
  }
}

function endOfPlain(line: Bytes): number {
  const other = line.search(/[^ -~]/);
  return other < 0 ? line.length : other;
}

/** NUL, a form feed, a vertical tab, or a byte that is no character. */
function isUnmeasured(char: Bytes): boolean {
  return char.length === 1 && /[\0\f\v\x80-\xff]/.test(char);
}
