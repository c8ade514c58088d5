import type { Bytes } from "../base/bytes.ts";

/** A path in git's index, with the size and the time that its file had when git last looked. */
export interface IndexEntry {
  /** From the top of the working tree. */
  readonly path: Bytes;
  /** Whether it is another repository: a submodule, or one that was added without being declared. */
  readonly isGitlink: boolean;
  readonly size: number;
  readonly mtimeMs: number;
}

const GITLINK_MODE = 0o160000;
/** The ten numbers from stat(2) that begin an entry. */
const STAT_SIZE = 40;
const HAS_EXTENDED_FLAGS = 0x40;

/** A quick test that spares most indexes the parsing: whether the bytes of a gitlink's mode occur anywhere. */
export function mayHoldGitlink(index: Bytes): boolean {
  return index.includes("\0\0\xe0\0");
}

/** Reads versions 2 to 4 of gitformat-index(5). `idSize` is 20 for SHA-1, and 32 for SHA-256. */
export function* indexEntries(index: Bytes, idSize: number): Iterable<IndexEntry> {
  const byte = (at: number): number => index.charCodeAt(at);
  const number = (at: number): number => byte(at) * 2 ** 24 + (byte(at + 1) << 16) + (byte(at + 2) << 8) + byte(at + 3);
  const sharesPrefixes = number(4) === 4;
  let path = "";
  for (let left = number(8), start = 12; left > 0; left--) {
    let at = start + STAT_SIZE + idSize;
    at += byte(at) & HAS_EXTENDED_FLAGS ? 4 : 2;
    let dropped = path.length;
    if (sharesPrefixes) {
      dropped = byte(at) & 0x7f;
      while (byte(at++) & 0x80) dropped = (dropped + 1) * 128 + (byte(at) & 0x7f);
    }
    const end = index.indexOf("\0", at);
    if (end < 0) return;
    path = path.slice(0, path.length - dropped) + index.slice(at, end);
    const mtimeMs = number(start + 8) * 1000 + number(start + 12) / 1e6;
    yield { path, isGitlink: number(start + 24) === GITLINK_MODE, size: number(start + 36), mtimeMs };
    // Before version 4, NULs pad each entry to a multiple of eight bytes.
    start = sharesPrefixes ? end + 1 : start + ((end - start + 8) & ~7);
  }
}
