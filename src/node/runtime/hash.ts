import { createHash as createNodeHash, hash as hashAtOnce } from "node:crypto";
import type { Hash, HashName } from "../../base/hash.ts";

export function createHash(name: HashName): Hash {
  const hash = createNodeHash(name === "blake2b" ? "blake2b512" : name);
  return {
    update: (data) => void (typeof data === "string" ? hash.update(data, "latin1") : hash.update(data)),
    hex: () => hash.digest("hex"),
  };
}

/** In hexadecimal. For a small input it takes a third of the time that `createHash` does. */
export function sha256Of(data: Uint8Array): string {
  return hashAtOnce("sha256", data);
}
