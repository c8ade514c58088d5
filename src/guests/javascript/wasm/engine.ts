import { Buffer } from "#runtime/buffer";
import { type Bytes, encode } from "../../../base/bytes.ts";
import { UTC, type Zone } from "../../../format/zone.ts";
import { type BlockingClient, MOST_PAGES } from "../../bridge/blocking.ts";
import { addFunction } from "../../bridge/function-table.ts";
import { instantiate, type QuickJs } from "./quickjs.ts";

/** Answers the library's `host.request`. The arguments are JSON. A reply is a buffer, JSON, or text after a `=`. */
export type Serve = (name: string, args: Bytes, data?: Buffer) => Bytes | Uint8Array;

interface Snapshot {
  readonly memory: Buffer;
  readonly runtime: number;
  readonly context: number;
  /** The library's one function, which takes the name of what to do. */
  readonly entry: number;
  readonly stackPointer: number;
}

const FIRST_PAGES = 256;
/** The engine's own stack. The thread's must not run out first, or a script could not catch the error. */
const STACK_SIZE = 1024 * 1024;
const EXCEPTION_TAG = 6;
/** The build exports no JS_SetHostPromiseRejectionTracker. This is the offset of its field in `JSRuntime`. */
const REJECTION_TRACKER = 180;
const MODULE = 1;
const COMPILE_ONLY = 32;
/** The functions of the library's `host`, in the order in which it takes them. */
const NATIVES = ["request", "evaluate", "check", "runJobs", "promiseState", "promiseResult"] as const;

/** QuickJS with the library loaded. A value is the address of a `JSValue`, which its owner frees. */
export class Engine {
  zone: Zone = UTC;
  readonly #memory = new WebAssembly.Memory({ initial: FIRST_PAGES, maximum: MOST_PAGES });
  readonly #c: QuickJs;
  readonly #serve: Serve;
  readonly #tracker: number;
  readonly snapshot: Snapshot;
  #context = 0;
  #view = Buffer.alloc(0);
  #isLoaded = false;

  /** It starts from the text of the library, or more quickly from the snapshot of another. */
  constructor(module: WebAssembly.Module, from: string | Snapshot, kernel: BlockingClient, serve: Serve) {
    this.#serve = serve;
    const c = instantiate(module, {
      memory: this.#memory,
      resizeHeap: (size: number) => kernel.resize(this.#memory, size),
      shouldInterrupt: () => this.#isLoaded && kernel.checkIn(),
      now: Date.now,
      clockTime: (_: number, __: bigint, at: number) =>
        this.#bytes.writeBigInt64LE(BigInt(Date.now()) * 1_000_000n, at) && 0,
      // The engine reads only `tm_gmtoff`.
      localTime: (seconds: bigint, at: number) => this.#bytes.writeInt32LE(this.zone(Number(seconds)).offset, at + 36),
      callFunction: (_: number, __: number, count: number, list: number, id: number) =>
        this.#native(
          NATIVES[id - 1],
          Array.from({ length: count }, (_, index) => c.argument(list, index)),
        ),
      normalizeModule: (_: number, __: number, base: number, name: number) =>
        this.#ask("resolve", this.#read(name), this.#read(base)),
      loadModule: (_: number, __: number, name: number) => this.#ask("load", this.#read(name)),
    });
    this.#c = c;
    this.#tracker = addFunction(c.table, this.#track.bind(this), "viIIii");
    this.snapshot = typeof from === "string" ? this.#load(from) : from;
    this.#context = this.snapshot.context;
    this.#isLoaded = true;
    this.reset();
  }

  get size(): number {
    return this.#memory.buffer.byteLength;
  }

  /** Puts every byte back as it was before the first run. Memory cannot shrink, so it fails if that has grown. */
  reset(): boolean {
    if (this.size !== this.snapshot.memory.length) return false;
    this.#bytes.set(this.snapshot.memory);
    this.#c.setStackPointer(this.snapshot.stackPointer);
    return true;
  }

  run(start: Bytes): void {
    this.#orThrow(this.#call(this.snapshot.entry, [this.#string("main"), this.#string(start)]));
  }

  #load(library: string): Snapshot {
    const c = this.#c;
    c.construct();
    const runtime = c.newRuntime();
    const context = c.newContext(runtime, 0);
    this.#context = context;
    c.setMaxStackSize(runtime, STACK_SIZE);
    c.enableInterruptHandler(runtime);
    c.enableModuleLoader(runtime, 1);
    const source = `(function (...natives) { const exports = {}; ${library}\nreturn exports.entry; })`;
    const natives = NATIVES.map((name, index) => c.newFunction(context, this.#copy(name), 0, 0, index + 1));
    const entry = this.#orThrow(this.#call(this.#orThrow(this.#evaluate(encode(source), "node:internal", 0)), natives));
    this.#bytes.writeInt32LE(this.#tracker, runtime + REJECTION_TRACKER);
    return { memory: Buffer.from(this.#bytes), runtime, context, entry, stackPointer: c.getStackPointer() };
  }

  get #bytes(): Buffer {
    if (this.#view.length === 0) this.#view = Buffer.from(this.#memory.buffer);
    return this.#view;
  }

  #native(name: (typeof NATIVES)[number], [first, second, third]: number[]): number {
    const c = this.#c;
    switch (name) {
      case "request": {
        const reply = this.#serve(this.#text(first), this.#text(second), third ? this.#buffer(third) : undefined);
        if (typeof reply === "string") return this.#string(reply);
        return c.newArrayBuffer(this.#context, this.#copy(reply), reply.length);
      }
      case "evaluate":
        return this.#evaluate(this.#text(first), this.#text(second), third ? MODULE : 0);
      case "check":
        return this.#evaluate(this.#text(first), this.#text(second), COMPILE_ONLY | (third ? MODULE : 0));
      case "runJobs":
        return this.#using("\0\0\0\0", (at) => c.executePendingJobs(this.snapshot.runtime, -1, at));
      case "promiseState":
        return this.#string(String(c.promiseState(this.#context, first)));
      case "promiseResult":
        return c.promiseResult(this.#context, first);
    }
  }

  /** Asks the library for a C string. It gives null if the library has thrown, which leaves the error pending. */
  #ask(...args: Bytes[]): number {
    const values = args.map((text) => this.#string(text));
    const result = this.#call(this.snapshot.entry, values);
    const answer = this.#isException(result) ? 0 : this.#copy(this.#text(result));
    for (const value of [...values, result]) this.#c.freeValue(this.#context, value);
    return answer;
  }

  #track(_: number, promise: bigint, reason: bigint, isHandled: number): void {
    this.#using(new Uint8Array(BigInt64Array.of(promise, reason).buffer), (at) => {
      const event = this.#string(isHandled ? "handled" : "rejected");
      for (const value of [this.#call(this.snapshot.entry, [event, at, at + 8]), event])
        this.#c.freeValue(this.#context, value);
    });
  }

  #evaluate(code: Bytes, filename: Bytes, flags: number): number {
    return this.#using(code, (source) =>
      this.#using(filename, (name) => this.#c.evaluate(this.#context, source, code.length, name, 0, flags)),
    );
  }

  #call(target: number, args: number[]): number {
    return this.#using(new Uint8Array(Int32Array.from(args).buffer), (list) =>
      this.#c.call(this.#context, target, this.#c.getUndefined(), args.length, list),
    );
  }

  #isException(value: number): boolean {
    return this.#bytes.readInt32LE(value + 4) === EXCEPTION_TAG;
  }

  #orThrow(value: number): number {
    if (this.#isException(value)) throw new Error(this.#text(this.#c.resolveException(this.#context, value)));
    return value;
  }

  #string(text: Bytes): number {
    return this.#using(text, (at) => this.#c.newString(this.#context, at));
  }

  #text(value: number): Bytes {
    const at = this.#c.getString(this.#context, value);
    const text = this.#read(at);
    this.#c.freeCString(this.#context, at);
    return text;
  }

  #buffer(value: number): Buffer {
    const length = this.#c.getArrayBufferLength(this.#context, value);
    const at = this.#c.getArrayBuffer(this.#context, value);
    const copy = Buffer.from(this.#bytes.subarray(at, at + length));
    this.#c.free(at);
    return copy;
  }

  #read(at: number): Bytes {
    return this.#bytes.toString("latin1", at, this.#bytes.indexOf(0, at));
  }

  /** Copies into memory from `malloc`, with a NUL after it. */
  #copy(data: Bytes | Uint8Array): number {
    const at = this.#c.malloc(data.length + 1);
    if (at === 0) throw new Error("out of memory");
    if (typeof data === "string") this.#bytes.write(data, at, "latin1");
    else this.#bytes.set(data, at);
    this.#bytes[at + data.length] = 0;
    return at;
  }

  #using<T>(data: Bytes | Uint8Array, use: (at: number) => T): T {
    const at = this.#copy(data);
    const result = use(at);
    this.#c.free(at);
    return result;
  }
}
