import type { Bytes } from "../../base/bytes.ts";
import { trimTrailingSlashes } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { SECURITY_CONTEXT } from "../attributes/contexts.ts";
import { removeTree } from "../files/rm.ts";
import { BACKUP_OPTIONS, type Backup, chooseBackup } from "../shared/backup.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { flag, UsageError } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { Copier } from "./copier.ts";
import {
  backUp,
  describeTransfer,
  justCreated,
  type Located,
  mayOverwrite,
  nameBackup,
  OVERWRITE_OPTIONS,
  requireSameKind,
  statIfPresent,
} from "./overwrite.ts";
import { movesOntoItself, sameFile } from "./same-file.ts";
import { findDestination, TARGET_OPTIONS, targetFor } from "./targets.ts";

export const mv = utility({
  usage: "[OPTION]... SOURCE DEST  or  [OPTION]... SOURCE... DIRECTORY",
  summary: "Rename files, or move them into a directory.",
  splitsPaths: true,
  options: {
    ...BACKUP_OPTIONS,
    force: flag("-f, --force", "overwrite without asking"),
    ...OVERWRITE_OPTIONS,
    ...TARGET_OPTIONS,
    verbose: flag("-v, --verbose", "name each file moved"),
    context: SECURITY_CONTEXT,
  },
  async run(process, { options, operands, last }) {
    const { fs } = process;
    const rules = {
      existing: last("force", "ask", "keep"),
      update: options.update,
      backup: chooseBackup(process, options),
    };
    if (rules.backup && rules.existing === "keep") {
      throw new UsageError("options --backup and --no-clobber are mutually exclusive");
    }
    const destination = await findDestination(process, operands, options);
    const created = new Set<Bytes>();
    return eachOperand(process, destination.sources, async (operand) => {
      const from = options.stripSlashes ? trimTrailingSlashes(operand) : operand;
      const source = { path: from, stat: await explain(fs.lstat(from), `cannot stat ${quoteName(from)}`) };
      const path = targetFor(destination, from);
      const stat = await statIfPresent(path, fs.lstat(path));
      let backup: Bytes | undefined;
      if (stat) {
        if (
          rules.existing !== "keep" &&
          (await movesOntoItself(process, source, { path, stat }, rules.backup !== undefined))
        )
          throw sameFile(from, path);
        if (!(await mayOverwrite(process, rules, source, { path, stat }))) return;
        if (created.has(path) && stat.kind !== "directory" && rules.backup?.method !== "numbered")
          throw justCreated(from, path);
        if (rules.backup) backup = await nameBackup(process, from, path, rules.backup);
        else requireSameKind(source, { path, stat });
      }
      created.add(path);
      if (!(await rename(process, from, path, backup))) {
        return moveAcrossMounts(process, source, path, rules.backup, options.verbose);
      }
      if (options.verbose) await process.stdout.write(`renamed ${describeTransfer(from, path, backup)}`);
    });
  },
});

/** Gives false if the two lie on different mounts. Unless it succeeds, the backup is undone. */
async function rename(process: Process, from: Bytes, to: Bytes, backup: Bytes | undefined): Promise<boolean> {
  const { fs } = process;
  if (backup !== undefined) await backUp(process, to, backup);
  try {
    await fs.rename(from, to);
    return true;
  } catch (caught) {
    const { code, message } = systemError(caught);
    if (backup !== undefined) await fs.rename(backup, to);
    if (code === "EXDEV") return false;
    const where = code === "EINVAL" ? `a subdirectory of itself, ${quoteName(to)}` : `${quoteName(to)}: ${message}`;
    throw new Failure(`cannot move ${quoteName(from)} to ${where}`);
  }
}

async function moveAcrossMounts(
  process: Process,
  { path: from, stat }: Located,
  to: Bytes,
  backup: Backup | undefined,
  verbose: boolean,
): Promise<boolean> {
  const { fs } = process;
  const existing = await fs.tryLstat(to);
  // One file replaces another only once it has been copied.
  if (existing && (existing.kind === "directory" || stat.kind === "directory")) {
    const what = `inter-device move failed: ${quoteName(from)} to ${quoteName(to)}; unable to remove target`;
    if (backup) await backUp(process, to, await nameBackup(process, from, to, backup));
    else await explain(fs.rmdir(to), what);
  }
  const copier = new Copier(process, {
    unlink: "first",
    backup,
    follow: "never",
    recursive: true,
    mode: "preserve",
    preserveTimes: true,
    preserveLinks: true,
    verbose: verbose ? "move" : undefined,
  });
  return (await copier.copy(from, to)) && removeTree(process, from, { recursive: true, verbose });
}
