import type { Bytes } from "../../base/bytes.ts";
import { joinPath, trimTrailingSlashes } from "../../base/path.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { statReference } from "../attributes/attributes.ts";
import { SECURITY_CONTEXT } from "../attributes/contexts.ts";
import { ancestorsOf } from "../files/mkdir.ts";
import { BACKUP_OPTIONS, backupName, chooseBackup } from "../shared/backup.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { type Arguments, choose, flag, UsageError, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { Copier } from "./copier.ts";
import { type Located, OVERWRITE_OPTIONS } from "./overwrite.ts";
import type { CopyRules } from "./rules.ts";
import { findDestination, TARGET_OPTIONS, targetFor } from "./targets.ts";

const OPTIONS = {
  archive: flag("-a, --archive", "the same as -dR --preserve=all"),
  attributesOnly: flag("--attributes-only", "copy no data"),
  ...BACKUP_OPTIONS,
  copyContents: flag("--copy-contents", "with -R, read named pipes and devices in place of making new ones"),
  keepLinks: flag("-d", "the same as -P --preserve=links"),
  force: flag("-f, --force", "remove a destination that cannot be opened"),
  ...OVERWRITE_OPTIONS,
  roots: flag("-H", "follow links among the sources"),
  always: flag("-L, --dereference", "follow every link"),
  never: flag("-P, --no-dereference", "copy links as links"),
  hardLink: flag("-l, --link", "make hard links in place of copies"),
  symbolicLink: flag("-s, --symbolic-link", "make symbolic links in place of copies"),
  preserve: value("-p, --preserve[=LIST]", "keep mode, ownership and timestamps, or those listed, links, or all"),
  noPreserve: value("--no-preserve=LIST", "do not keep these attributes"),
  parents: flag("--parents", "append the whole source path to the directory"),
  recursive: flag("-R, -r, --recursive", "copy directories and their contents"),
  reflink: value("--reflink[=WHEN]", "auto or never: files are not cloned"),
  removeDestination: flag("--remove-destination", "remove each destination before writing it"),
  sparse: value("--sparse=WHEN", "auto, always or never: holes are not made"),
  ...TARGET_OPTIONS,
  verbose: flag("-v, --verbose", "name each file copied"),
  context: SECURITY_CONTEXT,
  oneFileSystem: flag("-x, --one-file-system", "stay on the mount of each source"),
};

const ATTRIBUTES = ["mode", "timestamps", "ownership", "links", "context", "xattr", "all"] as const;

export const cp = utility({
  usage: "[OPTION]... SOURCE DEST  or  [OPTION]... SOURCE... DIRECTORY",
  summary: "Copy files and directories.",
  splitsPaths: true,
  notes: "Differences:\nCopies have no holes, owners or extended attributes to keep, and -R makes no device or socket.",
  options: OPTIONS,
  async run(process, args) {
    const { options } = args;
    const rules = rulesFrom(process, args);
    const copier = new Copier(process, rules);
    const destination = await findDestination(process, args.operands, options);
    if (options.parents && !destination.isDirectory) {
      throw new UsageError("with --parents, the destination must be a directory");
    }
    return eachOperand(process, destination.sources, async (operand) => {
      const source = options.stripSlashes ? trimTrailingSlashes(operand) : operand;
      // The idiom `cp -fb x x` makes a backup of x.
      if (
        options.force &&
        rules.backup &&
        source === destination.path &&
        (await process.fs.tryStat(source))?.kind === "file"
      ) {
        return copier.copy(source, await backupName(process, source, rules.backup));
      }
      if (!options.parents) return copier.copy(source, targetFor(destination, source));
      const parents = await copyParents(process, source, destination.path, options.verbose);
      const copied = await copier.copy(source, below(destination.path, source));
      for (const { stat, path } of parents) await copier.preserve(stat, path);
      return copied;
    });
  },
});

function rulesFrom(process: Process, { options, given, last }: Arguments<typeof OPTIONS>): CopyRules {
  if (options.hardLink && options.symbolicLink) throw new UsageError("cannot make both hard and symbolic links");
  if (options.sparse !== undefined) choose("--sparse", options.sparse, ["never", "auto", "always"]);
  if (
    options.reflink !== undefined &&
    choose("--reflink", options.reflink || "always", ["auto", "always", "never"]) === "always"
  ) {
    throw new Failure("failed to clone: Operation not supported");
  }
  const existing = last("ask", "keep");
  const backup = chooseBackup(process, options);
  if (backup && existing === "keep") throw new UsageError("options --backup and --no-clobber are mutually exclusive");
  const recursive = options.recursive || options.archive;
  const links =
    last("archive", "keepLinks", "roots", "always", "never") ?? (recursive && !options.hardLink ? "never" : "always");
  const preserved = preservedAttributes(given);
  return {
    follow: links === "roots" || links === "always" ? links : "never",
    recursive,
    copyContents: options.copyContents,
    oneFileSystem: options.oneFileSystem,
    link: options.hardLink ? "hard" : options.symbolicLink ? "symbolic" : undefined,
    attributesOnly: options.attributesOnly,
    mode: preserved.has("mode") ? (preserved.get("mode") ? "preserve" : "default") : undefined,
    preserveTimes: preserved.get("timestamps"),
    preserveLinks: preserved.get("links"),
    unlink: options.removeDestination ? "first" : options.force ? "ifNeeded" : undefined,
    verbose: options.verbose ? "copy" : undefined,
    existing,
    update: options.update,
    backup,
  };
}

/** Whether each attribute that an option names is kept or dropped. */
function preservedAttributes(given: Arguments<typeof OPTIONS>["given"]): Map<string, boolean> {
  const preserved = new Map<string, boolean>();
  for (const { key, value: text } of given) {
    const listed = key === "preserve" || key === "noPreserve";
    const names = listed ? text || "mode,timestamps" : key === "archive" ? "all" : key === "keepLinks" ? "links" : "";
    for (const name of names === "" ? [] : names.split(",")) {
      const attribute = choose(key === "noPreserve" ? "--no-preserve" : "--preserve", name, ATTRIBUTES);
      for (const each of attribute === "all" ? ATTRIBUTES : [attribute]) preserved.set(each, key !== "noPreserve");
    }
  }
  return preserved;
}

function below(directory: Bytes, path: Bytes): Bytes {
  return joinPath(directory, trimTrailingSlashes(path).replace(/^\/+/, ""));
}

/** Makes the directories of `source` inside `directory`. Gives each with the attributes of its original. */
async function copyParents(process: Process, source: Bytes, directory: Bytes, verbose: boolean): Promise<Located[]> {
  const parents: Located[] = [];
  for (const ancestor of ancestorsOf(source)) {
    const path = below(directory, ancestor);
    const existing = await process.fs.tryStat(path);
    if (existing && existing.kind !== "directory")
      throw new Failure(`${quoteName(path)} exists but is not a directory`);
    if (existing) continue;
    const stat = await statReference(process, ancestor);
    await explain(process.fs.mkdir(path, stat.mode | 0o700), `cannot make directory ${quoteName(path)}`);
    if (verbose) await process.stdout.write(`${ancestor} -> ${path}\n`);
    parents.push({ path, stat });
  }
  return parents;
}
