import { decode, encode } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { compileRegex, RegexError } from "../../pattern/regex.ts";

export type LineMatcher = (process: Process, line: string) => Promise<boolean>;

/** For a regular expression that a model wrote, which must not be able to hang the host. Gives a fault as text. */
export function lineMatcher(source: string): LineMatcher | string {
  try {
    const regex = compileRegex(encode(source), { syntax: "perl" });
    return async (process, line) => regex.test(process, encode(line));
  } catch (error) {
    if (error instanceof RegexError) return decode(error.message);
    throw error;
  }
}
