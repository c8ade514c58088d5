import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { Process } from "../kernel/process.ts";
import { type Command, type List, Parser, type Pipeline, parseError, type Statement } from "../syntax/index.ts";
import { Commands } from "./commands.ts";
import type { Context } from "./context.ts";
import type { Input } from "./effects.ts";
import { type Item, inArithmetic, inAssigning, inTest, itemsWithin } from "./expansions.ts";
import { Judge } from "./judge.ts";
import { quote } from "./operand.ts";
import { either, type Flow, lost, merge, type Scope, settle } from "./scope.ts";
import { Words } from "./words.ts";

/** Each wrapper has its words read again, so a long chain of them costs the square of its length. */
const MOST_REREAD_WORDS = 500_000;

/** What a command of a pipeline is given, and hands on. */
export interface Stage {
  input: Input;
  output: Input;
}

/** Goes through a script in the order that it would run, and has every command and redirect in it judged. */
export class Walk {
  readonly context: Context;
  readonly judge: Judge;
  readonly words: Words;
  readonly commands: Commands;
  /** How many changes of directory have been met outside subshells. */
  moves = 0;
  readonly #process: Process;
  /** Code that may run at any later time: the bodies of functions, and traps. */
  readonly #deferred: ((scope: Scope) => Promise<unknown>)[] = [];
  #everMoved = false;
  #depth = 0;
  #rereadWords = 0;

  constructor(context: Context, process: Process) {
    this.context = context;
    this.judge = new Judge(context);
    this.words = new Words(context.places, context.env.get("HOME"), context.confined);
    this.commands = new Commands(this);
    this.#process = process;
  }

  /** Judges all that one shell would run. */
  async shell(source: Bytes, scope: Scope): Promise<void> {
    const first = this.#deferred.length;
    const end = settle(await this.subshell(() => this.source(source, scope)));
    while (this.#deferred.length > first) {
      for (const judge of this.#deferred.splice(first)) {
        await judge({ ...end, directories: this.#everMoved ? [undefined] : scope.directories });
      }
    }
  }

  /** As in bash, the commands before a syntax error count, and the rest does not. */
  async source(source: Bytes, scope: Scope): Promise<Flow> {
    const { maxDepth } = this.#process.budget.limits;
    const parser = new Parser(source, {
      maxDepth,
      extglob: () => true,
      tick: (work) => this.#process.tick(work) ?? undefined,
    });
    let flow = either(scope);
    try {
      for (let list = await parser.next(); list; list = await parser.next()) flow = await this.list(list, settle(flow));
    } catch (caught) {
      const { message, line } = parseError(caught);
      // The host's bash may accept what this parser does not, and would run the rest unchecked.
      if (!scope.gated) this.judge.unreadable(`it cannot be checked past line ${line}: ${message}`);
    }
    return flow;
  }

  async list(list: List, scope: Scope): Promise<Flow> {
    let flow = either(scope);
    for (const statement of list) {
      const before = settle(flow);
      if (statement.separator === "&") await this.subshell(() => this.#statement(statement, before));
      flow = statement.separator === "&" ? either(before) : await this.#statement(statement, before);
    }
    return flow;
  }

  /** A change of directory in `body` does not outlast it. */
  async subshell<T>(body: () => Promise<T>): Promise<T> {
    const { moves } = this;
    const result = await body();
    this.#everMoved ||= this.moves !== moves;
    this.moves = moves;
    return result;
  }

  /** Has `code` judged at the end, when all that it could call is defined. */
  later(code: (scope: Scope) => Promise<Flow>, what: Bytes): void {
    this.#deferred.push((scope) => this.#repeated(scope, what, () => code(scope)));
  }

  tick(work?: number): Maybe<void> {
    return this.#process.tick(work);
  }

  /** Goes one level deeper, for a wrapper of so many `words` or for a script in a string. */
  async nested(scope: Scope, words: number, body: () => Promise<Flow>): Promise<Flow> {
    if (this.#rereadWords + words > MOST_REREAD_WORDS) {
      this.judge.unreadable("it nests too many wrappers to be checked");
      return either(scope);
    }
    this.#process.budget.checkDepth(++this.#depth);
    this.#rereadWords += words;
    // Awaited even when nothing is due, which unwinds the stack.
    await this.tick(words);
    const flow = await body();
    this.#rereadWords -= words;
    this.#depth--;
    return flow;
  }

  /** Judges what expanding some words would do. */
  async expansions(items: Iterable<Item>, scope: Scope): Promise<void> {
    for (const event of itemsWithin(items)) {
      await this.tick();
      if ("type" in event) continue;
      if ("runs" in event) {
        const { runs } = event;
        await this.subshell(() =>
          typeof runs === "string" ? this.nested(scope, 1, () => this.source(runs, scope)) : this.list(runs, scope),
        );
      } else if ("assigns" in event) {
        this.judge.variables(event.assigns, quote(event.in));
      } else if ("tests" in event) {
        for (const cwd of scope.directories) {
          const site = { cwd, gated: scope.gated };
          await this.judge.look(this.words.single(event.tests, site), site, `the test of ${quote(event.tests.text)}`);
        }
      } else if (!scope.gated) {
        this.judge.evaluation(quote(event.evaluates));
      }
    }
  }

  async #statement({ first, rest }: Statement, scope: Scope): Promise<Flow> {
    let flow = await this.#pipeline(first, scope);
    for (const { operator, pipeline } of rest) {
      const next = await this.#pipeline(pipeline, operator === "&&" ? flow.ok : flow.failed);
      flow =
        operator === "&&"
          ? { ok: next.ok, failed: merge(flow.failed, next.failed) }
          : { ok: merge(flow.ok, next.ok), failed: next.failed };
    }
    return flow;
  }

  async #pipeline({ commands, negated }: Pipeline, scope: Scope): Promise<Flow> {
    if (commands.length === 1) {
      const flow = await this.command(commands[0], scope);
      return negated ? { ok: flow.failed, failed: flow.ok } : flow;
    }
    let input: Input = {};
    let end = scope;
    for (const command of commands) {
      const stage = { input, output: {} };
      end = settle(await this.subshell(() => this.command(command, scope, stage)));
      input = stage.output;
    }
    // With `lastpipe`, the last command runs in the shell itself.
    return either(scope.gated ? scope : merge(scope, end));
  }

  async command(command: Command, scope: Scope, stage: Stage = { input: {}, output: {} }): Promise<Flow> {
    await this.tick();
    if (command.type === "simple") return this.commands.simple(command, scope, stage);
    await this.commands.redirects(command.redirects, scope);
    const flow = await this.#compound(command, scope);
    // If a redirect fails, nothing runs.
    return command.redirects.length > 0 ? { ok: flow.ok, failed: merge(flow.failed, scope) } : flow;
  }

  async #compound(command: Exclude<Command, { type: "simple" }>, scope: Scope): Promise<Flow> {
    switch (command.type) {
      case "group":
        return this.list(command.body, scope);
      case "subshell":
        await this.subshell(() => this.list(command.body, scope));
        return either(scope);
      case "coproc":
        await this.expansions(inAssigning(command.name, "coproc"), scope);
        await this.subshell(() => this.command(command.body, scope));
        return either(scope);
      case "if":
        return this.#if(command, scope);
      case "while":
      case "until":
        return this.#repeated(scope, "a loop", async () =>
          this.list(command.body, settle(await this.list(command.condition, scope))),
        );
      case "for":
      case "select":
        await this.expansions(inAssigning(command.name, `${command.type} ${command.name}`), scope);
        this.judge.foresight.values(command.name, (await this.commands.operands(command.words, scope)).flat());
        return this.#repeated(scope, "a loop", () => this.list(command.body, scope));
      case "arithmetic-for":
        await this.expansions([command.init, command.test, command.step].flatMap(inArithmetic), scope);
        return this.#repeated(scope, "a loop", () => this.list(command.body, scope));
      case "case":
        return this.#case(command, scope);
      case "arithmetic":
        await this.expansions(inArithmetic(command.expression), scope);
        return either(scope);
      case "conditional":
        await this.expansions(inTest(command.test), scope);
        return either(scope);
      case "function":
        return either(this.commands.define(command.name, command.body, scope));
    }
  }

  async #if({ branches, otherwise = [] }: Extract<Command, { type: "if" }>, scope: Scope): Promise<Flow> {
    const ends: Scope[] = [];
    let untaken = scope;
    for (const { condition, body } of branches) {
      const flow = await this.list(condition, untaken);
      ends.push(settle(await this.list(body, flow.ok)));
      untaken = flow.failed;
    }
    return either(ends.reduce(merge, settle(await this.list(otherwise, untaken))));
  }

  async #case({ subject, clauses }: Extract<Command, { type: "case" }>, scope: Scope): Promise<Flow> {
    await this.expansions(subject.parts, scope);
    let start = scope;
    let end = scope;
    for (const { patterns, body, terminator } of clauses) {
      await this.expansions(
        patterns.flatMap(({ parts }) => parts),
        start,
      );
      const after = settle(await this.list(body, start));
      end = merge(end, after);
      if (terminator !== ";;") start = merge(start, after);
    }
    return either(end);
  }

  /** Code that may run any number of times. If it changes directory, nobody can say where that ends. */
  async #repeated(scope: Scope, what: Bytes, body: () => Promise<Flow>): Promise<Flow> {
    const { moves } = this;
    await body();
    if (this.moves === moves) return either(scope);
    if (!scope.gated) this.context.findings.ask(`${what} changes directory, so its paths cannot be checked beforehand`);
    return either(lost(scope));
  }
}
