import type { Bytes } from "../../base/bytes.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { explain, survive } from "../shared/failures.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { Converter } from "./conversions.ts";
import { type Plan, readPlan } from "./operands.ts";

export const dd = utility({
  usage: "[KEY=VALUE]...",
  summary: "Copy a file in blocks, and convert it on the way.",
  notes: `Keys: if and of (files); bs, ibs, obs and cbs (sizes); count, skip and seek (blocks, or bytes with the suffix B);
conv (block, unblock, lcase, ucase, swab, sync, excl, nocreat, notrunc, fsync); iflag (fullblock, count_bytes, skip_bytes);
oflag (append, seek_bytes); status (none, noxfer).

Differences:
There is no EBCDIC, and no report of progress. Flags that concern caches and holes have no effect.`,
  options: {},
  async run(process, { operands }) {
    const plan = readPlan(operands);
    // Each line of one chunk may grow to a whole record.
    process.system.memory.require(plan.recordSize * Math.min(plan.inputBlock, CHUNK_SIZE));
    const input = await (plan.input === undefined ? process.stdin : opened(process.openInput(plan.input), plan.input));
    const output = await openOutput(process, plan);
    const transfer = new Transfer(process, plan, input, output);
    const started = performance.now();
    const succeeded = await survive(process, () => transfer.run());
    if (plan.conversions.has("fsync") || plan.conversions.has("fdatasync")) {
      await output.flush();
      await explain(output.file.sync(process), `fsync failed for ${quoteName(plan.output ?? "standard output")}`);
    }
    if (plan.status !== "none") await process.printError(transfer.report((performance.now() - started) / 1000));
    return succeeded ? 0 : 1;
  },
});

function opened<T>(opening: Promise<T>, path: Bytes): Promise<T> {
  return explain(opening, `failed to open ${quoteName(path)}`);
}

async function openOutput(process: Process, { output: path, conversions, append, seekBytes }: Plan): Promise<Output> {
  const flags = { write: true, create: !conversions.has("nocreat"), exclusive: conversions.has("excl"), append };
  const output = path === undefined ? process.stdout : await opened(process.openOutput(path, flags), path);
  const { file } = output;
  if (path !== undefined && file.kind === "file" && !conversions.has("notrunc")) await file.truncate(seekBytes);
  if (seekBytes > 0 && file.kind !== "character") {
    await explain(
      () => file.seek((file.position ?? 0) + seekBytes),
      `${quoteName(path ?? "standard output")}: cannot seek`,
    );
  }
  return output;
}

class Records {
  whole = 0;
  partial = 0;

  count(length: number, size: number): void {
    this.whole += Math.floor(length / size);
    if (length % size > 0) this.partial++;
  }
}

class Transfer {
  readonly #process: Process;
  readonly #plan: Plan;
  readonly #input: Input;
  readonly #output: Output;
  readonly #converter: Converter;
  readonly #read = new Records();
  readonly #written = new Records();
  readonly #reading: Bytes;
  readonly #writing: Bytes;
  #bytes = 0;

  constructor(process: Process, plan: Plan, input: Input, output: Output) {
    this.#process = process;
    this.#plan = plan;
    this.#input = input;
    this.#output = output;
    this.#converter = new Converter(plan);
    this.#reading = `error reading ${quoteName(plan.input ?? "standard input")}`;
    this.#writing = `error writing ${quoteName(plan.output ?? "standard output")}`;
  }

  async run(): Promise<void> {
    const { inputBlock, outputBlock, maxBlocks, maxBytes, reblocks } = this.#plan;
    await this.#skip();
    for (let left = maxBytes; left > 0 && this.#read.whole + this.#read.partial < maxBlocks; ) {
      const before = this.#bytes;
      const length = await this.#copyBlock(Math.min(inputBlock, left));
      if (length === 0) break;
      left -= length;
      this.#read.count(length, inputBlock);
      if (this.#plan.conversions.has("sync")) await this.#pad(inputBlock - length);
      if (!reblocks) this.#written.count(this.#bytes - before, outputBlock);
    }
    await this.#write(this.#converter.finish());
    await explain(() => this.#output.flush(), this.#writing);
    if (reblocks) this.#written.count(this.#bytes, outputBlock);
  }

  async #skip(): Promise<void> {
    const { file } = this.#input;
    let left = this.#plan.skipBytes;
    if (left > 0 && file.position !== undefined) {
      const beyond = file.position + left - (await file.stat()).size;
      file.seek(file.position + left);
      left = beyond;
    }
    for (let chunk = "?"; left > 0 && chunk !== ""; left -= chunk.length) chunk = await this.#take(left);
    if (left > 0 && this.#plan.status !== "none") {
      await this.#process.warn(`${this.#plan.input ?? "'standard input'"}: cannot skip to specified offset`);
    }
  }

  /** A block passes through in chunks, so its size costs no memory. From a pipe it may come out short. */
  async #copyBlock(size: number): Promise<number> {
    const { file } = this.#input;
    let length = 0;
    while (length < size && (length === 0 || this.#plan.fullBlocks || file.ready)) {
      const chunk = await this.#take(size - length);
      if (chunk === "") break;
      length += chunk.length;
      await this.#write(this.#converter.convert(chunk));
    }
    return length;
  }

  async #pad(length: number): Promise<void> {
    const { conversions } = this.#plan;
    const filler = conversions.has("block") || conversions.has("unblock") ? " " : "\0";
    for (let left = length; left > 0; left -= CHUNK_SIZE) {
      await this.#write(this.#converter.convert(filler.repeat(Math.min(left, CHUNK_SIZE))));
    }
  }

  #take(size: number): Promise<Bytes> {
    return explain(() => this.#input.read(Math.min(size, CHUNK_SIZE)), this.#reading);
  }

  async #write(data: Bytes): Promise<void> {
    await explain(() => this.#output.write(data), this.#writing);
    this.#bytes += data.length;
  }

  report(seconds: number): Bytes {
    const bytes = this.#bytes;
    const truncated = this.#converter.truncatedRecords;
    const lines = [
      `${this.#read.whole}+${this.#read.partial} records in`,
      `${this.#written.whole}+${this.#written.partial} records out`,
    ];
    if (truncated > 0) lines.push(`${truncated} truncated record${truncated === 1 ? "" : "s"}`);
    const sizes = [1000, 1024].filter((base) => bytes >= base).map((base) => scaled(bytes, base, 10));
    const amount = `${bytes} byte${bytes === 1 ? "" : "s"}${sizes.length > 0 ? ` (${sizes.join(", ")})` : ""}`;
    const timing = `${Number(seconds.toPrecision(6))} s, ${scaled(bytes / seconds, 1000, 100)}/s`;
    if (this.#plan.status !== "noxfer") lines.push(`${amount} copied, ${timing}`);
    return `${lines.join("\n")}\n`;
  }
}

/** `1.0 kB` or `23 MiB`: amounts below `wholeFrom` get a decimal. */
function scaled(bytes: number, base: number, wholeFrom: number): Bytes {
  let power = 1;
  while (Math.round(bytes / base ** power) >= base && power < 4) power++;
  const amount = bytes / base ** power;
  return `${amount.toFixed(amount < wholeFrom - 0.05 ? 1 : 0)} ${base === 1000 ? "kMGT"[power - 1] : `${"KMGT"[power - 1]}i`}B`;
}
