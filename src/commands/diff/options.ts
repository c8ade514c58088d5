import type { Bytes } from "../../base/bytes.ts";
import { type Arguments, flag, list, UsageError, value } from "../shared/options.ts";

export const OPTIONS = {
  normal: flag("--normal", "the plain format (the default)"),
  brief: flag("-q, --brief", "only say whether files differ"),
  reportSame: flag("-s, --report-identical-files", "also say when they are the same"),
  context: flag("-c", "the context format, with 3 lines of context"),
  contextLines: value("-C NUM, --context[=NUM]", "the same, with NUM lines"),
  unified: flag("-u", "the unified format, with 3 lines of context"),
  unifiedLines: value("-U NUM, --unified[=NUM]", "the same, with NUM lines"),
  digits: value("-NUM", "with -c or -u, NUM lines of context"),
  ed: flag("-e, --ed", "a script for ed"),
  forwardEd: flag("-f, --forward-ed", "the same, in the order of the file"),
  rcs: flag("-n, --rcs", "the format of RCS"),
  sideBySide: flag("-y, --side-by-side", "two columns"),
  width: value("-W, --width=NUM", "with -y, NUM columns in all (130)"),
  leftColumn: flag("--left-column", "with -y, show common lines only on the left"),
  suppressCommon: flag("--suppress-common-lines", "with -y, do not show them"),
  showFunction: flag("-p, --show-c-function", "name the function that each hunk is in"),
  functionLine: list("-F, --show-function-line=REGEX", "name the last line before each hunk that matches"),
  label: list("-L, --label=LABEL", "show LABEL for a file's name and time; once for each file"),
  expandTabs: flag("-t, --expand-tabs", "print tabs as spaces"),
  initialTab: flag("-T, --initial-tab", "put a tab before each line"),
  tabSize: value("--tabsize=NUM", "tab stops are NUM apart (8)"),
  suppressBlank: flag("--suppress-blank-empty", "put no blank before an empty line"),
  recursive: flag("-r, --recursive", "compare subdirectories too"),
  noDereference: flag("--no-dereference", "compare links, not what they lead to"),
  newFile: flag("-N, --new-file", "a missing file counts as empty"),
  newSecond: flag("-P, --unidirectional-new-file", "a missing first file counts as empty"),
  foldNames: flag("--ignore-file-name-case", "pair up file names in either case"),
  keepNames: flag("--no-ignore-file-name-case", "undo that"),
  exclude: list("-x, --exclude=GLOB", "skip files with such a name"),
  excludeFrom: list("-X, --exclude-from=FILE", "skip files that match a glob in FILE"),
  startingFile: value("-S, --starting-file=NAME", "in directories, start at NAME"),
  fromFile: value("--from-file=FILE", "compare FILE with each operand"),
  toFile: value("--to-file=FILE", "compare each operand with FILE"),
  ignoreCase: flag("-i, --ignore-case", "treat upper and lower case alike"),
  ignoreTabs: flag("-E, --ignore-tab-expansion", "a tab is the spaces that it stands for"),
  ignoreTrailing: flag("-Z, --ignore-trailing-space", "ignore blanks at the ends of lines"),
  ignoreAmount: flag("-b, --ignore-space-change", "ignore how many blanks there are"),
  ignoreSpace: flag("-w, --ignore-all-space", "ignore all blanks"),
  ignoreBlank: flag("-B, --ignore-blank-lines", "ignore changes of blank lines alone"),
  ignoreMatching: list("-I, --ignore-matching-lines=REGEX", "ignore changes whose lines all match"),
  text: flag("-a, --text", "treat binary files as text"),
  stripReturns: flag("--strip-trailing-cr", "drop carriage returns at the ends of lines"),
  ifdef: value("-D, --ifdef=NAME", "merge the files, with #ifdef NAME around what differs"),
  oldGroup: value("--old-group-format=FORMAT", "merge the files, printing removed lines so"),
  newGroup: value("--new-group-format=FORMAT", "added lines"),
  changedGroup: value("--changed-group-format=FORMAT", "replaced lines"),
  unchangedGroup: value("--unchanged-group-format=FORMAT", "common lines"),
  line: value("--line-format=FORMAT", "merge the files, printing each line so"),
  oldLine: value("--old-line-format=FORMAT", "each removed line"),
  newLine: value("--new-line-format=FORMAT", "each added line"),
  unchangedLine: value("--unchanged-line-format=FORMAT", "each common line"),
  minimal: flag("-d, --minimal", "find the fewest changes, however long it takes"),
  horizon: value("--horizon-lines=NUM", "let changes slide NUM lines into the common start and end"),
  idle: flag("-H, --speed-large-files, --binary", "accepted, and changes nothing"),
  color: value("--color[=WHEN]", "use colours: always, never or auto"),
  palette: value("--palette=PALETTE", "which colours, as in ad=32:de=31:hd=1:ln=36"),
  version: flag("-v", "show the version"),
};

export type DiffArguments = Arguments<typeof OPTIONS>;
export type DiffOptions = DiffArguments["options"];
export type Style = "normal" | "context" | "unified" | "ed" | "forwardEd" | "rcs" | "sideBySide" | "merged";

/** The options, with what follows from them. */
export interface Settings {
  readonly options: DiffOptions;
  readonly style: Style;
  readonly context: number;
  readonly horizon: number;
  readonly width: number;
  readonly tabSize: number;
}

const STYLES = ["normal", "context", "unified", "ed", "forwardEd", "rcs", "sideBySide"] as const;
const MERGING = [
  "ifdef",
  "oldGroup",
  "newGroup",
  "changedGroup",
  "unchangedGroup",
  "line",
  "oldLine",
  "newLine",
  "unchangedLine",
] as const;
const WIDEST = 1 << 20;

function numberOf(what: string, text: Bytes, least = 0, most = Infinity): number {
  if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most)
    throw new UsageError(`invalid ${what} '${text}'`);
  return Number(text);
}

export function settle({ options, given, last }: DiffArguments): Settings {
  const styles: Style[] = STYLES.filter((style) => given.some(({ key }) => key === style || key === `${style}Lines`));
  if (last(...MERGING)) styles.push("merged");
  if (styles.length > 1) throw new UsageError("conflicting output style options");
  if (options.label.length > 2) throw new UsageError("too many file label options");
  if (!["", "always", "never", "auto"].includes(options.color ?? ""))
    throw new UsageError(`invalid color '${options.color}'`);
  const [style = options.showFunction ? "context" : "normal"] = styles;
  const lengths = given
    .filter(({ key }) => key.startsWith(style))
    .map(({ value: text }) => text || options.digits || "3");
  const shown = style === "context" || style === "unified";
  const context = shown
    ? Math.max(...(lengths.length > 0 ? lengths : ["3"]).map((text) => numberOf("context length", text)))
    : 0;
  return {
    options,
    style,
    context,
    horizon: Math.max(context, numberOf("horizon length", options.horizon ?? "0")),
    width: numberOf("width", options.width ?? "130", 1, WIDEST),
    tabSize: numberOf("tabsize", options.tabSize ?? "8", 1, WIDEST),
  };
}

export function expandTabs(line: Bytes, tabSize: number): Bytes {
  let added = 0;
  return line.replace(/\t/g, (_, at: number) => {
    const width = tabSize - ((at + added) % tabSize);
    added += width - 1;
    return " ".repeat(width);
  });
}

export function ignoresTrailingBlanks(options: DiffOptions): boolean {
  return options.ignoreTrailing || options.ignoreAmount || options.ignoreSpace;
}

export function trimBlanks(line: Bytes): Bytes {
  let end = line.length;
  while (end > 0 && " \t\n\v\f\r".includes(line[end - 1])) end--;
  return line.slice(0, end);
}
