import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileRegex, type Regex, RegexError, type RegexOptions } from "../../pattern/regex.ts";

/** Compiles an operand's pattern. A malformed one ends the program, with `preface` before the reason. */
export function requireRegex(source: Bytes, options: RegexOptions, preface: Bytes = ""): Regex {
  try {
    return compileRegex(source, options);
  } catch (error) {
    throw error instanceof RegexError ? new Failure(preface + error.message) : error;
  }
}
