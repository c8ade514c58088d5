import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { ArithmeticCommand, Case, Command, Group, If, Word } from "../../syntax/ast.ts";
import { printCommand } from "../../syntax/index.ts";
import { andThenWith } from "../expansion/context.ts";
import { Sequence } from "../expansion/sequence.ts";
import { compilePattern, compileString, type Pattern } from "../expansion/word.ts";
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
  const conditions = new Sequence(branches, ({ condition }) => asCondition(compileList(condition, nesting)));
  const bodies = new Sequence(branches, ({ body }) => compileList(body, nesting));
  const fallback = compileList(otherwise ?? [], nesting);
  const tryFrom = (shell: Shell, from: number): Maybe<number> => {
    for (let at = from; at < conditions.length; at++) {
      const status = conditions.at(at)(shell);
      if (typeof status !== "number") return resume(shell, at, status);
      if (shell.jump) return status;
      if (status === 0) return bodies.at(at)(shell);
    }
    return fallback(shell);
  };
  const resume = (shell: Shell, at: number, blocked: Promise<number>): Promise<number> =>
    blocked.then((status) => (shell.jump ? status : status === 0 ? bodies.at(at)(shell) : tryFrom(shell, at + 1)));
  return (shell) => tryFrom(shell, 0);
}

function compileCase(command: Case, nesting: number): Runner {
  const { clauses } = command;
  const heading = `case ${command.subject.text} in`;
  const subjectIn = compileString(command.subject);
  const announcement = `${heading} `;
  const bodies = new Sequence(clauses, ({ body }) => compileList(body, nesting));
  const matchers = new Sequence(clauses, ({ patterns }) => compileAlternatives(patterns));

  const matchFrom = (shell: Shell, subject: Bytes, from: number, status: number): Maybe<number> => {
    for (let at = from; at < clauses.length; at++) {
      const matches = matchers.at(at)(shell, subject);
      if (matches === true) return runClause(shell, subject, at);
      if (matches !== false) return matchLate(shell, subject, at, status, matches);
    }
    return status;
  };
  const matchLate = (
    shell: Shell,
    subject: Bytes,
    at: number,
    status: number,
    blocked: Promise<boolean>,
  ): Promise<number> =>
    blocked.then((matches) => (matches ? runClause(shell, subject, at) : matchFrom(shell, subject, at + 1, status)));
  const runClause = (shell: Shell, subject: Bytes, at: number): Maybe<number> => {
    const status = bodies.at(at)(shell);
    return clauses[at].terminator === ";;" || at + 1 === clauses.length
      ? status
      : fallThrough(shell, subject, at, status);
  };
  const fallThrough = (shell: Shell, subject: Bytes, at: number, outcome: Maybe<number>): Maybe<number> =>
    andThen(outcome, (status) => {
      if (shell.jump) return status;
      return clauses[at].terminator === ";&"
        ? runClause(shell, subject, at + 1)
        : matchFrom(shell, subject, at + 1, status);
    });
  const match = (shell: Shell, subject: Bytes): Maybe<number> => matchFrom(shell, subject, 0, 0);
  const expand = (shell: Shell): Maybe<number> => andThenWith(shell, subjectIn(shell), match);
  const traceAndExpand = (shell: Shell): Maybe<number> => andThenWith(shell, trace(shell, heading), expand);
  return (shell) => andThenWith(shell, announce(shell, command, announcement), traceAndExpand);
}

/** `a|b|c)`. A pattern is expanded only if those before it do not match. */
function compileAlternatives(words: readonly Word[]): (shell: Shell, subject: Bytes) => Maybe<boolean> {
  const patterns = new Sequence(words, (word) => compilePattern(word, "match"));
  const matchFrom = (shell: Shell, subject: Bytes, from = 0): Maybe<boolean> => {
    for (let at = from; at < patterns.length; at++) {
      const pattern = patterns.at(at)(shell);
      if (pattern instanceof Promise) return matchLate(shell, subject, at, pattern);
      if (pattern.glob.matches(subject)) return true;
    }
    return false;
  };
  const matchLate = (shell: Shell, subject: Bytes, at: number, blocked: Promise<Pattern>): Promise<boolean> =>
    blocked.then(({ glob }) => glob.matches(subject) || matchFrom(shell, subject, at + 1));
  return matchFrom;
}

function compileArithmeticCommand(command: ArithmeticCommand): Runner {
  const compute = compileComputation(command, command.expression);
  const statusOf = (value: unknown): number => (value ? 0 : 1);
  return (shell) => {
    const value = compute(shell);
    return typeof value === "object" ? value.then(statusOf) : statusOf(value);
  };
}
