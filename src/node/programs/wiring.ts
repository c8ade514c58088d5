import type { ChildProcess } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { DescriptorTable } from "../../kernel/descriptors.ts";
import { SystemError } from "../../kernel/errno.ts";
import { NullDevice, type OpenFile, Sink, Source } from "../../kernel/open-file.ts";
import { PipeEnd } from "../../kernel/pipe.ts";
import { RegularFile } from "../../kernel/regular-file.ts";
import { hostCall } from "../files/errors.ts";
import { HostFile } from "../files/file.ts";
import { HostStream } from "../files/stream.ts";
import { Drain } from "./drain.ts";
import { Feed } from "./feed.ts";
import { NodePipe } from "./node-pipe.ts";
import type { OutputPipe } from "./output-pipe.ts";
import type { PipeSupply } from "./pipes.ts";
import type { OnFailure } from "./pump.ts";
import { InputPipe } from "./windows/input-pipe.ts";

/** Node's own pipes cannot be asked whether they are empty, so the end of their output is given this long to come. */
const NODE_PIPE_DRAIN_MS = 100;

export type Slot = number | "ignore" | "pipe";

/** Our copy of a program's end of a pipe. */
export interface PipeSlot {
  readonly fd: number;
  readonly writes: boolean;
}

export interface WiringOptions {
  /** None on Windows. */
  readonly pipes: PipeSupply | undefined;
  /** False for a program in a jail, which gets a pipe with a pump even where the real thing is at hand. */
  readonly inherits: boolean;
  readonly onFailure: OnFailure;
}

/** Gives a program the descriptors of a process: the real thing where there is one, and otherwise a pipe with a pump. */
export class Wiring {
  readonly #fds: DescriptorTable;
  readonly #options: WiringOptions;
  /** The program's copies, which are closed here once it has them. */
  readonly #copies: number[] = [];
  readonly #files: HostFile[] = [];
  readonly #feeds: (Feed | InputPipe)[] = [];
  readonly #drains: Drain[] = [];
  readonly #outlets: { readonly pipe: OutputPipe; readonly file: OpenFile; readonly drain: Drain }[] = [];
  #slots: Slot[] = [];

  constructor(fds: DescriptorTable, options: WiringOptions) {
    this.#fds = fds;
    this.#options = options;
  }

  /** What must settle before `connect`. Ask again after waiting, and connect at once when there is nothing. */
  pending(): Promise<void> | undefined {
    const files = this.#fds.numbers().map((fd) => this.#fds.get(fd).front);
    const ending = files.find((file): file is Feed => file instanceof Feed && file.ending !== undefined)?.ending;
    // A pipe of the shell's may need two real ones: one that replaces it, and one for a `Feed`.
    const needs = (file: OpenFile): number => (file instanceof PipeEnd ? 2 : isNull(file) ? 0 : 1);
    return ending ?? this.#options.pipes?.shortOf([...new Set(files)].reduce((sum, file) => sum + needs(file), 0));
  }

  /** The `stdio` for `spawn`. Call `started` afterwards, whatever happens. */
  connect(): Slot[] {
    const slots = new Map<OpenFile, Slot>();
    const length = Math.max(2, ...this.#fds.numbers()) + 1;
    this.#slots = Array.from({ length }, (_, fd) => {
      const file = this.#fds.find(fd)?.front;
      if (!file || (fd <= 2 && isNull(file))) return "ignore";
      const slot = slots.get(file) ?? this.#inherited(file.inheritable) ?? this.#pumped(file, fd);
      slots.set(file, slot);
      return slot;
    });
    return this.#slots;
  }

  /** As `connect`, for a program that inherits nothing. Where there is no pipe, it gets the null device. */
  connectPipes(): (PipeSlot | undefined)[] {
    const ends = new Map<Slot, PipeSlot>();
    return this.connect().map((fd) => {
      if (typeof fd !== "number") return undefined;
      if (!ends.has(fd)) ends.set(fd, { fd, writes: this.#outlets.some(({ pipe }) => pipe.writer === fd) });
      return ends.get(fd);
    });
  }

  /** `child` is present if the program is a child of this process. */
  started(isRunning: boolean, child?: ChildProcess): void {
    for (const fd of this.#copies.splice(0)) closeSync(fd);
    // A reader in a pipeline must see the end as soon as the program closes its output. The call's own output can wait.
    for (const { pipe, file } of this.#outlets) if (!(file instanceof Sink)) pipe.seal();
    if (!isRunning) return;
    for (const [fd, slot] of this.#slots.entries()) {
      const file = this.#fds.find(fd);
      if (file && child && slot === "pipe") {
        this.#drains.push(new Drain(new NodePipe(child.stdio[fd] as Duplex), file, this.#options.onFailure));
      }
      // As after `exec`, the program's copy is the only one: closing it must be seen at the other end.
      if (file instanceof PipeEnd) this.#fds.set(fd, undefined);
    }
  }

  /** The inodes of the pipes that only this program and its descendants write to. */
  openOutlets(): number[] {
    return this.#outlets.filter(({ drain }) => drain.open).map(({ pipe }) => pipe.inode);
  }

  /** After the program's exit: settles once what it wrote is delivered. */
  async catchUp(): Promise<void> {
    if (!this.#options.pipes) await Promise.race([this.ended(), delay(NODE_PIPE_DRAIN_MS, undefined, { ref: false })]);
    for (const file of this.#files) file.catchUp();
    for (const { pipe } of this.#outlets) pipe.seal();
    await Promise.all(this.#drains.map((drain) => drain.catchUp()));
  }

  /** Whether something still holds the program's output open. */
  get flowing(): boolean {
    return this.#drains.some((drain) => drain.open);
  }

  ended(): Promise<unknown> {
    return Promise.all(this.#drains.map((drain) => drain.done));
  }

  /** Delivers the output that is at hand, puts back the input that was not read, and lets go of everything. */
  async close(): Promise<void> {
    for (const file of this.#files.splice(0)) {
      file.catchUp();
      file.release();
    }
    await Promise.all([...this.#drains.map((drain) => drain.abandon()), ...this.#feeds.map((feed) => feed.leave())]);
  }

  #inherited(file: OpenFile): number | undefined {
    const { pipes, inherits } = this.#options;
    if (isNull(file)) return this.#copy(hostCall(() => openSync(devNull, "r+")));
    if (file instanceof Feed) return this.#join(file);
    if (!inherits) return undefined;
    if (file instanceof HostFile) {
      const fd = file.lend();
      if (fd === undefined) return undefined;
      this.#files.push(file.retain());
      return fd;
    }
    if (!pipes) return undefined;
    if (file instanceof PipeEnd) {
      // A pipe of the shell's is replaced by a real one, unless this program must first read bytes that wait in it.
      if (file.pipe.movable && file.reads !== file.writes && !(file.reads && file.ready))
        file.pipe.moveTo(pipes.take());
      const end = file.reads ? file.pipe.moved?.reader : file.pipe.moved?.writer;
      return end && this.#inherited(end);
    }
    return file instanceof HostStream ? this.#copy(file.reopen()) : undefined;
  }

  #pumped(file: OpenFile, fd: number): Slot {
    const { pipes, onFailure } = this.#options;
    if (!pipes) return isInput(file, fd) ? this.#offer(file, fd) : "pipe";
    if (!isInput(file, fd)) {
      const pipe = pipes.takeForOutput();
      const drain = new Drain(pipe, file, onFailure);
      this.#outlets.push({ pipe, file, drain });
      this.#drains.push(drain);
      return pipe.writer;
    }
    const feed = new Feed(file, pipes.take(), onFailure);
    const slot = this.#copy(feed.pipe.reopen());
    this.#enter(feed);
    if (slot === undefined) throw new SystemError("EMFILE");
    return slot;
  }

  /** A Windows program cannot open `/dev/fd/63`, so such a pipe is left to the command that it was made for. */
  #offer(file: OpenFile, fd: number): Slot {
    if (fd > 2 && file instanceof PipeEnd) return "ignore";
    const pipe = new InputPipe(file, this.#options.onFailure);
    this.#feeds.push(pipe);
    return pipe.fd;
  }

  #join(feed: Feed): number | undefined {
    const fd = this.#copy(feed.pipe.reopen());
    if (fd !== undefined) this.#enter(feed);
    return fd;
  }

  #enter(feed: Feed): void {
    feed.join();
    this.#feeds.push(feed);
  }

  #copy(fd: number | undefined): number | undefined {
    if (fd !== undefined) this.#copies.push(fd);
    return fd;
  }
}

/** Not `instanceof`, since `/dev/zero` and the others are subclasses. */
function isNull(file: OpenFile): boolean {
  return file.constructor === NullDevice;
}

/** A pump runs one way. Where a file is open both ways, the descriptor's number decides. */
function isInput(file: OpenFile, fd: number): boolean {
  if (file instanceof Source || file instanceof Feed) return true;
  if (file instanceof Sink) return false;
  if (file instanceof PipeEnd) return file.reads && (!file.writes || fd === 0);
  if (file instanceof RegularFile || file instanceof HostStream)
    return !file.flags.write || (fd === 0 && !!file.flags.read);
  return fd === 0 || (fd > 2 && file instanceof NullDevice);
}
