import type { Bytes } from "../../base/bytes.ts";
import type { Zone } from "../../format/zone.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input, Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { deflate, store, type Writer } from "../compression/deflate.ts";
import {
  DEFLATED,
  ENCRYPTED,
  type Entry,
  encodeEnd,
  encodeHeaders,
  MOST_ENTRIES,
  OVERFLOW,
  STORED,
  seekData,
} from "./format.ts";

const TOO_BIG_STATUS = 6;
/** The flags that tell how hard the compressor tried. */
const [SLOW, FAST] = [2, 4];

/** Writes entries one after another, and never goes back, so that the archive may be a pipe. */
export class ZipWriter {
  readonly #process: Process;
  readonly #output: Output;
  readonly #zone: Zone;
  readonly #directory: Bytes[] = [];
  #offset = 0;

  constructor(process: Process, file: OpenFile, zone: Zone) {
    this.#process = process;
    this.#output = process.outputTo(file);
    this.#zone = zone;
  }

  /** The data is kept until its size is known. If it does not shrink, it is read again and stored as it is. */
  async add(file: Pick<Entry, "name" | "mtime" | "mode">, open: () => Promise<Input>, level: number): Promise<Entry> {
    const pack = async (method: number): Promise<{ entry: Entry; data: Bytes[] }> => {
      const data: Bytes[] = [];
      const keep = (chunk: Bytes): void => {
        this.#process.hold(chunk.length);
        data.push(chunk);
      };
      const input = await open();
      const tally = await (method === STORED
        ? store(input, keep, Infinity)
        : deflate(this.#process, input, keep, level));
      input.close();
      this.#process.hold(-tally.packed);
      const flags = method === STORED ? 0 : level >= 8 ? SLOW : level <= 2 ? FAST : 0;
      return { entry: { ...file, ...tally, method, flags, offset: this.#offset }, data };
    };
    const deflated = level > 0 ? await pack(DEFLATED) : undefined;
    const { entry, data } = deflated && deflated.entry.packed < deflated.entry.plain ? deflated : await pack(STORED);
    await this.#start(entry);
    for (const chunk of data) await this.#write(chunk);
    return entry;
  }

  /** Takes an entry over from another archive, without expanding it. */
  async copy(entry: Entry, archive: Input): Promise<void> {
    if (entry.flags & ENCRYPTED) throw new Failure(`${entry.name}: encrypted entries are not supported`);
    await seekData(archive, entry);
    await this.#start({ ...entry, flags: entry.flags & (SLOW | FAST), offset: this.#offset });
    await store(archive, this.#write, entry.packed);
  }

  async finish(): Promise<void> {
    const start = this.#offset;
    for (const header of this.#directory) await this.#write(header);
    await this.#write(encodeEnd(this.#directory.length, start, this.#offset));
    await this.#output.flush();
  }

  async #start(entry: Entry): Promise<void> {
    const { local, central } = encodeHeaders(entry, this.#zone);
    const end = this.#offset + local.length + entry.packed;
    if (Math.max(entry.plain, end) >= OVERFLOW || this.#directory.push(central) > MOST_ENTRIES) {
      throw new Failure(`cannot write 4 GiB, or more than ${MOST_ENTRIES} entries`, TOO_BIG_STATUS);
    }
    this.#process.hold(central.length);
    await this.#write(local);
  }

  readonly #write: Writer = (data) => {
    this.#offset += data.length;
    return this.#output.write(data);
  };
}
