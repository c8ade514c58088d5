import type { Catalogue } from "../shared/catalogue.ts";

export const changeCommands: Catalogue = {};
