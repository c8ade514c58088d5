// The build provides these modules: see scripts/build/embed.mjs.

/** A TypeScript entry, bundled into the text of one script. */
declare module "*?script" {
  const script: string;
  export default script;
}

/** A TypeScript entry, bundled with its packages into CommonJS for QuickJS to run. */
declare module "*?program" {
  const script: string;
  export default script;
}

/** A file of a package, in base64. */
declare module "*?base64" {
  const contents: string;
  export default contents;
}

/** The URL, from the importing file, of the directory that holds Python and this entry as its program. */
declare module "*?image" {
  const location: string;
  export default location;
}

/** WebAssembly that workerd has compiled at deployment. */
declare module "*?compiled" {
  const module: WebAssembly.Module;
  export default module;
}

// JavaScript Promise Integration, with which WebAssembly can wait for a promise.
declare namespace WebAssembly {
  const Suspending: new (call: (...args: never[]) => unknown) => object;
  function promising<Args extends unknown[], Result>(
    call: (...args: Args) => Result,
  ): (...args: Args) => Promise<Result>;
}
