import type { Bytes } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import type { Process } from "../../../kernel/process.ts";
import type { Match } from "../../../pattern/regex.ts";
import type { Runtime } from "./runtime.ts";
import { SLICE } from "./slices.ts";
import { AwkError } from "./values.ts";

const LONG_COPY = 2 ** 20;

/** Finds more fields, until there are `wanted` or the text is used up. It may stop short to be called again. */
export type Splitter = (fields: Fields, wanted: number) => Maybe<void>;

/** Stands for all the fields. Unlike Infinity, it keeps the arithmetic in small integers. */
export const EVERY_FIELD = 2 ** 30 - 1;

/** The fields of a text, found no further than they are asked for. */
export class Fields {
  text: Bytes = "";
  count = 0;
  /** Where the search goes on. */
  at = 0;
  done = true;
  /** The text is known to hold no other blanks. */
  onlySpaces = false;
  /** Some fields are quoted, as in CSV. Their bounds lie within the quotes. */
  hasQuotes = false;
  readonly #process: Process;
  #splitter: Splitter = byBlanks;
  /** The start and the end of each. */
  #bounds = new Int32Array(16);

  constructor(process: Process) {
    this.#process = process;
  }

  reset(text: Bytes, splitter: Splitter, onlySpaces = false): void {
    this.text = text;
    this.onlySpaces = onlySpaces;
    this.#splitter = splitter;
    this.hasQuotes = false;
    this.count = this.at = 0;
    this.done = text === "";
  }

  add(start: number, end: number): void {
    const at = 2 * this.count++;
    if (at === this.#bounds.length) this.#grow();
    this.#bounds[at] = start;
    this.#bounds[at + 1] = end;
  }

  /** In large steps, so that little is copied. The part that is never written takes no memory. */
  #grow(): void {
    const { length } = this.#bounds;
    // A long copy would hold the event loop, so make room for the most that the text can have. Unused pages cost nothing.
    const bounds = new Int32Array(Math.max(4 * length, length < LONG_COPY ? 0 : 2 * this.text.length + 4));
    bounds.set(this.#bounds);
    this.#bounds = bounds;
  }

  /** Adds the field that runs up to a separator, or to the end of the text if `start` is -1. */
  addBefore(start: number, end: number): void {
    this.done = start < 0;
    this.add(this.at, this.done ? this.text.length : start);
    this.at = end;
  }

  /** Makes sure that the first `wanted` are known. */
  reach(wanted: number): Maybe<void> {
    if (this.done || this.count >= wanted) return;
    const blocked = this.text.length < SLICE ? this.#splitter(this, wanted) : undefined;
    if (blocked || !(this.done || this.count >= wanted)) return this.#reachSlowly(blocked, wanted);
  }

  #reachSlowly(first: Maybe<void>, wanted: number): Maybe<void> {
    if (first) return first.then(() => this.reach(wanted));
    while (!this.done && this.count < wanted) {
      let blocked = this.#splitter(this, Math.min(wanted, this.count + SLICE));
      if (!blocked && this.count >= SLICE) {
        this.#process.system.memory.require(16 * this.count);
        blocked = this.#process.tick(SLICE);
      }
      if (blocked) return blocked.then(() => this.reach(wanted));
    }
  }

  /** From 1. */
  get(index: number): Bytes {
    const start = this.#bounds[2 * index - 2];
    const field = this.text.slice(start, this.#bounds[2 * index - 1]);
    return this.hasQuotes && this.text[start - 1] === '"' ? field.replaceAll('""', '"') : field;
  }

  /** The fields from `first` to `last`, with `glue` between. Where the text has that glue already, it is not cut. */
  join(first: number, last: number, glue: Bytes): Bytes {
    if (this.hasQuotes) return Array.from({ length: last - first + 1 }, (_, at) => this.get(first + at)).join(glue);
    const { text } = this;
    const bounds = this.#bounds;
    const code = glue.length === 1 ? glue.charCodeAt(0) : -1;
    let joined = "";
    let start = bounds[2 * first - 2];
    for (let index = first; index < last; index++) {
      const end = bounds[2 * index - 1];
      if (bounds[2 * index] === end + 1 && text.charCodeAt(end) === code) continue;
      joined += text.slice(start, end) + glue;
      start = bounds[2 * index];
    }
    return joined + text.slice(start, bounds[2 * last - 1]);
  }

  /** What lies between a field and the next. */
  after(index: number): Bytes {
    if (this.hasQuotes) return index > 0 && index < this.count ? "," : "";
    const end = index < this.count ? this.#bounds[2 * index] : undefined;
    return this.text.slice(index > 0 ? this.#bounds[2 * index - 1] : 0, end);
  }
}

const LONG_TEXT = 1024;

function isBlank(code: number): boolean {
  return code <= 0x20 && (code === 0x20 || code === 0x09 || code === 0x0a);
}

export function byBlanks(fields: Fields, wanted: number): void {
  const { text } = fields;
  const { length } = text;
  let { at } = fields;
  if (at === 0) fields.onlySpaces ||= length < LONG_TEXT && !text.includes("\t") && !text.includes("\n");
  if (fields.onlySpaces) {
    bySpaces(fields, wanted);
    return;
  }
  while (fields.count < wanted) {
    while (at < length && isBlank(text.charCodeAt(at))) at++;
    if (at === length) break;
    const start = at++;
    while (at < length && !isBlank(text.charCodeAt(at))) at++;
    fields.add(start, at);
  }
  fields.at = at;
  fields.done = at === length;
}

/** Mostly there are only spaces, and V8 finds those faster than a loop does. */
function bySpaces(fields: Fields, wanted: number): void {
  const { text } = fields;
  const { length } = text;
  let { at } = fields;
  while (fields.count < wanted && at < length) {
    const space = text.indexOf(" ", at);
    const end = space < 0 ? length : space;
    if (end > at) fields.add(at, end);
    at = end + 1;
  }
  fields.at = at;
  fields.done = at >= length;
}

function byCharacters({ characters }: Runtime): Splitter {
  return (fields, wanted) => {
    while (!fields.done && fields.count < wanted) {
      const start = fields.at;
      fields.at = characters.skip(fields.text, start, 1);
      fields.add(start, fields.at);
      fields.done = fields.at === fields.text.length;
    }
  };
}

function byLiteral(separator: Bytes): Splitter {
  return (fields, wanted) => {
    while (!fields.done && fields.count < wanted) {
      const start = fields.text.indexOf(separator, fields.at);
      fields.addBefore(start, start + separator.length);
    }
  };
}

/** A match of nothing separates nothing. */
export function byRegex(runtime: Runtime, source: Bytes): Splitter {
  const regex = runtime.regex(source);
  return (fields, wanted) => {
    const { text } = fields;
    const from = (first: Maybe<Match | undefined>): Maybe<void> => {
      for (let match = first; ; ) {
        if (match instanceof Promise) return match.then(from);
        if (!match || match.start === text.length) return fields.addBefore(-1, 0);
        const { start, end } = match;
        if (end > start) fields.addBefore(start, end);
        if (fields.count >= wanted) return;
        match = regex.exec(runtime.process, text, end > start ? end : runtime.characters.skip(text, end, 1));
      }
    };
    return from(regex.exec(runtime.process, text, fields.at));
  };
}

/** What a value of FS means. In paragraph mode a newline separates too. */
export function bySeparator(runtime: Runtime, separator: Bytes, paragraphs = false): Splitter {
  if (separator === " ") return byBlanks;
  if (separator === "") return byCharacters(runtime);
  if (separator.length === 1) {
    return paragraphs ? byRegex(runtime, `[\n${separator.replace(/[\\\]]/, "\\$&")}]`) : byLiteral(separator);
  }
  return runtime.ignoreCase || /[\\^$.[\]|()*+?{}]/.test(separator)
    ? byRegex(runtime, separator)
    : byLiteral(separator);
}

/** FPAT: the matches are the fields. An empty one counts, unless it touches the field before. */
export function byContent(runtime: Runtime, source: Bytes): Splitter {
  const regex = runtime.regex(source);
  return (fields) =>
    andThen(regex.all(runtime.process, fields.text), (matches) => {
      for (const { start, end } of matches) fields.add(start, end);
      fields.done = true;
    });
}

/** FIELDWIDTHS: each is `WIDTH` or `SKIP:WIDTH`, in characters, and the last may be `*`. */
export function byWidths({ characters }: Runtime, description: Bytes): Splitter {
  const columns = (description.match(/[^ \t]+/g) ?? []).map((word, index) => {
    const [, skip = "0", width] = /^(?:(\d+):)?(\d+|\*)$/.exec(word) ?? [];
    if (!width) throw new AwkError(`invalid FIELDWIDTHS value, for field ${index + 1}, near \`${word}'`);
    return [Number(skip), width === "*" ? Infinity : Number(width)];
  });
  return (fields) => {
    const { text } = fields;
    let at = 0;
    const advance = (chars: number): number => {
      at = characters.skip(text, at, chars);
      return at;
    };
    for (const [skip, width] of columns) if (at < text.length) fields.add(advance(skip), advance(width));
    fields.done = true;
  };
}
