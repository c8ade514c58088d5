import type { Catalogue } from "../shared/catalogue.ts";

export const textCommands: Catalogue = {
  cat: async () => (await import("./cat.ts")).cat,
  cut: async () => (await import("./cut.ts")).cut,
  head: async () => (await import("./head.ts")).head,
  rev: async () => (await import("./rev.ts")).rev,
  sort: async () => (await import("./sort/sort.ts")).sort,
  tail: async () => (await import("./tail.ts")).tail,
  tee: async () => (await import("./tee.ts")).tee,
  tr: async () => (await import("./tr.ts")).tr,
  uniq: async () => (await import("./uniq.ts")).uniq,
  wc: async () => (await import("./wc.ts")).wc,
  yes: async () => (await import("./yes.ts")).yes,
};
