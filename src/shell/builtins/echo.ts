import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { andThen } from "../../base/maybe.ts";
import { expandEscapesInPieces } from "../../format/escapes.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Shell } from "../evaluation/shell.ts";
import { BATCH_SIZE, joinInBatches } from "../expansion/batches.ts";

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
  if (escapes || args.length > BATCH_SIZE) {
    const pieces = piecesOf(args.slice(first), escapes, ending, shell.state.utf8);
    return andThen(joinInBatches(shell, pieces), (text) => shell.print(text));
  }
  let output = args[first] ?? "";
  for (let at = first + 1; at < args.length; at++) output += ` ${args[at]}`;
  shell.state.system.memory.require(output.length);
  if (output.length < CHUNK_SIZE) return shell.print(output + ending);
  // Joined to its ending, all of a large value would be copied.
  return andThen(shell.print(output), (status) => status || shell.print(ending));
}

function* piecesOf(words: readonly Bytes[], escapes: boolean, ending: Bytes, utf8: boolean): Iterable<Bytes> {
  for (let at = 0; at < words.length; at++) {
    if (at > 0) yield " ";
    if (!escapes || !words[at].includes("\\")) yield words[at];
    else {
      for (const { text, stopped } of expandEscapesInPieces(words[at], "echo", utf8)) {
        yield text;
        if (stopped) return;
      }
    }
  }
  yield ending;
}
