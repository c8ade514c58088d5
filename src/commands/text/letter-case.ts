import type { Bytes } from "../../kernel/bytes.ts";

/** Only ASCII letters change: other bytes are parts of characters. */
export function upperCase(text: Bytes): Bytes {
  return text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
}
