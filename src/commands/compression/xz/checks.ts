import { Buffer } from "#runtime/buffer";
import { createHash } from "#runtime/hash";
import { crc32 } from "#runtime/zlib";
import { type Bytes, fromBuffer, toBuffer } from "../../../base/bytes.ts";
import { toLittleEndian } from "../little-endian.ts";

/** The check on the plain bytes of a block. */
export interface Check {
  add(data: Bytes): void;
  bytes(): Bytes;
}

/** By their numbers in a stream's header. */
export const CHECKS = { none: 0, crc32: 1, crc64: 4, sha256: 10 } as const;

export function crc32Of(data: Bytes): Bytes {
  return toLittleEndian(crc32(toBuffer(data), 0), 4);
}

export function startCheck(id: number): Check | undefined {
  if (id === CHECKS.none) return { add() {}, bytes: () => "" };
  if (id === CHECKS.crc64) return startCrc64();
  if (id === CHECKS.sha256) {
    const hash = createHash("sha256");
    return { add: hash.update, bytes: () => fromBuffer(Buffer.from(hash.hex(), "hex")) };
  }
  if (id !== CHECKS.crc32) return undefined;
  let crc = 0;
  return {
    add(data) {
      crc = crc32(toBuffer(data), crc);
    },
    bytes: () => toLittleEndian(crc, 4),
  };
}

/** ECMA-182's polynomial, reflected. Each entry is split into its low and high halves. */
const CRC64_TABLE = Int32Array.from({ length: 512 }, (_, index) => {
  let crc = BigInt(index >> 1);
  for (let bit = 0; bit < 8; bit++) crc = crc & 1n ? (crc >> 1n) ^ 0xc96c5795d7870f42n : crc >> 1n;
  return Number(BigInt.asIntN(32, index & 1 ? crc >> 32n : crc));
});

function startCrc64(): Check {
  const halves = Int32Array.of(-1, -1);
  return {
    add(data) {
      addToCrc64(halves, toBuffer(data));
    },
    bytes: () => toLittleEndian(~halves[0] >>> 0, 4) + toLittleEndian(~halves[1] >>> 0, 4),
  };
}

function addToCrc64(halves: Int32Array, bytes: Uint8Array): void {
  let low = halves[0];
  let high = halves[1];
  for (let at = 0; at < bytes.length; at++) {
    const entry = 2 * ((low ^ bytes[at]) & 0xff);
    low = ((low >>> 8) | (high << 24)) ^ CRC64_TABLE[entry];
    high = (high >>> 8) ^ CRC64_TABLE[entry + 1];
  }
  halves[0] = low;
  halves[1] = high;
}
