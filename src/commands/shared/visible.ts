import type { Bytes } from "../../base/bytes.ts";

/** A byte in the notation of `^X` and `M-X`. */
export function caretNotation(byte: Bytes): Bytes {
  const code = byte.charCodeAt(0);
  const low = code & 0x7f;
  const shown = low < 0x20 || low === 0x7f ? `^${String.fromCharCode(low ^ 0x40)}` : String.fromCharCode(low);
  return code > 0x7f ? `M-${shown}` : shown;
}
