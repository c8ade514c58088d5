import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { PANIC } from "./parse.ts";

/** Opens a file, or says why not and gives undefined. */
export type Opener = (name: Bytes) => Promise<Input | undefined>;

/** The lines of some files, as one stream. It reads ahead only when asked whether there is more. */
export class LineReader {
  /** The file that the last line came from, and whether that line had its separator. */
  name: Bytes = "-";
  terminated = true;
  number = 0;
  readonly #names: Bytes[];
  readonly #open: Opener;
  readonly #separator: Bytes;
  #input: Input | undefined;
  #inputName: Bytes = "-";
  #chunk: Bytes = "";
  #at = 0;

  constructor(names: readonly Bytes[], open: Opener, separator: Bytes) {
    this.#names = names.toReversed();
    this.#open = open;
    this.#separator = separator;
  }

  hasMore(): Maybe<boolean> {
    return this.#at < this.#chunk.length || this.#refill();
  }

  /** Call it only once `hasMore` has said so. */
  take(): Bytes {
    const start = this.#at;
    const found = this.#chunk.indexOf(this.#separator, start);
    const end = found < 0 ? this.#chunk.length : found;
    this.terminated = found >= 0;
    this.name = this.#inputName;
    this.number++;
    this.#at = end + 1;
    return this.#chunk.slice(start, end);
  }

  /** Leaves the rest of a file for whoever reads it next; with `always`, of a pipe too. */
  giveBack(always: boolean): void {
    if (always || this.#input?.file.kind === "file") this.#input?.unread(this.#chunk.slice(this.#at));
  }

  async #refill(): Promise<boolean> {
    for (;;) {
      this.#at = 0;
      try {
        this.#chunk = this.#input ? await this.#input.readLines(this.#separator) : "";
      } catch (caught) {
        throw new Failure(`read error on ${this.#inputName}: ${systemError(caught).message}`, PANIC);
      }
      if (this.#chunk !== "") return true;
      this.#input?.close();
      this.#input = undefined;
      const name = this.#names.pop();
      if (name === undefined) return false;
      this.#inputName = name;
      this.#input = await this.#open(name);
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
