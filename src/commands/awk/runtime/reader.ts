import { type Bytes, charLength, countOccurrences } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import { CHUNK_SIZE } from "../../../kernel/open-file.ts";
import type { Input } from "../../../kernel/streams.ts";
import { LineReader } from "../../shared/line-reader.ts";
import type { Runtime } from "./runtime.ts";

/**
 * Cuts an input into records, by whatever RS is when each is asked for, and sets RT. Where RS is one byte, the
 * records are lines. Otherwise the chunk may end anywhere, and `eol` is empty.
 */
export class RecordReader extends LineReader {
  /** The records at hand are known to hold no blanks but spaces. */
  onlySpaces = false;
  readonly #runtime: Runtime;
  #ended = false;

  constructor(runtime: Runtime, input: Input) {
    super(runtime.process, input, "");
    this.#runtime = runtime;
  }

  /** Gives undefined at the end. */
  override next(): Maybe<Bytes | undefined> {
    const { isCsv, recordSeparator: separator } = this.#runtime;
    if (isCsv || separator.length !== 1) {
      this.eol = "";
      this.onlySpaces = false;
      return isCsv ? this.#csvRecord() : separator === "" ? this.#paragraph() : this.#upToMatch(separator, this.at);
    }
    if (separator !== this.eol || !this.isReady) return this.#readLines(separator);
    const line = this.take();
    this.#runtime.setTerminator(this.terminated ? separator : "");
    return line;
  }

  async #readLines(separator: Bytes): Promise<Bytes | undefined> {
    if (!this.isReady && (this.#ended || !this.terminated)) return undefined;
    this.giveBack();
    this.eol = separator;
    this.#ended = !(await this.hasMore());
    this.onlySpaces = !this.#runtime.checked(this.chunk).includes("\t") && separator === "\n";
    return this.next();
  }

  #take(end: number, terminator: Bytes): Bytes {
    const record = this.chunk.slice(this.at, end);
    this.at = end + terminator.length;
    this.#runtime.setTerminator(terminator);
    return record;
  }

  /** No separator is in sight: reads on, or gives what is left. */
  #rest(): Maybe<Bytes | undefined> {
    if (!this.#ended) return this.#fill().then(() => this.next());
    return this.isReady ? this.#take(this.chunk.length, "") : undefined;
  }

  /** A long record is searched again only once it has doubled, so that the whole stays linear. */
  async #fill(): Promise<void> {
    // One byte of the last record stays, so that a ^ in RS matches only at the start of the input.
    const from = Math.min(this.at, this.chunk.length);
    this.at = Math.min(from, 1);
    this.chunk = this.chunk.slice(from - this.at);
    const goal = this.chunk.length > CHUNK_SIZE ? 2 * this.chunk.length : 0;
    do {
      const more = await (this.#runtime.isCsv ? this.input.readLines() : this.input.read());
      this.#ended = more === "";
      this.chunk = this.#runtime.checked(this.chunk + more);
    } while (!this.#ended && this.chunk.length < goal);
  }

  /** A record ends at a newline outside quotes. Lines may end as on Windows. */
  #csvRecord(): Maybe<Bytes | undefined> {
    const buffer = this.chunk;
    let quotes = 0;
    for (let start = this.at, end = buffer.indexOf("\n", start); end >= 0; end = buffer.indexOf("\n", start)) {
      quotes += countOccurrences(buffer.slice(start, end), '"');
      if (quotes % 2 === 0) {
        const record = this.#take(end, "\n");
        return record.includes("\r") ? `${record}\n`.replaceAll("\r\n", "\n").slice(0, -1) : record;
      }
      start = end + 1;
    }
    return this.#rest();
  }

  #paragraph(): Maybe<Bytes | undefined> {
    const buffer = this.chunk;
    while (buffer[this.at] === "\n") this.at++;
    let start = buffer.indexOf("\n\n", this.at);
    if (start < 0 && this.at < buffer.length && buffer.endsWith("\n")) start = buffer.length - 1;
    if (start < 0) return this.#rest();
    let end = start;
    while (buffer[end] === "\n") end++;
    return this.#upTo(start, end);
  }

  #upToMatch(source: Bytes, from: number): Maybe<Bytes | undefined> {
    const buffer = this.chunk;
    if (from >= buffer.length) return this.#rest();
    return andThen(this.#runtime.regex(source).exec(this.#runtime.process, buffer, from), (match) => {
      if (!match) return this.#rest();
      if (match.end > match.start) return this.#upTo(match.start, match.end);
      return Promise.resolve().then(() => this.#upToMatch(source, match.end + charLength(buffer, match.end)));
    });
  }

  /** A separator that reaches the end of the buffer may go on in what is still to be read. */
  #upTo(start: number, end: number): Maybe<Bytes | undefined> {
    if (end === this.chunk.length && !this.#ended) return this.#rest();
    return this.#take(start, this.chunk.slice(start, end));
  }
}
