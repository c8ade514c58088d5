import type { Bytes } from "../base/bytes.ts";
import type { Steps } from "../base/steps.ts";

/** A syntax error, in bash's words. */
export class ParseError {
  readonly message: Bytes;
  readonly line: number;
  /** The message, and the one that quotes the source where bash adds it. Each goes after `bash: line N: `. */
  readonly lines: readonly Bytes[];
  /** More input could have completed the command. */
  readonly incomplete: boolean;
  /** The outermost construct that it arose in, of those after which bash does something other than exit with 2. */
  within: "conditional" | "array" | "substitution" | undefined;

  constructor(message: Bytes, line: number, details: { sequel?: Bytes; incomplete?: boolean } = {}) {
    this.message = message;
    this.line = line;
    this.lines = details.sequel === undefined ? [message] : [message, details.sequel];
    this.incomplete = details.incomplete ?? false;
  }
}

export function unmatched(closer: string, line: number): ParseError {
  return new ParseError(`unexpected EOF while looking for matching \`${closer}'`, line, { incomplete: true });
}

export function* noting<T>(within: ParseError["within"], steps: Steps<T>): Steps<T> {
  try {
    return yield* steps;
  } catch (caught) {
    const error = parseError(caught);
    if (!error.incomplete || within === "array") error.within = within;
    throw error;
  }
}

/** Narrows what was caught, and lets anything else unwind. */
export function parseError(caught: unknown): ParseError {
  if (caught instanceof ParseError) return caught;
  throw caught;
}
