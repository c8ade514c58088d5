import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { Output } from "../../kernel/streams.ts";
import { BLOCK, encodeHeader, type Format, type Member, padding } from "./header.ts";
import type { TarContext } from "./job.ts";
import { wrongUsage } from "./options.ts";
import { Progress } from "./progress.ts";
import type { ArchiveReader } from "./reader.ts";
import { shown } from "./reporter.ts";

const FORMATS = new Map<Bytes, Format>([
  ["gnu", "gnu"],
  ["oldgnu", "gnu"],
  ["ustar", "ustar"],
  ["pax", "pax"],
  ["posix", "pax"],
]);

/** Writes members one after another. */
export class ArchiveWriter {
  readonly #job: TarContext;
  readonly #output: Output;
  readonly #format: Format;
  readonly #progress: Progress;
  #offset: number;

  /** `offset` is how much of the archive comes before. */
  constructor(job: TarContext, file: OpenFile, offset = 0) {
    const { posix, format: name = posix ? "pax" : "gnu" } = job.options;
    const format = FORMATS.get(name);
    if (!format) throw wrongUsage(`${name}: Invalid archive format`);
    this.#job = job;
    this.#output = job.process.outputTo(file);
    this.#format = format;
    this.#progress = new Progress(job, "written");
    this.#offset = offset;
  }

  /** Writes a header, after which the data is due. Gives false if the format cannot hold the member. */
  async start(member: Member): Promise<boolean> {
    await this.#progress.reach(this.#offset);
    const header = encodeHeader(member, this.#format);
    if (header === undefined)
      await this.#job.report.error(`${shown(member.name)}: file name is too long (cannot be split); not dumped`);
    else await this.write(padding(this.#offset) + header);
    return header !== undefined;
  }

  write(data: Bytes): Maybe<void> {
    this.#offset += data.length;
    return this.#output.write(data);
  }

  /** Copies the member that `reader` is at. */
  async copy(member: Member, reader: ArchiveReader): Promise<void> {
    if (await this.start(member)) await reader.copyData((data) => this.write(data));
  }

  /** Two empty blocks end an archive, and more fill its last record. */
  async finish(): Promise<void> {
    await this.write(padding(this.#offset) + "\0".repeat(2 * BLOCK));
    await this.write(padding(this.#offset, this.#progress.recordSize));
    await this.#output.flush();
    await this.#progress.finish(this.#offset);
  }
}
