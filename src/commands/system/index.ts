import type { Catalogue } from "../shared/catalogue.ts";

export const systemCommands: Catalogue = {};
