import { createHash } from "#runtime/hash";
import { crc32 } from "#runtime/zlib";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import type { HashName } from "../../base/hash.ts";
import type { Input } from "../../kernel/streams.ts";

export interface Digest {
  /** Its name in a line of the BSD style. */
  readonly tag: string;
  readonly hexLength: number;
  readonly algorithm: HashName;
}

export const DIGESTS: Readonly<Record<string, Digest>> = {
  md5: { tag: "MD5", hexLength: 32, algorithm: "md5" },
  sha1: { tag: "SHA1", hexLength: 40, algorithm: "sha1" },
  sha224: { tag: "SHA224", hexLength: 56, algorithm: "sha224" },
  sha256: { tag: "SHA256", hexLength: 64, algorithm: "sha256" },
  sha384: { tag: "SHA384", hexLength: 96, algorithm: "sha384" },
  sha512: { tag: "SHA512", hexLength: 128, algorithm: "sha512" },
  blake2b: { tag: "BLAKE2b", hexLength: 128, algorithm: "blake2b" },
  sm3: { tag: "SM3", hexLength: 64, algorithm: "sm3" },
};

export async function digestOf(input: Input, digest: Digest): Promise<string> {
  const hash = createHash(digest.algorithm);
  for (let chunk = await input.read(); chunk !== ""; chunk = await input.read()) hash.update(chunk);
  return hash.hex();
}

/** One of the old checksums: a running number, shown with the size. */
export interface Checksum {
  add(sum: number, bytes: Uint8Array): number;
  show(sum: number, size: number): Bytes;
}

const mirror = new Int32Array(4096);
const mirrorBytes = new Uint8Array(mirror.buffer);

/** The CRC that takes the highest bit first. bzip2 uses it too. It is zlib's, with every bit in the opposite order. */
export function addToCrc(start: number, bytes: Uint8Array): number {
  let crc = ~mirrorWord(start) >>> 0;
  for (let from = 0; from < bytes.length; from += mirrorBytes.length) {
    const piece = bytes.subarray(from, from + mirrorBytes.length);
    mirrorBytes.set(piece);
    for (let at = 0, end = (piece.length + 3) >> 2; at < end; at++) mirror[at] = mirrorEachByte(mirror[at]);
    crc = crc32(mirrorBytes.subarray(0, piece.length), crc);
  }
  return mirrorWord(~crc);
}

function mirrorEachByte(word: number): number {
  const pairs = ((word >>> 1) & 0x55555555) | ((word & 0x55555555) << 1);
  const nibbles = ((pairs >>> 2) & 0x33333333) | ((pairs & 0x33333333) << 2);
  return ((nibbles >>> 4) & 0x0f0f0f0f) | ((nibbles & 0x0f0f0f0f) << 4);
}

function mirrorWord(word: number): number {
  return mirrorEachByte((word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24));
}

export const CHECKSUMS: Readonly<Record<string, Checksum>> = {
  bsd: {
    add: (start, bytes) => bytes.reduce((sum, byte) => ((sum >> 1) + ((sum & 1) << 15) + byte) & 0xffff, start),
    show: (sum, size) => `${String(sum).padStart(5, "0")} ${String(Math.ceil(size / 1024)).padStart(5)}`,
  },
  sysv: {
    add: (start, bytes) => bytes.reduce((sum, byte) => (sum + byte) | 0, start),
    show(sum, size) {
      const folded = (sum & 0xffff) + (sum >>> 16);
      return `${(folded & 0xffff) + (folded >>> 16)} ${Math.ceil(size / 512)}`;
    },
  },
  crc: {
    add: addToCrc,
    show(sum, size) {
      const length: number[] = [];
      for (let left = size; left > 0; left = Math.floor(left / 256)) length.push(left % 256);
      return `${~addToCrc(sum, Uint8Array.from(length)) >>> 0} ${size}`;
    },
  },
};

export async function checksumOf(input: Input, checksum: Checksum): Promise<Bytes> {
  let sum = 0;
  let size = 0;
  for (let chunk = await input.read(); chunk !== ""; chunk = await input.read()) {
    sum = checksum.add(sum, toBuffer(chunk));
    size += chunk.length;
  }
  return checksum.show(sum, size);
}
