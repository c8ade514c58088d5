import type { Bytes } from "./bytes.ts";

export type HashName = "md5" | "sha1" | "sha224" | "sha256" | "sha384" | "sha512" | "blake2b" | "sm3";

/** A digest under way. `createHash` in `#runtime/hash` makes one. */
export interface Hash {
  update(data: Bytes | Uint8Array): void;
  /** Ends it, and gives the digest. */
  hex(): string;
}
