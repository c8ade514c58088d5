import { randomFillSync } from "node:crypto";
import { type Bytes, encode } from "../../../base/bytes.ts";
import { UTC, zoneFor } from "../../../format/zone.ts";
import type { Job, Reply, Request } from "../protocol.ts";
import { Clock } from "./clock.ts";
import { ERRNO, Files } from "./files.ts";
import { Heap } from "./heap.ts";

// The build of jq-wasm has minified names. They hold for the one version that package.json pins.

interface Exports {
  readonly F: WebAssembly.Memory;
  /** Runs the constructors. */
  G(): void;
  /** main */
  H(argc: number, argv: number): number;
  /** Sets the stack pointer. */
  J(top: number): void;
}

/** Unwinds jq when it calls `exit` or `abort`. */
class Ended {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

const ABORT_STATUS = 134;
const LARGEST_HEAP = 256 * 1024 * 1024;
const STACK_SIZE = 8 * 1024 * 1024;
const REGULAR_FILE = 4;

/** One run of jq, with this class for its operating system. It can reach nothing but through `exchange`. */
export class Guest {
  readonly #exports: Exports;
  readonly #heap: Heap;
  readonly #files: Files;
  readonly #clock: Clock;
  #job: Job = { argv: [], env: new Map(), cwd: "/" };
  #argv = 0;
  #stackTop = 0;

  constructor(module: WebAssembly.Module, exchange: (request: Request) => Reply) {
    this.#exports = new WebAssembly.Instance(module, { a: this.#imports() }).exports as Exports;
    this.#heap = new Heap(this.#exports.F);
    this.#files = new Files(this.#heap, exchange);
    this.#clock = new Clock(this.#heap);
  }

  run(job: Job): void {
    this.#job = job;
    this.#clock.zone = zoneFor(job.env.get("TZ"));
    this.#files.unbuffered = job.argv.includes("--unbuffered");
    try {
      this.#exports.G();
      this.#exports.J(this.#stackTop);
      this.#files.call({ name: "exit", status: this.#exports.H(job.argv.length, this.#argv) });
    } catch (error) {
      if (error instanceof Ended) this.#files.call({ name: "exit", status: error.status });
      else this.#files.call({ name: "exit", status: ABORT_STATUS, crash: encode(String(error)) });
    }
  }

  #imports(): Record<string, (...args: never[]) => unknown> {
    const exit = (status: number): never => {
      throw new Ended(status);
    };
    const abort = (): never => exit(ABORT_STATUS);
    const stat = (path: number, result: number): number => this.#files.stat(path, result);
    type Transfer = Parameters<Files["read"]>;
    return {
      a: abort, // assert_fail
      b: exit,
      c: (fd: number) => this.#files.close(fd),
      d: (...args: Transfer) => this.#files.write(...args),
      e: () => 0, // fcntl
      f: (_directory: number, path: number) => this.#files.open(path),
      g: Date.now,
      h: (...args: Transfer) => this.#files.read(...args),
      i: () => -ERRNO.ENOTTY, // ioctl
      j: (table: number, at: number) => this.#layOut(table, at),
      k: (size: number) => this.#growTo(size >>> 0),
      l: (count: number, size: number) => this.#measure(count, size),
      m: () => -ERRNO.EINVAL, // readlinkat: the process follows links itself
      n: (at: number, size: number) => this.#heap.setString(at, this.#job.cwd.slice(0, size - 1)) - at, // getcwd
      o: abort, // call_sighandler
      p: exit,
      q: () => {}, // runtime_keepalive_clear
      r: (seconds: bigint, tm: number) => this.#clock.breakDown(Number(seconds), tm, UTC),
      s: (seconds: bigint, tm: number) => this.#clock.breakDown(Number(seconds), tm, this.#clock.zone),
      t: (tm: number) => this.#clock.compose(tm, this.#clock.zone),
      u: (tm: number) => this.#clock.compose(tm, UTC),
      v: (...args: Parameters<Clock["describeZone"]>) => this.#clock.describeZone(...args),
      w: (text: number, format: number, tm: number) => this.#clock.parse(text, format, tm),
      x: () => ERRNO.ESPIPE, // fd_seek
      y: (_fd: number, result: number) => this.#heap.setInts(result, [REGULAR_FILE, 0, 0, 0, 0, 0]), // fd_fdstat_get
      z: (at: number, size: number) => void randomFillSync(this.#heap.bytes, at, size),
      A: stat,
      B: (_directory: number, path: number, result: number) => stat(path, result),
      C: stat,
      D: (fd: number, result: number) => this.#files.fstat(fd, result),
      E: abort,
    };
  }

  get #environment(): Bytes[] {
    return [...this.#job.env].map(([name, value]) => `${name}=${value}`);
  }

  /** malloc is not exported, so the block that libc gets for the environment also holds argv and a roomy stack. */
  #measure(count: number, size: number): number {
    const strings = [...this.#environment, ...this.#job.argv];
    this.#heap.setInts(count, [this.#job.env.size]);
    this.#heap.setInts(size, [strings.reduce((sum, text) => sum + text.length + 5, STACK_SIZE + 8)]);
    return 0;
  }

  #layOut(table: number, at: number): number {
    const { argv } = this.#job;
    this.#clock.nameAddress = at;
    this.#stackTop = (at + STACK_SIZE) & ~15;
    this.#argv = at + STACK_SIZE;
    const strings = this.#argv + 4 * (argv.length + 1);
    this.#heap.setInts(strings - 4, [0]);
    this.#heap.setStrings(table, this.#heap.setStrings(this.#argv, strings, argv), this.#environment);
    return 0;
  }

  #growTo(wanted: number): boolean {
    if (wanted > LARGEST_HEAP) return false;
    const { length } = this.#heap.bytes;
    const size = Math.min(LARGEST_HEAP, Math.max(wanted, Math.floor(length * 1.25))) - length;
    this.#files.call({ name: "grow", size });
    this.#heap.growBy(size);
    return true;
  }
}
