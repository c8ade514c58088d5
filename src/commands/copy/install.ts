import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Identity } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { SECURITY_CONTEXT } from "../attributes/contexts.ts";
import { makeDirectory, makeParents } from "../files/mkdir.ts";
import { BACKUP_OPTIONS, chooseBackup } from "../shared/backup.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { parseMode } from "../shared/modes.ts";
import { flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { parseGroup, parseUser } from "../shared/owners.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { Copier } from "./copier.ts";
import { findDestination, TARGET_OPTIONS, targetFor } from "./targets.ts";

export const install = utility({
  usage: "[OPTION]... SOURCE... DEST  or  [OPTION]... -d DIRECTORY...",
  summary: "Copy files and set their mode, or create directories.",
  splitsPaths: true,
  notes: "Differences:\nThere is no --strip.",
  options: {
    ...BACKUP_OPTIONS,
    ignored: flag("-c", "has no effect"),
    compare: flag("-C, --compare", "leave a destination alone if its content and mode are right"),
    directories: flag("-d, --directory", "create every operand as a directory, with its parents"),
    parents: flag("-D", "create the directories that lead to the destination"),
    group: value("-g, --group=GROUP", "the group; only one's own is permitted"),
    mode: value("-m, --mode=MODE", "the mode, in place of rwxr-xr-x"),
    owner: value("-o, --owner=OWNER", "the owner; only oneself is permitted"),
    preserveTimes: flag("-p, --preserve-timestamps", "keep the times of each source"),
    ...TARGET_OPTIONS,
    verbose: flag("-v, --verbose", "name each file and directory created"),
    context: SECURITY_CONTEXT,
  },
  async run(process, { options, operands }) {
    if (operands.length === 0) throw new UsageError("missing file operand");
    const mode = parseMode(options.mode ?? "755")?.(0, options.directories, 0);
    if (mode === undefined) throw new Failure(`invalid mode ${quoteValue(options.mode ?? "")}`);
    const foreign = isForeign(process.system.identity, options.owner, options.group);
    const finish = async (path: Bytes): Promise<void> => {
      if (foreign) throw new Failure(`cannot change ownership of ${quoteName(path)}: Operation not permitted`);
      await explain(process.fs.chmod(path, mode), `cannot change permissions of ${quoteName(path)}`);
    };
    const announce = async (path: Bytes): Promise<void> => {
      if (options.verbose) await process.stdout.write(`install: creating directory ${quoteName(path)}\n`);
    };
    const makeAll = async (path: Bytes): Promise<void> => {
      await makeParents(process, path, announce);
      if (await makeDirectory(process, path, true)) await announce(path);
    };
    process.umask = 0o022;
    if (options.directories) return eachOperand(process, operands, (path) => makeAll(path).then(() => finish(path)));

    if (options.parents && options.targetDirectories.length === 1) await makeAll(options.targetDirectories[0]);
    const destination = await findDestination(process, operands, options);
    if (options.parents && !destination.isDirectory) await makeParents(process, destination.path, announce);
    const copier = new Copier(process, {
      follow: "always",
      unlink: "first",
      preserveTimes: options.preserveTimes,
      backup: chooseBackup(process, options),
      verbose: options.verbose ? "copy" : undefined,
    });
    return eachOperand(process, destination.sources, async (source) => {
      const path = targetFor(destination, source);
      if (options.compare && (await isInstalled(process, source, path, mode))) return true;
      return (await copier.copy(source, path)) && finish(path);
    });
  },
});

function isForeign(identity: Identity, owner = identity.user, group = identity.group): boolean {
  const uid = parseUser(identity, owner);
  if (uid === undefined) throw new Failure(`invalid user ${quoteName(owner)}`);
  const gid = parseGroup(identity, group);
  if (gid === undefined) throw new Failure(`invalid group ${quoteName(group)}`);
  return uid !== identity.uid || gid !== identity.gid;
}

async function isInstalled({ fs }: Process, source: Bytes, path: Bytes, mode: number): Promise<boolean> {
  const [from, to] = [await fs.tryStat(source), await fs.tryLstat(path)];
  if (from?.kind !== "file" || to?.kind !== "file" || from.size !== to.size || to.mode !== mode) return false;
  return (await fs.readFile(source)) === (await fs.readFile(path));
}
