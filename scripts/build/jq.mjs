// Two changes to jq's WebAssembly, which no option of its package offers. They hold for the one version that
// package.json pins. For another, find the two numbers below with `wasm-objdump`.
import { createHash } from "node:crypto";

const CHECKSUM = "27d493c06601e9cbc7112ef4198ee71a0dc3e9c9a4a1754e73888841da6c450a";
/** The offset of the large `br_table` of `jq_next`, the function that says "Cannot iterate over". */
const DISPATCH = 0x6b41;
/** The import `a.q`, which takes and gives nothing. */
const CHECK_IN = 16;

const SECTIONS = { memory: 5, global: 6, code: 10 };
const COUNTER = 1;
// biome-ignore format: one instruction on each line
const COUNT_AND_CHECK_IN = [
  0x23, COUNTER,          // global.get
  0x41, 1,                // i32.const 1
  0x6a,                   // i32.add
  0x24, COUNTER,          // global.set
  0x23, COUNTER,          // global.get
  0x41, 0xff, 0xff, 0x1f, // i32.const 2 ** 19 - 1
  0x71,                   // i32.and
  0x45,                   // i32.eqz
  0x04, 0x40,             // if
  0x10, CHECK_IN,         // call
  0x0b,                   // end
];

/**
 * The memory may grow to 2 GiB in place of 256 MiB, so that the session's limit decides. And a filter that computes
 * checks in with the kernel now and then, which is the only way to stop it on Bun and workerd.
 */
export function patchJq(module) {
  if (createHash("sha256").update(module).digest("hex") !== CHECKSUM) throw new Error("jq.wasm is another version");
  const parts = [module.subarray(0, 8)];
  for (let at = 8; at < module.length; ) {
    const { start, end } = sized(module, at + 1);
    const body = patchSection(module, module[at], start, end);
    parts.push(Buffer.from([module[at], ...leb128(body.length)]), body);
    at = end;
  }
  return Buffer.concat(parts);
}

function patchSection(module, id, start, end) {
  if (id === SECTIONS.memory) return Buffer.from([1, 1, ...leb128(256), ...leb128(32768)]);
  // One more global: a mutable i32 that starts at 0.
  if (id === SECTIONS.global) return Buffer.from([2, ...module.subarray(start + 1, end), 0x7f, 1, 0x41, 0, 0x0b]);
  if (id !== SECTIONS.code) return module.subarray(start, end);
  for (let at = sized(module, start).start; ; at = sized(module, at).end) {
    const code = sized(module, at);
    if (code.end < DISPATCH) continue;
    return Buffer.concat([
      module.subarray(start, at),
      Buffer.from(leb128(code.end - code.start + COUNT_AND_CHECK_IN.length)),
      module.subarray(code.start, DISPATCH),
      Buffer.from(COUNT_AND_CHECK_IN),
      module.subarray(DISPATCH, end),
    ]);
  }
}

/** Reads the size at `at`, and gives the range of what follows it. */
export function sized(module, at) {
  let size = 0;
  for (let start = at, scale = 1; ; scale *= 128) {
    size += (module[start] & 0x7f) * scale;
    if (module[start++] < 0x80) return { start, end: start + size };
  }
}

export function leb128(value) {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...leb128(value >>> 7)];
}
