import { type Bytes, encode } from "../../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../../base/maybe.ts";
import { UTC, zoneFor } from "../../../format/zone.ts";
import { KernelClient } from "../../bridge/client.ts";
import type { Exchange, GuestFactory, Start } from "../../bridge/protocol.ts";
import { restoreBuiltins, trimBuiltins } from "./builtins.ts";
import { Clock } from "./clock.ts";
import { ERRNO, Files } from "./files.ts";
import { Heap } from "./heap.ts";
import { HEAP_START, noteInitialMemory, resetMemory } from "./reset.ts";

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
/** The build raises the module's own maximum to this, which is as far as signed 32-bit addresses go. */
const LARGEST_HEAP = 2 ** 31 - 65536;
/** The memory grows by at least this share of itself. */
const GROWTH = 1 / 16;
const STACK_SIZE = 8 * 1024 * 1024;
const REGULAR_FILE = 4;

/** The imports that make a system call, and so may have to wait. */
const WAITING_IMPORTS = ["c", "d", "f", "h", "k", "q", "A", "B", "C"];

/** The instance that each worker ran last. */
const instances = new WeakMap<Exchange, Jq>();

export const createJq: GuestFactory = (module, exchange, blocks) => {
  const last = instances.get(exchange);
  const jq = last?.reset() ? last : new Jq(module, exchange, blocks);
  instances.set(exchange, jq);
  return (start) => jq.run(start);
};

/** An instance of jq, with this class for its operating system. It can reach nothing but through `exchange`. */
class Jq {
  readonly #kernel: KernelClient;
  readonly #exports: Exports;
  readonly #construct: () => Maybe<void>;
  readonly #main: (argc: number, argv: number) => Maybe<number>;
  readonly #heap: Heap;
  readonly #clock: Clock;
  #files: Files;
  #start: Start = { argv: [], env: [], cwd: "/" };
  #argv = 0;
  #stackBottom = 0;
  #stackTop = 0;

  constructor(module: WebAssembly.Module, exchange: Exchange, blocks: boolean) {
    const imports = Object.entries(this.#imports()).map(([name, call]) => [
      name,
      blocks || !WAITING_IMPORTS.includes(name) ? call : new WebAssembly.Suspending(call),
    ]);
    this.#exports = new WebAssembly.Instance(module, { a: Object.fromEntries(imports) }).exports as unknown as Exports;
    const { F: memory, G: construct, H: main } = this.#exports;
    this.#construct = blocks ? construct : WebAssembly.promising(construct);
    this.#main = blocks ? main : WebAssembly.promising(main);
    this.#kernel = new KernelClient((request) => exchange({ ...request, output: this.#files.output.take() }));
    this.#heap = new Heap(memory);
    this.#files = new Files(this.#heap, this.#kernel);
    this.#clock = new Clock(this.#heap);
    noteInitialMemory(this.#heap);
  }

  /** Leaves nothing of the last run, and says whether it could. */
  reset(): boolean {
    this.#exports.J(HEAP_START);
    this.#files = new Files(this.#heap, this.#kernel);
    return !this.#heap.hasGrown && resetMemory(this.#heap, this.#stackBottom, this.#stackTop);
  }

  run(start: Start): Maybe<void> {
    this.#start = start;
    this.#clock.zone = zoneFor(new Map(start.env).get("TZ"));
    this.#files.unbuffered = start.argv.includes("--unbuffered");
    this.#files.missing = start.missing ?? [];
    trimBuiltins(this.#heap, start.argv);
    const main = (): Maybe<number> => {
      this.#exports.J(this.#stackTop);
      return this.#main(start.argv.length, this.#argv);
    };
    return attempt(
      () => andThen(andThen(this.#construct(), main), (status) => this.#kernel.exit(status)),
      (error) =>
        error instanceof Ended
          ? this.#kernel.exit(error.status)
          : this.#kernel.exit(ABORT_STATUS, encode(String(error))),
    );
  }

  #imports(): Record<string, (...args: never[]) => unknown> {
    const exit = (status: number): never => {
      throw new Ended(status);
    };
    const abort = (): never => exit(ABORT_STATUS);
    const stat = (path: number, result: number): Maybe<number> => this.#files.stat(path, result);
    type Transfer = Parameters<Files["read"]>;
    return {
      a: abort, // assert_fail
      b: exit,
      c: (fd: number) => this.#files.close(fd),
      d: (...args: Transfer) => this.#files.write(...args),
      e: () => 0, // fcntl
      f: (_directory: number, path: number) => {
        restoreBuiltins(this.#heap);
        return this.#files.open(path);
      },
      g: Date.now,
      h: (...args: Transfer) => this.#files.read(...args),
      i: () => -ERRNO.ENOTTY, // ioctl
      j: (table: number, at: number) => this.#layOut(table, at),
      k: (size: number) => this.#growTo(size >>> 0),
      l: (count: number, size: number) => this.#measure(count, size),
      m: () => -ERRNO.EINVAL, // readlinkat: the process follows links itself
      n: (at: number, size: number) => this.#heap.setString(at, this.#start.cwd.slice(0, size - 1)) - at, // getcwd
      o: abort, // call_sighandler
      p: exit,
      q: () => this.#kernel.call("flush"), // scripts/build/jq.mjs has the interpreter call it now and then
      r: (seconds: bigint, tm: number) => this.#clock.breakDown(Number(seconds), tm, UTC),
      s: (seconds: bigint, tm: number) => this.#clock.breakDown(Number(seconds), tm, this.#clock.zone),
      t: (tm: number) => this.#clock.compose(tm, this.#clock.zone),
      u: (tm: number) => this.#clock.compose(tm, UTC),
      v: (...args: Parameters<Clock["describeZone"]>) => this.#clock.describeZone(...args),
      w: (text: number, format: number, tm: number) => this.#clock.parse(text, format, tm),
      x: () => ERRNO.ESPIPE, // fd_seek
      y: (_fd: number, result: number) => this.#heap.setInts(result, [REGULAR_FILE, 0, 0, 0, 0, 0]), // fd_fdstat_get
      z: (at: number, size: number) => void crypto.getRandomValues(this.#heap.bytes.subarray(at, at + size)),
      A: stat,
      B: (_directory: number, path: number, result: number) => stat(path, result),
      C: stat,
      D: (fd: number, result: number) => this.#files.fstat(fd, result),
      E: abort,
    };
  }

  get #environment(): Bytes[] {
    return this.#start.env.map(([name, value]) => `${name}=${value}`);
  }

  /** malloc is not exported, so the block that libc gets for the environment also holds argv and a roomy stack. */
  #measure(count: number, size: number): number {
    const strings = [...this.#environment, ...this.#start.argv];
    this.#heap.setInts(count, [this.#start.env.length]);
    this.#heap.setInts(size, [strings.reduce((sum, text) => sum + text.length + 5, STACK_SIZE + 8)]);
    return 0;
  }

  #layOut(table: number, at: number): number {
    const { argv } = this.#start;
    this.#stackBottom = this.#clock.nameAddress = at;
    this.#stackTop = (at + STACK_SIZE) & ~15;
    this.#argv = at + STACK_SIZE;
    const strings = this.#argv + 4 * (argv.length + 1);
    this.#heap.setInts(strings - 4, [0]);
    this.#heap.setStrings(table, this.#heap.setStrings(this.#argv, strings, argv), this.#environment);
    return 0;
  }

  #growTo(wanted: number): Maybe<boolean> {
    if (wanted > LARGEST_HEAP) return false;
    const { length } = this.#heap.bytes;
    const size = Math.min(LARGEST_HEAP, Math.max(wanted, Math.floor(length * (1 + GROWTH)))) - length;
    return andThen(this.#kernel.call("grow", size), () => {
      this.#heap.growBy(size);
      return true;
    });
  }
}
