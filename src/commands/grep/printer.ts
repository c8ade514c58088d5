import type { Bytes } from "../../base/bytes.ts";
import type { Environment } from "../../kernel/system.ts";
import type { Match } from "../../pattern/regex.ts";
import type { Line } from "./line-search.ts";
import { type GrepArguments, wantsColor } from "./options.ts";

const DEFAULT_COLORS = "fn=35:ln=32:bn=32:se=36";

/** The styles that GREP_COLORS asks for, by their two-letter names. */
function readColors(env: Environment): Map<Bytes, Bytes> {
  const colors = new Map<Bytes, Bytes>();
  const settings = `${DEFAULT_COLORS}:mt=${env.get("GREP_COLOR") || "01;31"}:${env.get("GREP_COLORS") ?? ""}`;
  for (const [name, style = ""] of settings.split(":").map((setting) => setting.split("="))) {
    for (const key of name === "mt" ? ["ms", "mc"] : [name]) colors.set(key, style);
  }
  return colors;
}

/** Lays out grep's output. */
export class Printer {
  /** The file whose lines are being printed, if names are shown. */
  name: Bytes | undefined;
  /** How wide numbers are, under -T. */
  numberWidth = 0;
  readonly onlyMatching: boolean;
  readonly #options: GrepArguments["options"];
  readonly #colors: Map<Bytes, Bytes> | undefined;
  readonly #end: Bytes;
  readonly #groupSeparator: Bytes | undefined;
  readonly #showsNumbers: boolean;
  #printedBefore = false;

  constructor({ options, last }: GrepArguments, env: Environment) {
    this.#options = options;
    this.#colors = wantsColor(options.color) ? readColors(env) : undefined;
    this.#end = options.nullData ? "\0" : "\n";
    this.#showsNumbers = options.lineNumber || options.byteOffset;
    this.onlyMatching = options.onlyMatching;
    const grouped =
      last("before", "after", "context") && last("groupSeparator", "noGroupSeparator") !== "noGroupSeparator";
    this.#groupSeparator = grouped ? (options.groupSeparator ?? "--") : undefined;
  }

  get colored(): boolean {
    return this.#colors !== undefined;
  }

  /** Whether the output is the lines or the matches, and nothing else. */
  get isBare(): boolean {
    return this.name === undefined && !this.#showsNumbers && !this.colored && this.#groupSeparator === undefined;
  }

  /** Whether `line` needs to be told where the matches are. */
  showsMatches(line: Line): boolean {
    return (this.onlyMatching || this.#colors !== undefined) && line.selected !== this.#options.invert;
  }

  /** A line that shows no matches. */
  line(line: Line): Bytes {
    if (this.onlyMatching) return this.gap(line);
    return this.gap(line) + this.#head(line, 0) + line.text + this.#end;
  }

  /** What parts a line from the group before it. */
  gap(line: Line): Bytes {
    const separator = line.afterGap && this.#printedBefore ? this.#groupSeparator : undefined;
    this.#printedBefore = true;
    return separator === undefined ? "" : `${this.#paint("se", separator)}\n`;
  }

  /** For -o. */
  match(line: Line, { start, end }: Match): Bytes {
    if (start === end) return "";
    return this.#head(line, start) + this.#paint(line.selected ? "ms" : "mc", line.text.slice(start, end)) + this.#end;
  }

  count(count: number): Bytes {
    return `${this.#namePrefix(":")}${count}\n`;
  }

  fileName(name: Bytes): Bytes {
    return this.#paint("fn", name) + (this.#options.nullNames ? "\0" : "\n");
  }

  #namePrefix(mark: Bytes): Bytes {
    if (this.name === undefined) return "";
    return this.#paint("fn", this.name) + (this.#options.nullNames ? "\0" : this.#paint("se", mark));
  }

  #head(line: Line, column: number): Bytes {
    if (this.name === undefined && !this.#showsNumbers) return "";
    const { lineNumber, byteOffset, initialTab } = this.#options;
    const mark = line.selected ? ":" : "-";
    let head = this.#namePrefix(mark);
    if (lineNumber) head += this.#number("ln", line.number, mark);
    if (byteOffset) head += this.#number("bn", line.offset + column, mark);
    return initialTab && head !== "" && line.text !== "" ? `${head}\t` : head;
  }

  #number(style: string, number: number, mark: Bytes): Bytes {
    return (
      this.#paint(style, this.numberWidth > 0 ? String(number).padStart(this.numberWidth) : String(number)) +
      this.#paint("se", mark)
    );
  }

  /** In pieces, since one line may hold millions of matches. */
  *highlight(line: Line, matches: readonly Match[]): Iterable<Bytes> {
    const { text, selected } = line;
    const plain = selected !== (this.#options.invert && this.#colors?.has("rv") === true) ? "sl" : "cx";
    yield this.gap(line) + this.#head(line, 0);
    let at = 0;
    for (const { start, end } of matches) {
      if (end === start) continue;
      yield this.#open(plain) + text.slice(at, start) + this.#paint(selected ? "ms" : "mc", text.slice(start, end));
      at = end;
    }
    const tail = text.endsWith("\r") && at < text.length ? text.length - 1 : text.length;
    yield (at < tail ? this.#paint(plain, text.slice(at, tail)) : "") + text.slice(tail) + this.#end;
  }

  #open(name: string): Bytes {
    const style = this.#colors?.get(name);
    return style ? this.#escape(style) : "";
  }

  #escape(style: Bytes): Bytes {
    return `\x1b[${style}m${this.#colors?.has("ne") ? "" : "\x1b[K"}`;
  }

  #paint(name: string, text: Bytes): Bytes {
    return this.#colors?.get(name) ? this.#open(name) + text + this.#escape("") : text;
  }
}
