import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import type { Argument, Assignment, Redirect, SimpleCommand, Word } from "../../syntax/ast.ts";
import { expandBraces } from "../../syntax/index.ts";
import type { ArrayArguments } from "../builtins/builtin.ts";
import { findBuiltin, SPECIAL_BUILTINS } from "../builtins/lookup.ts";
import { Exit, ShellError } from "../errors.ts";
import { type ArrayLiteral, compileArrayLiteral } from "../expansion/array-literal.ts";
import { andThenWith, type Expander } from "../expansion/context.ts";
import { compileFields, compileWords, type FieldExpander } from "../expansion/fields.ts";
import { runEach, Sequence } from "../expansion/sequence.ts";
import { compileValue } from "../expansion/word.ts";
import type { ShellState } from "../state/state.ts";
import { type Bindings, compileAssignment, compileBindings, NO_BINDINGS } from "./assignments.ts";
import { consultGuard, findFunction, invoke } from "./invoke.ts";
import { awaitSubshell, statusOfError } from "./life.ts";
import { compileRedirects, mayLeaveTrace, type Redirector } from "./redirect.ts";
import type { Runner, Shell } from "./shell.ts";
import { traceWords } from "./trace.ts";
import { announce } from "./traps.ts";

const TAKES_ARRAYS = new Set(["declare", "typeset", "local", "export", "readonly"]);

export function compileSimple(command: SimpleCommand): Runner {
  const plain = new Execution(command, command);
  let withKeywords: Execution | undefined;
  const run: Runner = (shell) => {
    shell.substitutionStatus = undefined;
    if (!shell.state.options.keyword) return plain.run(shell);
    withKeywords ??= new Execution(hoistAssignments(command), command);
    return withKeywords.run(shell);
  };
  return (shell) => {
    // The parent of a pipeline or a job has announced its commands.
    const isAnnounced = shell.finalCommand === command && shell.state.command === command;
    const verdict = isAnnounced ? undefined : announce(shell, command);
    return verdict === undefined ? run(shell) : runUnlessStopped(shell, verdict, run);
  };
}

function runUnlessStopped(shell: Shell, trapped: Maybe<number>, run: Runner): Maybe<number> {
  return andThen(trapped, (verdict) => (shell.jump || (verdict && shell.state.options.extdebug) ? 0 : run(shell)));
}

/** `set -k` makes an assignment of every word that looks like one. */
function hoistAssignments(command: SimpleCommand): SimpleCommand {
  const words: Argument[] = [];
  const assignments = [...command.assignments];
  for (const word of command.words) {
    const [first, ...rest] = word.parts;
    const [, name, start] = (first?.type === "literal" && /^([A-Za-z_]\w*)=(.*)/s.exec(first.value)) || [];
    const value: Word = { text: word.text, parts: [{ type: "literal", value: start }, ...rest] };
    if (name === undefined) words.push(word);
    else assignments.push({ text: word.text, name, append: false, value });
  }
  return { ...command, words, assignments };
}

class Execution {
  readonly #command: SimpleCommand;
  /** The command as the tree has it. */
  readonly #node: SimpleCommand;
  readonly #arrays: ArrayArguments | undefined;
  readonly #argvIn: Expander<Bytes[]> | undefined;
  readonly #redirect: Redirector | undefined;
  #bindingsIn: ((shell: Shell) => Maybe<Bindings>) | undefined;
  #assigners: Sequence<Assignment, void, Shell> | undefined;
  #leavesTrace: boolean | undefined;

  constructor(command: SimpleCommand, node: SimpleCommand) {
    const { words, redirects } = command;
    const arrays = words.length > 0 ? arrayArguments(words) : undefined;
    this.#command = command;
    this.#node = node;
    this.#arrays = arrays;
    this.#argvIn = words.length > 0 ? compileWords(words, (word) => compileArgument(word, arrays)) : undefined;
    this.#redirect = redirects.length > 0 ? compileRedirects(redirects) : undefined;
  }

  run(shell: Shell): Maybe<number> {
    if (!this.#argvIn) return this.#assign(shell);
    const argv = this.#argvIn(shell);
    return Array.isArray(argv) ? this.#execute(shell, argv) : argv.then(this.#execute.bind(this, shell));
  }

  /** What runs when no word is left after expansion. */
  #assign(shell: Shell): Maybe<number> {
    this.#assigners ??= new Sequence(this.#command.assignments, compileAssignment);
    const blocked = runEach(this.#assigners, shell, undefined);
    return blocked ? blocked.then(this.#finishAssigning.bind(this, shell)) : this.#finishAssigning(shell);
  }

  #finishAssigning(shell: Shell): Maybe<number> {
    shell.state.lastArgument = "";
    return this.#redirect
      ? redirectAlone(shell, this.#redirect, this.#command.redirects)
      : (shell.substitutionStatus ?? 0);
  }

  #execute(shell: Shell, argv: Bytes[]): Maybe<number> {
    if (argv.length === 0) return this.#assign(shell);
    const { state, process } = shell;
    const { assignments } = this.#command;
    if (assignments.length > 0) this.#bindingsIn ??= compileBindings(assignments);
    const bindings = this.#bindingsIn?.(shell) ?? NO_BINDINGS;
    const isBare = !(bindings instanceof Promise || process.guard || state.options.xtrace);
    const status = isBare ? this.#perform(shell, argv, bindings) : this.#performWatched(shell, argv, bindings);
    const word = argv[argv.length - 1];
    const last = this.#arrays?.has(word) ? word.slice(0, word.search(/\+?=/)) : word;
    if (typeof status !== "number") return finishLate(shell, last, status);
    state.lastArgument = last;
    return status;
  }

  #performWatched(shell: Shell, argv: Bytes[], bindings: Maybe<Bindings>): Maybe<number> {
    return andThen(bindings, (bound) =>
      andThen(this.#arrays ? undefined : traceWords(shell, argv), () => {
        const verdict = findFunction(shell.state, argv[0]) ? undefined : consultGuard(shell, argv, bound);
        return andThen(verdict, () => this.#perform(shell, argv, bound));
      }),
    );
  }

  #perform(shell: Shell, argv: Bytes[], bindings: Bindings): Maybe<number> {
    if (this.#redirect) return this.#performRedirected(shell, this.#redirect, argv, bindings);
    return invoke(shell, argv, bindings, shell.finalCommand === this.#node, this.#arrays);
  }

  #performRedirected(shell: Shell, redirect: Redirector, argv: Bytes[], bindings: Bindings): Maybe<number> {
    const isFinal = shell.finalCommand === this.#node;
    const runIn = (host: Shell): Maybe<number> =>
      runRedirected(host, redirect, argv, host.endsWith(this.#node), () =>
        invoke(host, argv, bindings, isFinal, this.#arrays),
      );
    if (isFinal) return runIn(shell);
    this.#leavesTrace ??= this.#command.redirects.some(mayLeaveTrace);
    return this.#leavesTrace && isProgram(shell.state, argv[0])
      ? awaitSubshell(shell, shell.fork(), runIn)
      : runIn(shell);
  }
}

function redirectAlone(shell: Shell, redirect: Redirector, redirects: readonly Redirect[]): Maybe<number> {
  // bash makes these in a subshell, so `{fd}>file` alone leaves neither the variable nor the descriptor.
  const forks = redirects.some(({ variable }) => variable !== undefined);
  if (!forks) return redirect(shell, () => shell.substitutionStatus ?? 0);
  const status = shell.substitutionStatus ?? 0;
  return awaitSubshell(shell, shell.fork(), (child) => redirect(child, () => status));
}

/** bash makes a program's redirections after it has forked, so their faults and assignments stay in that child. */
function isProgram(state: ShellState, name: Bytes): boolean {
  return !findFunction(state, name) && !findBuiltin(state, name);
}

function runRedirected(
  shell: Shell,
  redirect: Redirector,
  argv: Bytes[],
  isLast: boolean,
  run: () => Maybe<number>,
): Maybe<number> {
  const { state } = shell;
  const [name] = argv;
  let started = false;
  const body = (): Maybe<number> => {
    started = true;
    return run();
  };

  const contain = (error: unknown): number => {
    if (started || !(error instanceof ShellError) || !isProgram(state, name)) throw error;
    return statusOfError(shell, error);
  };
  return andThen(
    attempt(() => redirect(shell, body, isLast || isBareExec(shell, argv)), contain),
    (status) => {
      if (!started && state.options.posix && SPECIAL_BUILTINS.has(name)) throw new Exit(status);
      return status;
    },
  );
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
  const textIn = compileValue(word);
  return (context, fields) => andThenWith(fields, textIn(context), addField);
}

function addField(fields: Bytes[], text: Bytes): void {
  fields.push(text);
}
