import { type Bytes, detach } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Shell } from "../evaluation/shell.ts";
import { abbreviateHome } from "../expansion/tilde.ts";
import { printLines, UsageFailure } from "./builtin.ts";
import { changeDirectory } from "./cd.ts";

interface StackArguments {
  readonly letters: Bytes;
  /** `+N` or `-N` */
  readonly position: Bytes | undefined;
  readonly operands: readonly Bytes[];
}

/** These builtins take no bundles, since `-12` is a position. */
function parse(args: readonly Bytes[], known: string): StackArguments {
  let letters = "";
  let position: Bytes | undefined;
  let next = 0;
  while (/^[-+]./.test(args[next] ?? "")) {
    const word = args[next++];
    if (word === "--") break;
    if (/^[-+]\d+$/.test(word)) position = word;
    else if (word.length === 2 && word[0] === "-" && known.includes(word[1])) letters += word[1];
    else throw new UsageFailure(`${word}: invalid number`);
  }
  return { letters, position, operands: args.slice(next) };
}

function stackOf({ state }: Shell): Bytes[] {
  return [state.cwd, ...state.directories];
}

function indexOf(stack: readonly Bytes[], position: Bytes, shown = position): number {
  const count = Number(position.slice(1));
  if (count < stack.length) return position[0] === "+" ? count : stack.length - 1 - count;
  throw new Failure(stack.length === 1 ? "directory stack empty" : `${shown}: directory stack index out of range`);
}

export function dirs(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { letters, position, operands } = parse(args, "clpv");
  if (operands.length > 0 && !args.includes("--")) throw new UsageFailure(`${operands[0]}: invalid option`);
  if (letters.includes("c")) {
    shell.state.directories = [];
    return 0;
  }
  const entries = stackOf(shell).map((path, index) => {
    const shown = letters.includes("l") ? path : abbreviateHome(shell.state, path);
    return letters.includes("v") ? `${String(index).padStart(2)}  ${shown}` : shown;
  });
  if (position) return printLines(shell, [entries[indexOf(entries, position, position.slice(1))]]);
  return printLines(shell, /[pv]/.test(letters) ? entries : [entries.join(" ")]);
}

/** Makes `stack` the stack. With `moves`, its top becomes the cwd; otherwise the cwd stays in its place. */
async function setStack(shell: Shell, [top, ...rest]: readonly Bytes[], moves: boolean): Promise<void> {
  if (moves) await changeDirectory(shell, top, shell.state.options.physical);
  shell.state.directories = rest.map(detach);
}

export async function pushd(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { letters, position, operands } = parse(args, "n");
  const moves = letters === "";
  const stack = stackOf(shell);
  const [cwd, ...rest] = stack;
  if (operands.length > 1) throw new Failure("too many arguments");
  if (position) {
    const index = indexOf(stack, position);
    await setStack(shell, [...stack.slice(index), ...stack.slice(0, index)], moves);
  } else if (operands.length === 0) {
    if (moves && rest.length === 0) throw new Failure("no other directory");
    if (moves) await setStack(shell, [rest[0], cwd, ...rest.slice(1)], true);
  } else {
    const path = operands[0] === "-" ? shell.state.variables.text("OLDPWD") : operands[0];
    if (path === undefined) throw new Failure("OLDPWD not set");
    await setStack(shell, moves ? [path, ...stack] : [cwd, path, ...rest], moves);
    if (operands[0] === "-") await printLines(shell, [path]);
    return dirs(shell, []);
  }
  return moves ? dirs(shell, []) : 0;
}

export async function popd(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { letters, position, operands } = parse(args, "n");
  if (operands.length > 0 && !args.includes("--")) throw new UsageFailure(`${operands[0]}: invalid argument`);
  const stack = stackOf(shell);
  if (stack.length === 1) throw new Failure("directory stack empty");
  const index = indexOf(stack, position ?? "+0");
  await setStack(shell, stack.toSpliced(letters === "" ? index : Math.max(1, index), 1), letters === "" && index === 0);
  return dirs(shell, []);
}
