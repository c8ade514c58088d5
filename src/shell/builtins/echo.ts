import { expandEscapes } from "../../format/escapes.ts";
import type { Bytes } from "../../kernel/bytes.ts";
import type { Maybe } from "../../kernel/maybe.ts";
import type { Shell } from "../evaluation/shell.ts";

export function echo(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  if (shell.state.isSh)
    return args[0] === "-n" ? printWords(shell, args, 1, true, "") : printWords(shell, args, 0, true, "\n");
  const { xpg_echo, posix } = shell.state.options;
  let escapes = xpg_echo;
  let ending = "\n";
  let first = 0;
  for (
    ;
    first < args.length && args[first][0] === "-" && /^-[neE]+$/.test(args[first]) && !(posix && xpg_echo);
    first++
  ) {
    for (const letter of args[first].slice(1)) {
      if (letter === "n") ending = "";
      else escapes = letter === "e";
    }
  }
  return printWords(shell, args, first, escapes, ending);
}

function printWords(
  shell: Shell,
  args: readonly Bytes[],
  first: number,
  escapes: boolean,
  ending: Bytes,
): Maybe<number> {
  let output = "";
  for (let at = first; at < args.length; at++) {
    if (at > first) output += " ";
    const expanded = escapes ? expandEscapes(args[at], "echo", shell.state.utf8) : undefined;
    output += expanded ? expanded.text : args[at];
    if (expanded?.stopped) return shell.print(output);
  }
  shell.state.system.memory.require(output.length);
  return shell.print(output + ending);
}
