import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { lineBatches } from "../shared/inputs.ts";

const SEEK_FAILURE = 5;

/** Writes bytes at given offsets: by seeking in a file, and by filling with zeros in a pipe. */
class Patcher {
  readonly #output: Output;
  position = 0;

  constructor(output: Output) {
    this.#output = output;
  }

  async write(offset: number, data: Bytes): Promise<void> {
    if (offset !== this.position) await this.#moveTo(offset);
    this.position = offset + data.length;
    await this.#output.write(data);
  }

  async #moveTo(offset: number): Promise<void> {
    const { file } = this.#output;
    await this.#output.flush();
    if (file.kind === "file" && file.position !== undefined && offset >= 0) {
      return file.seek(file.position + offset - this.position);
    }
    if (offset < this.position) throw new Failure("Sorry, cannot seek backwards.", SEEK_FAILURE);
    for (let gap = offset - this.position; gap > 0; gap -= CHUNK_SIZE) {
      await this.#output.write("\0".repeat(Math.min(gap, CHUNK_SIZE)));
    }
  }
}

function bytesOf(hex: string): Bytes {
  return Buffer.from(hex, "hex").toString("latin1");
}

/** Turns a dump back into bytes. `base` is added to every offset. */
export async function revert(input: Input, output: Output, base: number, columns: number): Promise<void> {
  const patcher = new Patcher(output);
  for await (const lines of lineBatches(input)) {
    for (const line of lines) {
      // Two characters in a row that are not digits end the data: the text column follows.
      const [, address, data] = /^[^\da-f]*([\da-f]+)[^\da-f]((?:[^\da-f]?[\da-f]{2}){0,256})/i.exec(line) ?? [];
      if (address === undefined) continue;
      const bytes = bytesOf(data.replace(/[^\da-f]/gi, "")).slice(0, columns);
      await patcher.write(base + Number.parseInt(address, 16), bytes);
    }
  }
}

/** The same for bare digits, which blanks and line ends may part anywhere. */
export async function revertPlain(input: Input, output: Output, base: number): Promise<void> {
  const patcher = new Patcher(output);
  let offset = base;
  let odd = "";
  for (let chunk = await input.read(); chunk !== ""; chunk = await input.read()) {
    const runs = (odd + chunk.replace(/[ \t\r\n]+/g, "")).split(/[^\da-f]+/i);
    const last = runs[runs.length - 1];
    odd = last.length % 2 ? last.slice(-1) : "";
    const bytes = runs.map(bytesOf).join("");
    await patcher.write(offset, bytes);
    offset += bytes.length;
  }
}
