import { printf as formatPieces } from "../../format/printf.ts";
import type { Bytes } from "../../kernel/bytes.ts";
import { andThen, type Maybe, repeat } from "../../kernel/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import { isName } from "../../syntax/index.ts";
import { notIdentifier } from "../errors.ts";
import type { Shell } from "../evaluation/shell.ts";
import { assign, assignTarget } from "../expansion/assign.ts";
import { resolveReference } from "../expansion/lookup.ts";
import { parseFlags, USAGE_STATUS, UsageFailure } from "./builtin.ts";

export function printf(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { flags, operands } = parseFlags(args, "v:");
  const name = flags.get("v");
  const target = name === undefined ? undefined : resolveReference(shell, name);
  if (name !== undefined && !target) throw new Failure(notIdentifier(name), USAGE_STATUS);
  if (operands.length === 0) throw new UsageFailure();
  if (!target) return format(shell, operands, (text) => shell.print(text));
  let value = "";
  const collect = (text: Bytes): Maybe<void> => {
    value += text;
    shell.state.system.memory.require(value.length);
    return shell.process.tick(1 + (text.length >> 8));
  };
  return andThen(format(shell, operands, collect), (status) =>
    andThen(assignTarget(shell, target, beforeNul(value)), () => status),
  );
}

/** A variable holds a C string. */
export function beforeNul(text: Bytes): Bytes {
  const nul = text.indexOf("\0");
  return nul < 0 ? text : text.slice(0, nul);
}

function format(shell: Shell, operands: readonly Bytes[], emit: (text: Bytes) => Maybe<unknown>): Maybe<number> {
  const { state, process } = shell;
  const pieces = formatPieces(operands[0], operands.slice(1), {
    require: (size) => state.system.memory.require(size),
    utf8: state.utf8,
    timeZone: () => state.variables.exported().get("TZ"),
    startedAtMs: state.startedMs,
    assign: (name, count) => void (isName(name) && assign(shell, name, count)),
  });
  let status = 0;
  const step = (): Maybe<boolean> => {
    const piece = pieces.next();
    if (piece.done) {
      status = piece.value;
      return false;
    }
    const { output, warning } = piece.value;
    return andThen(output === "" ? process.tick(16) : emit(output), () => {
      if (warning !== undefined) shell.warn(`printf: ${warning}`);
      return true;
    });
  };
  return andThen(repeat(step), () => status);
}
