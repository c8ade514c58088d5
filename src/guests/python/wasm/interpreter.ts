import type { Bytes } from "../../../base/bytes.ts";
import { systemError } from "../../../kernel/errno.ts";
import { signalNumber } from "../../../kernel/signals.ts";
import type { Start } from "../../bridge/protocol.ts";
import { descriptorCalls } from "../../emscripten/descriptor-calls.ts";
import { ERRNO, returningErrno } from "../../emscripten/errno.ts";
import type { Import, Imports } from "../../emscripten/exports.ts";
import { Files } from "../../emscripten/files.ts";
import { Heap } from "../../emscripten/heap.ts";
import { type BlockingExchange, Kernel } from "../../emscripten/kernel.ts";
import { pathCalls } from "../../emscripten/path-calls.ts";
import { clockCalls } from "./clock.ts";
import type { PythonExports } from "./exports.ts";
import { foreignCalls } from "./foreign-calls.ts";
import type { Library } from "./library.ts";
import { Linker } from "./linker.ts";
import { FunctionTable } from "./table.ts";

const PAGE = 65536;
const LARGEST_HEAP = 2 ** 31 - PAGE;
const CHECK_IN_MS = 25;
/** The interpreter asks for signals very often, and the clock is read only at every so many times. */
const ASKS_PER_CLOCK = 256;

/** C's `exit`. It is no `Error`, so nothing on the way catches it. */
export class Exit {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

/**
 * One instance of CPython's WebAssembly. This is the first wall: the module is Pyodide's, but none of Pyodide's
 * JavaScript is loaded. All that the module can call is listed here, takes and gives only numbers, and ends in the
 * bridge. Its imports that would handle JavaScript values end the run.
 */
export class Interpreter {
  readonly c: PythonExports;
  readonly heap: Heap;
  /** Pointers to the two functions that `snapshot.ts` plants in Python. They are the same in every instance. */
  readonly planted: { readonly kernelCall: number; readonly newOSError: number };
  /** The Python function that makes an `OSError`. */
  osErrorMaker = 0;
  readonly #table: FunctionTable;
  readonly #library: Library;
  readonly #initialSize: number;
  #imports: Imports = {};
  #ask: (name: string, args: unknown[]) => unknown = () => undefined;
  #hasRunForeignCode = false;
  #kernel: Kernel | undefined;
  #asks = 0;
  #checkedInAt = 0;

  constructor(module: WebAssembly.Module, library: Library) {
    const imports: Record<string, Record<string, unknown>> = {};
    for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
      imports[from] ??= {};
      imports[from][name] =
        kind === "function" ? this.#import(name) : new WebAssembly.Global({ value: "i32", mutable: true }, 0);
    }
    // Python calls these two all the time, so they are not looked up by name. It calls every C function through one.
    imports.env._Py_CheckEmscriptenSignals_Helper = () => this.#checkIn();
    imports.env._PyEM_TrampolineCall_JS = (pointer: number, first: number, second: number, third: number) =>
      this.#table.at(pointer)(first, second, third);
    this.c = new WebAssembly.Instance(module, imports).exports as PythonExports;
    this.heap = new Heap(this.c);
    this.#table = new FunctionTable(this.c.__indirect_function_table);
    this.#library = library;
    this.#initialSize = this.heap.bytes.length;
    this.planted = {
      kernelCall: this.#table.add((_: number, request: number) => this.#answer(request), 2),
      newOSError: this.#table.add(
        (_: number, args: number, count: number, keywords: number) =>
          this.c.PyObject_Vectorcall(this.osErrorMaker, args, count, keywords),
        4,
      ),
    };
  }

  /** Whether overwriting the memory would make it as good as new. */
  get isReusable(): boolean {
    return !this.#hasRunForeignCode && this.heap.bytes.length === this.#initialSize;
  }

  /** Connects the imports to a run. Nothing of an earlier one is kept. */
  connect(exchange: BlockingExchange, start: Start, services: Imports = {}): Kernel {
    const { c, heap } = this;
    const table = this.#table;
    const kernel = new Kernel(exchange, (signal) => c.PyErr_SetInterruptEx(signalNumber(signal)));
    const files = new Files(kernel, start.cwd, this.#library);
    const linker = new Linker({ c, heap, table, files, import: (name) => this.#import(name) });
    this.#kernel = kernel;
    this.#checkedInAt = performance.now();
    this.#imports = {
      ...returningErrno({ ...pathCalls(heap, files, kernel), ...descriptorCalls(c, heap, files, kernel) }),
      ...clockCalls(c, heap),
      ...this.#processCalls(kernel),
      ...this.#markingForeignCode({ ...linker.imports, ...foreignCalls(c, heap, table) }),
    };
    const own: Imports = { start: () => start, ...services };
    this.#ask = (name, args) =>
      Object.hasOwn(own, name)
        ? Reflect.apply(own[name], own, args)
        : Reflect.apply(kernel.call, kernel, [name, ...args]);
    return kernel;
  }

  #import(name: string): Import {
    return (...args) => {
      if (Object.hasOwn(this.#imports, name)) return this.#imports[name](...args);
      if (name.startsWith("__syscall_")) return -ERRNO.ENOSYS;
      throw new Error(`${name} is not available in the sandbox`);
    };
  }

  /** A script that only computes would otherwise never learn of a signal that it catches. */
  #checkIn(): number {
    if (++this.#asks < ASKS_PER_CLOCK) return 0;
    this.#asks = 0;
    if (performance.now() - this.#checkedInAt > CHECK_IN_MS) {
      this.#kernel?.call("flush");
      this.#checkedInAt = performance.now();
    }
    return 0;
  }

  #markingForeignCode(calls: Imports): Imports {
    const mark =
      (call: Import): Import =>
      (...args) => {
        this.#hasRunForeignCode = true;
        return call(...args);
      };
    return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, mark(call)]));
  }

  /** `_sandbox.kernel.call`: the bridge for Python code, as JSON in `bytes`. */
  #answer(request: number): number {
    const { c, heap } = this;
    const [name, ...args] = JSON.parse(heap.read(c.PyBytes_AsString(request), c.PyBytes_Size(request)));
    let reply: Bytes;
    try {
      if (name === "exit") throw new Exit(Number(args[0]));
      reply = JSON.stringify([this.#ask(name, args) ?? null, null]);
    } catch (error) {
      reply = JSON.stringify([null, systemError(error).code]);
    }
    const bytes = c.PyBytes_FromStringAndSize(0, reply.length);
    if (bytes !== 0) heap.write(c.PyBytes_AsString(bytes), reply);
    return bytes;
  }

  #processCalls(kernel: Kernel): Imports {
    const { c, heap } = this;
    const exit = (status: number): never => {
      throw new Exit(status);
    };
    return {
      exit(status: number) {
        c.fflush(0);
        exit(status);
      },
      proc_exit: exit,
      _abort_js: () => exit(128 + signalNumber("ABRT")),
      __call_sighandler: (handler: number, signal: number) => this.#table.at(handler)(signal),

      emscripten_get_heap_max: () => LARGEST_HEAP,
      emscripten_resize_heap(wanted: number) {
        const size = heap.bytes.length;
        const growth = Math.ceil(Math.max((wanted >>> 0) - size, size / 8) / PAGE) * PAGE;
        kernel.call("grow", growth);
        if (size + growth > LARGEST_HEAP) return 0;
        c.memory.grow(growth / PAGE);
        return 1;
      },

      random_get(at: number, size: number) {
        for (let done = 0; done < size; done += PAGE)
          crypto.getRandomValues(heap.bytes.subarray(at + done, at + Math.min(size, done + PAGE)));
        return 0;
      },

      // The variables are set from Python, once a run has started.
      environ_sizes_get(count: number, size: number) {
        for (const at of [count, size]) heap.setInts(at, 0);
        return 0;
      },
      environ_get: () => 0,
      __syscall_getuid32_js: () => kernel.call("identity").uid,
      _emscripten_get_progname: (at: number) => heap.write(at, "python3\0"),
      _Py_emscripten_runtime: () => heap.newString("Nacre"),
      _emscripten_runtime_keepalive_clear() {},
      // Pyodide makes its table of JavaScript values at the start. It stays empty.
      __hiwire_deduplicate_new: () => null,
      // Pyodide asks whether a descriptor is one of its own sockets.
      _try_fcntl64: () => 0,
      _maybe_poll_async: () => null,
    };
  }
}
