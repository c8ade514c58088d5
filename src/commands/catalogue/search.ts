import type { Catalogue } from "./catalogue.ts";

export const searchCommands: Catalogue = {
  egrep: async () => (await import("../grep/grep.ts")).egrep,
  fgrep: async () => (await import("../grep/grep.ts")).fgrep,
  grep: async () => (await import("../grep/grep.ts")).grep,
  rg: async () => (await import("../rg/rg.ts")).rg,
  sed: async () => (await import("../sed/sed.ts")).sed,
};
