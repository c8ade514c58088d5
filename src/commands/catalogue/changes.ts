import type { Catalogue } from "./catalogue.ts";

export const changeCommands: Catalogue = {
  apply_patch: async () => (await import("../apply-patch/apply-patch.ts")).applyPatch,
  cmp: async () => (await import("../diff/cmp.ts")).cmp,
  diff3: async () => (await import("../diff/diff3.ts")).diff3,
  diff: async () => (await import("../diff/diff.ts")).diff,
  patch: async () => (await import("../patch/patch.ts")).patch,
};
