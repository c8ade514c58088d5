import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { quoteSingle } from "../../format/quoting.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Shell } from "../evaluation/shell.ts";
import { forEachOperand, parseFlags, printLines, UsageFailure } from "./builtin.ts";

export function alias(shell: Shell, args: readonly Bytes[], builtin: Bytes): Maybe<number> {
  const { aliases, options } = shell.state;
  const { flags, operands } = parseFlags(args, "p");
  const describe = ([name, value]: readonly [Bytes, Bytes]): Bytes => {
    const keyword = options.posix && !flags.has("p") ? "" : name.startsWith("-") ? "alias -- " : "alias ";
    return `${keyword}${name}=${quoteSingle(value)}`;
  };
  const handle = (operand: Bytes): Maybe<unknown> => {
    const equals = operand.indexOf("=", 1);
    const name = equals < 0 ? operand : operand.slice(0, equals);
    if (equals >= 0 && /[ \t\n()<>;&|'"`\\$/]/.test(name)) throw new Failure(`\`${name}': invalid alias name`);
    if (equals >= 0) return aliases.set(name, operand.slice(equals + 1));
    const value = aliases.get(name);
    if (value === undefined) throw new Failure(`${name}: not found`);
    return printLines(shell, [describe([name, value])]);
  };
  const listed = operands.length === 0 || flags.has("p") ? printLines(shell, aliases.sorted().map(describe)) : 0;
  return andThen(listed, () => forEachOperand(shell, builtin, operands, handle));
}

export function unalias(shell: Shell, args: readonly Bytes[], builtin: Bytes): Maybe<number> {
  const { aliases } = shell.state;
  const { flags, operands } = parseFlags(args, "a");
  if (flags.has("a")) {
    aliases.clear();
    return 0;
  }
  if (operands.length === 0) throw new UsageFailure();
  return forEachOperand(shell, builtin, operands, (name) => {
    if (!aliases.delete(name)) throw new Failure(`${name}: not found`);
  });
}
