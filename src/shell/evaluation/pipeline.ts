import { andThen, each, ensure, type Maybe } from "../../base/maybe.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { createPipe } from "../../kernel/pipe.ts";
import type { Command } from "../../syntax/ast.ts";
import { printCommand } from "../../syntax/index.ts";
import { fatalSignalOf, reportDeath } from "./death.ts";
import { compileCommand } from "./lazy-command.ts";
import { runSubshell } from "./life.ts";
import type { Runner, Shell } from "./shell.ts";
import { announce } from "./traps.ts";

export interface Stage {
  readonly command: Command;
  readonly run: Runner;
}

/** All the stages are forked in one step, so there may be no more of them than may run at once. */
export function stagesOf(commands: readonly Command[], nesting: number): (shell: Shell) => readonly Stage[] {
  let stages: Stage[] | undefined;
  return ({ process: { budget } }) => {
    if (commands.length > budget.limits.maxProcesses) budget.exceed("maxProcesses");
    stages ??= commands.map((command) => ({ command, run: compileCommand(command, nesting) }));
    return stages;
  };
}

/** `a | b | c`. All the stages run at once. */
export function compileStages(commands: readonly Command[], nesting: number): Runner {
  if (commands.length === 0) return () => 0;
  const stagesIn = stagesOf(commands, nesting);

  const run = (shell: Shell): Maybe<number> => {
    const { state, process } = shell;
    const stages = stagesIn(shell);
    const { pipefail } = state.options;
    const own = runsLastStage(shell) ? stages.at(-1) : undefined;
    const { children, output } = startStages(shell, own ? stages.slice(0, -1) : stages, own !== undefined, runSubshell);
    const statuses: number[] = [];
    return andThen(own && readingFrom(shell, output, own.run), (ownStatus) => {
      const waited = each(children, (child) =>
        andThen(process.waitFor(child.process), (status) => statuses.push(status)),
      );
      return andThen(waited, () => {
        if (ownStatus !== undefined) statuses.push(ownStatus);
        else reportCrash(shell, children[children.length - 1], commands[commands.length - 1]);
        state.pipeStatus = statuses;
        return pipelineStatus(statuses, pipefail);
      });
    });
  };
  // A stage that this shell runs itself announces itself.
  const forkedIn = (shell: Shell): readonly Stage[] => stagesIn(shell).slice(0, runsLastStage(shell) ? -1 : undefined);
  return (shell) => andThen(announceStages(shell, forkedIn(shell)), () => run(shell));
}

/** As in bash, only the last stage's death is reported. */
function reportCrash(shell: Shell, { process }: Shell, command: Command): void {
  const signal = fatalSignalOf(process);
  if (!signal || signal === "PIPE") return;
  shell.state.line = command.line;
  reportDeath(shell, process.pid, signal, `| ${printCommand(command)}`);
}

function runsLastStage({ state: { options } }: Shell): boolean {
  return options.lastpipe && !options.monitor;
}

/** The DEBUG trap of a simple command runs before the fork. */
export function announceStages(shell: Shell, stages: readonly Stage[]): Maybe<void> {
  return each(stages, ({ command }) => command.type === "simple" && announce(shell, command));
}

export function pipelineStatus(statuses: readonly number[], pipefail: boolean): number {
  return (pipefail ? statuses.findLast((status) => status !== 0) : statuses.at(-1)) ?? 0;
}

/** Forks a shell for each stage and joins them. With `pipesLast`, the caller gets the last one's output to read. */
export function startStages(
  shell: Shell,
  stages: readonly Stage[],
  pipesLast: boolean,
  start: (child: Shell, run: Runner) => Maybe<number>,
): { children: Shell[]; output: OpenFile | undefined } {
  const children: Shell[] = [];
  let output: OpenFile | undefined;
  for (const { command, run } of stages) {
    let child: Shell;
    try {
      child = shell.fork();
    } catch (halt) {
      output?.release();
      throw halt;
    }
    const { fds } = child.process;
    if (output) fds.set(0, output);
    const pipe = children.push(child) < stages.length || pipesLast ? createPipe() : undefined;
    if (pipe) fds.set(1, pipe.writer);
    output = pipe?.reader;
    child.finalCommand = command;
    if (command.type === "simple") {
      child.state.subshellLevel--;
      child.state.command = command;
      child.state.line = command.line;
    }
    void start(child, run);
  }
  return { children, output };
}

function readingFrom(shell: Shell, input: OpenFile | undefined, run: Runner): Maybe<number> {
  const { fds } = shell.process;
  const stdin = fds.swap(0, input);
  return ensure(
    () => run(shell),
    () => fds.set(0, stdin),
  );
}
