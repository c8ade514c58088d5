import type { Bytes } from "../base/bytes.ts";
import { andThen, type Maybe } from "../base/maybe.ts";
import { joinPath } from "../base/path.ts";
import { systemError } from "../kernel/errno.ts";
import type { OpenFlags, Stat, Store } from "../kernel/filesystem.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import type { OpenFile, Waiter } from "../kernel/open-file.ts";
import { type Handle, RegularFile } from "../kernel/regular-file.ts";
import { Pace, UNSTOPPABLE } from "./pace.ts";

/**
 * Holds a directory that stands in for memory to the memory limit. What the shell writes is charged as it goes.
 * Host programs change the directory unseen, so before a write is refused, the charge is cut to what is really there.
 */
export class MeteredStore implements Store {
  readonly #inner: Store;
  readonly #meter: MemoryMeter;
  readonly #writers = new Set<OpenFile>();
  #charged = 0;

  constructor(inner: Store, meter: MemoryMeter) {
    this.#inner = inner;
    this.#meter = meter;
  }

  get onHost(): Store["onHost"] {
    return this.#inner.onHost;
  }

  async open(path: Bytes, flags: OpenFlags, waiter: Waiter): Promise<OpenFile> {
    const emptied = flags.truncate ? await this.stat(path) : undefined;
    const file = await this.#inner.open(path, flags, waiter);
    this.#refund(stored(emptied));
    return flags.write && file.kind === "file" ? new RegularFile(this.#handleFor(file), flags) : file;
  }

  unlink(path: Bytes): Promise<void> {
    return this.#displacing(path, () => this.#inner.unlink(path));
  }

  async rename(from: Bytes, to: Bytes): Promise<void> {
    await (from === to ? this.#inner.rename(from, to) : this.#displacing(to, () => this.#inner.rename(from, to)));
  }

  stat: Store["stat"] = (path) => this.#inner.stat(path);
  allows: Store["allows"] = (path, access) => this.#inner.allows(path, access);
  list: Store["list"] = (path) => this.#inner.list(path);
  isPlainDirectory = (path: Bytes): boolean => this.#inner.isPlainDirectory?.(path) ?? false;
  readlink: Store["readlink"] = (path) => this.#inner.readlink(path);
  mkdir: Store["mkdir"] = (path, mode) => this.#inner.mkdir(path, mode);
  mkfifo: Store["mkfifo"] = (path, mode) => this.#inner.mkfifo(path, mode);
  rmdir: Store["rmdir"] = (path) => this.#inner.rmdir(path);
  link: Store["link"] = (existing, path) => this.#inner.link(existing, path);
  symlink: Store["symlink"] = (target, path) => this.#inner.symlink(target, path);
  chmod: Store["chmod"] = (path, mode) => this.#inner.chmod(path, mode);
  setTimes: Store["setTimes"] = (path, atimeMs, mtimeMs) => this.#inner.setTimes(path, atimeMs, mtimeMs);

  #handleFor(file: OpenFile): Handle {
    this.#writers.add(file);
    return {
      read: (position, size) => {
        file.seek(position);
        return file.read(size, UNSTOPPABLE);
      },
      write: (position, data) =>
        andThen(this.#charge(data.length), () => {
          if (position !== "end") file.seek(position);
          return andThen(file.write(data, UNSTOPPABLE), () => file.position ?? 0);
        }),
      truncate: (size) => file.truncate(size),
      stat: () => file.stat(),
      close: () => {
        this.#writers.delete(file);
        file.release();
      },
    };
  }

  async #displacing(path: Bytes, change: () => Maybe<void>): Promise<void> {
    const stat = await this.stat(path);
    await change();
    if (stat?.nlink === 1) this.#refund(stored(stat));
  }

  #charge(size: number): Maybe<void> {
    const isTight = this.#meter.used + size > this.#meter.limit;
    return andThen(isTight ? this.#recount() : undefined, () => {
      this.#meter.charge(size);
      this.#charged += size;
    });
  }

  #refund(size: number): void {
    const refund = Math.min(Math.max(size, 0), this.#charged);
    this.#meter.charge(-refund);
    this.#charged -= refund;
  }

  async #recount(): Promise<void> {
    const pace = new Pace();
    const directories = ["/"];
    let total = 0;
    try {
      for (const directory of directories) {
        for (const { name, kind } of await this.list(directory)) {
          if (kind === "directory") directories.push(joinPath(directory, name));
          else total += stored(await this.stat(joinPath(directory, name)));
          await pace.step();
        }
      }
      for (const file of this.#writers) {
        const stat = await file.stat();
        if (stat.nlink === 0) total += stored(stat);
      }
      this.#refund(this.#charged - total);
    } catch (error) {
      // What cannot be counted stays charged.
      systemError(error);
    }
  }
}

function stored(stat: Stat | undefined): number {
  return stat?.kind === "file" ? stat.size : 0;
}
