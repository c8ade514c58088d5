import { type Bytes, charLength, countOccurrences } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import type { Input } from "../../../kernel/streams.ts";
import type { Runtime } from "./runtime.ts";

/** Cuts an input into records, by whatever RS is when each is asked for, and sets RT. */
export class RecordReader {
  readonly input: Input;
  readonly #runtime: Runtime;
  #buffer: Bytes = "";
  #at = 0;
  #ended = false;

  constructor(runtime: Runtime, input: Input) {
    this.#runtime = runtime;
    this.input = input;
  }

  /** Gives undefined at the end. */
  next(): Maybe<Bytes | undefined> {
    if (this.#runtime.isCsv) return this.#csvRecord();
    const separator = this.#runtime.recordSeparator;
    if (separator.length !== 1) return separator === "" ? this.#paragraph() : this.#upToMatch(separator, this.#at);
    const end = this.#buffer.indexOf(separator, this.#at);
    return end < 0 ? this.#rest() : this.#take(end, separator);
  }

  #take(end: number, terminator: Bytes): Bytes {
    const record = this.#buffer.slice(this.#at, end);
    this.#at = end + terminator.length;
    this.#runtime.setTerminator(terminator);
    return record;
  }

  /** No separator is in sight: reads on, or gives what is left. */
  #rest(): Maybe<Bytes | undefined> {
    if (!this.#ended) return this.#fill().then(() => this.next());
    return this.#at < this.#buffer.length ? this.#take(this.#buffer.length, "") : undefined;
  }

  /** A long record is searched again only once its end may have come, or it has doubled: so the whole stays linear. */
  async #fill(): Promise<void> {
    // One byte of the last record stays, so that a ^ in RS matches only at the start of the input.
    const kept = Math.min(this.#at, 1);
    let buffer = this.#buffer.slice(this.#at - kept);
    const separator = this.#runtime.isCsv ? "" : this.#runtime.recordSeparator;
    const goal = buffer.length > 65536 ? 2 * buffer.length : 0;
    let chunk: Bytes;
    do {
      chunk = await this.input.read();
      this.#ended = chunk === "";
      buffer = this.#runtime.checked(buffer + chunk);
    } while (!this.#ended && (separator.length === 1 ? !chunk.includes(separator) : buffer.length < goal));
    this.#buffer = buffer;
    this.#at = kept;
  }

  /** A record ends at a newline outside quotes. Lines may end as on Windows. */
  #csvRecord(): Maybe<Bytes | undefined> {
    const buffer = this.#buffer;
    let quotes = 0;
    for (let start = this.#at, end = buffer.indexOf("\n", start); end >= 0; end = buffer.indexOf("\n", start)) {
      quotes += countOccurrences(buffer.slice(start, end), '"');
      if (quotes % 2 === 0) return `${this.#take(end, "\n")}\n`.replaceAll("\r\n", "\n").slice(0, -1);
      start = end + 1;
    }
    return this.#rest();
  }

  #paragraph(): Maybe<Bytes | undefined> {
    const buffer = this.#buffer;
    while (buffer[this.#at] === "\n") this.#at++;
    let start = buffer.indexOf("\n\n", this.#at);
    if (start < 0 && this.#at < buffer.length && buffer.endsWith("\n")) start = buffer.length - 1;
    if (start < 0) return this.#rest();
    let end = start;
    while (buffer[end] === "\n") end++;
    return this.#upTo(start, end);
  }

  #upToMatch(source: Bytes, from: number): Maybe<Bytes | undefined> {
    const buffer = this.#buffer;
    if (from >= buffer.length) return this.#rest();
    return andThen(this.#runtime.regex(source).exec(this.#runtime.process, buffer, from), (match) => {
      if (!match) return this.#rest();
      if (match.end > match.start) return this.#upTo(match.start, match.end);
      return Promise.resolve().then(() => this.#upToMatch(source, match.end + charLength(buffer, match.end)));
    });
  }

  /** A separator that reaches the end of the buffer may go on in what is still to be read. */
  #upTo(start: number, end: number): Maybe<Bytes | undefined> {
    if (end === this.#buffer.length && !this.#ended) return this.#rest();
    return this.#take(start, this.#buffer.slice(start, end));
  }
}
