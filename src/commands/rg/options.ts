import type { Bytes } from "../../base/bytes.ts";
import { type Arguments, count, flag, list, value } from "../shared/options.ts";

export const OPTIONS = {
  regexp: list("-e, --regexp=PATTERN", "search for PATTERN"),
  file: list("-f, --file=FILE", "read patterns from FILE, one a line"),
  fixed: flag("-F, --fixed-strings", "patterns are plain text"),
  noFixed: flag("--no-fixed-strings", "undo -F"),
  pcre: flag("-P, --pcre2", "allow lookaround and backreferences"),
  noPcre: flag("--no-pcre2", "undo -P"),
  hybrid: flag("--auto-hybrid-regex", "use -P where the pattern needs it"),
  engine: value("--engine=ENGINE", "default, pcre2 or auto"),
  ignoreCase: flag("-i, --ignore-case", "treat upper and lower case alike"),
  smartCase: flag("-S, --smart-case", "the same, unless a pattern has a capital"),
  matchCase: flag("-s, --case-sensitive", "tell the cases apart (the default)"),
  words: flag("-w, --word-regexp", "match whole words only"),
  whole: flag("-x, --line-regexp", "match whole lines only"),
  invert: flag("-v, --invert-match", "select the lines that do not match"),
  multiline: flag("-U, --multiline", "let a match span lines"),
  dotAll: flag("--multiline-dotall", "with -U, let . match a newline"),
  crlf: flag("--crlf", "let $ match before a carriage return, and print CRLF line ends"),
  nullData: flag("--null-data", "lines end in NUL"),
  noUnicode: flag("--no-unicode, --no-pcre2-unicode", "each byte is a character"),
  maxCount: value("-m, --max-count=NUM", "stop reading a file after NUM selected lines"),
  text: flag("-a, --text", "treat binary files as text"),
  binary: flag("--binary", "also say which binary files match"),
  encoding: value("-E, --encoding=ENCODING", "read files in this encoding"),
  unzip: flag("-z, --search-zip", "look inside compressed files"),
  pre: value("--pre=COMMAND", "search what COMMAND prints for each file"),
  preGlob: list("--pre-glob=GLOB", "use --pre only on such files"),

  glob: list("-g, --glob=GLOB", "search only such paths; with ! before it, skip them"),
  iglob: list("--iglob=GLOB", "the same, in either case"),
  foldGlobs: flag("--glob-case-insensitive", "treat each -g as --iglob"),
  type: list("-t, --type=TYPE", "search only files of this type"),
  typeNot: list("-T, --type-not=TYPE", "skip files of this type"),
  typeAdd: list("--type-add=NAME:GLOB", "define a type, or add to one"),
  typeClear: list("--type-clear=TYPE", "empty a type"),
  typeList: flag("--type-list", "list the types"),
  hidden: flag("-., --hidden", "search hidden files and directories"),
  noHidden: flag("--no-hidden", "undo --hidden"),
  unrestricted: count("-u, --unrestricted", "once: --no-ignore; twice: --hidden too; thrice: --binary too"),
  noIgnore: flag("--no-ignore", "obey no ignore files"),
  ignore: flag("--ignore", "undo --no-ignore"),
  noIgnoreVcs: flag("--no-ignore-vcs", "do not obey git's"),
  noIgnoreDot: flag("--no-ignore-dot", "do not obey .ignore and .rgignore"),
  noIgnoreParent: flag("--no-ignore-parent", "do not obey those of parent directories"),
  noIgnoreExclude: flag("--no-ignore-exclude", "do not obey .git/info/exclude"),
  noIgnoreGlobal: flag("--no-ignore-global", "do not obey ~/.config/git/ignore"),
  noIgnoreFiles: flag("--no-ignore-files", "do not obey --ignore-file"),
  noRequireGit: flag("--no-require-git", "obey .gitignore outside a repository too"),
  ignoreFile: list("--ignore-file=FILE", "also obey the rules in FILE"),
  foldIgnores: flag("--ignore-file-case-insensitive", "ignore rules match in either case"),
  follow: flag("-L, --follow", "follow symbolic links"),
  oneFileSystem: flag("--one-file-system", "keep out of other mounts"),
  maxDepth: value("--max-depth=NUM, --maxdepth=NUM", "go at most NUM levels down"),
  maxSize: value("--max-filesize=SIZE", "skip bigger files; SIZE may end in K, M or G"),
  sort: value("--sort=ORDER", "path, modified, accessed, created or none"),
  sortReversed: value("--sortr=ORDER", "the same, reversed"),

  files: flag("--files", "list the files that would be searched"),
  listMatching: flag("-l, --files-with-matches", "name the files with a match"),
  listOthers: flag("--files-without-match", "name the files with none"),
  count: flag("-c, --count", "count the selected lines of each file"),
  countMatches: flag("--count-matches", "count the matches of each file"),
  includeZero: flag("--include-zero", "show counts of 0 too"),
  quiet: flag("-q, --quiet", "print nothing, and stop at the first match"),
  json: flag("--json", "print JSON Lines"),
  stats: flag("--stats", "end with totals"),
  onlyMatching: flag("-o, --only-matching", "show only what matched"),
  replace: value("-r, --replace=TEXT", "show TEXT for each match; $1 and $name stand for groups"),
  after: value("-A, --after-context=NUM", "show NUM lines after each match"),
  before: value("-B, --before-context=NUM", "show NUM lines before each match"),
  context: value("-C, --context=NUM", "show NUM lines on both sides"),
  passthru: flag("--passthru, --passthrough", "show every line"),
  contextSeparator: value("--context-separator=SEP", "put SEP between groups of context, not --"),
  noContextSeparator: flag("--no-context-separator", "put nothing there"),
  matchMark: value("--field-match-separator=SEP", "put SEP after the fields of a match, not :"),
  contextMark: value("--field-context-separator=SEP", "put SEP after the fields of context, not -"),
  lineNumber: flag("-n, --line-number", "show line numbers"),
  noLineNumber: flag("-N, --no-line-number", "do not"),
  column: flag("--column", "show where the first match of a line starts"),
  noColumn: flag("--no-column", "undo --column"),
  byteOffset: flag("-b, --byte-offset", "show offsets in bytes"),
  withName: flag("-H, --with-filename", "show file names"),
  noName: flag("-I, --no-filename", "do not"),
  heading: flag("--heading", "show a file's name once, above its lines"),
  noHeading: flag("--no-heading", "show it on each line (the default)"),
  pretty: flag("-p, --pretty", "colours, headings and line numbers"),
  vimgrep: flag("--vimgrep", "a line for each match, with its file, line and column"),
  nullNames: flag("-0, --null", "put a NUL after each file name"),
  pathSeparator: value("--path-separator=CHAR", "show CHAR for each / in a path"),
  maxColumns: value("-M, --max-columns=NUM", "leave out lines longer than NUM bytes"),
  preview: flag("--max-columns-preview", "show the start of those lines"),
  trim: flag("--trim", "drop blanks at the start of lines"),
  color: value("--color=WHEN", "always, ansi, never or auto"),
  colors: list("--colors=SPEC", "set a colour, as in match:fg:blue"),
  noMessages: flag("--no-messages", "say nothing of files that cannot be read"),
  tuning: list("-j, --threads=NUM, --dfa-size-limit=SIZE, --regex-size-limit=SIZE", "accepted, and changes nothing"),
  idle: flag(
    "--mmap, --no-mmap, --line-buffered, --block-buffered, --no-config, --no-ignore-messages, --sort-files",
    "accepted, and changes nothing",
  ),
  help: flag("-h", "show this help"),
  version: flag("-V", "show the version"),
};

export type RgArguments = Arguments<typeof OPTIONS>;

/** Ends rg with status 2. Unlike GNU's messages, its own do not begin with its name. */
export class RgError {
  readonly message: Bytes;

  constructor(message: Bytes) {
    this.message = message;
  }
}

export function numberOption(name: string, text: Bytes | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^=?\+?\d+$/.test(text))
    throw new RgError(`error: Invalid value for '--${name} <NUM>': invalid digit found in string\n`);
  return Number(text.replace("=", ""));
}

export function choiceOption(name: string, text: Bytes | undefined, choices: readonly string[]): Bytes | undefined {
  if (text === undefined || choices.includes(text)) return text;
  throw new RgError(
    `error: '${text}' isn't a valid value for '--${name}'\n\t[possible values: ${choices.join(", ")}]\n`,
  );
}

/** How many lines of context go before and after. -C and the pair -A, -B cancel each other. */
export function contextOf({ options, last }: RgArguments): [before: number, after: number] {
  const chosen = last("before", "after", "context", "passthru");
  if (chosen === "passthru") return [Infinity, Infinity];
  const both = numberOption("context", options.context) ?? 0;
  if (chosen === "context") return [both, both];
  return [numberOption("before-context", options.before) ?? 0, numberOption("after-context", options.after) ?? 0];
}
