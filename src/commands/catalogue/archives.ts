import type { Catalogue } from "./catalogue.ts";

export const archiveCommands: Catalogue = {
  bunzip2: async () => (await import("../compression/bzip2/bzip2.ts")).bunzip2,
  bzcat: async () => (await import("../compression/bzip2/bzip2.ts")).bzcat,
  bzip2: async () => (await import("../compression/bzip2/bzip2.ts")).bzip2,
  gunzip: async () => (await import("../compression/gzip.ts")).gunzip,
  gzip: async () => (await import("../compression/gzip.ts")).gzip,
  tar: async () => (await import("../tar/tar.ts")).tar,
  unzip: async () => (await import("../zip/unzip.ts")).unzip,
  zcat: async () => (await import("../compression/gzip.ts")).zcat,
  zegrep: async () => (await import("../compression/zgrep.ts")).zegrep,
  zfgrep: async () => (await import("../compression/zgrep.ts")).zfgrep,
  zgrep: async () => (await import("../compression/zgrep.ts")).zgrep,
  zip: async () => (await import("../zip/zip.ts")).zip,
};
