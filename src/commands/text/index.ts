import type { Catalogue } from "../shared/catalogue.ts";

export const textCommands: Catalogue = {
  rev: async () => (await import("./rev.ts")).rev,
};
