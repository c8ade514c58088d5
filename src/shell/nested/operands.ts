import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { Failure } from "../../kernel/unwind.ts";
import { USAGE_STATUS } from "../builtins/builtin.ts";
import { CANNOT_EXECUTE_STATUS, locate, NOT_FOUND_STATUS } from "../evaluation/program.ts";
import { interpret, interpretArgument, readScript } from "../evaluation/script.ts";
import type { Shell } from "../evaluation/shell.ts";
import { interpretInput } from "../evaluation/standard-input.ts";

export async function runOperands(shell: Shell, operands: readonly Bytes[]): Promise<number> {
  const { state } = shell;
  const [first, ...rest] = operands;
  if (state.invocation === "s") {
    state.setParams([...operands]);
    return interpretInput(shell);
  }
  if (state.invocation === "") return runFile(shell, first, rest);
  if (first === undefined) throw new Failure("-c: option requires an argument", USAGE_STATUS);
  state.name = rest[0] ?? state.name;
  state.setParams(rest.slice(1));
  return interpretArgument(shell, first);
}

async function runFile(shell: Shell, name: Bytes, args: readonly Bytes[]): Promise<number> {
  const { state, process } = shell;
  const path = (await process.fs.tryStat(name)) ? name : ((await locate(shell, name)).at(0) ?? name);
  const text = await readScript(process, path).catch((caught: unknown) => {
    const { code, message } = systemError(caught);
    throw new Failure(`${name}: ${message}`, code === "ENOENT" ? NOT_FOUND_STATUS : CANNOT_EXECUTE_STATUS);
  });
  state.name = name;
  state.setParams([...args]);
  state.frame = { caller: undefined, name: "main", source: path, callLine: 0, args };
  return interpret(shell, text, { isWholeScript: true });
}
