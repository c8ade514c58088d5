import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Command, List, Pipeline, Statement } from "../../syntax/ast.ts";
import { Sequence } from "../expansion/sequence.ts";
import { compileBackground } from "./background.ts";
import { compileCommand } from "./lazy-command.ts";
import { compileStages } from "./pipeline.ts";
import type { Runner, Shell } from "./shell.ts";
import { timed } from "./time.ts";
import { afterFailure, runPendingTraps, trapFor } from "./traps.ts";

/** `nesting` counts the compound commands around the list. */
export function compileList(list: List, nesting = 0): Runner {
  const compile = (statement: Statement): Runner => {
    const run = compileStatement(statement, nesting);
    return statement.separator === "&" ? compileBackground(statement, run, nesting) : run;
  };
  return list.length === 1 ? compile(list[0]) : inSequence<Statement>(new Sequence(list, compile));
}

function compileStatement({ first, rest }: Statement, nesting: number): Runner {
  const runFirst = compilePipeline(first, nesting);
  if (rest.length === 0) return runFirst;
  const runRest = new Sequence(rest, ({ operator, pipeline }, at) => {
    const plain = compilePipeline(pipeline, nesting);
    const run = at + 1 < rest.length ? asCondition(plain) : plain;
    const needsSuccess = operator === "&&";
    return (shell: Shell, status: number) => ((status === 0) === needsSuccess ? run(shell) : status);
  });
  return inSequence(runRest, asCondition(runFirst));
}

/** Runs each with the status so far, until one breaks, continues or returns. */
function inSequence<Item>(runners: Sequence<Item, number, Shell, number>, first?: Runner): Runner {
  const runFrom = (shell: Shell, from: number, before: number): Maybe<number> => {
    let status = before;
    for (let at = from; at < runners.length && !shell.jump; at++) {
      const result = runners.at(at)(shell, status);
      if (typeof result !== "number") return resume(shell, at + 1, result);
      status = result;
    }
    return status;
  };
  const resume = (shell: Shell, from: number, blocked: Promise<number>): Promise<number> =>
    blocked.then((status) => runFrom(shell, from, status));
  return (shell) => {
    const status = first && !shell.jump ? first(shell) : 0;
    return typeof status === "number" ? runFrom(shell, 0, status) : resume(shell, 0, status);
  };
}

/** For the commands whose failure is being tested. */
export function asCondition(run: Runner): Runner {
  return (shell) => {
    if (shell.inCondition) return run(shell);
    shell.inCondition = true;
    let status: Maybe<number> = 0;
    try {
      status = run(shell);
      return typeof status === "number" ? status : status.finally(endCondition.bind(undefined, shell));
    } finally {
      if (typeof status === "number") endCondition(shell);
    }
  };
}

function endCondition(shell: Shell): void {
  shell.inCondition = false;
}

/** The other compound commands only pass on the status of something inside them, which has been seen to already. */
function hasOwnStatus({ type }: Command): boolean {
  return type === "simple" || type === "subshell" || type === "arithmetic" || type === "conditional";
}

function compilePipeline(pipeline: Pipeline, nesting: number): Runner {
  const { commands, negated } = pipeline;
  const isSingle = commands.length === 1;
  const lone = isSingle ? compileCommand(commands[0], nesting) : undefined;
  const plain = lone ?? compileStages(commands, nesting);
  const run = pipeline.timed ? timed(plain, pipeline.timed) : plain;
  const ownsStatus = commands.length > 1 || (isSingle && hasOwnStatus(commands[0]));
  const negatesInside = commands[0]?.type === "conditional" || commands[0]?.type === "arithmetic";
  const endsInSubshell = !isSingle && commands.at(-1)?.type === "subshell";
  const tested = negated ? asCondition(run) : run;

  const finish = (shell: Shell, result: number, wasTrapped: boolean): Maybe<number> => {
    const { state } = shell;
    const status = negated && shell.jump !== "return" ? Number(result === 0) : result;
    if (isSingle && ownsStatus) state.pipeStatus = negatesInside ? status : result;
    if (shell.jump !== "return") state.status = status;
    if (status === 0 || negated || !ownsStatus || shell.inCondition) return settle(shell, status);
    state.line = commands[commands.length - 1].line;
    return (wasTrapped && endsInSubshell ? settleTwoFailures : settleFailure)(shell, status, wasTrapped);
  };
  const resume = (shell: Shell, blocked: Promise<number>, wasTrapped: boolean): Promise<number> =>
    blocked.then((result) => finish(shell, result, wasTrapped));

  return (shell) => {
    const { options, traps } = shell.state;
    if (options.noexec) return 0;
    const wasTrapped = traps.size > 0 && trapFor(shell, "ERR") !== undefined;
    // A call that only ever meets one kind of function can be inlined.
    const result = lone === tested ? lone(shell) : options.errexit ? tested(shell) : run(shell);
    return typeof result === "number" ? finish(shell, result, wasTrapped) : resume(shell, result, wasTrapped);
  };
}

function settleFailure(shell: Shell, status: number, wasTrapped: boolean): Maybe<number> {
  return andThen(afterFailure(shell, status, wasTrapped), () => settle(shell, status));
}

/** A subshell at the end of a pipeline fails by itself first. */
function settleTwoFailures(shell: Shell, status: number, wasTrapped: boolean): Maybe<number> {
  return andThen(afterFailure(shell, status, wasTrapped), () => settleFailure(shell, status, wasTrapped));
}

/** Between two commands the event loop gets its turn, and trapped signals theirs. */
function settle(shell: Shell, status: number): Maybe<number> {
  const turn = shell.process.tick();
  return turn || shell.pendingSignals || shell.pendingWrite ? catchUp(shell, turn, status) : status;
}

async function catchUp(shell: Shell, turn: Maybe<void>, status: number): Promise<number> {
  const { pendingWrite } = shell;
  shell.pendingWrite = undefined;
  await turn;
  await pendingWrite;
  await runPendingTraps(shell);
  return status;
}
