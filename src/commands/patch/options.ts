import { type Arguments, flag, value } from "../shared/options.ts";

export const OPTIONS = {
  strip: value("-p, --strip=NUM", "drop NUM leading directories from file names; by default, all"),
  input: value("-i, --input=FILE", "read the patch from FILE"),
  directory: value("-d, --directory=DIR", "work in DIR"),
  reverse: flag("-R, --reverse", "undo the patch"),
  forward: flag("-N, --forward", "skip patches that seem to be applied already"),
  batch: flag("-t, --batch", "undo such patches"),
  force: flag("-f, --force", "never take a patch to be reversed"),
  fuzz: value("-F, --fuzz=NUM", "let NUM lines of context at each end differ (2)"),
  loose: flag("-l, --ignore-whitespace", "any blanks match any others"),
  dryRun: flag("--dry-run", "change nothing"),
  output: value("-o, --output=FILE", "write the result to FILE; - is standard output"),
  rejectFile: value("-r, --reject-file=FILE", "write rejects to FILE; - drops them"),
  rejectFormat: value("--reject-format=FORMAT", "context or unified"),
  removeEmpty: flag("-E, --remove-empty-files", "remove files that end up empty"),
  backup: flag("-b, --backup", "keep each original"),
  backupIfMismatch: flag("--backup-if-mismatch", "keep it if the patch does not fit exactly (the default)"),
  noBackupIfMismatch: flag("--no-backup-if-mismatch", "do not"),
  versionControl: value("-V, --version-control=METHOD", "name backups so: simple, existing or numbered"),
  prefix: value("-B, --prefix=PREFIX", "put PREFIX before the paths of backups"),
  basenamePrefix: value("-Y, --basename-prefix=PREFIX", "put PREFIX before their last names"),
  suffix: value("-z, --suffix=SUFFIX", "end their names with this, not .orig"),
  silent: flag("-s, --silent, --quiet", "only report failures"),
  verbose: flag("--verbose", "report every hunk"),
  binary: flag("--binary", "keep carriage returns in the patch"),
  posix: flag("--posix", "make no backups unasked, and remove no files"),
  notation: flag("-u, --unified, -c, --context, -n, --normal", "accepted: the format is recognised"),
  version: flag("-v", "show the version"),
};

export type PatchOptions = Arguments<typeof OPTIONS>["options"];
