import type { Imports } from "../../emscripten/exports.ts";
import type { Heap } from "../../emscripten/heap.ts";
import type { PythonExports } from "./exports.ts";
import type { FunctionTable } from "./table.ts";

/** libffi's codes for types. */
const TYPE = { void: 0, float: 2, double: 3, longDouble: 4, uint8: 5, int8: 6, uint16: 7, int16: 8, struct: 13 };
const WIDE = [11, 12];
const FFI_BAD_TYPEDEF = 1;

/** ctypes' calls of C functions that take and give numbers and pointers. They reach only the interpreter's own table. */
export function foreignCalls(c: PythonExports, heap: Heap, table: FunctionTable): Imports {
  const codeOf = (type: number): number => {
    const code = heap.bytes.readUInt16LE(type + 6);
    if (code === TYPE.struct || code === TYPE.longDouble) throw new Error("ctypes cannot pass this type by value here");
    return code;
  };

  const load = (code: number, at: number): number | bigint => {
    const { bytes } = heap;
    if (code === TYPE.float) return bytes.readFloatLE(at);
    if (code === TYPE.double) return bytes.readDoubleLE(at);
    if (code === TYPE.uint8 || code === TYPE.uint16) return bytes.readUIntLE(at, code === TYPE.uint8 ? 1 : 2);
    if (code === TYPE.int8 || code === TYPE.int16) return bytes.readIntLE(at, code === TYPE.int8 ? 1 : 2);
    return WIDE.includes(code) ? bytes.readBigInt64LE(at) : heap.int(at);
  };

  return {
    ffi_call_js(signature: number, pointer: number, result: number, values: number) {
      const [count, types, resultType] = [4, 8, 12].map((field) => heap.int(signature + field));
      const args = Array.from({ length: count }, (_, index) =>
        load(codeOf(heap.int(types + 4 * index)), heap.int(values + 4 * index)),
      );
      const code = codeOf(resultType);
      const value = table.at(pointer)(...args);
      if (code === TYPE.float) heap.bytes.writeFloatLE(value, result);
      else if (code === TYPE.double) heap.bytes.writeDoubleLE(value, result);
      else if (WIDE.includes(code)) heap.setLong(result, value);
      else if (code !== TYPE.void) heap.setInts(result, Number(value));
    },
    // C cannot call back into Python. ctypes allocates a callback as it loads, but fails to prepare one.
    ffi_closure_alloc_js: (size: number) => c.malloc(size),
    ffi_closure_free_js: (at: number) => c.free(at),
    ffi_prep_closure_loc_js: () => FFI_BAD_TYPEDEF,
  };
}
