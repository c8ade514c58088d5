import { quoteSingle } from "../../format/quoting.ts";
import type { Bytes } from "../../kernel/bytes.ts";
import { hasCode } from "../../kernel/errno.ts";
import { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Shell } from "../evaluation/shell.ts";
import { assignElement } from "../expansion/assign.ts";
import { resolve } from "../expansion/lookup.ts";
import { parseFlags } from "./builtin.ts";
import { beforeNul } from "./printf.ts";
import { countOption, delimiterOf, inputFor, storeArray } from "./read.ts";
import { evaluateArguments } from "./run.ts";

const DEFAULT_QUANTUM = 5000;

/** `mapfile` and `readarray` */
export async function mapfile(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { flags, operands } = parseFlags(args, "c:C:d:n:O:s:tu:");
  const [name = "MAPFILE"] = operands;
  const limit = countOption(flags.get("n"), "line count") || Infinity;
  const skipped = countOption(flags.get("s"), "line count") ?? 0;
  const origin = countOption(flags.get("O"), "array origin");
  const quantum = countOption(flags.get("c"), "callback quantum") ?? DEFAULT_QUANTUM;
  if (quantum === 0) throw new Failure("0: invalid callback quantum");
  const callback = flags.get("C");
  const delimiter = delimiterOf(flags);
  const input = new Input(shell.process, inputFor(shell, flags));
  await storeArray(shell, name, [], origin !== undefined);

  for (let count = -skipped; count < limit; count++) {
    const line = await nextLine(input, delimiter);
    if (line === "") break;
    if (count < 0) continue;
    const value = beforeNul(flags.has("t") && line.endsWith(delimiter) ? line.slice(0, -1) : line);
    const index = (origin ?? 0) + count;
    if (callback && (count + 1) % quantum === 0)
      await evaluateArguments(shell, ["--", callback, String(index), quoteSingle(value)]);
    const stored = assignElement(shell, resolve(shell, name), index, value, false, "");
    if (stored) await stored;
  }
  return 0;
}

/** As in bash, what cannot be read counts as empty. */
async function nextLine(input: Input, delimiter: Bytes): Promise<Bytes> {
  try {
    return await input.readLine(delimiter);
  } catch (error) {
    if (hasCode(error, "EISDIR", "EBADF")) return "";
    throw error;
  }
}
