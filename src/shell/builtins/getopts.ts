import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { isName } from "../../syntax/index.ts";
import { formatInt, parseDecimal } from "../arithmetic/integer.ts";
import { notIdentifier, readonlyVariable } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import { assign } from "../expansion/assign.ts";
import { READONLY } from "../state/variable.ts";
import { parseFlags, USAGE_STATUS, UsageFailure } from "./builtin.ts";

interface Scan {
  /** The next OPTIND, and the place within that word. */
  readonly index: number;
  readonly offset: number;
  /** Undefined at the end of the options. */
  readonly letter?: Bytes;
  readonly argument?: Bytes | undefined;
  readonly fault?: "illegal option" | "option requires an argument";
}

export function getopts(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { state } = shell;
  const { variables } = state;
  const { operands } = parseFlags(args, "");
  const spec = operands[0];
  const name = operands.at(1);
  if (name === undefined) throw new UsageFailure();
  const from = Math.max(1, Number(parseDecimal(variables.text("OPTIND") ?? "") ?? 1));
  const { index, offset, letter, argument, fault } = scan(
    spec,
    operands.length > 2 ? operands.slice(2) : state.params.all,
    from,
    state.optionOffset,
  );
  const isSilent = spec.startsWith(":");
  if (fault && !isSilent && variables.text("OPTERR") !== "0")
    shell.printError(`${state.name}: ${fault} -- ${letter}\n`);
  const value = fault ? (isSilent ? letter : undefined) : argument;
  const result = fault === "option requires an argument" && isSilent ? ":" : fault || !letter ? "?" : letter;
  return andThen(assign(shell, "OPTIND", formatInt(index)), () => {
    state.optionOffset = offset;
    if (value === undefined) clearArgument(shell, letter !== undefined && !fault);
    return andThen(value === undefined ? undefined : assign(shell, "OPTARG", value), () => {
      if (!isName(name)) throw new Failure(notIdentifier(name));
      if (variables.find(name)?.is(READONLY)) return shell.fail(readonlyVariable(name).message, USAGE_STATUS);
      return andThen(assign(shell, name, result), () => (letter ? 0 : 1));
    });
  });
}

/** After an option that takes no argument, OPTARG is declared but has no value. */
function clearArgument({ state: { variables } }: Shell, staysDeclared: boolean): void {
  const variable = variables.find("OPTARG");
  if (staysDeclared && variable?.depth === 0 && variable.attributes === 0) variables.set("OPTARG", undefined);
  else variables.unset("OPTARG");
  if (staysDeclared) variables.writable("OPTARG");
}

function scan(spec: Bytes, words: readonly Bytes[], index: number, lastOffset: number): Scan {
  const word = words[index - 1];
  if (word === undefined) return { index: words.length + 1, offset: 0 };
  const at = lastOffset > 0 && lastOffset < word.length ? lastOffset : 1;
  if (word === "--") return { index: index + 1, offset: 0 };
  if (word.length < 2 || word[0] !== "-") return { index, offset: 0 };
  const letter = word[at];
  const rest = word.slice(at + 1);
  const after = rest === "" ? { index: index + 1, offset: 0 } : { index, offset: at + 1 };
  const known = letter === ":" ? -1 : spec.indexOf(letter);
  if (known < 0) return { letter, fault: "illegal option", ...after };
  if (spec[known + 1] !== ":") return { letter, ...after };
  if (rest !== "") return { index: index + 1, offset: 0, letter, argument: rest };
  if (index >= words.length) return { letter, fault: "option requires an argument", ...after };
  return { index: index + 2, offset: 0, letter, argument: words[index] };
}
