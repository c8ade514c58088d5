import { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { ALL_BYTES } from "./tr-sets.ts";

// The loops that tr runs over every byte. None branches on a single byte, since that would often be mispredicted.

/** Rewrites the bytes in place, and gives how many they have become. */
export type Edit = (buffer: ByteBuffer) => number;

/** Applies the edits in turn. */
export function editor(edits: readonly Edit[]): (chunk: Bytes) => Bytes {
  const buffer = new ByteBuffer();
  return (chunk) => {
    buffer.load(chunk);
    for (const edit of edits) buffer.length = edit(buffer);
    return buffer.take();
  };
}

export function translating(sources: readonly number[], targets: readonly number[]): Edit {
  const mapping = Uint8Array.from(ALL_BYTES);
  for (let i = 0; i < Math.min(sources.length, targets.length); i++) mapping[sources[i]] = targets[i];
  return ({ bytes, length: size }) => {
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
  const [only] = set.length === 1 ? set : [];
  return (buffer) => {
    const first = only === undefined ? 0 : buffer.bytes.indexOf(only);
    return first < 0 || first >= buffer.length ? buffer.length : remove(buffer, first, deleted);
  };
}

function remove({ bytes, words, length: size }: ByteBuffer, first: number, deleted: Uint8Array): number {
  let length = first;
  for (let at = first; at < size; at += 4) {
    const word = words.getInt32(at, true);
    const hits =
      deleted[word & 0xff] | deleted[(word >> 8) & 0xff] | deleted[(word >> 16) & 0xff] | deleted[word >>> 24];
    if (hits === 0 && at + 4 <= size) {
      words.setInt32(length, word, true);
      length += 4;
      continue;
    }
    for (let left = Math.min(4, size - at), rest = word; left > 0; left--, rest >>= 8) {
      bytes[length] = rest;
      length += 1 - deleted[rest & 0xff];
    }
  }
  return length;
}

export function squeezing(set: readonly number[]): Edit {
  const squeezed = membership(set);
  let last = 256;
  return ({ bytes, length: size }) => {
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
