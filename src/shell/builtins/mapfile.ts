import { type Bytes, beforeNul } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { andThen, each } from "../../base/maybe.ts";
import { quoteSingle } from "../../format/quoting.ts";
import { hasCode } from "../../kernel/errno.ts";
import { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Shell } from "../evaluation/shell.ts";
import { assignElement } from "../expansion/assign.ts";
import { resolve } from "../expansion/lookup.ts";
import { parseFlags } from "./builtin.ts";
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

  const trims = flags.has("t");
  let count = -skipped;
  const store = (line: Bytes): Maybe<unknown> => {
    if (++count <= 0) return;
    const value = beforeNul(trims && line.endsWith(delimiter) ? line.slice(0, -1) : line);
    const index = (origin ?? 0) + count - 1;
    const isDue = callback && count % quantum === 0;
    const called = isDue && evaluateArguments(shell, ["--", callback, String(index), quoteSingle(value)]);
    return andThen(
      called,
      () => assignElement(shell, resolve(shell, name), index, value, false, "") ?? shell.process.tick(),
    );
  };
  // Where nothing else is to read the input, it is taken in blocks.
  const takesBlocks = limit === Infinity && !callback;
  while (count < limit) {
    const lines = await nextLines(input, delimiter, takesBlocks);
    if (lines.length === 0) break;
    await each(lines, store);
  }
  return 0;
}

/** As in bash, what cannot be read counts as empty. */
async function nextLines(input: Input, delimiter: Bytes, takesBlock: boolean): Promise<Bytes[]> {
  try {
    const text = await (takesBlock ? input.readLines(delimiter) : input.readLine(delimiter));
    const lines: Bytes[] = [];
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf(delimiter, start) + 1 || text.length;
      lines.push(text.slice(start, end));
    }
    return lines;
  } catch (error) {
    if (hasCode(error, "EISDIR", "EBADF")) return [];
    throw error;
  }
}
