// The interface of quickjs-emscripten's WebAssembly. Its names are minified, and hold for the one version that
// package.json pins: the package's own loader, emscripten-module.mjs, says which is which. That loader is not used,
// as it gives the engine the host's time zone and lets its memory grow unasked.

const EXPORTS = {
  construct: "v",
  malloc: "w",
  setMaxStackSize: "E",
  getUndefined: "F",
  newRuntime: "L",
  free: "N",
  newContext: "O",
  freeValue: "Q",
  freeCString: "T",
  newArrayBuffer: "Y",
  newString: "$",
  getString: "aa",
  getArrayBuffer: "ba",
  getArrayBufferLength: "ca",
  executePendingJobs: "ha",
  call: "na",
  resolveException: "oa",
  evaluate: "qa",
  promiseState: "xa",
  promiseResult: "ya",
  newFunction: "Ea",
  argument: "Fa",
  enableInterruptHandler: "Ga",
  enableModuleLoader: "Ia",
  setStackPointer: "Na",
  getStackPointer: "Pa",
} as const;

const IMPORTS = {
  memory: "a",
  normalizeModule: "g",
  loadModule: "h",
  shouldInterrupt: "i",
  resizeHeap: "k",
  localTime: "m",
  now: "p",
  clockTime: "q",
  callFunction: "t",
} as const;
/** Of the other imports, these abort. The rest give 0: there are no variables, files or timers. */
const FATAL = ["b", "r", "s"];

export type QuickJs = Record<keyof typeof EXPORTS, (...args: number[]) => number> & { table: WebAssembly.Table };

export function instantiate(module: WebAssembly.Module, given: Record<keyof typeof IMPORTS, unknown>): QuickJs {
  const abort = (): never => {
    throw new Error("the engine aborted");
  };
  const imports = Object.fromEntries([
    ...WebAssembly.Module.imports(module).map(({ name }) => [name, FATAL.includes(name) ? abort : () => 0]),
    ...Object.entries(given).map(([name, value]) => [IMPORTS[name as keyof typeof IMPORTS], value]),
  ]);
  const exports = new WebAssembly.Instance(module, { a: imports }).exports as Record<string, unknown>;
  const named = Object.entries({ ...EXPORTS, table: "table" }).map(([name, short]) => [name, exports[short]]);
  return Object.fromEntries(named);
}
