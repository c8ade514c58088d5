import type { Bytes } from "../../base/bytes.ts";
import type { ShellState } from "../state/state.ts";
import type { Builtin } from "./builtin.ts";

/** POSIX finds these before functions, keeps the assignments in front of them, and ends the shell if they are misused. */
// biome-ignore format: a table
export const SPECIAL_BUILTINS: ReadonlySet<Bytes> = new Set([
  ".", ":", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set", "shift", "source",
  "times", "trap", "unset",
]);

export function findBuiltin(state: ShellState, name: Bytes): Builtin | undefined {
  return state.disabledBuiltins?.has(name) ? undefined : state.builtins.get(name);
}
