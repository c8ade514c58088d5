import type { Bytes } from "../base/bytes.ts";
import type { Environment } from "../kernel/system.ts";
import { CharSet } from "./char-set.ts";
import { type Encoding, SINGLE_BYTES, UTF8 } from "./chars.ts";
import { shapeOf, shapeOfText } from "./regex/analyse.ts";
import { Regex } from "./regex/compiled.ts";
import { parsePerl } from "./regex/parse-perl.ts";
import { type PosixSyntax, parsePosix } from "./regex/parse-posix.ts";
import { admitHighBytes, endLinesAtReturns, shareWordPrefixes } from "./regex/simplify.ts";
import { choice, edge, expandedSize, type Node, type Parsed, RegexError, sequence, WORD } from "./regex/tree.ts";

export { EarliestFinder, type Finder } from "./regex/earliest.ts";
export { LineFinder, startOfLine } from "./regex/lines.ts";
export type { Match } from "./regex/match.ts";
export { CLASS_OUTSIDE_BRACKETS } from "./regex/parse-posix.ts";
export { type Regex, RegexError };

/** `perl` and `rust` take the first match that they find; the others take the longest, as POSIX says. */
export type RegexSyntax = PosixSyntax | "perl" | "rust";

export interface RegexOptions {
  readonly syntax: RegexSyntax;
  readonly ignoreCase?: boolean;
  /** A match must be all of the subject. */
  readonly whole?: boolean;
  /** A match must start at the start of the subject. */
  readonly anchored?: boolean;
  /** A match may have no word character on either side. */
  readonly words?: boolean;
  /** `^` and `$` also hold beside this character, and `.` does not match it. For `perl` and `rust`: LF or CRLF. */
  readonly multiline?: Bytes | undefined;
  /** Each byte is a character, as in the C locale. */
  readonly bytes?: boolean;
  /** For `egrep`: a `{` with nothing before it to repeat is left out. */
  readonly skipsLeadingBrace?: boolean;
  /** Hears of what is legal, but surely a slip. It may throw. */
  readonly warn?: (message: Bytes) => void;
}

const LARGEST_PATTERN = 250_000;
const MOST_GROWTH = 150_000;
/** It means itself in every syntax. */
const PLAIN_TEXT = /^[\w !"#%&',/:;<=>@~-]{1,200}$/;

/** Compiles a pattern, or several of which any may match. Throws a `RegexError`. */
export function compileRegex(source: Bytes | readonly Bytes[], options: RegexOptions): Regex {
  const sources = typeof source === "string" ? [source] : source;
  const length = sources.reduce((sum, text) => sum + text.length + 1, 0);
  if (length > LARGEST_PATTERN) throw new RegexError("Regular expression too big");
  const { syntax } = options;
  const longest = syntax !== "perl" && syntax !== "rust";
  const encoding = options.bytes ? SINGLE_BYTES : UTF8;
  const { ignoreCase, whole, anchored, words } = options;
  if (sources.length === 1 && !(ignoreCase || whole || anchored || words) && PLAIN_TEXT.test(sources[0])) {
    return new Regex(shapeOfText(sources[0]), { groupCount: 0 }, longest, encoding);
  }
  const parsed = longest ? parseAllPosix(sources, syntax, options, encoding) : parseAllPerl(sources, options, encoding);
  if (expandedSize(parsed.tree) > 2 * length + MOST_GROWTH) throw new RegexError("Regular expression too big");
  let tree = surround(longest ? shareWordPrefixes(parsed.tree) : parsed.tree, options);
  if (options.bytes) tree = admitHighBytes(tree);
  if (options.multiline === "\r\n") tree = endLinesAtReturns(tree);
  return new Regex(shapeOf(tree), parsed, longest, encoding);
}

/** Whether the environment asks for the C locale by name. With no locale at all, text is UTF-8. */
export function usesBytes(env: Environment): boolean {
  const locale = env.get("LC_ALL") || env.get("LC_CTYPE") || env.get("LANG");
  return locale === "C" || locale === "POSIX";
}

/** A pattern that matches just `text`, in any syntax but `basic` and `emacs`. */
export function escapeRegex(text: Bytes): Bytes {
  return text.replace(/[\\.*+?()[\]{}|^$]/g, "\\$&");
}

function parseAllPosix(
  sources: readonly Bytes[],
  syntax: PosixSyntax,
  options: RegexOptions,
  encoding: Encoding,
): Parsed {
  const lineBreak = options.multiline === undefined ? undefined : CharSet.range(options.multiline.charCodeAt(0));
  const settings = { lineBreak, encoding, ...options };
  let groupCount = 0;
  const trees = sources.map((source) => {
    const parsed = parsePosix(source, syntax, settings, groupCount);
    groupCount = parsed.groupCount;
    return parsed.tree;
  });
  return { tree: choice(trees), groupCount };
}

function parseAllPerl(
  sources: readonly Bytes[],
  { syntax, ignoreCase, multiline }: RegexOptions,
  encoding: Encoding,
): Parsed {
  if (sources.length === 0) return { tree: choice([]), groupCount: 0 };
  return parsePerl(sources.join("|"), syntax === "rust", (ignoreCase ? "i" : "") + (multiline ? "m" : ""), encoding);
}

function surround(tree: Node, { whole, anchored, words }: RegexOptions): Node {
  if (whole) return sequence([edge("start"), tree, edge("end")]);
  if (anchored) return sequence([edge("start"), tree]);
  const noWord = (behind: boolean): Node => ({
    kind: "look",
    body: { kind: "char", set: WORD },
    behind,
    negated: true,
  });
  return words ? sequence([noWord(true), tree, noWord(false)]) : tree;
}
