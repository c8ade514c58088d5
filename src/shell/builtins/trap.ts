import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { quoteSingle } from "../../format/quoting.ts";
import { parseSignal, SIGNALS } from "../../kernel/signals.ts";
import { Failure } from "../../kernel/unwind.ts";
import { parseDecimal } from "../arithmetic/integer.ts";
import type { Shell } from "../evaluation/shell.ts";
import { setTrap } from "../evaluation/traps.ts";
import { forEachOperand, parseFlags, printLines, UsageFailure } from "./builtin.ts";
import { signalTable } from "./kill.ts";

const CONDITIONS: readonly Bytes[] = ["EXIT", ...SIGNALS, "DEBUG", "ERR", "RETURN"];

function conditionNamed(spec: Bytes): Bytes | undefined {
  const number = parseDecimal(spec);
  if (number !== undefined) return number <= SIGNALS.length ? CONDITIONS[Number(number)] : undefined;
  return parseSignal(spec) ?? CONDITIONS.find((name) => name === spec.toUpperCase());
}

export function trap(shell: Shell, args: readonly Bytes[], builtin: Bytes): Maybe<number> {
  const { flags, operands } = parseFlags(args, "lp");
  const forEachCondition = (specs: readonly Bytes[], handle: (name: Bytes) => Maybe<unknown>): Maybe<number> =>
    forEachOperand(shell, builtin, specs, (spec) => {
      const name = conditionNamed(spec);
      if (!name) throw new Failure(`${spec}: invalid signal specification`);
      return handle(name);
    });
  if (flags.has("l")) return shell.print(signalTable());
  if (flags.has("p") || operands.length === 0) {
    return forEachCondition(operands.length > 0 ? operands : CONDITIONS, (name) =>
      printTrap(shell, name, flags.has("p")),
    );
  }
  const [first, ...rest] = operands;
  if (conditionNamed(first) && (rest.length === 0 || /^\d+$/.test(first))) {
    return forEachCondition(operands, (name) => setTrap(shell, name, undefined));
  }
  if (rest.length === 0) throw new UsageFailure();
  return forEachCondition(rest, (name) => setTrap(shell, name, first === "-" ? undefined : first));
}

function printTrap(shell: Shell, name: Bytes, wasAsked: boolean): Maybe<number> {
  const action = shell.state.traps.get(name);
  const prefix = parseSignal(name) && !shell.state.options.posix ? "SIG" : "";
  if (action === undefined && !(wasAsked && shell.state.options.posix)) return 0;
  return printLines(shell, [`trap -- ${action === undefined ? "-" : quoteSingle(action)} ${prefix}${name}`]);
}
