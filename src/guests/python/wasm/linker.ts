import { type Bytes, encode, toBuffer } from "../../../base/bytes.ts";
import { basename, dirname, joinPath } from "../../../base/path.ts";
import { hasCode } from "../../../kernel/errno.ts";
import type { Import, Imports } from "../../emscripten/exports.ts";
import type { Files } from "../../emscripten/files.ts";
import type { Heap } from "../../emscripten/heap.ts";
import { type Dylink, readDylink } from "./dylink.ts";
import type { PythonExports } from "./exports.ts";
import type { FunctionTable } from "./table.ts";

/** A function, an exception's tag, or the address of data. */
type Symbols = Map<string, unknown>;

/** Where the name lies in the C library's `struct dso`. */
const DSO_NAME = 36;
const READ_SIZE = 1024 * 1024;

export interface Process {
  readonly c: PythonExports;
  readonly heap: Heap;
  readonly table: FunctionTable;
  readonly files: Files;
  /** The system calls, which a library may import as the interpreter does. */
  import(name: string): Import;
}

/** Loads extension modules, such as numpy's. They are WebAssembly too, and can import no more than the interpreter. */
export class Linker {
  readonly #process: Process;
  readonly #byPath = new Map<Bytes, Symbols>();
  readonly #byHandle = new Map<number, Symbols>();

  constructor(process: Process) {
    this.#process = process;
  }

  get imports(): Imports {
    const { heap, table } = this.#process;
    return {
      _dlopen_js: (handle: number) =>
        this.#orError(() => {
          this.#byHandle.set(handle, this.#load(heap.string(handle + DSO_NAME)));
          return 1;
        }),
      _dlsym_js: (handle: number, pointer: number) =>
        this.#orError(() => {
          const name = heap.string(pointer);
          const symbol = this.#byHandle.get(handle)?.get(name) ?? this.#inMain(name);
          if (symbol === undefined) throw new Error(`undefined symbol: ${name}`);
          return typeof symbol === "number" ? symbol : table.pointerTo(symbol);
        }),
    };
  }

  #orError(act: () => number): number {
    const { c, heap } = this.#process;
    try {
      return act();
    } catch (error) {
      if (!(error instanceof Error)) throw error;
      c.__dl_seterr(heap.newString("%s"), heap.newInts(heap.newString(encode(error.message))));
      return 0;
    }
  }

  #load(path: Bytes): Symbols {
    const known = this.#byPath.get(path);
    if (known) return known;
    const symbols: Symbols = new Map();
    try {
      const binary = this.#read(path);
      const dylink = readDylink(binary);
      this.#byPath.set(path, symbols);
      const needed = dylink.needed.map((name) => this.#loadNeeded(name, path, dylink));
      this.#instantiate(new WebAssembly.Module(binary), dylink, symbols, needed);
      return symbols;
    } catch (error) {
      this.#byPath.delete(path);
      throw error instanceof Error ? new Error(`${path}: ${error.message}`) : error;
    }
  }

  #loadNeeded(name: Bytes, by: Bytes, { searchPaths }: Dylink): Symbols {
    for (const [path, symbols] of this.#byPath) if (basename(path) === name) return symbols;
    for (const directory of [...searchPaths, "$ORIGIN", "/usr/local/lib"]) {
      const path = joinPath(
        directory.replace("$ORIGIN", () => dirname(by)),
        name,
      );
      try {
        this.#process.files.stat(path);
      } catch (error) {
        if (hasCode(error, "ENOENT", "ENOTDIR")) continue;
        throw error;
      }
      return this.#load(path);
    }
    throw new Error(`${name}: cannot open shared object file`);
  }

  #read(path: Bytes): Uint8Array<ArrayBuffer> {
    const { files } = this.#process;
    const fd = files.open(path, 0, 0);
    try {
      const binary = new Uint8Array(files.fstat(fd).size);
      for (let at = 0, data = files.read(fd, READ_SIZE); data !== ""; data = files.read(fd, READ_SIZE)) {
        binary.set(toBuffer(data), at);
        at += data.length;
      }
      return binary;
    } finally {
      files.close(fd);
    }
  }

  #instantiate(module: WebAssembly.Module, dylink: Dylink, own: Symbols, needed: readonly Symbols[]): void {
    const { c, heap, table } = this.#process;
    const { memorySize, memoryAlignment, tableSize } = dylink;
    const memoryBase = c.emscripten_builtin_memalign(Math.max(16, memoryAlignment), memorySize + 1);
    if (memoryBase === 0) throw new Error("out of memory");
    heap.bytes.fill(0, memoryBase, memoryBase + memorySize);
    table.pointerTo(null);
    const tableBase = table.table.grow(tableSize);
    const find = (name: string): unknown =>
      this.#inMain(name) ?? [own, ...needed, ...this.#byPath.values()].find((symbols) => symbols.has(name))?.get(name);

    const fixed: Record<string, unknown> = {
      __memory_base: memoryBase,
      __table_base: tableBase,
      __stack_pointer: c.__stack_pointer,
    };
    const imports: Record<string, Record<string, unknown>> = Object.create(null);
    const offsets: [name: string, entry: WebAssembly.Global][] = [];
    for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
      imports[from] ??= Object.create(null);
      if (from.startsWith("GOT.")) {
        const entry = new WebAssembly.Global({ value: "i32", mutable: true }, 0);
        offsets.push([name, entry]);
        imports[from][name] = entry;
      } else if (kind === "function") imports[from][name] = find(name) ?? this.#lateBound(name, find);
      else imports[from][name] = Object.hasOwn(fixed, name) ? fixed[name] : this.#inMain(name);
    }

    const exports = new WebAssembly.Instance(module, imports).exports as Record<string, unknown>;
    table.index(tableBase);
    for (const [name, value] of Object.entries(exports))
      own.set(name, value instanceof WebAssembly.Global ? memoryBase + value.value : value);
    for (const [name, entry] of offsets) {
      const symbol = find(name) ?? 0;
      entry.value = typeof symbol === "number" ? symbol : table.pointerTo(symbol);
    }
    for (const name of ["__wasm_apply_data_relocs", "__wasm_call_ctors"]) (exports[name] as Import | undefined)?.();
  }

  /** A library may import what it defines itself, or what is loaded after it. */
  #lateBound(name: string, find: (name: string) => unknown): Import {
    let target: Import | undefined;
    return (...args) => {
      target ??= (find(name) as Import | undefined) ?? this.#process.import(name);
      return target(...args);
    };
  }

  #inMain(name: string): unknown {
    const symbol: unknown = Reflect.get(this.#process.c, name);
    return symbol instanceof WebAssembly.Global ? symbol.value : symbol;
  }
}
