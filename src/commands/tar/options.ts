import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { type Arguments, count, flag, list, type OptionValues, value } from "../shared/options.ts";

export const FATAL = 2;

export const OPERATIONS = {
  create: flag("-c, --create", "make an archive"),
  list: flag("-t, --list", "list its members"),
  extract: flag("-x, --extract, --get", "extract them"),
  append: flag("-r, --append", "add files at its end"),
  update: flag("-u, --update", "add the files that are newer than their members"),
  concatenate: flag("-A, --catenate, --concatenate", "add the members of other archives"),
  compare: flag("-d, --diff, --compare", "report how the members differ from the files"),
  delete: flag("--delete", "remove members"),
};

/** Each is named by the program that it runs. */
const COMPRESSORS = {
  gzip: flag("-z, --gzip, --gunzip, --ungzip", "filter the archive through gzip"),
  bzip2: flag("-j, --bzip2", "through bzip2"),
  xz: flag("-J, --xz", "through xz"),
  zstd: flag("--zstd", "through zstd"),
};

export const OPTIONS = {
  ...OPERATIONS,
  file: value("-f, --file=ARCHIVE", "the archive; - is standard input or output"),
  directory: list("-C, --directory=DIR", "go to DIR for the names that follow"),
  verbose: count("-v, --verbose", "name each member; twice, or with -t, give details"),
  ...COMPRESSORS,
  program: value("-I, --use-compress-program=COMMAND", "through COMMAND, which must take -d"),
  auto: flag("-a, --auto-compress", "choose the compressor by the archive's suffix"),
  nameFile: list("-T, --files-from=FILE", "take names from FILE"),
  null: flag("--null", "with -T: names end with NUL"),
  verbatim: flag("--verbatim-files-from", "with -T: no line is an option"),
  addFile: list("--add-file=FILE", "a name, even if it starts with a dash"),
  exclude: list("--exclude=PATTERN", "leave out what matches"),
  excludeFile: list("-X, --exclude-from=FILE", "take such patterns from FILE"),
  excludeVcs: flag("--exclude-vcs", "leave out the files of version control"),
  excludeBackups: flag("--exclude-backups", "leave out backup and lock files"),
  excludeVcsIgnores: flag("--exclude-vcs-ignores", "leave out what .gitignore, .hgignore and the like name"),
  ignoreFile: list(
    "--exclude-ignore, --exclude-ignore-recursive=FILE",
    "below a directory that has FILE, leave out what FILE names",
  ),
  tag: list("--exclude-tag=FILE", "of a directory that has FILE, store only FILE"),
  tagUnder: list("--exclude-tag-under=FILE", "store it empty"),
  tagAll: list("--exclude-tag-all=FILE", "leave it out"),
  caches: flag("--exclude-caches", "the same three, for a CACHEDIR.TAG with the standard signature"),
  cachesUnder: flag("--exclude-caches-under", "store such a directory empty"),
  cachesAll: flag("--exclude-caches-all", "leave it out"),
  occurrence: value("--occurrence[=N]", "take only the Nth member of each name; the first by default"),
  wildcards: flag("--wildcards", "names are patterns (the default for --exclude)"),
  noWildcards: flag("--no-wildcards", "names are literal"),
  anchored: flag("--anchored", "patterns match from the start of the name"),
  noAnchored: flag("--no-anchored", "or after any slash (the default for --exclude)"),
  matchSlash: flag("--wildcards-match-slash", "* matches slashes too (the default)"),
  noMatchSlash: flag("--no-wildcards-match-slash", "it does not"),
  ignoreCase: flag("--ignore-case", "patterns ignore case"),
  noIgnoreCase: flag("--no-ignore-case", "they do not"),
  recursion: flag("--recursion", "a directory stands for its contents too (the default)"),
  noRecursion: flag("--no-recursion", "it does not"),
  newer: value("-N, --newer, --after-date=DATE", "only files changed after DATE, or after a file"),
  newerMtime: value("--newer-mtime=DATE", "only files modified after DATE"),
  dereference: flag("-h, --dereference", "store what symbolic links lead to"),
  hardDereference: flag("--hard-dereference", "store each hard link as a file of its own"),
  oneFileSystem: flag("--one-file-system", "keep out of other mounts"),
  absolute: flag("-P, --absolute-names", "keep a leading / or ../"),
  strip: value("--strip-components=N", "when extracting, drop the first N parts of each name"),
  transform: list("--transform, --xform=s/OLD/NEW/FLAGS", "change names as sed would"),
  showTransformed: flag("--show-transformed-names, --show-stored-names", "list the names as changed"),
  topLevel: value("--one-top-level[=DIR]", "extract into DIR, or a directory named after the archive"),
  toStdout: flag("-O, --to-stdout", "extract to standard output"),
  toCommand: value("--to-command=COMMAND", "extract each file into COMMAND, which gets TAR_FILENAME and others"),
  keepOld: flag("-k, --keep-old-files", "a file that exists is an error"),
  skipOld: flag("--skip-old-files", "a file that exists is left alone"),
  keepNewer: flag("--keep-newer-files", "a file that is newer than its member is left alone"),
  overwrite: flag("-U, --overwrite, --unlink-first", "replace files that exist (the default)"),
  keepDirectories: flag("--no-overwrite-dir", "keep the modes and times of directories that exist"),
  touch: flag("-m, --touch", "do not restore times"),
  permissions: flag("-p, --preserve-permissions, --same-permissions", "do not apply the umask"),
  noPermissions: flag("--no-same-permissions", "apply it (the default)"),
  removeFiles: flag("--remove-files", "remove the files once they are in the archive"),
  ignoreFailed: flag("--ignore-failed-read", "a file that cannot be read is only a warning"),
  ignoreZeros: flag("-i, --ignore-zeros", "read on past the blocks that end an archive"),
  owner: value("--owner=NAME[:ID]", "store this owner"),
  group: value("--group=NAME[:ID]", "store this group"),
  mode: value("--mode=MODE", "change the stored modes as chmod would"),
  mtime: value("--mtime=DATE", "store this time, or that of a file"),
  clamp: flag("--clamp-mtime", "with --mtime: only for files that are newer"),
  numeric: flag("--numeric-owner", "use numbers for owners and groups"),
  fullTime: flag("--full-time", "list times with seconds"),
  utc: flag("--utc", "list times in UTC"),
  format: value("-H, --format=FORMAT", "gnu, ustar or pax"),
  posix: flag("--posix", "the same as --format=pax"),
  blocking: value("-b, --blocking-factor=N", "fill the archive to a multiple of N blocks (20)"),
  verify: flag("-W, --verify", "compare the archive with the files once it is written"),
  totals: flag("--totals", "report the size of the archive"),
  checkpoint: value("--checkpoint[=[.]N]", "report every Nth record (10); with a dot, print a dot"),
  sort: value("--sort=ORDER", "ignored: files are always stored in the order of their names"),
  warning: list("--warning=KEYWORD", "ignored"),
  noOwner: flag("-o, --no-same-owner, --same-owner", "ignored: owners are never restored"),
  sparse: flag("-S, --sparse", "ignored"),
  attributes: flag("--xattrs, --acls, --selinux", "ignored: files have none of these"),
  noAttributes: flag("--no-xattrs, --no-acls, --no-selinux, --force-local", "ignored"),
  fullRecords: flag("-B, --read-full-records", "ignored: short reads never matter"),
  sameOrder: flag("-s, --same-order, --preserve-order", "ignored"),
  seek: flag("-n, --seek, --no-seek", "ignored"),
  keepAccessTimes: value("--atime-preserve[=METHOD]", "ignored"),
  restoreLast: flag(
    "--delay-directory-restore, --overwrite-dir",
    "set the modes and times of directories last (the default)",
  ),
};
export type Options = OptionValues<typeof OPTIONS>;
export type TarArguments = Arguments<typeof OPTIONS>;

export function wrongUsage(message: Bytes): Failure {
  return new Failure(`${message}\nTry 'tar --help' or 'tar --usage' for more information.`, FATAL);
}

export function unrecoverable(message: Bytes): Failure {
  return new Failure(`${message}\ntar: Error is not recoverable: exiting now`, FATAL);
}

/** `tar czf a.tgz`: the first word is letters with no dash, and their values follow in order. */
export function rewriteOldStyle(args: readonly Bytes[]): readonly Bytes[] {
  if (args.length === 0 || args[0].startsWith("-")) return args;
  let next = 1;
  const options = [...args[0]].flatMap((letter) => {
    if (!"fCITXNHb".includes(letter)) return `-${letter}`;
    if (next === args.length) throw wrongUsage(`Old option '${letter}' requires an argument.`);
    return [`-${letter}`, args[next++]];
  });
  return options.concat(args.slice(next));
}
