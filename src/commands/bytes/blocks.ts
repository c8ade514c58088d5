import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { openOperand } from "../shared/inputs.ts";
import { quoteIfNeeded } from "../shared/quote.ts";

/** Regroups chunks so that each is a whole number of units, except the last. */
export async function* inUnits(source: AsyncIterable<Bytes>, unit: number): AsyncGenerator<Bytes> {
  let pending = "";
  for await (const chunk of source) {
    pending += chunk;
    const whole = pending.length - (pending.length % unit);
    if (whole === 0) continue;
    yield pending.slice(0, whole);
    pending = pending.slice(whole);
  }
  if (pending !== "") yield pending;
}

/** Blocks of `size` bytes, ticking for the work of formatting each. The last may be short. */
export async function* blocksOf(process: Process, source: AsyncIterable<Bytes>, size: number): AsyncGenerator<Bytes> {
  process.system.memory.require(size * 64);
  for await (const chunk of inUnits(source, size)) {
    for (let at = 0; at < chunk.length; at += size) {
      const turn = process.tick(1 + (size >> 2));
      if (turn) await turn;
      yield chunk.slice(at, at + size);
    }
  }
}

/** Reads no more than `length` bytes. */
export async function* chunksUpTo(input: Input, length: number): AsyncGenerator<Bytes> {
  for (let left = length; left > 0; ) {
    const chunk = await input.read(Math.min(CHUNK_SIZE, left));
    if (chunk === "") return;
    left -= chunk.length;
    yield chunk;
  }
}

/** Passes over up to `count` bytes, and gives how many there were. */
export async function skipBytes(input: Input, count: number): Promise<number> {
  const { file } = input;
  if (file.kind === "file" && file.position !== undefined) {
    const skipped = Math.max(0, Math.min(count, (await file.stat()).size - file.position));
    file.seek(file.position + skipped);
    return skipped;
  }
  let left = count;
  for (let size = 1; left > 0 && size > 0; left -= size) size = (await input.read(Math.min(left, CHUNK_SIZE))).length;
  return count - left;
}

/** A stretch of the files taken as one, for a dump. A file that cannot be read is reported and passed over. */
export class Stretch {
  /** The offset of the next byte. */
  offset = 0;
  opened = 0;
  failed = false;
  readonly #process: Process;
  readonly #names: readonly Bytes[];
  readonly #skip: number;
  readonly #end: number;

  constructor(process: Process, names: readonly Bytes[], skip: number, length: number) {
    this.#process = process;
    this.#names = names.length > 0 ? names : ["-"];
    this.#skip = skip;
    this.#end = skip + length;
  }

  async *chunks(): AsyncGenerator<Bytes> {
    for (const name of this.#names) {
      try {
        const input = await openOperand(this.#process, name);
        this.opened++;
        this.offset += await skipBytes(input, Math.max(0, this.#skip - this.offset));
        for await (const chunk of chunksUpTo(input, this.#end - this.offset)) {
          this.offset += chunk.length;
          yield chunk;
        }
        input.close();
      } catch (caught) {
        await this.#process.warn(`${quoteIfNeeded(name)}: ${systemError(caught).message}`);
        this.failed = true;
      }
    }
  }
}

/** Tells, of each block of a dump, whether to print it, to print `*` for it, or to leave it out. */
export function repeatMarker(): (block: Bytes) => "new" | "first repeat" | "repeat" {
  let previous: Bytes | undefined;
  let repeats = 0;
  return (block) => {
    repeats = block === previous ? repeats + 1 : 0;
    previous = block;
    return repeats === 0 ? "new" : repeats === 1 ? "first repeat" : "repeat";
  };
}
