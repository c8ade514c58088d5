import type { Catalogue } from "./catalogue.ts";

export const networkCommands: Catalogue = {
  curl: async () => (await import("../curl/index.ts")).curl,
  wget: async () => (await import("../wget/wget.ts")).wget,
};
