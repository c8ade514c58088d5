import type { Catalogue } from "../shared/catalogue.ts";

export const archiveCommands: Catalogue = {
  bunzip2: async () => (await import("./bzip2/bzip2.ts")).bunzip2,
  bzcat: async () => (await import("./bzip2/bzip2.ts")).bzcat,
  bzip2: async () => (await import("./bzip2/bzip2.ts")).bzip2,
  gunzip: async () => (await import("./gzip.ts")).gunzip,
  gzip: async () => (await import("./gzip.ts")).gzip,
  tar: async () => (await import("./tar/tar.ts")).tar,
  unzip: async () => (await import("./zip/unzip.ts")).unzip,
  zcat: async () => (await import("./gzip.ts")).zcat,
  zegrep: async () => (await import("./zgrep.ts")).zegrep,
  zfgrep: async () => (await import("./zgrep.ts")).zfgrep,
  zgrep: async () => (await import("./zgrep.ts")).zgrep,
  zip: async () => (await import("./zip/zip.ts")).zip,
};
