import { decode, encode } from "../kernel/bytes.ts";
import { summarize } from "../policy/summary.ts";

/** A script in few words, for a heading: `git status`, or `npm install | grep`. */
export function summarizeScript(script: string): string {
  return decode(summarize(encode(script)));
}
