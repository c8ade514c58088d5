import { wasmFunction } from "../../bridge/function-table.ts";
import type { Import } from "../../emscripten/exports.ts";

/** The table that C's function pointers index. */
export class FunctionTable {
  readonly table: WebAssembly.Table;
  /** Reading an entry from here is several times as quick. It starts at full length, as a sparse array is slow. */
  readonly #entries: (Import | undefined)[];
  #pointers: Map<unknown, number> | undefined;

  constructor(table: WebAssembly.Table) {
    this.table = table;
    this.#entries = new Array(table.length).fill(undefined);
  }

  at(pointer: number): (...args: unknown[]) => number {
    this.#entries[pointer] ??= this.table.get(pointer) as Import;
    return this.#entries[pointer] as (...args: unknown[]) => number;
  }

  /** The pointer to a function of WebAssembly. C compares pointers, so each function has just one. */
  pointerTo(target: unknown): number {
    if (!this.#pointers) this.index(0);
    return this.#pointers?.get(target) ?? this.#append(target);
  }

  /** Takes note of the entries from `start` on, which a library has just filled. */
  index(start: number): void {
    this.#pointers ??= new Map();
    for (let pointer = start; pointer < this.table.length; pointer++) {
      const entry = this.table.get(pointer);
      if (!this.#pointers.has(entry)) this.#pointers.set(entry, pointer);
    }
  }

  /** The pointer to a JavaScript function that takes `count` integers and gives one. */
  add(call: Import, count: number): number {
    return this.#append(wasmFunction(call, "i".repeat(count + 1)));
  }

  #append(target: unknown): number {
    const pointer = this.table.grow(1);
    this.table.set(pointer, target as Import);
    this.#pointers?.set(target, pointer);
    return pointer;
  }
}
