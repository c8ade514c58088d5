import type { Bytes } from "../../base/bytes.ts";
import { requireOperands } from "../shared/failures.ts";
import { quoteValue, UsageError } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

const UNIT_MS: Readonly<Record<string, number>> = { "": 1000, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION =
  /^[ \t]*\+?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|0[xX][\da-fA-F]+|(?:inf(?:inity)?|INF(?:INITY)?))([smhd]?)$/;

export const sleep = utility({
  usage: "NUMBER[smhd]...",
  summary: "Pause for the sum of the times given, in seconds, minutes, hours or days.",
  options: {},
  async run(process, { operands }) {
    requireOperands(operands, 1);
    await process.sleep(operands.reduce((sum, text) => sum + parseDuration(text), 0));
    return 0;
  },
});

/** Gives milliseconds. */
export function parseDuration(text: Bytes): number {
  const match = DURATION.exec(text);
  if (!match) throw new UsageError(`invalid time interval ${quoteValue(text)}`);
  return (/^i/i.test(match[1]) ? Infinity : Number(match[1])) * UNIT_MS[match[2]];
}
