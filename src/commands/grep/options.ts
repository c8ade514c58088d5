import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { type Arguments, choose, flag, list, value } from "../shared/options.ts";

export const OPTIONS = {
  egrep: flag("-E, --extended-regexp", "patterns are extended regular expressions"),
  fixed: flag("-F, --fixed-strings", "patterns are plain text"),
  basic: flag("-G, --basic-regexp", "patterns are basic regular expressions (the default)"),
  perl: flag("-P, --perl-regexp", "the pattern is a Perl regular expression"),
  regexp: list("-e, --regexp=PATTERNS", "search for these patterns"),
  file: list("-f, --file=FILE", "read patterns from FILE, one a line"),
  ignoreCase: flag("-i, -y, --ignore-case", "treat upper and lower case alike"),
  matchCase: flag("--no-ignore-case", "tell the cases apart (the default)"),
  words: flag("-w, --word-regexp", "match whole words only"),
  whole: flag("-x, --line-regexp", "match whole lines only"),
  nullData: flag("-z, --null-data", "lines end in NUL"),
  noMessages: flag("-s, --no-messages", "say nothing of files that cannot be read"),
  invert: flag("-v, --invert-match", "select the lines that do not match"),
  maxCount: value("-m, --max-count=NUM", "stop reading a file after NUM selected lines"),
  byteOffset: flag("-b, --byte-offset", "show each line's offset in bytes"),
  lineNumber: flag("-n, --line-number", "show each line's number"),
  lineBuffered: flag("--line-buffered", "accepted: output never waits for more input"),
  withName: flag("-H, --with-filename", "show each line's file"),
  noName: flag("-h, --no-filename", "do not show file names"),
  label: value("--label=LABEL", "call standard input LABEL"),
  onlyMatching: flag("-o, --only-matching", "show only what matched, each match on a line"),
  quiet: flag("-q, --quiet, --silent", "print nothing, and stop at the first match"),
  binaryFiles: value("--binary-files=TYPE", "treat binary files as binary, text or without-match"),
  text: flag("-a, --text", "treat binary files as text"),
  skipBinary: flag("-I", "binary files never match"),
  directories: value("-d, --directories=ACTION", "read, recurse or skip"),
  devices: value("-D, --devices=ACTION", "read or skip devices and FIFOs"),
  recursive: flag("-r, --recursive", "search directories"),
  dereference: flag("-R, --dereference-recursive", "search directories, following every link"),
  include: list("--include=GLOB", "search only files with such a name"),
  exclude: list("--exclude=GLOB", "skip files with such a name"),
  excludeFrom: list("--exclude-from=FILE", "skip files that match a glob in FILE"),
  excludeDir: list("--exclude-dir=GLOB", "skip directories with such a name"),
  listOthers: flag("-L, --files-without-match", "name the files with no selected line"),
  listMatching: flag("-l, --files-with-matches", "name the files with a selected line"),
  count: flag("-c, --count", "count the selected lines of each file"),
  initialTab: flag("-T, --initial-tab", "line the text up on a tab stop"),
  nullNames: flag("-Z, --null", "put a NUL after each file name"),
  before: value("-B, --before-context=NUM", "show NUM lines before each selected one"),
  after: value("-A, --after-context=NUM", "show NUM lines after each selected one"),
  context: value("-C, -NUM, --context=NUM", "show NUM lines on both sides"),
  groupSeparator: value("--group-separator=SEP", "put SEP between groups of context, not --"),
  noGroupSeparator: flag("--no-group-separator", "put nothing between groups of context"),
  color: value("--color[=WHEN], --colour[=WHEN]", "highlight matches: always, never or auto"),
  keepReturns: flag("-U, --binary", "accepted: carriage returns are always kept"),
  version: flag("-V", "show the version"),
};

export type GrepArguments = Arguments<typeof OPTIONS>;

export const TROUBLE = 2;

export function contextLength(text: Bytes | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^ *\+?\d+$/.test(text)) throw new Failure(`${text}: invalid context length argument`, TROUBLE);
  return Number(text);
}

export function maxCount(text: Bytes = "-1"): number {
  if (!/^ *[-+]?\d+$/.test(text)) throw new Failure("invalid max count", TROUBLE);
  return Number(text) < 0 ? Infinity : Number(text);
}

export function binaryTreatment({ options, last }: GrepArguments): Bytes {
  const chosen = last("binaryFiles", "text", "skipBinary");
  const type =
    chosen === "text" ? "text" : chosen === "skipBinary" ? "without-match" : (options.binaryFiles ?? "binary");
  if (!["binary", "text", "without-match"].includes(type)) throw new Failure("unknown binary-files type", TROUBLE);
  return type;
}

export function directoryTreatment({ options, last }: GrepArguments): "read" | "recurse" | "skip" {
  const chosen = last("directories", "recursive", "dereference");
  if (chosen !== "directories") return chosen ? "recurse" : "read";
  return choose("--directories", options.directories ?? "", ["read", "recurse", "skip"]);
}

/** A model is shown no colours, so `auto` means never. */
export function wantsColor(when: Bytes = ""): boolean {
  return ["always", "yes", "force"].includes(when.toLowerCase());
}
