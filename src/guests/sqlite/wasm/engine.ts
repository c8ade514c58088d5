import { civilFromSeconds } from "../../../format/calendar.ts";
import { UTC, type Zone, zoneFor } from "../../../format/zone.ts";
import { type BlockingClient, MOST_PAGES } from "../../bridge/blocking.ts";
import { addFunction } from "../../bridge/function-table.ts";
import type { Exchange, Start } from "../../bridge/protocol.ts";
import { descriptorCalls } from "../../emscripten/descriptor-calls.ts";
import { returningErrno } from "../../emscripten/errno.ts";
import type { Exports, Import } from "../../emscripten/exports.ts";
import { Files } from "../../emscripten/files.ts";
import { Heap } from "../../emscripten/heap.ts";
import { type BlockingExchange, Kernel } from "../../emscripten/kernel.ts";
import { pathCalls } from "../../emscripten/path-calls.ts";

const FIRST_PAGES = 128;
const ENOSYS = 52;

/** The C functions, each named without its `sqlite3_`. */
type Functions = Record<string, (...args: (number | bigint)[]) => number>;

/**
 * SQLite's WebAssembly. It uses its own VFS for Unix, with journals and locks, on the session's files.
 */
export class Engine {
  readonly c: Functions;
  readonly heap: Heap;
  readonly kernel: BlockingClient;
  readonly #files: Files;
  readonly #table: WebAssembly.Table;
  readonly #snapshot: Uint8Array;
  /** A function of JavaScript is slow to put in the table, so each run reuses the entries of the one before. */
  readonly #callbacks: { signature: string; pointer: number; call?: Import | undefined }[] = [];
  #zone: Zone = UTC;

  constructor(module: WebAssembly.Module, kernel: BlockingClient, exchange: Exchange) {
    const memory = new WebAssembly.Memory({ initial: FIRST_PAGES, maximum: MOST_PAGES });
    const exports = { memory } as Exports;
    const heap = new Heap(exports);
    const system = new Kernel(exchange as BlockingExchange, () => {});
    const files = new Files(system, "/");
    const imports = {
      ...Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, () => -ENOSYS])),
      ...returningErrno({ ...pathCalls(heap, files, system), ...descriptorCalls(exports, heap, files, system) }),
      memory,
      emscripten_resize_heap: (size: number) => kernel.resize(memory, size),
      emscripten_get_heap_max: () => 2 ** 31 - 1,
      emscripten_date_now: Date.now,
      // C sleeps by asking for this in a loop.
      emscripten_get_now: () => kernel.call("poll", [], 1).length + performance.now(),
      clock_time_get: (_: number, __: bigint, at: number) => heap.setLong(at, BigInt(Date.now()) * 1_000_000n),
      environ_sizes_get: (count: number, size: number) => [count, size].forEach((at) => void heap.setInts(at, 0)),
      environ_get() {},
      _tzset_js() {},
      _localtime_js: (seconds: bigint, at: number) => {
        const time = civilFromSeconds(Number(seconds) + this.#zone(Number(seconds)).offset);
        heap.setInts(at, time.second, time.minute, time.hour, time.day, time.month - 1, time.year - 1900);
      },
    };
    const instance = new WebAssembly.Instance(module, { env: imports, wasi_snapshot_preview1: imports });
    const all = Object.entries(instance.exports as Functions);
    Object.assign(exports, instance.exports);
    this.c = Object.fromEntries(all.map(([name, call]) => [name.replace(/^sqlite3_(?!free|malloc)/, ""), call]));
    this.heap = heap;
    this.kernel = kernel;
    this.#files = files;
    this.#table = exports.__indirect_function_table;
    this.c.__wasm_call_ctors();
    // The build's default takes no locks.
    this.c.vfs_register(this.c.vfs_find(heap.newString("unix")), 1);
    this.#snapshot = new Uint8Array(heap.bytes);
  }

  /** Puts every byte back as it was before the first run. Memory cannot shrink, so it fails if that has grown. */
  reset(): boolean {
    if (this.heap.bytes.length !== this.#snapshot.length) return false;
    this.heap.bytes.set(this.#snapshot);
    for (const callback of this.#callbacks) callback.call = undefined;
    return true;
  }

  begin({ cwd, env }: Start): void {
    this.kernel.call("grow", this.heap.bytes.length);
    this.#files.restart(cwd);
    this.#zone = zoneFor(new Map(env).get("TZ"));
  }

  /** The pointer to a function that takes `count` integers. */
  callback(count: number, call: Import, result = "i"): number {
    const signature = result + "i".repeat(count);
    let entry = this.#callbacks.find((entry) => !entry.call && entry.signature === signature);
    if (!entry) {
      entry = { signature, pointer: addFunction(this.#table, (...args) => entry?.call?.(...args), signature) };
      this.#callbacks.push(entry);
    }
    entry.call = call;
    return entry.pointer;
  }
}
