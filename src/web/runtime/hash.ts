import { blake2b } from "@noble/hashes/blake2.js";
import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { toBuffer } from "../../base/bytes.ts";
import type { Hash, HashName } from "../../base/hash.ts";
import { SystemError } from "../../kernel/errno.ts";

// Web Crypto lacks MD5, and cannot take its input in parts.
const ALGORITHMS = { md5, sha1, sha224, sha256, sha384, sha512, blake2b };

export function createHash(name: HashName): Hash {
  if (name === "sm3") throw new SystemError("ENOTSUP", undefined, "SM3 is not available in this runtime");
  const hash = ALGORITHMS[name].create();
  return {
    update: (data) => void hash.update(typeof data === "string" ? toBuffer(data) : data),
    hex: () => bytesToHex(hash.digest()),
  };
}

export function sha256Of(data: Uint8Array): string {
  return bytesToHex(sha256(data));
}
