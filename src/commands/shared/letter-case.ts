import { type Bytes, isAscii, toBuffer } from "../../base/bytes.ts";

/** Only ASCII letters change: other bytes are parts of characters. */
export function upperCase(text: Bytes): Bytes {
  if (isAscii(text)) return text.toUpperCase();
  const bytes = toBuffer(text);
  for (let at = 0; at < bytes.length; at++) if (bytes[at] >= 0x61 && bytes[at] <= 0x7a) bytes[at] -= 0x20;
  return bytes.toString("latin1");
}
