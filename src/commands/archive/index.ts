import type { Catalogue } from "../shared/catalogue.ts";

export const archiveCommands: Catalogue = {};
