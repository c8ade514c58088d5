import type { Bytes } from "../base/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat } from "../kernel/filesystem.ts";
import { type OpenFile, Source, syntheticStat } from "../kernel/open-file.ts";
import { FixedStore } from "./fixed-store.ts";

export interface CommandNames {
  has(name: Bytes): boolean;
  names(): Bytes[];
}

/** `/bin` and `/usr/bin`: a file for each command. Its text is a script that runs the command, so a copy works too. */
export class CommandStore extends FixedStore {
  readonly #commands: CommandNames;

  constructor(commands: CommandNames) {
    super();
    this.#commands = commands;
  }

  stat(path: Bytes): Stat | undefined {
    if (path === "/") return syntheticStat("directory", 0o755, inodeOf(path));
    if (!this.#commands.has(path.slice(1))) return undefined;
    return { ...syntheticStat("file", 0o755, inodeOf(path)), size: scriptFor(path).length, blocks: 8 };
  }

  allows(path: Bytes, access: Access): boolean {
    return access !== "write" && this.stat(path) !== undefined;
  }

  list(): DirectoryEntry[] {
    return this.#commands.names().map((name) => ({ name, kind: "file" }));
  }

  open(path: Bytes, flags: OpenFlags): OpenFile {
    if (flags.write) throw new SystemError("EACCES");
    if (!this.#commands.has(path.slice(1))) throw new SystemError("ENOENT");
    return new Source(scriptFor(path));
  }
}

function scriptFor(path: Bytes): Bytes {
  return `#!/bin/bash\nexec /usr/bin${path} "$@"\n`;
}

function inodeOf(path: Bytes): number {
  return [...path].reduce((hash, char) => (Math.imul(hash, 31) + char.charCodeAt(0)) >>> 0, 7);
}
