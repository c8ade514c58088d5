import type { Bytes } from "../../kernel/bytes.ts";
import { andThen, each, type Maybe } from "../../kernel/maybe.ts";
import type { Argument, SimpleCommand } from "../../syntax/ast.ts";
import { expandBraces } from "../../syntax/index.ts";
import type { ArrayArguments } from "../builtins/builtin.ts";
import { SPECIAL_BUILTINS } from "../builtins/table.ts";
import { Exit } from "../errors.ts";
import { type ArrayLiteral, compileArrayLiteral } from "../expansion/array-literal.ts";
import { compileFields, concatenate, type FieldExpander } from "../expansion/fields.ts";
import { compileString } from "../expansion/word.ts";
import { type Bindings, compileAssignment, compileBindings, NO_BINDINGS } from "./assignments.ts";
import { consultGuard, invoke } from "./invoke.ts";
import { compileRedirects } from "./redirect.ts";
import type { Runner, Shell } from "./shell.ts";
import { traceWords } from "./trace.ts";
import { announce } from "./traps.ts";

const TAKES_ARRAYS = new Set(["declare", "typeset", "local", "export", "readonly"]);

export function compileSimple(command: SimpleCommand): Runner {
  const { words, assignments, redirects } = command;
  const redirect = redirects.length > 0 ? compileRedirects(redirects) : undefined;
  const bindingsIn = words.length > 0 && assignments.length > 0 ? compileBindings(assignments) : undefined;
  const arrays = arrayArguments(words);
  const argvIn = concatenate(words.map((word) => compileArgument(word, arrays)));
  let assigners: ((shell: Shell) => Maybe<void>)[] | undefined;

  const assignOnly = (shell: Shell): Maybe<number> => {
    assigners ??= assignments.map(compileAssignment);
    const assigned = assigners.length === 1 ? assigners[0](shell) : each(assigners, (assign) => assign(shell));
    return assigned ? assigned.then(() => finishAssigning(shell)) : finishAssigning(shell);
  };
  const finishAssigning = (shell: Shell): Maybe<number> => {
    shell.state.lastArgument = "";
    return redirect ? redirect(shell, () => shell.substitutionStatus ?? 0) : (shell.substitutionStatus ?? 0);
  };

  const perform = (shell: Shell, argv: Bytes[], bindings: Bindings): Maybe<number> => {
    const { state } = shell;
    const isFinal = shell.finalCommand === command;
    if (!redirect) return invoke(shell, argv, bindings, isFinal, arrays);
    let started = false;
    const body = (): Maybe<number> => {
      started = true;
      return invoke(shell, argv, bindings, isFinal, arrays);
    };
    return andThen(redirect(shell, body, isBareExec(shell, argv)), (status) => {
      if (!started && state.options.posix && SPECIAL_BUILTINS.has(argv[0])) throw new Exit(status);
      return status;
    });
  };
  const prepare = (shell: Shell, argv: Bytes[]): Maybe<number> =>
    andThen(bindingsIn ? bindingsIn(shell) : NO_BINDINGS, (bindings) =>
      andThen(traceWords(shell, argv), () => {
        const verdict = shell.state.functions.get(argv[0]) ? undefined : consultGuard(shell, argv, bindings);
        return andThen(verdict, () => perform(shell, argv, bindings));
      }),
    );
  const execute = (shell: Shell, argv: Bytes[]): Maybe<number> => {
    if (argv.length === 0) return assignOnly(shell);
    const { state, process } = shell;
    const isBare = !bindingsIn && !process.guard && !state.options.xtrace;
    const status = isBare ? perform(shell, argv, NO_BINDINGS) : prepare(shell, argv);
    const word = argv[argv.length - 1];
    const last = arrays?.has(word) ? word.slice(0, word.search(/\+?=/)) : word;
    if (typeof status !== "number") return finishLate(shell, last, status);
    state.lastArgument = last;
    return status;
  };

  const run: Runner = (shell) => {
    shell.substitutionStatus = undefined;
    if (words.length === 0) return assignOnly(shell);
    const argv = argvIn(shell);
    return Array.isArray(argv) ? execute(shell, argv) : argv.then((late) => execute(shell, late));
  };
  return (shell) => {
    // The parent of a pipeline has announced its stages.
    const isAnnounced = shell.finalCommand === command && shell.state.command === command;
    const trapped = isAnnounced ? undefined : announce(shell, command);
    return trapped ? trapped.then(() => (shell.jump ? 0 : run(shell))) : run(shell);
  };
}

function finishLate(shell: Shell, lastArgument: Bytes, blocked: Promise<number>): Promise<number> {
  return blocked.then((status) => {
    shell.state.lastArgument = lastArgument;
    return status;
  });
}

/** `exec` with no command keeps its redirections. */
function isBareExec({ state }: Shell, argv: readonly Bytes[]): boolean {
  if (argv.length > 3 || state.functions.get(argv[0])) return false;
  const [name, ...rest] = argv[0] === "command" ? argv.slice(1) : argv;
  return name === "exec" && rest.every((word) => word === "--");
}

/** `declare a=(…)` gets the text as written for its argument, and finds the list under that text. */
function arrayArguments(words: readonly Argument[]): ArrayArguments | undefined {
  if (!TAKES_ARRAYS.has(words[0]?.text)) return undefined;
  const arrays = new Map<Bytes, ArrayLiteral>();
  for (const { text, assignment } of words) {
    if (Array.isArray(assignment?.value)) arrays.set(text, compileArrayLiteral(assignment.value));
  }
  return arrays.size > 0 ? arrays : undefined;
}

/** An argument of `declare` that looks like an assignment is not split or globbed. */
function compileArgument(word: Argument, arrays: ArrayArguments | undefined): FieldExpander {
  if (arrays?.has(word.text)) return (_, fields) => void fields.push(word.text);
  if (!word.assignment || expandBraces(word)) return compileFields(word);
  const textIn = compileString(word);
  return (context, fields) => andThen(textIn(context), (text) => void fields.push(text));
}
