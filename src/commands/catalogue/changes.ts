import type { Catalogue } from "./catalogue.ts";

export const changeCommands: Catalogue = {
  cmp: async () => (await import("../diff/cmp.ts")).cmp,
  diff: async () => (await import("../diff/diff.ts")).diff,
  patch: async () => (await import("../patch/patch.ts")).patch,
};
