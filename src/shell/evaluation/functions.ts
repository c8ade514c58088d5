import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import type { Command, FunctionDefinition } from "../../syntax/ast.ts";
import { detachTree, isName, printFunction } from "../../syntax/index.ts";
import { smallNatural } from "../arithmetic/integer.ts";
import { SPECIAL_BUILTINS } from "../builtins/lookup.ts";
import { Exit, FatalError, notIdentifier, ShellError } from "../errors.ts";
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

export function compileBody(name: Bytes, body: Command): Pick<ShellFunction, "body" | "run" | "length"> {
  const length = printFunction(name, body).length * WEIGHT_PER_CHARACTER;
  if (length < HEAVY_FUNCTION) detachTree(body);
  return { body, run: compileCommand(body, 0), length };
}

export function compileDefinition({ name, body, line }: FunctionDefinition, marks = 0): Runner {
  const { run, length } = compileBody(name, body);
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
  const { state, process, loopDepth } = shell;
  const { variables, params, optionsToRestore, optionOffset } = state;
  process.budget.countCommand();
  checkNesting(shell, argv[0]);
  const args = argv.slice(1);
  // The frame keeps the arguments, even once `set` has replaced them.
  const own = Positionals.of(state.system.memory, args).retain();
  // The callers' list lives as long as the call does, so it gets the copies too.
  for (let at = 0; at < args.length; at++) (argv as Bytes[])[at + 1] = args[at];
  const hidden = state.traps.size > 0 ? hideTraps(shell, CALLER_TRAPS, definition.attributes) : undefined;
  variables.enterScope();
  variables.claimScope();
  state.params = own;
  state.optionsToRestore = undefined;
  state.functionLevel++;
  shell.loopDepth = 0;
  const frame = { caller: state.frame, name: argv[0], source: definition.source, callLine: state.line, args };
  const body = (): Maybe<number> => {
    if (bindings.length > 0) bind(shell, bindings);
    state.line = definition.line;
    return state.traps.size > 0 ? andThen(runTrap(shell, "DEBUG"), () => definition.run(shell)) : definition.run(shell);
  };
  return runInFrame(shell, frame, definition.sourced, body, () => {
    shell.loopDepth = loopDepth;
    state.functionLevel--;
    own.release();
    if (state.optionsToRestore) state.restoreSetOptions(state.optionsToRestore);
    state.optionsToRestore = optionsToRestore;
    state.takeParams(params);
    const hadOwnOptind = optionOffset !== 0 && variables.find("OPTIND")?.depth === variables.depth;
    variables.leaveScope();
    if (hadOwnOptind) state.optionOffset = optionOffset;
    hidden?.();
  });
}

function checkNesting({ state }: Shell, name: Bytes): void {
  if (state.functionLevel === 0) return;
  const limit = smallNatural(state.variables.text("FUNCNEST") ?? "");
  if (limit > 0 && state.functionLevel >= limit) {
    throw new ShellError(`${name}: maximum function nesting level exceeded (${limit})`);
  }
}

/** Runs a function's body or a sourced file, which `return` leaves. `leave` is called however it ends. */
export function runInFrame(
  shell: Shell,
  frame: Frame,
  isSourced: boolean,
  body: () => Maybe<number>,
  leave: () => void,
): Maybe<number> {
  const { state, process, sourced } = shell;
  state.frame = frame;
  shell.sourced = isSourced;
  process.depth++;
  return shell.protect(
    () => {
      process.budget.checkDepth(process.depth);
      const status = attempt(
        () => shell.withStack(body),
        (error) => exitInFrame(shell, error),
      );
      return typeof status === "number" ? endFrame(shell, status) : status.then((late) => endFrame(shell, late));
    },
    () => {
      process.depth--;
      state.frame = frame.caller;
      state.line = frame.callLine;
      shell.sourced = sourced;
      leave();
    },
  );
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
