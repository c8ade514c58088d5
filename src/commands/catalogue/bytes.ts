import type { Command } from "../../kernel/system.ts";
import type { Catalogue } from "./catalogue.ts";

const digest = (algorithm: string) => async (): Promise<Command> =>
  (await import("../checksums/checksums.ts")).digestCommand(algorithm);

export const byteCommands: Catalogue = {
  b2sum: digest("blake2b"),
  base32: async () => (await import("../bytes/base-n.ts")).base32,
  base64: async () => (await import("../bytes/base-n.ts")).base64,
  basenc: async () => (await import("../bytes/base-n.ts")).basenc,
  cksum: async () => (await import("../checksums/checksums.ts")).cksum,
  hd: async () => (await import("../bytes/hexdump.ts")).hd,
  hexdump: async () => (await import("../bytes/hexdump.ts")).hexdump,
  md5sum: digest("md5"),
  od: async () => (await import("../bytes/od.ts")).od,
  sha1sum: digest("sha1"),
  sha224sum: digest("sha224"),
  sha256sum: digest("sha256"),
  sha384sum: digest("sha384"),
  sha512sum: digest("sha512"),
  shasum: async () => (await import("../checksums/checksums.ts")).shasum,
  sum: async () => (await import("../checksums/checksums.ts")).sum,
  xxd: async () => (await import("../bytes/xxd.ts")).xxd,
};
