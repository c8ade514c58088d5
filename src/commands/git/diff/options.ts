import type { Bytes } from "../../../base/bytes.ts";
import type { Options } from "../command.ts";
import { trimEnd } from "../text.ts";

/** The options of every command that shows differences. */
export const DIFF_OPTIONS = {
  patch: "-p, -u, --patch",
  noPatch: "-s, --no-patch",
  context: "-U[N], --unified[=N]",
  wholeFunctions: "-W, --function-context",
  stat: "--stat[=WIDTH]",
  compact: "--compact-summary",
  numstat: "--numstat",
  shortstat: "--shortstat",
  summary: "--summary",
  nameOnly: "--name-only",
  nameStatus: "--name-status",
  raw: "--raw",
  check: "--check",
  nul: "-z",
  filter: "--diff-filter=LETTERS",
  renames: "-M[N], --find-renames[=N]",
  noRenames: "--no-renames",
  swap: "-R",
  text: "-a, --text",
  ignoreAllSpace: "-w, --ignore-all-space",
  ignoreSpaceChange: "-b, --ignore-space-change",
  ignoreSpaceAtEnd: "--ignore-space-at-eol",
  ignoreReturn: "--ignore-cr-at-eol",
  ignoreBlankLines: "--ignore-blank-lines",
  wordDiff: "--word-diff[=MODE]",
  noPrefix: "--no-prefix",
  oldPrefix: "--src-prefix=PREFIX",
  newPrefix: "--dst-prefix=PREFIX",
  fullIndex: "--full-index",
  binary: "--binary",
  abbrev: "--abbrev[=N]",
  relative: "--relative",
  pickString: "-S=STRING",
  pickRegex: "-G=REGEX",
  color: "--color[=WHEN]",
  withoutEffect: "--no-color, --no-ext-diff, --no-textconv, --minimal, --patience, --histogram",
} as const;

export type DiffOptions = Partial<Options<typeof DIFF_OPTIONS>>;

/** Whether any form of output has been asked for. */
export function hasFormat(options: DiffOptions): boolean {
  const { patch, numstat, shortstat, summary, nameOnly, nameStatus, raw, check, stat, context } = options;
  return (
    [options.compact, patch, numstat, shortstat, summary, nameOnly, nameStatus, raw, check].includes(true) ||
    (stat ?? context) !== undefined
  );
}

export function lineKey(options: DiffOptions): ((line: Bytes) => Bytes) | undefined {
  if (options.ignoreAllSpace) return (line) => line.replace(/[ \t\r\n]+/g, "");
  if (options.ignoreSpaceChange) return (line) => trimEnd(line).replace(/[ \t\r]+/g, " ");
  if (options.ignoreSpaceAtEnd) return trimEnd;
  return options.ignoreReturn ? (line) => line.replace(/\r?\n$/, "") : undefined;
}
