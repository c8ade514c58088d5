import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Command, Word } from "../../syntax/ast.ts";
import { compileArithmetic, compileArithmeticText } from "../arithmetic/compile.ts";
import { evaluate } from "../arithmetic/evaluate.ts";
import type { Int } from "../arithmetic/integer.ts";
import { ArithmeticError, AssignmentError } from "../errors.ts";
import { andThenWith } from "../expansion/context.ts";
import { WORDS } from "../expansion/word.ts";
import type { Shell } from "./shell.ts";
import { trace } from "./trace.ts";
import { announce } from "./traps.ts";

/** `((…))`, or one part of `for ((…))`. An error is reported, and gives undefined. */
export function compileComputation(command: Command, word: Word): (shell: Shell) => Maybe<Int | undefined> {
  const heading = `((${word.text}))`;
  const quiet = compileArithmetic(WORDS, word);
  const traced = (shell: Shell): Maybe<Int> =>
    andThen(compileArithmeticText(WORDS, word)(shell), (text) =>
      andThen(trace(shell, `(( ${text} ))`), () => evaluate(shell, text)),
    );
  const fail = (shell: Shell, error: unknown): undefined => void reportArithmetic(shell, "((", error);
  const compute = (shell: Shell): Maybe<Int | undefined> => {
    try {
      const value = shell.state.options.xtrace ? traced(shell) : quiet(shell);
      return typeof value === "object" ? value.catch(fail.bind(undefined, shell)) : value;
    } catch (error) {
      return fail(shell, error);
    }
  };
  return (shell) => {
    const trapped = announce(shell, command, heading);
    return trapped === undefined ? compute(shell) : andThenWith(shell, trapped, compute);
  };
}

/** Where arithmetic is a command of its own, its errors only make that command fail. */
export function reportArithmetic(shell: Shell, commandName: string, error: unknown): number {
  if (error instanceof ArithmeticError) return shell.fail(`${commandName}: ${error.message}`);
  if (error instanceof AssignmentError) return shell.fail(error.message);
  throw error;
}
