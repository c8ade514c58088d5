import type { Bytes } from "../../base/bytes.ts";
import { andThen, Condition, giveAfter, type Maybe } from "../../base/maybe.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Signal } from "../../kernel/signals.ts";
import type { Guard } from "../../kernel/system.ts";
import { PatternCache } from "../../pattern/cache.ts";
import type { Command, CommandSubstitution, DeferredSubstitution, ProcessSubstitution } from "../../syntax/ast.ts";
import { type Expression, parseExpression } from "../arithmetic/parse.ts";
import { ShellError } from "../errors.ts";
import { BATCH_WORK } from "../expansion/batches.ts";
import type { Context } from "../expansion/context.ts";
import { oneLevelDeeper } from "../expansion/context.ts";
import { DEFAULT_SEPARATORS, Separators } from "../expansion/separators.ts";
import { WORDS } from "../expansion/word.ts";
import type { ShellJob, ShellState } from "../state/state.ts";
import type { Origin } from "./script.ts";

/** Compiled code. It gives an exit status, and a promise only when it had to block. */
export type Runner = (shell: Shell) => Maybe<number>;

/** Commands nest in commands, traps and words. The inner parts of the interpreter call the outer ones through this. */
export interface Evaluator {
  compileCommand(command: Command, nesting: number): Runner;
  interpret(shell: Shell, source: Bytes, origin: Origin): Maybe<number>;
  captureOutput(shell: Shell, substitution: CommandSubstitution | DeferredSubstitution): Maybe<Bytes>;
  openPipeTo(shell: Shell, substitution: ProcessSubstitution): Bytes;
}

/** Calls, forks and nested commands move to a fresh JavaScript stack once in this many levels. */
export const LEVELS_PER_STACK = 16;
const WORK_PER_FORK = 16;

/** A running shell or subshell: a state, the process that it runs in, and where control is. */
export class Shell implements Context {
  readonly interpreter: Evaluator;
  readonly state: ShellState;
  readonly process: Process;
  readonly words = WORDS;
  /** The shell that `$$` names. */
  readonly root: Shell;
  /** The shell that forked this one. */
  readonly parent: Shell | undefined;
  /** What a background job does not get to read. */
  readonly originalStdin: OpenFile | undefined;

  /** Set by the builtin of that name. Lists and loops see it and unwind, which is cheaper than throwing. */
  jump: "break" | "continue" | "return" | undefined;
  /** How many loops to leave, or the status to return. */
  jumpArgument = 0;
  loopDepth = 0;
  /** Turns of all its loops so far. */
  turns = 0;
  /** How much longer its loops may wait for the reader of their output. */
  patienceMs = 1000;
  /** Inside a condition, a failure neither ends the shell nor runs the ERR trap. */
  inCondition = false;
  /** The last command that this shell will run. A program there takes its place, as if by `exec`. */
  finalCommand: Command | undefined;
  /** Told when that command is under way, and given its process if it is a program. */
  onFinalCommand: ((program?: Process) => void) | undefined;
  /** Whether messages name the shell and the line. They do not where it stands for a program such as `/bin/echo`. */
  locatesMessages = true;

  arithmeticDepth = 0;
  /** How often xtrace repeats the first character of PS4. */
  traceLevel = 1;
  /** Of the last command substitution in the command that is being expanded. */
  substitutionStatus: number | undefined;
  /** The descriptors of process substitutions, which close when their command ends. */
  readonly substitutionFds: number[] = [];
  /** Compiled substitutions, kept on the root. */
  compiled: WeakMap<object, Runner> | undefined;
  #expressions: PatternCache<Expression> | undefined;

  /** A subshell lists the traps of its parent until it sets one, but does not run them. */
  trapsAreInherited = false;
  /** The EXIT trap has begun. */
  isExiting = false;
  /** `$?` as the EXIT trap began, which a bare `exit` there keeps. */
  exitStatus = 0;
  /** The traps that are running, innermost last. */
  runningTraps: readonly Bytes[] = [];
  /** Trapped signals wait here for the present command to end. */
  pendingSignals: Signal[] | undefined;
  readonly signalled = new Condition();
  /** The parent's jobs, which a subshell can list but not wait for. */
  inheritedJobs: readonly ShellJob[] = [];
  /** Back-pressure on a message, which is waited for before the next command. */
  pendingWrite: Promise<void> | undefined;

  /** The guard for the script's own code. */
  readonly #guard: Guard | undefined;
  #sourced = false;
  #separators = DEFAULT_SEPARATORS;

  constructor(interpreter: Evaluator, state: ShellState, process: Process, parent?: Shell) {
    this.interpreter = interpreter;
    this.state = state;
    this.process = process;
    this.parent = parent;
    this.root = parent?.root ?? this;
    this.#guard = parent ? parent.#guard : process.guard;
    this.originalStdin = parent ? parent.originalStdin : process.fds.find(0);
  }

  /** Whether the running code comes from a sourced file, which has a guard of its own. */
  get sourced(): boolean {
    return this.#sourced;
  }

  set sourced(sourced: boolean) {
    if (sourced !== this.#sourced) this.process.guard = sourced ? this.#guard?.forSourcedCode() : this.#guard;
    this.#sourced = sourced;
  }

  get isSubshell(): boolean {
    return this.root !== this;
  }

  /**
   * Whether a subshell has nothing to do after `command`, not even a trap. It then has no use for the descriptors that
   * the command's redirections displace, which `$(server >/dev/null &)` would wait for.
   */
  endsWith(command: Command): boolean {
    return this.finalCommand === command && this.isSubshell && (this.trapsAreInherited || this.state.traps.size === 0);
  }

  /** The caller must go on to `runSubshell`, which is what ends it. */
  fork(): Shell {
    this.process.budget.spend(WORK_PER_FORK);
    const process = this.process.fork();
    const child = new Shell(this.interpreter, this.state.copy(), process, this);
    child.state.ownPid = process.pid;
    child.state.subshellLevel++;
    child.state.random = undefined;
    child.state.jobs = [];
    child.inheritedJobs = this.state.jobs.length > 0 ? this.state.jobs : this.inheritedJobs;
    child.loopDepth = this.loopDepth;
    child.inCondition = this.inCondition;
    child.#sourced = this.#sourced;
    child.traceLevel = this.traceLevel;
    child.trapsAreInherited = this.state.traps.size > 0;
    child.runningTraps = this.runningTraps;
    child.#separators = this.#separators;
    return child;
  }

  /** Runs a function, `eval` or `source` one level deeper. */
  descend(body: () => Maybe<number>): Maybe<number> {
    return oneLevelDeeper(this, () => this.withStack(body));
  }

  get needsFreshStack(): boolean {
    return this.process.depth % LEVELS_PER_STACK === LEVELS_PER_STACK - 1;
  }

  withStack(body: () => Maybe<number>): Maybe<number> {
    if (!this.needsFreshStack) return body();
    // On the way down a recursion no command ends, so nothing else would tick.
    return Promise.resolve(this.process.tick(BATCH_WORK)).then(body);
  }

  get separators(): Separators {
    const { ifs } = this.state;
    if (ifs === DEFAULT_SEPARATORS.ifs) return DEFAULT_SEPARATORS;
    if (ifs !== this.#separators.ifs) this.#separators = new Separators(ifs, this.state.utf8);
    return this.#separators;
  }

  expressionOf(text: Bytes): Expression {
    const { root } = this;
    root.#expressions ??= new PatternCache((source) =>
      parseExpression(source, (depth) => root.process.budget.checkDepth(depth)),
    );
    return root.#expressions.get(text);
  }

  captureOutput(substitution: CommandSubstitution | DeferredSubstitution): Maybe<Bytes> {
    return this.interpreter.captureOutput(this, substitution);
  }

  openPipeTo(substitution: ProcessSubstitution): Bytes {
    return this.interpreter.openPipeTo(this, substitution);
  }

  /** Writes to stdout, and gives the status of success. */
  print(text: Bytes): Maybe<number> {
    const blocked = text === "" ? undefined : this.process.write(1, text);
    return blocked ? giveAfter(blocked, 0) : 0;
  }

  /** The file that the running code came from, as messages name it. */
  get sourceName(): Bytes {
    return this.state.frame?.source || this.state.name;
  }

  /** `bash: line N: message`, with no newline. */
  locate(message: Bytes): Bytes {
    const { line, options } = this.state;
    return this.locatesMessages
      ? `${this.sourceName}:${options.gnu_errfmt ? "" : " line "}${line}: ${message}`
      : message;
  }

  warn(message: Bytes): void {
    this.printError(`${this.locate(message)}\n`);
  }

  /** Warns, and gives the status of a failure. */
  fail(message: Bytes, status = 1): number {
    this.warn(message);
    return status;
  }

  /** A write takes all its data at once, so only the waiting is put off. */
  printError(text: Bytes): void {
    const blocked = this.process.printError(text);
    // Whatever stopped the write stops the next tick as well.
    if (blocked) this.pendingWrite = blocked.catch(() => undefined);
  }

  /** A tick for a long loop that may print messages: it waits for the last of them too, so that they cannot pile up. */
  pace(): Maybe<void> {
    const { pendingWrite } = this;
    this.pendingWrite = undefined;
    return andThen(pendingWrite, () => this.process.tick());
  }

  /** Prints a shell error, once, while the redirections and the function that it arose in still hold. */
  report(error: unknown): void {
    if (!(error instanceof ShellError) || error.message === "") return;
    this.warn(error.message);
    error.message = "";
  }

  /** try … finally, which reports an error before it cleans up. */
  protect(body: () => Maybe<number>, cleanUp: () => void): Maybe<number> {
    let status: Maybe<number>;
    try {
      status = body();
    } catch (error) {
      this.#unwind(error, cleanUp);
    }
    if (typeof status === "number") {
      cleanUp();
      return status;
    }
    return status.then(
      (late) => {
        cleanUp();
        return late;
      },
      (error: unknown) => this.#unwind(error, cleanUp),
    );
  }

  #unwind(error: unknown, cleanUp: () => void): never {
    try {
      this.report(error);
    } finally {
      cleanUp();
    }
    throw error;
  }
}
