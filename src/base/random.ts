import { type Bytes, fromBuffer } from "./bytes.ts";

/** `getRandomValues` fills no more at once. */
const MOST_AT_ONCE = 65536;

/** Unguessable bytes. */
export function randomBytes(size: number): Bytes {
  const bytes = new Uint8Array(size);
  for (let at = 0; at < size; at += MOST_AT_ONCE) crypto.getRandomValues(bytes.subarray(at, at + MOST_AT_ONCE));
  return fromBuffer(bytes);
}

/** Unguessable text of `length` characters from `alphabet`. */
export function randomText(length: number, alphabet: string): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(length)), (n) => alphabet[n % alphabet.length]).join("");
}
