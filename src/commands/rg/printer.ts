import { type Bytes, splitChars } from "../../base/bytes.ts";
import { expandEscapes } from "../../format/escapes.ts";
import type { Match } from "../../pattern/regex.ts";
import type { Line } from "../grep/line-search.ts";
import { contextOf, numberOption, type RgArguments } from "./options.ts";
import type { Palette } from "./palette.ts";
import { expandReplacement, type Matcher } from "./patterns.ts";
import type { Totals } from "./totals.ts";

/** Lays out the lines of one file after another. */
export interface Printer {
  /** Whether `line` must be told where the matches are. */
  readonly needsMatches: boolean;
  /** Comes before the first line of a file. */
  begin(path: Bytes, showsName: boolean): Bytes;
  line(line: Line, matches: readonly Match[]): Iterable<Bytes>;
  /** Comes after the last. `binaryAt` is the offset of a NUL, and `notice` what to say of it. */
  end(totals: Totals, binaryAt: number | undefined, notice: Bytes): Bytes;
}

const MATCHES_PER_PIECE = 32;

interface Mark {
  readonly start: number;
  readonly end: number;
}

function unescaped(text: Bytes): Bytes {
  return expandEscapes(text, "ansi-c").text;
}

export class TextPrinter implements Printer {
  readonly needsMatches: boolean;
  readonly numbered: boolean;
  /** Ends a line that rg makes itself, such as a count. */
  readonly newline: Bytes;
  readonly #options: RgArguments["options"];
  readonly #matcher: Matcher;
  readonly #palette: Palette;
  readonly #columns: boolean;
  readonly #headings: boolean;
  readonly #maxColumns: number;
  readonly #end: Bytes;
  readonly #gap: Bytes;
  readonly #fieldEnds: readonly [context: Bytes, match: Bytes];
  #name: Bytes | undefined;
  #files = 0;
  #atTop = true;

  constructor(args: RgArguments, matcher: Matcher, palette: Palette) {
    const { options, last } = args;
    this.#options = options;
    this.#matcher = matcher;
    this.#palette = palette;
    this.#columns = (options.column || options.vimgrep) && last("column", "noColumn") !== "noColumn";
    this.numbered =
      (options.lineNumber || options.pretty || this.#columns) && last("lineNumber", "noLineNumber") !== "noLineNumber";
    this.#headings =
      (options.heading || options.pretty) && last("heading", "noHeading") !== "noHeading" && !options.vimgrep;
    this.#maxColumns = numberOption("max-columns", options.maxColumns) || Infinity;
    this.needsMatches =
      this.#columns || this.#palette.enabled || options.onlyMatching || options.stats || options.replace !== undefined;
    this.newline = options.crlf ? "\r\n" : "\n";
    this.#end = options.nullData ? "\0" : this.newline;
    const separated =
      contextOf(args).some((lines) => lines > 0 && lines < Infinity) &&
      last("contextSeparator", "noContextSeparator") !== "noContextSeparator";
    this.#gap = separated ? unescaped(options.contextSeparator ?? "--") + this.#end : "";
    this.#fieldEnds = [unescaped(options.contextMark ?? "-"), unescaped(options.matchMark ?? ":")];
  }

  /** Whether a file's output is its lines or its matches, and nothing else. */
  isBare(showsName: boolean): boolean {
    const { byteOffset, trim, replace, vimgrep, multiline, crlf } = this.#options;
    const hasHead = showsName || this.numbered || this.#columns || byteOffset || this.#headings || vimgrep;
    const changes = this.#palette.enabled || trim || replace !== undefined || this.#maxColumns < Infinity;
    return !(hasHead || changes || multiline || crlf || this.#gap !== "");
  }

  /** A path, then `mark` unless NULs were asked for. */
  path(path: Bytes, mark: Bytes): Bytes {
    const { pathSeparator, nullNames } = this.#options;
    const shown = pathSeparator ? path.split("/").join(unescaped(pathSeparator)) : path;
    return this.#palette.paint("path", shown) + (nullNames ? "\0" : mark);
  }

  begin(path: Bytes, showsName: boolean): Bytes {
    this.#name = showsName ? path : undefined;
    this.#atTop = true;
    const between = this.#files++ === 0 ? "" : this.#headings ? this.#end : this.#gap;
    return this.#headings && showsName ? between + this.path(path, this.#end) : between;
  }

  end(_totals: Totals, _binaryAt: number | undefined, notice: Bytes): Bytes {
    return notice && `${this.#name === undefined ? "" : this.path(this.#name, ": ")}${notice}\n`;
  }

  line(line: Line, matches: readonly Match[]): Iterable<Bytes> {
    const gap = line.afterGap && !this.#atTop ? this.#gap : "";
    this.#atTop = false;
    if (matches.length > 0 || this.#options.multiline) return this.#pieces(gap, line, matches);
    return [gap + this.#head(line, 0, undefined, 0) + this.#body(line.text, matches, line.selected)];
  }

  *#pieces(gap: Bytes, line: Line, matches: readonly Match[]): Iterable<Bytes> {
    const { onlyMatching, vimgrep } = this.#options;
    if (gap !== "") yield gap;
    const [text, marks] = yield* this.#replace(line.text, matches);
    const rows = this.#rows(text);
    for (const [index, row] of rows.entries()) {
      const own =
        rows.length === 1 ? marks : marks.map((mark) => clip(mark, row)).filter(({ start, end }) => start < end);
      const content = text.slice(row.start, row.end);
      if (marks.length === 0 || !(onlyMatching || vimgrep)) {
        yield this.#head(line, index, marks[0]?.start, row.start) + this.#body(content, own, line.selected);
        continue;
      }
      for (const mark of own) {
        const [part, within] = onlyMatching
          ? [content.slice(mark.start, mark.end), { start: 0, end: mark.end - mark.start }]
          : [content, mark];
        yield this.#head(line, index, mark.start, row.start + mark.start) + this.#body(part, [within], line.selected);
      }
    }
  }

  /** The lines of a match that spans several. */
  #rows(text: Bytes): Mark[] {
    if (!this.#options.multiline) return [{ start: 0, end: text.length }];
    let next = 0;
    return text.split(this.#options.nullData ? "\0" : "\n").map(({ length }) => {
      next += length + 1;
      return { start: next - length - 1, end: next - 1 };
    });
  }

  /** It gives empty pieces as it goes, so that its caller can pause. */
  *#replace(text: Bytes, matches: readonly Match[]): Generator<Bytes, [Bytes, readonly Mark[]]> {
    const template = this.#options.replace;
    if (template === undefined) return [text, matches];
    const marks: Mark[] = [];
    let result = "";
    let at = 0;
    for (const match of matches) {
      result += text.slice(at, match.start);
      const start = result.length;
      result += expandReplacement(template, this.#matcher.regex, match);
      at = match.end;
      if (marks.push({ start, end: result.length }) % MATCHES_PER_PIECE === 0) yield "";
    }
    return [result + text.slice(at), marks];
  }

  #head({ selected, number, offset }: Line, row: number, column: number | undefined, within: number): Bytes {
    const mark = this.#fieldEnds[Number(selected)];
    let head = this.#name === undefined || this.#headings ? "" : this.path(this.#name, mark);
    if (this.numbered) head += this.#palette.paint("line", String(number + row)) + mark;
    if (this.#columns && column !== undefined) head += this.#palette.paint("column", String(column + 1)) + mark;
    if (this.#options.byteOffset) head += this.#palette.paint("column", String(offset + within)) + mark;
    return head;
  }

  #body(text: Bytes, marks: readonly Mark[], selected: boolean): Bytes {
    const { trim, preview, onlyMatching } = this.#options;
    const start = trim ? text.search(/[^ \t-\r]|$/) : 0;
    if (text.length + (onlyMatching ? 0 : 1) <= this.#maxColumns)
      return this.#ended(this.#highlight(text, marks, { start, end: text.length }), marks.length > 0);
    if (!preview) {
      const what =
        marks.length > 0 && !onlyMatching
          ? `line with ${marks.length} matches`
          : selected
            ? "matching line"
            : "context line";
      return `[Omitted long ${what}]${this.#end}`;
    }
    const end =
      start +
      splitChars(text.slice(start, start + 4 * this.#maxColumns))
        .slice(0, this.#maxColumns)
        .join("").length;
    const more = marks.filter((mark) => mark.start >= end).length;
    const note = marks.length === 0 ? "omitted end of long line" : `${more} more ${more === 1 ? "match" : "matches"}`;
    return `${this.#highlight(text, marks, { start, end })} [... ${note}]${this.#end}`;
  }

  /** With --crlf, a line that is only copied keeps its own ending. */
  #ended(text: Bytes, hasMarks: boolean): Bytes {
    if (this.#end !== "\r\n") return text + this.#end;
    const { onlyMatching, replace } = this.#options;
    const isRebuilt = hasMarks && (onlyMatching || replace !== undefined || this.#palette.enabled);
    return text + (isRebuilt && !text.endsWith("\r") ? "\r\n" : "\n");
  }

  #highlight(text: Bytes, marks: readonly Mark[], shown: Mark): Bytes {
    const visible = text.slice(shown.start, shown.end);
    if (!this.#palette.enabled) return visible;
    let result = "";
    let at = 0;
    for (const { start, end } of joinTouching(marks.map((mark) => clip(mark, shown)))) {
      result += visible.slice(at, start) + this.#palette.paint("match", visible.slice(start, end));
      at = end;
    }
    return result + visible.slice(at);
  }
}

/** The part of a mark that lies in a stretch, counted from the start of that. */
function clip(mark: Mark, stretch: Mark): Mark {
  return {
    start: Math.max(mark.start, stretch.start) - stretch.start,
    end: Math.min(mark.end, stretch.end) - stretch.start,
  };
}

/** Matches that touch are painted as one. Empty ones are dropped. */
function joinTouching(marks: readonly Mark[]): Mark[] {
  const joined: Mark[] = [];
  for (const { start, end } of marks) {
    if (start >= end) continue;
    const previous = joined.at(-1)?.end === start ? joined.pop() : undefined;
    joined.push({ start: previous?.start ?? start, end });
  }
  return joined;
}
