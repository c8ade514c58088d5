import { createHash as createNodeHash } from "node:crypto";
import type { Hash, HashName } from "../../base/hash.ts";

export function createHash(name: HashName): Hash {
  const hash = createNodeHash(name === "blake2b" ? "blake2b512" : name);
  return { update: (data) => void hash.update(data, "latin1"), hex: () => hash.digest("hex") };
}
