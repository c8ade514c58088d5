import { andThen, type Maybe } from "../../base/maybe.ts";
import type { ArithmeticCommand, Case, Command, Group, If } from "../../syntax/ast.ts";
import { printCommand } from "../../syntax/index.ts";
import { compilePattern, compileString } from "../expansion/word.ts";
import { compileCoproc } from "./background.ts";
import { compileComputation } from "./computation.ts";
import { compileConditional } from "./conditional.ts";
import { fatalSignalOf, reportDeath } from "./death.ts";
import { compileDefinition } from "./functions.ts";
import { awaitSubshell, finalCommandOf } from "./life.ts";
import { asCondition, compileList } from "./list.ts";
import { compileArithmeticFor, compileFor, compileLoop } from "./loops.ts";
import { compileRedirects } from "./redirect.ts";
import { LEVELS_PER_STACK, type Runner, type Shell } from "./shell.ts";
import { compileSimple } from "./simple.ts";
import { trace } from "./trace.ts";
import { afterFailure, announce } from "./traps.ts";

export function compileNow(command: Command, nesting: number): Runner {
  if (command.type === "simple") return compileSimple(command);
  const body = compileCompound(command, nesting);
  const run = command.redirects.length > 0 && command.type !== "subshell" ? redirected(command, body) : body;
  return nesting % LEVELS_PER_STACK === 0 ? (shell) => Promise.resolve(shell).then(run) : run;
}

function redirected(command: Command, body: Runner): Runner {
  const { redirects, line, type } = command;
  const redirect = compileRedirects(redirects);
  const failsByItself = type === "subshell" || type === "arithmetic" || type === "conditional";
  return (shell) => {
    let started = false;
    shell.state.line = line;
    const start = (): Maybe<number> => {
      started = true;
      return body(shell);
    };
    const outcome = redirect(shell, start, type === "subshell" || shell.endsWith(command));
    return andThen(outcome, (status) => {
      if (started || failsByItself) return status;
      shell.state.status = status;
      return andThen(afterFailure(shell, status, true), () => status);
    });
  };
}

function compileCompound(command: Exclude<Command, { type: "simple" }>, nesting: number): Runner {
  switch (command.type) {
    case "group":
      return compileList(command.body, nesting);
    case "subshell":
      return compileSubshell(command, nesting);
    case "if":
      return compileIf(command, nesting);
    case "while":
    case "until":
      return compileLoop(command, nesting);
    case "for":
    case "select":
      return compileFor(command, nesting);
    case "arithmetic-for":
      return compileArithmeticFor(command, nesting);
    case "case":
      return compileCase(command, nesting);
    case "arithmetic":
      return compileArithmeticCommand(command);
    case "conditional":
      return compileConditional(command);
    case "function":
      return compileDefinition(command);
    case "coproc":
      return compileCoproc(command, nesting);
  }
}

function compileSubshell(command: Group, nesting: number): Runner {
  const list = compileList(command.body, nesting);
  const final = finalCommandOf(command.body);
  const body = command.redirects.length > 0 ? redirected(command, list) : list;
  return (shell) => {
    if (shell.runningTraps.length === 0) shell.state.command = command;
    // A shell that was forked just for this need not fork again, and signals then reach the right one.
    const isAlone = shell.endsWith(command);
    const child = isAlone ? shell : shell.fork();
    child.loopDepth = 0;
    child.inheritedJobs = isAlone ? child.inheritedJobs : [];
    child.finalCommand = final?.type === "simple" ? final : undefined;
    if (isAlone) return body(shell);
    return andThen(awaitSubshell(shell, child, body), (status) => {
      const signal = fatalSignalOf(child.process);
      if (!signal) return status;
      shell.state.line = command.line;
      reportDeath(shell, child.process.pid, signal, printCommand(command));
      return status;
    });
  };
}

function compileIf({ branches, otherwise }: If, nesting: number): Runner {
  const conditions = branches.map(({ condition }) => asCondition(compileList(condition, nesting)));
  const bodies = [...branches.map(({ body }) => body), otherwise ?? []].map((body) => compileList(body, nesting));
  const tryFrom = (shell: Shell, from: number): Maybe<number> => {
    for (let at = from; at < conditions.length; at++) {
      const status = conditions[at](shell);
      if (typeof status !== "number") return resume(shell, at, status);
      if (shell.jump) return status;
      if (status === 0) return bodies[at](shell);
    }
    return bodies[conditions.length](shell);
  };
  const resume = (shell: Shell, at: number, blocked: Promise<number>): Promise<number> =>
    blocked.then((status) => (shell.jump ? status : status === 0 ? bodies[at](shell) : tryFrom(shell, at + 1)));
  return (shell) => tryFrom(shell, 0);
}

function compileCase(command: Case, nesting: number): Runner {
  const { clauses } = command;
  const heading = `case ${command.subject.text} in`;
  const subjectIn = compileString(command.subject);
  const bodies = clauses.map(({ body }) => compileList(body, nesting));
  const choices = clauses.flatMap(({ patterns }, clause) =>
    patterns.map((pattern) => ({ clause, patternIn: compilePattern(pattern, "match") })),
  );

  const matchFrom = (shell: Shell, subject: string, from: number, status: number): Maybe<number> => {
    for (let at = from; at < choices.length; at++) {
      const { clause, patternIn } = choices[at];
      const pattern = patternIn(shell);
      if (pattern instanceof Promise) {
        return pattern.then(({ glob }) =>
          glob.matches(subject) ? runClause(shell, subject, clause) : matchFrom(shell, subject, at + 1, status),
        );
      }
      if (pattern.glob.matches(subject)) return runClause(shell, subject, clause);
    }
    return status;
  };
  const runClause = (shell: Shell, subject: string, clause: number): Maybe<number> =>
    andThen(bodies[clause](shell), (status) => {
      const { terminator } = clauses[clause];
      if (terminator === ";;" || shell.jump || clause + 1 === clauses.length) return status;
      if (terminator === ";&") return runClause(shell, subject, clause + 1);
      return matchFrom(
        shell,
        subject,
        choices.findIndex((choice) => choice.clause > clause),
        status,
      );
    });

  return (shell) =>
    andThen(announce(shell, command, `${heading} `), () =>
      andThen(trace(shell, heading), () => andThen(subjectIn(shell), (subject) => matchFrom(shell, subject, 0, 0))),
    );
}

function compileArithmeticCommand(command: ArithmeticCommand): Runner {
  const compute = compileComputation(command, command.expression);
  return (shell) => andThen(compute(shell), (value) => (value ? 0 : 1));
}
