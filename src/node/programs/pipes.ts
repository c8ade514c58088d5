import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { SystemError } from "../../kernel/errno.ts";
import { READ } from "../../kernel/filesystem.ts";
import type { PipeEnds } from "../../kernel/pipe.ts";
import type { TemporaryDirectory } from "../../session/host.ts";
import { hostCall, tryHost } from "../files/errors.ts";
import { SCRATCH } from "../files/file.ts";
import { HostStream, type StreamOrigin } from "../files/stream.ts";
import { toolPath } from "../os/helper.ts";
import { OutputPipe } from "./output-pipe.ts";
import type { Watchdog } from "./watchdog.ts";

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;
const FIFOS_PER_BATCH = 16;
/** With fewer left, more are ordered, so that the next program need not wait. */
const LOW_STOCK = 4;
const MOST_USED_PIPES = 8;

/**
 * A stock of real pipes. What Node calls a pipe is a socket, which `/dev/stderr` cannot reopen and which raises no
 * SIGPIPE. Linux gets unnamed ones, since there `/dev/stdin` would block on a FIFO whose writer has finished.
 */
export class PipeSupply {
  readonly #temporary: TemporaryDirectory;
  #watchdog: Watchdog | undefined;
  /** The reading end of an unnamed pipe, or the path of a FIFO. */
  #stock: (number | string)[] = [];
  /** Reading ends with nothing in them and no writer. */
  readonly #used: HostStream[] = [];
  #order: Promise<void> | undefined;

  /** Without a watchdog to make unnamed pipes, they are FIFOs in the temporary directory. */
  constructor(temporary: TemporaryDirectory, watchdog: Watchdog | undefined) {
    this.#temporary = temporary;
    this.#watchdog = watchdog;
  }

  /** Gives nothing if `count` pipes can be taken now. Otherwise wait, and ask again. */
  shortOf(count: number): Promise<void> | undefined {
    return this.#stock.length < count ? this.#restock() : undefined;
  }

  take(): PipeEnds<HostStream> {
    const pipe = this.#stock.shift();
    if (pipe === undefined) throw new SystemError("EMFILE");
    if (this.#stock.length < LOW_STOCK) this.#restock().catch(() => undefined);
    const name = typeof pipe === "string" ? pipe : undefined;
    let openEnds = 2;
    const onClose = (): void => {
      if (--openEnds === 0 && name) discard(name);
    };
    const origin = (fd: number): StreamOrigin => {
      return { kind: "fifo", path: name ?? `/proc/self/fd/${fd}`, named: name !== undefined, onClose };
    };
    const reading = typeof pipe === "number" ? pipe : hostCall(() => openSync(pipe, O_RDONLY | O_NONBLOCK));
    try {
      const writing = hostCall(() => openSync(origin(reading).path, O_WRONLY | O_NONBLOCK));
      const reader = new HostStream(reading, READ, origin(reading));
      return { reader, writer: new HostStream(writing, { write: true }, origin(writing)) };
    } catch (error) {
      discard(reading);
      throw error;
    }
  }

  takeForOutput(): OutputPipe {
    for (let used = this.#used.pop(); used; used = this.#used.pop()) {
      const writer = used.openWriter();
      if (writer !== undefined) return new OutputPipe(used, writer, this.#reuse);
      used.release();
    }
    const { reader, writer: unfit } = this.take();
    const writer = reader.openWriter();
    unfit.release();
    if (writer !== undefined) return new OutputPipe(reader, writer, this.#reuse);
    reader.release();
    throw new SystemError("EMFILE");
  }

  readonly #reuse = (reader: HostStream): void => {
    if (this.#used.length < MOST_USED_PIPES) this.#used.push(reader);
    else reader.release();
  };

  async clear(): Promise<void> {
    for (const used of this.#used.splice(0)) used.release();
    await this.#order?.catch(() => undefined);
    for (const pipe of this.#stock.splice(0)) discard(pipe);
  }

  #restock(): Promise<void> {
    this.#order ??= (this.#watchdog ? this.#fetchUnnamed(this.#watchdog) : this.#makeFifos()).finally(() => {
      this.#order = undefined;
    });
    return this.#order;
  }

  async #fetchUnnamed(watchdog: Watchdog): Promise<void> {
    // A script may have killed the watchdog, which is then started anew.
    if (await this.#adopt(watchdog)) return;
    await watchdog.stop();
    if (!(await this.#adopt(watchdog))) this.#watchdog = undefined;
  }

  async #adopt(watchdog: Watchdog): Promise<boolean> {
    const paths = await watchdog.makePipes();
    const before = this.#stock.length;
    for (const path of paths) {
      const fd = tryHost(() => openSync(path, O_RDONLY | O_NONBLOCK));
      if (fd === undefined) break;
      // Some shells keep a here-document in a file.
      if (fstatSync(fd).isFIFO() && tryHost(() => readSync(fd, SCRATCH)) === 1) this.#stock.push(fd);
      else discard(fd);
    }
    watchdog.releasePipes();
    return this.#stock.length > before;
  }

  async #makeFifos(): Promise<void> {
    const directory = this.#temporary.subdirectory("pipes");
    const paths = Array.from({ length: FIFOS_PER_BATCH }, () => join(directory, randomUUID()));
    try {
      await promisify(execFile)("mkfifo", ["-m", "600", ...paths], { env: { PATH: toolPath() } });
    } catch {
      throw new SystemError("EMFILE", undefined, "cannot make a pipe");
    }
    this.#stock.push(...paths);
  }
}

function discard(pipe: number | string): void {
  tryHost(() => (typeof pipe === "number" ? closeSync(pipe) : unlinkSync(pipe)));
}
