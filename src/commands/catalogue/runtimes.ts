import type { Catalogue } from "./catalogue.ts";

const python = async () => (await import("../../guests/python/commands.ts")).python;
const pip = async () => (await import("../../guests/python/commands.ts")).pip;

export type RuntimeName = keyof typeof RUNTIMES;

/** The large programs that the `runtimes` option chooses among, each with the commands that it brings. */
export const RUNTIMES = {
  // Python
  python3: { python3: python, python, pip3: pip, pip },

  // JavaScript
  node: { node: async () => (await import("../../guests/javascript/node.ts")).node },

  // SQLite
  sqlite3: { sqlite3: async () => (await import("../../guests/sqlite/sqlite3.ts")).sqlite3 },

  // Git
  git: { git: async () => (await import("../git/git.ts")).git },

  // YAML
  yq: { yq: async () => (await import("../../guests/yq/yq.ts")).yq },
} as const satisfies Record<string, Catalogue>;

export const runtimeCommands: Catalogue = Object.assign({}, ...Object.values(RUNTIMES));

/** The names of the commands that a choice of runtimes leaves out. "python" is another name for "python3". */
export function commandsLeftOut(choice: boolean | readonly string[]): string[] {
  if (choice === true) return [];
  const kept = (choice || []).map((name) => (name === "python" ? "python3" : name));
  return Object.entries(RUNTIMES).flatMap(([name, commands]) => (kept.includes(name) ? [] : Object.keys(commands)));
}
