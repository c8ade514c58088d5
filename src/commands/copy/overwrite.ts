import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname, joinPath, trimTrailingSlashes } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { type Backup, backupName } from "../shared/backup.ts";
import { confirm } from "../shared/confirm.ts";
import { explain } from "../shared/failures.ts";
import { flag } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { isSameFile } from "../shared/walk.ts";

// What happens when a destination exists already.

export const OVERWRITE_OPTIONS = {
  ask: flag("-i, --interactive", "ask before overwriting"),
  keep: flag("-n, --no-clobber", "never overwrite"),
  update: flag("-u, --update", "overwrite only what is older than its source"),
  stripSlashes: flag("--strip-trailing-slashes", "remove trailing slashes from each source"),
};

export interface OverwriteRules {
  readonly existing?: "ask" | "keep" | "force";
  readonly update?: boolean;
  readonly backup?: Backup;
}

export interface Located {
  readonly path: Bytes;
  readonly stat: Stat;
}

export function isLink({ stat }: Located): boolean {
  return stat.kind === "symlink";
}

export function isUpToDate({ update }: OverwriteRules, source: Located, target: Located): boolean {
  return update === true && source.stat.kind !== "directory" && source.stat.mtimeMs <= target.stat.mtimeMs;
}

export async function statIfPresent(path: Bytes, call: Promise<Stat>): Promise<Stat | undefined> {
  try {
    return await call;
  } catch (caught) {
    const { code, message } = systemError(caught);
    if (code !== "ENOENT") throw new Failure(`cannot stat ${quoteName(path)}: ${message}`);
    return undefined;
  }
}

export async function mayOverwrite(
  process: Process,
  rules: OverwriteRules,
  source: Located,
  target: Located,
): Promise<boolean> {
  if (rules.existing === "keep" || isUpToDate(rules, source, target)) return false;
  return rules.existing !== "ask" || confirm(process, `${process.name}: overwrite ${quoteName(target.path)}? `);
}

export function requireSameKind(source: Located, target: Located): void {
  const name = quoteName(target.path);
  if (source.stat.kind === "directory" && target.stat.kind !== "directory") {
    throw new Failure(`cannot overwrite non-directory ${name} with directory ${quoteName(source.path)}`);
  }
  if (source.stat.kind !== "directory" && target.stat.kind === "directory") {
    throw new Failure(`cannot overwrite directory ${name} with non-directory`);
  }
}

export function justCreated(source: Bytes, target: Bytes): Failure {
  return new Failure(`will not overwrite just-created ${quoteName(target)} with ${quoteName(source)}`);
}

/** The absolute path of a name in a directory. The name itself is not followed, and need not exist. */
export async function entryPath({ fs }: Process, path: Bytes): Promise<Bytes> {
  return joinPath(await explain(fs.realpath(dirname(path), "any"), `cannot stat ${quoteName(path)}`), basename(path));
}

/** The name for the backup of `path`. It must not be that of the source, which the backup would replace. */
export async function nameBackup(process: Process, source: Bytes, path: Bytes, backup: Backup): Promise<Bytes> {
  const name = await explain(
    backupName(process, trimTrailingSlashes(path), backup),
    `cannot backup ${quoteName(path)}`,
  );
  const taken = basename(name) === basename(source) && (await process.fs.tryLstat(name));
  if (!taken || !isSameFile(taken, await process.fs.lstat(source))) return name;
  const outcome = `${quoteName(source)} not ${process.name === "mv" ? "moved" : "copied"}`;
  throw new Failure(`backing up ${quoteName(path)} might destroy source;  ${outcome}`);
}

/** Moves the file out of the way. */
export async function backUp({ fs }: Process, path: Bytes, name: Bytes): Promise<void> {
  await explain(fs.rename(path, name), `cannot backup ${quoteName(path)}`);
  // A rename between two links to one file leaves both.
  if (await fs.tryLstat(path)) await explain(fs.unlink(path), `cannot backup ${quoteName(path)}`);
}

/** The line for --verbose. */
export function describeTransfer(source: Bytes, target: Bytes, backup?: Bytes): Bytes {
  return `${quoteName(source)} -> ${quoteName(target)}${backup ? ` (backup: ${quoteName(backup)})` : ""}\n`;
}
