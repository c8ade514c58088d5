import { lazy, type Maybe } from "../base/maybe.ts";
import type { Command } from "../kernel/system.ts";
import { archiveCommands } from "./catalogue/archives.ts";
import { byteCommands } from "./catalogue/bytes.ts";
import { changeCommands } from "./catalogue/changes.ts";
import { fileCommands } from "./catalogue/files.ts";
import { languageCommands } from "./catalogue/languages.ts";
import { networkCommands } from "./catalogue/network.ts";
import { runtimeCommands } from "./catalogue/runtimes.ts";
import { searchCommands } from "./catalogue/search.ts";
import { systemCommands } from "./catalogue/system.ts";
import { textCommands } from "./catalogue/text.ts";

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
  Runtimes: runtimeCommands,
} as const;

export const UTILITIES: ReadonlyMap<string, () => Maybe<Command>> = new Map(
  Object.values(COMMAND_GROUPS).flatMap((group) => Object.entries(group).map(([name, load]) => [name, lazy(load)])),
);
