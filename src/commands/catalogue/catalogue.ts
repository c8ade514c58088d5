import type { Command } from "../../kernel/system.ts";

/** A group of utilities by name. Each module loads when its command is first run. */
export type Catalogue = Readonly<Record<string, () => Promise<Command>>>;
