import type { Catalogue } from "../shared/catalogue.ts";

export const archiveCommands: Catalogue = {
  gunzip: async () => (await import("./gzip.ts")).gunzip,
  gzip: async () => (await import("./gzip.ts")).gzip,
  tar: async () => (await import("./tar/tar.ts")).tar,
  zcat: async () => (await import("./gzip.ts")).zcat,
  zgrep: async () => (await import("./zgrep.ts")).zgrep,
};
