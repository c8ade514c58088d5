import { ByteBuffer, type Span } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain } from "./failures.ts";
import { openOperand } from "./inputs.ts";
import { quoteIfNeeded } from "./quote.ts";

/** What a line costs in memory beyond its bytes. */
export const LINE_OVERHEAD = 40;

/** Laying out a line is one step, which must stay short. */
export const LONGEST_LAID_OUT = 64 * 1024;

export function requireShort(line: Bytes): void {
  if (line.length > LONGEST_LAID_OUT) throw new Failure(`cannot lay out a line of more than ${LONGEST_LAID_OUT} bytes`);
}

/** The lines of a chunk, each with its terminator. */
export function terminatedLines(chunk: Bytes, eol: Bytes = "\n"): Bytes[] {
  const lines: Bytes[] = [];
  for (let start = 0, end = 0; start < chunk.length; start = end) {
    end = chunk.indexOf(eol, start) + 1 || chunk.length;
    lines.push(chunk.slice(start, end));
  }
  return lines;
}

/** The lines of an input, one at a time. It reads ahead only when asked whether there is more. */
export class LineReader {
  /** Whether the last line had its terminator. */
  terminated = true;
  readonly input: Input;
  protected eol: Bytes;
  /** Whole lines, of which those before `at` have been taken. */
  chunk: Bytes = "";
  protected at = 0;
  readonly #process: Process;
  /** The chunk again, once a span has been asked for. */
  #buffer: ByteBuffer | undefined;
  #count = 0;

  constructor(process: Process, input: Input, eol: Bytes) {
    this.#process = process;
    this.input = input;
    this.eol = eol;
  }

  /** Whether a line is at hand without reading. */
  get isReady(): boolean {
    return this.at < this.chunk.length;
  }

  hasMore(): Maybe<boolean> {
    return this.isReady || this.#refill();
  }

  /** The next line without its terminator. Call it only once `hasMore` has said that there is one. */
  take(): Bytes {
    return this.chunk.slice(this.at, this.#skipLine());
  }

  /** The same as a span, which is quicker to compare and to copy in parts. */
  takeSpan(): Span {
    this.#buffer ??= new ByteBuffer(this.chunk.length).load(this.chunk);
    return { source: this.#buffer, start: this.at, end: this.#skipLine() };
  }

  /** The next line, or undefined at the end. It ticks for the caller. */
  next(): Maybe<Bytes | undefined> {
    return this.isReady && ++this.#count % 256 !== 0 ? this.take() : this.#nextAfterTick();
  }

  get position(): number {
    return this.at;
  }

  /** Passes over the lines of the chunk that lie before `position`. */
  skipTo(position: number): void {
    this.at = position;
  }

  /** Leaves what was read ahead for whoever reads the input next. */
  giveBack(): void {
    this.input.unread(this.chunk.slice(this.at));
    this.at = this.chunk.length;
  }

  /** Gives where the line ends. */
  #skipLine(): number {
    const found = this.chunk.indexOf(this.eol, this.at);
    const end = found < 0 ? this.chunk.length : found;
    this.terminated = found >= 0;
    this.at = end + 1;
    return end;
  }

  #nextAfterTick(): Maybe<Bytes | undefined> {
    const more = andThen(this.#process.tick(64), () => this.hasMore());
    return andThen(more, (yes) => (yes ? this.take() : undefined));
  }

  #refill(): Maybe<boolean> {
    return andThen(this.input.readLines(this.eol), (chunk) => {
      this.chunk = chunk;
      this.at = 0;
      this.#buffer = undefined;
      return chunk !== "";
    });
  }
}

/** Opens an operand that the utility cannot do without. */
export async function requireInput(process: Process, name: Bytes): Promise<Input> {
  const input = await explain(openOperand(process, name), quoteIfNeeded(name));
  if (input.file.kind === "directory") throw new Failure(`${quoteIfNeeded(name)}: Is a directory`);
  return input;
}

/** A reader for each name. Every `-` shares one, so they take lines in turn. */
export async function openReaders(process: Process, names: readonly Bytes[], eol: Bytes): Promise<LineReader[]> {
  const readers: LineReader[] = [];
  for (const name of names) {
    const shared = name === "-" ? readers[names.indexOf("-")] : undefined;
    readers.push(shared ?? new LineReader(process, await requireInput(process, name), eol));
  }
  return readers;
}

/** Counts the lines against the memory limit until the process ends. */
export function holdLines(process: Process, lines: readonly Bytes[]): void {
  process.hold(lines.reduce((size, line) => size + line.length + LINE_OVERHEAD, 0));
}
