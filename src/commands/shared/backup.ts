import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { choose, type OptionValues, value } from "./options.ts";
import { isSameFile } from "./walk.ts";

export interface Backup {
  readonly method: "simple" | "existing" | "numbered";
  readonly suffix: Bytes;
}

export const BACKUP_OPTIONS = {
  backup: value("-b, --backup[=CONTROL]", "keep what would be replaced: none, simple, existing or numbered"),
  suffix: value("-S, --suffix=SUFFIX", "end the names of simple backups with this, not ~"),
};

const METHODS = {
  none: undefined,
  off: undefined,
  simple: "simple",
  never: "simple",
  existing: "existing",
  nil: "existing",
  numbered: "numbered",
  t: "numbered",
} as const;

/** What the options and the environment ask for; undefined for no backups. */
export function chooseBackup(process: Process, options: OptionValues<typeof BACKUP_OPTIONS>): Backup | undefined {
  if (options.backup === undefined && options.suffix === undefined) return undefined;
  const control = options.backup || process.env.get("VERSION_CONTROL") || "existing";
  const method = METHODS[choose("backup type", control, Object.keys(METHODS) as (keyof typeof METHODS)[])];
  const suffix = options.suffix ?? process.env.get("SIMPLE_BACKUP_SUFFIX");
  return method && { method, suffix: suffix && !suffix.includes("/") ? suffix : "~" };
}

/** Gives a file that is about to be replaced a second name. Only where there are no hard links does it lose the first. */
export async function keepAs({ fs }: Process, path: Bytes, name: Bytes): Promise<void> {
  const taken = await fs.tryLstat(name);
  if (taken && isSameFile(taken, await fs.lstat(path))) return;
  if (taken) await fs.unlink(name);
  await fs.link(path, name).catch((caught: unknown) => systemError(caught) && fs.rename(path, name));
}

export async function backupName(process: Process, path: Bytes, { method, suffix }: Backup): Promise<Bytes> {
  if (method === "simple") return path + suffix;
  const prefix = `${basename(path)}.~`;
  let highest = 0;
  for (const { name } of await process.fs.list(dirname(path))) {
    const number = name.startsWith(prefix) && /^([1-9]\d*)~$/.exec(name.slice(prefix.length));
    if (number) highest = Math.max(highest, Number(number[1]));
  }
  return highest === 0 && method === "existing" ? path + suffix : `${path}.~${highest + 1}~`;
}
