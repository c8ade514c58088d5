import { Buffer } from "#runtime/buffer";
import type { Bytes } from "../../base/bytes.ts";
import { ALL_BYTES } from "./tr-sets.ts";

// The loops that tr runs over every byte. None has a branch, since that would often be mispredicted.

/** Rewrites the first `size` bytes in place, and gives how many they have become. It may spoil those that follow. */
export type Edit = (bytes: Uint8Array, size: number) => number;

/** Applies the edits in turn. One buffer, of a whole number of words, serves for all the chunks. */
export function editor(edits: readonly Edit[]): (chunk: Bytes) => Bytes {
  let bytes = Buffer.alloc(0);
  return (chunk) => {
    if (bytes.length < chunk.length) bytes = Buffer.allocUnsafe((chunk.length + 3) & ~3);
    const size = edits.reduce((left, edit) => edit(bytes, left), bytes.write(chunk, "latin1"));
    return bytes.toString("latin1", 0, size);
  };
}

export function translating(sources: readonly number[], targets: readonly number[]): Edit {
  const mapping = Uint8Array.from(ALL_BYTES);
  for (let i = 0; i < Math.min(sources.length, targets.length); i++) mapping[sources[i]] = targets[i];
  return (bytes, size) => {
    translateWords(new Int32Array(bytes.buffer, bytes.byteOffset, (size + 3) >> 2), mapping);
    return size;
  };
}

function translateWords(words: Int32Array, to: Uint8Array): void {
  for (let at = 0, end = words.length; at < end; at++) {
    const word = words[at];
    words[at] =
      to[word & 0xff] | (to[(word >> 8) & 0xff] << 8) | (to[(word >> 16) & 0xff] << 16) | (to[word >>> 24] << 24);
  }
}

/** 1 for each byte of the set, and 0 for the others. */
function membership(set: readonly number[]): Uint8Array {
  const table = new Uint8Array(256);
  for (const byte of set) table[byte] = 1;
  return table;
}

export function deleting(set: readonly number[]): Edit {
  const deleted = membership(set);
  return (bytes, size) => remove(bytes, size, deleted);
}

function remove(bytes: Uint8Array, size: number, deleted: Uint8Array): number {
  let length = 0;
  for (let at = 0; at < size; at++) {
    const byte = bytes[at];
    bytes[length] = byte;
    length = (length + 1 - deleted[byte]) | 0;
  }
  return length;
}

export function squeezing(set: readonly number[]): Edit {
  const squeezed = membership(set);
  let last = 256;
  return (bytes, size) => {
    const before = last;
    if (size > 0) last = bytes[size - 1];
    return squeeze(bytes, size, squeezed, before);
  };
}

function squeeze(bytes: Uint8Array, size: number, squeezed: Uint8Array, before: number): number {
  let previous = before | 0;
  let length = 0;
  for (let at = 0; at < size; at++) {
    const byte = bytes[at];
    const repeats = ((byte ^ previous) - 1) >>> 31;
    bytes[length] = byte;
    length = (length + 1 - (squeezed[byte] & repeats)) | 0;
    previous = byte;
  }
  return length;
}
