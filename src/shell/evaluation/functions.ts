import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import type { Command, FunctionDefinition } from "../../syntax/ast.ts";
import { detachTree, isName } from "../../syntax/index.ts";
import { smallNatural } from "../arithmetic/integer.ts";
import { SPECIAL_BUILTINS } from "../builtins/lookup.ts";
import { Exit, FatalError, notIdentifier, ShellError } from "../errors.ts";
import { andThenWith } from "../expansion/context.ts";
import type { Options } from "../state/options.ts";
import { Positionals } from "../state/positionals.ts";
import type { Frame, ShellFunction } from "../state/state.ts";
import { EXPORTED, READONLY, TRACED } from "../state/variable.ts";
import { type Bindings, bind } from "./assignments.ts";
import { compileCommand } from "./lazy-command.ts";
import { runExitTrap } from "./life.ts";
import type { Runner, Shell } from "./shell.ts";
import { isPassedOn, runTrap } from "./traps.ts";

/** A tree and its closures take several times the room of their text. */
const WEIGHT_PER_CHARACTER = 16;
/** A heavier function may keep its script alive: copying its tree would hold up the event loop. */
const HEAVY_FUNCTION = 2 ** 20;
const CALLER_TRAPS = ["DEBUG", "RETURN", "ERR"];

/** `size` is that of its text. */
export function compileBody(body: Command, size: number): Pick<ShellFunction, "body" | "run" | "length"> {
  const length = size * WEIGHT_PER_CHARACTER;
  if (length < HEAVY_FUNCTION) detachTree(body);
  return { body, run: compileCommand(body, 0), length };
}

export function compileDefinition({ name, body, size, line }: FunctionDefinition, marks = 0): Runner {
  const { run, length } = compileBody(body, size);
  return (shell) => {
    const { state, sourced } = shell;
    state.line = line;
    if (state.options.posix && (SPECIAL_BUILTINS.has(name) || !isName(name))) {
      throw new Exit(shell.fail(isName(name) ? `\`${name}': is a special builtin` : notIdentifier(name), 2));
    }
    if (/[$`'"\\]/.test(name)) return shell.fail(notIdentifier(name));
    const attributes = (state.functions.get(name)?.attributes ?? 0) | (state.options.allexport ? EXPORTED : marks);
    if (attributes & READONLY) return shell.fail(`${name}: readonly function`);
    const source = state.frame?.source ?? (state.invocation === "c" || marks & EXPORTED ? "environment" : "main");
    state.functions.set(name, { body, run, length, source, line, sourced, attributes });
    return 0;
  };
}

export function callFunction(
  shell: Shell,
  definition: ShellFunction,
  argv: readonly Bytes[],
  bindings: Bindings,
): Maybe<number> {
  shell.process.budget.countCommand();
  checkNesting(shell, argv[0]);
  const { state } = shell;
  const args = argv.slice(1);
  const call = new FunctionCall(shell, definition, args, bindings);
  // The callers' list lives as long as the call does, so it gets the copies too.
  for (let at = 0; at < args.length; at++) (argv as Bytes[])[at + 1] = args[at];
  const frame = { caller: state.frame, name: argv[0], source: definition.source, callLine: state.line, args };
  return runInFrame(shell, frame, definition.sourced, call);
}

/** A function's body or a sourced file. */
export interface Callee {
  run(): Maybe<number>;
  /** Called however it ends. */
  leave(): void;
}

/** Making one enters the function's scope. It remembers what the caller gets back. */
class FunctionCall implements Callee {
  readonly #shell: Shell;
  readonly #definition: ShellFunction;
  readonly #bindings: Bindings;
  /** The frame keeps the arguments, even once `set` has replaced them. */
  readonly #args: Positionals;
  readonly #params: Positionals;
  readonly #loopDepth: number;
  readonly #optionOffset: number;
  readonly #optionsToRestore: Options | undefined;
  readonly #restoreTraps: (() => void) | undefined;

  constructor(shell: Shell, definition: ShellFunction, args: Bytes[], bindings: Bindings) {
    const { state } = shell;
    this.#shell = shell;
    this.#definition = definition;
    this.#bindings = bindings;
    this.#args = Positionals.of(state.system.memory, args).retain();
    this.#params = state.params;
    this.#loopDepth = shell.loopDepth;
    this.#optionOffset = state.optionOffset;
    this.#optionsToRestore = state.optionsToRestore;
    this.#restoreTraps = state.traps.size > 0 ? hideTraps(shell, CALLER_TRAPS, definition.attributes) : undefined;
    state.variables.enterScope();
    state.variables.claimScope();
    state.params = this.#args;
    state.optionsToRestore = undefined;
    state.functionLevel++;
    shell.loopDepth = 0;
  }

  run(): Maybe<number> {
    const shell = this.#shell;
    const { line, run } = this.#definition;
    if (this.#bindings.length > 0) bind(shell, this.#bindings);
    shell.state.line = line;
    return shell.state.traps.size > 0 ? andThenWith(shell, runTrap(shell, "DEBUG"), run) : run(shell);
  }

  leave(): void {
    const { state } = this.#shell;
    const { variables } = state;
    this.#shell.loopDepth = this.#loopDepth;
    state.functionLevel--;
    this.#args.release();
    if (state.optionsToRestore) state.restoreSetOptions(state.optionsToRestore);
    state.optionsToRestore = this.#optionsToRestore;
    state.takeParams(this.#params);
    const hadOwnOptind = this.#optionOffset !== 0 && variables.find("OPTIND")?.depth === variables.depth;
    variables.leaveScope();
    if (hadOwnOptind) state.optionOffset = this.#optionOffset;
    this.#restoreTraps?.();
  }
}

function checkNesting({ state }: Shell, name: Bytes): void {
  if (state.functionLevel === 0) return;
  const limit = smallNatural(state.variables.text("FUNCNEST") ?? "");
  if (limit > 0 && state.functionLevel >= limit) {
    throw new ShellError(`${name}: maximum function nesting level exceeded (${limit})`);
  }
}

/** Runs the callee in a frame of its own, which `return` leaves. */
export function runInFrame(shell: Shell, frame: Frame, isSourced: boolean, callee: Callee): Maybe<number> {
  const { state, process, sourced } = shell;
  state.frame = frame;
  shell.sourced = isSourced;
  process.depth++;
  let outcome: Maybe<number>;
  try {
    process.budget.checkDepth(process.depth);
    outcome = shell.needsFreshStack ? shell.withStack(callee.run.bind(callee)) : callee.run();
  } catch (error) {
    return leaveSlowly(shell, frame, sourced, callee, () => {
      throw error;
    });
  }
  if (typeof outcome !== "number" || state.traps.size > 0) {
    return leaveSlowly(shell, frame, sourced, callee, () => outcome);
  }
  const status = takeReturn(shell, outcome);
  leaveFrame(shell, frame, sourced, callee);
  return status;
}

/** After a body that has thrown or blocked, or where there may be a RETURN trap. */
function leaveSlowly(
  shell: Shell,
  frame: Frame,
  wasSourced: boolean,
  callee: Callee,
  outcome: () => Maybe<number>,
): Maybe<number> {
  return shell.protect(
    () =>
      andThenWith(
        shell,
        attempt(outcome, (error) => exitInFrame(shell, error)),
        endFrame,
      ),
    () => leaveFrame(shell, frame, wasSourced, callee),
  );
}

function leaveFrame(shell: Shell, frame: Frame, wasSourced: boolean, callee: Callee): void {
  shell.process.depth--;
  shell.state.frame = frame.caller;
  shell.state.line = frame.callLine;
  shell.sourced = wasSourced;
  callee.leave();
}

/** Under errexit, a fatal error ends the shell where it stands, so the EXIT trap sees the frame and its locals. */
function exitInFrame(shell: Shell, error: unknown): Maybe<never> {
  if (error instanceof Exit) error.frame ??= shell.state.frame;
  if (!(error instanceof FatalError && shell.state.options.errexit)) throw error;
  shell.report(error);
  return andThen(runExitTrap(shell, error.status), (status) => {
    throw new Exit(status);
  });
}

function endFrame(shell: Shell, result: number): Maybe<number> {
  const status = takeReturn(shell, result);
  return shell.state.traps.size === 0 ? status : andThen(runTrap(shell, "RETURN"), () => takeReturn(shell, status));
}

function takeReturn(shell: Shell, status: number): number {
  if (shell.jump !== "return") return status;
  shell.jump = undefined;
  return shell.jumpArgument;
}

/** Takes away the traps that a callee does not inherit. What comes back restores those that it has not set anew. */
export function hideTraps(shell: Shell, names: readonly Bytes[], attributes = 0): () => void {
  const { traps } = shell.state;
  const isInherited = (name: Bytes): boolean =>
    isPassedOn(shell, name) || (name !== "ERR" && (attributes & TRACED) !== 0);
  const hidden = traps.entries().filter(([name]) => names.includes(name) && !isInherited(name));
  for (const [name] of hidden) traps.delete(name);
  const { trapsAreInherited } = shell;
  return () => {
    if (trapsAreInherited !== shell.trapsAreInherited) return;
    for (const [name, action] of hidden) if (traps.get(name) === undefined) traps.set(name, action);
  };
}
