import { lazy, type Maybe } from "../kernel/maybe.ts";
import type { Command } from "../kernel/system.ts";
import { archiveCommands } from "./archive/index.ts";
import { byteCommands } from "./bytes/index.ts";
import { changeCommands } from "./changes/index.ts";
import { fileCommands } from "./files/index.ts";
import { languageCommands } from "./languages/index.ts";
import { networkCommands } from "./network/index.ts";
import { searchCommands } from "./search/index.ts";
import { systemCommands } from "./system/index.ts";
import { textCommands } from "./text/index.ts";

/** The built-in utilities, under the headings of the manual. */
export const COMMAND_GROUPS = {
  Search: searchCommands,
  Languages: languageCommands,
  Text: textCommands,
  Changes: changeCommands,
  Files: fileCommands,
  Bytes: byteCommands,
  Archives: archiveCommands,
  System: systemCommands,
  Network: networkCommands,
} as const;

export const UTILITIES: ReadonlyMap<string, () => Maybe<Command>> = new Map(
  Object.values(COMMAND_GROUPS).flatMap((group) => Object.entries(group).map(([name, load]) => [name, lazy(load)])),
);
