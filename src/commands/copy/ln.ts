import type { Bytes } from "../../base/bytes.ts";
import { dirname } from "../../base/path.ts";
import { type SystemError, systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { relativePath } from "../paths/realpath.ts";
import { BACKUP_OPTIONS, type Backup, backupName, chooseBackup, keepAs } from "../shared/backup.ts";
import { confirm } from "../shared/confirm.ts";
import { replaceEntry } from "../shared/draft.ts";
import { eachOperand, explain, requireOperands } from "../shared/failures.ts";
import { flag } from "../shared/options.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { isSameFile } from "../shared/walk.ts";
import { justCreated } from "./overwrite.ts";
import { isSameEntry, sameFile } from "./same-file.ts";
import { findDestination, TARGET_OPTIONS, targetFor } from "./targets.ts";

interface LinkRules {
  readonly symbolic: boolean;
  readonly directories: boolean;
  readonly relative: boolean;
  readonly verbose: boolean;
  readonly follow: boolean;
  readonly existing: "force" | "ask" | undefined;
  readonly backup: Backup | undefined;
}

export const ln = utility({
  usage: "[OPTION]... TARGET [LINK_NAME]  or  [OPTION]... TARGET... DIRECTORY",
  summary: "Make hard or symbolic links.",
  splitsPaths: true,
  options: {
    ...BACKUP_OPTIONS,
    directories: flag("-d, -F, --directory", "try to hard link directories, which is never permitted"),
    force: flag("-f, --force", "replace what has the link's name"),
    ask: flag("-i, --interactive", "ask before replacing"),
    logical: flag("-L, --logical", "follow a TARGET that is a symbolic link"),
    noDereference: flag("-n, --no-dereference", "take a LINK_NAME that links to a directory as a file"),
    physical: flag("-P, --physical", "link to a symbolic link itself (the default)"),
    relative: flag("-r, --relative", "with -s, make the target relative to the link"),
    symbolic: flag("-s, --symbolic", "make symbolic links"),
    ...TARGET_OPTIONS,
    verbose: flag("-v, --verbose", "name each link made"),
  },
  async run(process, { options, operands, last }) {
    if (options.relative && !options.symbolic) throw new Failure("cannot do --relative without --symbolic");
    const here = operands.length === 1 && options.targetDirectories.length === 0 && !options.noTargetDirectory;
    const examine = (path: Bytes): Promise<Stat> => process.fs[options.noDereference ? "lstat" : "stat"](path);
    const destination = await findDestination(process, here ? [...operands, "."] : operands, options, examine);
    const rules = {
      ...options,
      follow: last("logical", "physical") === "logical",
      existing: last("force", "ask"),
      backup: chooseBackup(process, options),
    };
    const created = new Set<Bytes>();
    const guardsCreated = rules.existing === "force" && !rules.symbolic && rules.backup?.method !== "numbered";
    return eachOperand(process, destination.sources, async (source) => {
      const path = targetFor(destination, source);
      if (guardsCreated && created.has(path)) throw justCreated(source, path);
      await makeLink(process, source, path, rules);
      created.add(path);
    });
  },
});

async function makeLink(process: Process, source: Bytes, path: Bytes, rules: LinkRules): Promise<void> {
  const { fs } = process;
  const target = await (rules.symbolic
    ? symbolicTarget(process, source, path, rules)
    : hardTarget(process, source, rules));
  const existing = (rules.existing || rules.backup) && (await fs.tryLstat(path));
  let backup: Bytes | undefined;
  if (existing) {
    if (existing.kind === "directory") throw new Failure(`${quoteIfNeeded(path)}: cannot overwrite directory`);
    const reached = rules.symbolic ? await fs.tryStat(source) : await fs.lstat(target);
    const isAtRisk = rules.backup ? !rules.symbolic : rules.existing === "force";
    if (isAtRisk && reached && isSameFile(reached, existing)) {
      if (reached.nlink === 1 || (await isSameEntry(process, source, path))) throw sameFile(source, path);
    }
    if (rules.existing === "ask" && !(await confirm(process, `ln: replace ${quoteName(path)}? `))) return;
    if (rules.backup)
      backup = await explain(backupName(process, path, rules.backup), `cannot backup ${quoteName(path)}`);
  }
  const make = async (name: Bytes): Promise<void> => {
    await (rules.symbolic ? fs.symlink(target, name) : fs.link(target, name));
    if (backup !== undefined) await explain(keepAs(process, path, backup), `cannot backup ${quoteName(path)}`);
  };
  try {
    await (existing ? replaceEntry(process, path, make) : make(path));
  } catch (caught) {
    throw linkFailure(rules.symbolic, source, path, systemError(caught));
  }
  if (!rules.verbose) return;
  const link = `${quoteName(path)} ${rules.symbolic ? `-> ${quoteName(target)}` : `=> ${quoteName(source)}`}`;
  await process.stdout.write(`${backup ? `${quoteName(backup)} ~ ` : ""}${link}\n`);
}

async function symbolicTarget({ fs }: Process, source: Bytes, path: Bytes, rules: LinkRules): Promise<Bytes> {
  return rules.relative
    ? relativePath(await fs.realpath(dirname(path), "any"), await fs.realpath(source, "any"))
    : source;
}

async function hardTarget({ fs }: Process, source: Bytes, { follow, directories }: LinkRules): Promise<Bytes> {
  const stat = await explain(follow ? fs.stat(source) : fs.lstat(source), `failed to access ${quoteName(source)}`);
  if (stat.kind === "directory" && !directories)
    throw new Failure(`${quoteIfNeeded(source)}: hard link not allowed for directory`);
  return follow ? fs.realpath(source) : source;
}

/** Names the target too where it may be the one at fault. */
function linkFailure(symbolic: boolean, source: Bytes, path: Bytes, { code, message }: SystemError): Failure {
  const suspect = symbolic ? source === "" || code === "ENAMETOOLONG" : !["EEXIST", "ENOSPC", "EROFS"].includes(code);
  const target = suspect ? ` ${symbolic ? "->" : "=>"} ${quoteName(source)}` : "";
  return new Failure(`failed to create ${symbolic ? "symbolic" : "hard"} link ${quoteName(path)}${target}: ${message}`);
}

export const link = utility({
  usage: "FILE1 FILE2",
  summary: "Make FILE2 a hard link to FILE1.",
  splitsPaths: true,
  options: {},
  async run(process, { operands }) {
    requireOperands(operands, 2, 2);
    const [existing, path] = operands;
    await explain(process.fs.link(existing, path), `cannot create link ${quoteName(path)} to ${quoteName(existing)}`);
    return 0;
  },
});

export const unlink = utility({
  usage: "FILE",
  summary: "Remove one name of a file.",
  splitsPaths: true,
  options: {},
  async run(process, { operands }) {
    requireOperands(operands, 1, 1);
    await explain(process.fs.unlink(operands[0]), `cannot unlink ${quoteName(operands[0])}`);
    return 0;
  },
});
