import type { Bytes } from "../../base/bytes.ts";
import { isAbsolute, joinPath } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Names } from "./names.ts";
import { type Options, unrecoverable } from "./options.ts";
import { type Reporter, shown } from "./reporter.ts";
import type { Renamer } from "./transform.ts";

/** What every operation works with. */
export interface TarContext {
  readonly process: Process;
  readonly options: Options;
  /** `-` for a standard stream. */
  readonly archive: Bytes;
  readonly names: Names;
  readonly report: Reporter;
  readonly rename: Renamer;
  /** The directory that tar started in. */
  readonly home: Bytes;
}

/** Ends tar if `name` cannot be opened. */
export async function mustOpen<T>(name: Bytes, opening: () => Promise<T>): Promise<T> {
  try {
    return await opening();
  } catch (caught) {
    throw unrecoverable(`${shown(name)}: Cannot open: ${systemError(caught).message}`);
  }
}

/** Goes to a directory that `-C` gave. */
export async function enter({ process, home }: TarContext, directory: Bytes): Promise<void> {
  process.cwd = await mustOpen(directory, async () => {
    const path = await process.fs.realpath(isAbsolute(directory) ? directory : joinPath(home, directory));
    if ((await process.fs.stat(path)).kind !== "directory") throw new SystemError("ENOTDIR");
    return path;
  });
}
