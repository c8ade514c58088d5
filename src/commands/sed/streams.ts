import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { explain } from "../shared/failures.ts";
import { LineReader } from "../shared/line-reader.ts";
import { PANIC } from "./parse.ts";

/** Opens a file, or says why not and gives undefined. */
export type Opener = (name: Bytes) => Promise<Input | undefined>;

/** The lines of some files, as one stream. It reads ahead only when asked whether there is more. */
export class InputFiles {
  /** The file that the last line came from, and whether that line had its separator. */
  name: Bytes = "-";
  terminated = true;
  number = 0;
  readonly #process: Process;
  readonly #names: Bytes[];
  readonly #open: Opener;
  readonly #separator: Bytes;
  #reader: LineReader | undefined;
  #readerName: Bytes = "-";

  constructor(process: Process, names: readonly Bytes[], open: Opener, separator: Bytes) {
    this.#process = process;
    this.#names = names.toReversed();
    this.#open = open;
    this.#separator = separator;
  }

  hasMore(): Maybe<boolean> {
    return this.#reader?.isReady || this.#refill();
  }

  /** Call it only once `hasMore` has said so. */
  take(): Bytes {
    const { reader } = this;
    const line = reader.take();
    this.terminated = reader.terminated;
    this.name = this.#readerName;
    this.number++;
    return line;
  }

  /** The reader of the current file. Call it only once `hasMore` has said that there is a line. */
  get reader(): LineReader {
    return this.#reader as LineReader;
  }

  /** Leaves the rest of a file for whoever reads it next; with `always`, of a pipe too. */
  giveBack(always: boolean): void {
    if (always || this.#reader?.input.file.kind === "file") this.#reader?.giveBack();
  }

  async #refill(): Promise<boolean> {
    for (;;) {
      if (await explain(() => this.#reader?.hasMore(), `read error on ${this.#readerName}`, PANIC)) return true;
      this.#reader?.input.close();
      this.#reader = undefined;
      const name = this.#names.pop();
      if (name === undefined) return false;
      this.#readerName = name;
      const input = await this.#open(name);
      this.#reader = input && new LineReader(this.#process, input, this.#separator);
    }
  }
}

/** An output that holds back the separator of a last line that had none, until more follows. */
export class LineWriter {
  readonly #output: Output;
  readonly #separator: Bytes;
  readonly #unbuffered: boolean;
  #owesSeparator = false;

  constructor(output: Output, separator: Bytes, unbuffered = false) {
    this.#output = output;
    this.#separator = separator;
    this.#unbuffered = unbuffered;
  }

  line(text: Bytes, terminated = true): Maybe<void> {
    const writing = this.write(terminated ? text + this.#separator : text);
    this.#owesSeparator = !terminated;
    return writing;
  }

  write(data: Bytes): Maybe<void> {
    const writing = this.#output.write(this.#owesSeparator ? this.#separator + data : data);
    this.#owesSeparator = false;
    return writing ?? (this.#unbuffered ? this.#output.flush() : undefined);
  }
}

/** Opens a file that a script reads. One that cannot be read counts as empty. */
export async function openQuietly(process: Process, name: Bytes): Promise<Input | undefined> {
  try {
    return await process.openInput(name);
  } catch (caught) {
    systemError(caught);
    return undefined;
  }
}
