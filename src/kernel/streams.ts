import type { Bytes } from "../base/bytes.ts";
import { andThen, type Maybe } from "../base/maybe.ts";
import { CHUNK_SIZE, type OpenFile } from "./open-file.ts";
import type { Process } from "./process.ts";
import { LINE_READ_SIZE, readUntil } from "./read-until.ts";

/**
 * A process's reading side of a file. Every read ticks the budget. It keeps no buffer of its own:
 * what it does not use goes back to the file, so `{ head -1; cat; }` loses nothing.
 */
export class Input {
  readonly file: OpenFile;
  readonly #process: Process;

  constructor(process: Process, file: OpenFile) {
    this.#process = process;
    this.file = file;
  }

  /** The next chunk, or "" at the end. */
  read(size = CHUNK_SIZE): Maybe<Bytes> {
    return this.#process.readFrom(this.file, size);
  }

  unread(data: Bytes): void {
    if (data !== "") this.file.front.unread(data);
  }

  /** As many whole lines as are at hand, delimiters and all, or "" at the end. Only the last line may lack its own. */
  readLines(delimiter: Bytes = "\n"): Maybe<Bytes> {
    return this.#readUpTo((chunk) => chunk.lastIndexOf(delimiter), CHUNK_SIZE);
  }

  /** One line with its delimiter, or "" at the end. For many lines, `readLines` is much faster. */
  readLine(delimiter: Bytes = "\n"): Maybe<Bytes> {
    return this.#readUpTo((chunk) => chunk.indexOf(delimiter), LINE_READ_SIZE);
  }

  /** Everything that is left. It counts against the memory limit until the process ends. */
  async readAll(): Promise<Bytes> {
    let all = "";
    for (let chunk = await this.read(); chunk !== ""; chunk = await this.read()) {
      this.#process.hold(chunk.length);
      all += chunk;
    }
    return all;
  }

  /** Lets go of a file that the process opened. For one of its descriptors it does nothing. */
  close(): void {
    this.#process.disown(this.file);
  }

  #readUpTo(findEnd: (chunk: Bytes) => number, firstSize: number): Maybe<Bytes> {
    let text = "";
    const take = (chunk: Bytes): number => {
      const end = findEnd(chunk) + 1;
      text += end === 0 ? chunk : chunk.slice(0, end);
      return end;
    };
    const process = this.#process;
    const reading = andThen(process.tick(firstSize >> 8), () => readUntil(process, this.file, { take }, firstSize));
    return andThen(reading, () => text);
  }
}

/** A process's buffered writing side of a file. The process flushes it before it blocks, warns, spawns or ends. */
export class Output {
  readonly file: OpenFile;
  readonly #process: Process;
  #pending: Bytes = "";

  constructor(process: Process, file: OpenFile) {
    this.#process = process;
    this.file = file;
  }

  /** Gives a promise only when it has to wait: then wait for it before writing more. */
  write(data: Bytes): Maybe<void> {
    this.#pending += data;
    if (this.#pending.length >= CHUNK_SIZE / 2) return this.flush();
  }

  flush(): Maybe<void> {
    const data = this.takePending();
    if (data !== "") return this.#process.writeTo(this.file, data);
  }

  takePending(): Bytes {
    const data = this.#pending;
    this.#pending = "";
    return data;
  }

  /** Flushes, and lets go of a file that the process opened. */
  async close(): Promise<void> {
    try {
      await this.flush();
      await this.#process.save(this.file);
    } finally {
      this.#process.disown(this.file, this);
    }
  }
}
