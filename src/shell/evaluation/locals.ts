import type { Bytes } from "../../base/bytes.ts";
import type { Argument } from "../../syntax/ast.ts";
import { expandBraces, isName } from "../../syntax/index.ts";
import type { Shell } from "./shell.ts";

/** Does what the command would, given its fields, as far as that is simple. Gives how many operands it dealt with. */
export type LocalMaker = (shell: Shell, argv: readonly Bytes[]) => number;

/**
 * Most calls begin with `local a=$1 b`, whose names can be read once. That takes a quarter off a short call.
 * Undefined for any other command.
 */
export function compileLocals(words: readonly Argument[]): LocalMaker | undefined {
  if (words[0].text !== "local" || words.length === 1) return undefined;
  const operands = words.slice(1);
  const names = operands.map(({ text }) => text.split("=", 1)[0]);
  const isOneField = (word: Argument): boolean =>
    word.assignment ? !Array.isArray(word.assignment.value) && !expandBraces(word) : isName(word.text);
  if (!names.every(isName) || !operands.every(isOneField)) return undefined;
  return ({ state }, argv) => {
    const { variables, options } = state;
    const isBuiltin = !state.functions.get("local") && !state.disabledBuiltins;
    if (!isBuiltin || options.allexport || options.localvar_inherit) return 0;
    let count = 0;
    for (const name of names) {
      const text = argv[count + 1];
      if (!variables.addPlainLocal(name, text.length > name.length ? text.slice(name.length + 1) : undefined)) break;
      count++;
    }
    return count;
  };
}
