const TYPES: Readonly<Record<string, number>> = { i: 0x7f, I: 0x7e };

type Call = (...args: never[]) => unknown;

/**
 * Wraps a JavaScript function so that a table can hold it. The letters of `signature` are its result and then its
 * parameters: "i" for 32 bits, "I" for 64, and "v" for no result.
 */
export function wasmFunction(call: Call, signature: string): Call {
  const [result, ...parameters] = [...signature].map((letter) => TYPES[letter]);
  const type = [1, 0x60, parameters.length, ...parameters, ...(result ? [1, result] : [0])];
  // biome-ignore format: a module that exports its one import
  const module = Uint8Array.of(
    0, 0x61, 0x73, 0x6d, 1, 0, 0, 0,
    1, type.length, ...type,
    2, 7, 1, 1, 0x65, 1, 0x66, 0, 0,
    7, 5, 1, 1, 0x66, 0, 0,
  );
  return (new WebAssembly.Instance(new WebAssembly.Module(module), { e: { f: call } }).exports as { f: Call }).f;
}

/** Gives C a pointer to a JavaScript function. */
export function addFunction(table: WebAssembly.Table, call: Call, signature: string): number {
  const pointer = table.grow(1);
  table.set(pointer, wasmFunction(call, signature));
  return pointer;
}
