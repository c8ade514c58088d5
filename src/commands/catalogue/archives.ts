import type { Catalogue } from "./catalogue.ts";

export const archiveCommands: Catalogue = {
  bunzip2: async () => (await import("../compression/bzip2/bzip2.ts")).bunzip2,
  bzcat: async () => (await import("../compression/bzip2/bzip2.ts")).bzcat,
  bzip2: async () => (await import("../compression/bzip2/bzip2.ts")).bzip2,
  gunzip: async () => (await import("../compression/gzip.ts")).gunzip,
  gzip: async () => (await import("../compression/gzip.ts")).gzip,
  tar: async () => (await import("../tar/tar.ts")).tar,
  unxz: async () => (await import("../compression/xz/xz.ts")).unxz,
  unzip: async () => (await import("../zip/unzip.ts")).unzip,
  unzstd: async () => (await import("../compression/zstd/zstd.ts")).unzstd,
  xz: async () => (await import("../compression/xz/xz.ts")).xz,
  xzcat: async () => (await import("../compression/xz/xz.ts")).xzcat,
  zcat: async () => (await import("../compression/gzip.ts")).zcat,
  zegrep: async () => (await import("../compression/zgrep.ts")).zegrep,
  zfgrep: async () => (await import("../compression/zgrep.ts")).zfgrep,
  zgrep: async () => (await import("../compression/zgrep.ts")).zgrep,
  zip: async () => (await import("../zip/zip.ts")).zip,
  zstd: async () => (await import("../compression/zstd/zstd.ts")).zstd,
  zstdcat: async () => (await import("../compression/zstd/zstd.ts")).zstdcat,
};
