import type { Bytes } from "../../base/bytes.ts";
import { basename, joinPath } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { flag, list, type OptionValues, UsageError } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";

export const TARGET_OPTIONS = {
  targetDirectories: list("-t, --target-directory=DIRECTORY", "put every source into DIRECTORY"),
  noTargetDirectory: flag("-T, --no-target-directory", "take the destination as a file, never a directory to go into"),
};

export interface Destination {
  readonly sources: readonly Bytes[];
  readonly path: Bytes;
  /** Whether the sources go into `path`, or the one source becomes it. */
  readonly isDirectory: boolean;
}

/** Tells `SOURCE DEST` from `SOURCE... DIRECTORY`, as cp, mv, ln and install do. */
export async function findDestination(
  process: Process,
  operands: readonly Bytes[],
  { targetDirectories, noTargetDirectory }: OptionValues<typeof TARGET_OPTIONS>,
  examine: (path: Bytes) => Promise<Stat> = (path) => process.fs.stat(path),
): Promise<Destination> {
  const whyNoDirectory = (path: Bytes): Promise<SystemError | undefined> =>
    examine(path).then(({ kind }) => (kind === "directory" ? undefined : new SystemError("ENOTDIR")), systemError);

  if (targetDirectories.length > 1) throw new Failure("multiple target directories specified");
  if (operands.length === 0) throw new UsageError("missing file operand");
  if (targetDirectories.length > 0) {
    const [path] = targetDirectories;
    if (noTargetDirectory) throw new Failure("cannot combine --target-directory (-t) and --no-target-directory (-T)");
    const error = await whyNoDirectory(path);
    if (error) throw new Failure(`target directory ${quoteName(path)}: ${error.message}`);
    return { sources: operands, path, isDirectory: true };
  }
  if (operands.length === 1) throw new UsageError(`missing destination file operand after ${quoteName(operands[0])}`);
  const sources = operands.slice(0, -1);
  const path = operands[sources.length];
  if (noTargetDirectory) {
    if (operands.length > 2) throw new UsageError(`extra operand ${quoteName(operands[2])}`);
    return { sources, path, isDirectory: false };
  }
  const error = await whyNoDirectory(path);
  if (error && sources.length > 1) throw new Failure(`target ${quoteName(path)}: ${error.message}`);
  return { sources, path, isDirectory: !error };
}

export function targetFor({ path, isDirectory }: Destination, source: Bytes): Bytes {
  const name = basename(source);
  return isDirectory ? joinPath(path, name === ".." || name === "/" ? "." : name) : path;
}
