import { EXTGLOB_PREFIXES, METACHARACTERS } from "./tokens.ts";

// The places where text with expansions can stand. They differ in what quotes mean, and in where the text ends.

/**
 * - `none`: all quotes work.
 * - `double`: as between double quotes.
 * - `operand`: the word of a quoted `${x:-word}`. Single quotes pair up, yet stay in the text.
 * - `arithmetic`: likewise, and `\}` is no escape.
 */
type Quoting = "none" | "double" | "operand" | "arithmetic";

export interface Context {
  quoting: Quoting;
  /** Characters that end the text, outside any `pair`. */
  ends: string;
  /** Characters that end it even inside one. */
  alwaysEnds?: string;
  /** An opening and a closing character that nest. */
  pair?: string;
  /** Where a `(` opens a pair: after an extglob operator, with the option on or regardless of it. Otherwise, anywhere. */
  groups?: "extglob" | "pattern";
  /** What a backslash escapes in quoted text. */
  escapes?: string;
  /** What the source may not end without. */
  closer?: string;
  /** `$'…'` is not special in a here-document. */
  heredoc?: boolean;
  /** A run of characters that need no second look. */
  ordinary: RegExp;
}

function context(spec: Omit<Context, "ordinary">): Context {
  const operators = `${spec.quoting === "none" ? "<>" : ""}${spec.groups ? EXTGLOB_PREFIXES : ""}`;
  const special = `\\'"\`$${operators}${spec.ends}${spec.alwaysEnds ?? ""}${spec.pair ?? ""}`;
  return { ...spec, ordinary: new RegExp(`[^${special.replace(/[\\\]]/g, "\\$&")}]+`, "y") };
}

const ESCAPES = '$`"\\';

export const WORD = context({ quoting: "none", ends: METACHARACTERS, pair: "()", groups: "extglob" });
/** The right side of `==` in `[[ ]]`. */
export const PATTERN = context({ ...WORD, groups: "pattern" });
/** The right side of `=~`. */
export const REGEX = context({ quoting: "none", ends: " \t\n&;)<>", pair: "()" });
export const WHOLE_TEXT = context({ quoting: "none", ends: "" });

export const DOUBLE = context({ quoting: "double", ends: '"', escapes: ESCAPES, closer: '"' });
export const HEREDOC = context({ quoting: "double", ends: "", escapes: "$`\\", heredoc: true });
/** Between single quotes that do not quote. */
export const INERT_QUOTES = context({ quoting: "double", ends: "", escapes: ESCAPES });

export const OPERAND = context({ quoting: "none", ends: "}", closer: "}" });
export const SEARCH_OPERAND = context({ ...OPERAND, ends: "}/" });
export const QUOTED_OPERAND = context({ ...OPERAND, quoting: "operand", escapes: `${ESCAPES}}` });
export const HEREDOC_OPERAND = context({ ...QUOTED_OPERAND, heredoc: true });
/** Double quotes inside a quoted operand undo the outer ones, as far as backslashes go. */
export const REQUOTED = context({ ...DOUBLE, escapes: undefined });

/** Of an assignment before the command's name, where it may hold blanks. */
export const SUBSCRIPT = context({ quoting: "none", ends: "]", pair: "[]", closer: "]" });
export const ARGUMENT_SUBSCRIPT = context({ quoting: "none", ends: "]", pair: "[]", alwaysEnds: METACHARACTERS });
export const PARAMETER_SUBSCRIPT = context({ ...SUBSCRIPT, alwaysEnds: "}", closer: "}" });

export const WHOLE_ARITHMETIC = context({ quoting: "arithmetic", ends: "", escapes: ESCAPES });
export const ARITHMETIC = context({ ...WHOLE_ARITHMETIC, ends: ")", pair: "()", closer: ")" });
export const LOOP_ARITHMETIC = context({ ...ARITHMETIC, ends: ");" });
export const BRACKET_ARITHMETIC = context({ ...WHOLE_ARITHMETIC, ends: "]", pair: "[]", closer: "]" });
export const SLICE_OFFSET = context({ ...WHOLE_ARITHMETIC, ends: ":", pair: "?:", alwaysEnds: "}", closer: "}" });
export const SLICE_LENGTH = context({ ...WHOLE_ARITHMETIC, ends: "}", closer: "}" });
