import type { Catalogue } from "../shared/catalogue.ts";

export const changeCommands: Catalogue = {
  cmp: async () => (await import("./cmp.ts")).cmp,
  diff: async () => (await import("./diff/diff.ts")).diff,
  patch: async () => (await import("./patch/patch.ts")).patch,
};
