// This folder gives a program built with Emscripten, such as Python or SQLite, its system calls over the bridge.

/** What the system calls use of the program's exports. */
export interface Exports {
  readonly memory: WebAssembly.Memory;
  readonly __indirect_function_table: WebAssembly.Table;
  malloc(size: number): number;
  emscripten_builtin_memalign(alignment: number, size: number): number;
}

/** A function that WebAssembly imports. */
export type Import = (...args: never[]) => unknown;
export type Imports = Readonly<Record<string, Import>>;
