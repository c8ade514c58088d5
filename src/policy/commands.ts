import type { Bytes } from "../base/bytes.ts";
import { resolvePath } from "../base/path.ts";
import type { Argument, Command, Redirect, SimpleCommand } from "../syntax/index.ts";
import type { Invocation, Site } from "./context.ts";
import type { Effects, Inner, Input } from "./effects.ts";
import { inAssigning, inAssignment } from "./expansions.ts";
import { pipeInto } from "./findings.ts";
import { effectsOf } from "./judge.ts";
import { isKnown, known, type Operand, quote, SOME_OUTPUT, spell, textsOf } from "./operand.ts";
import { cdTarget } from "./rules/builtins.ts";
import { RULES_BY_NAME } from "./rules/index.ts";
import { either, type Flow, lost, merge, type Scope, unreachable } from "./scope.ts";
import type { Stage, Walk } from "./walk.ts";

/** Filters that pass on some of their input's lines, whole, given only these options. */
const KEEPS_LINES =
  /^(?:sort(?: -[urVfz]+)*|uniq|(?:head|tail)(?: -n [-+]?\d+| -n?\d+)?|e?grep(?: -[viEFw]+)* [^-\s]\S*)$/;
/** Reopening one of these by name counts as harmless, so none may be a file that was opened for reading. */
const SINK_DESCRIPTOR = /^(?:[12]|[4-6]\d)$/;

/** The rules cannot pause within a command, so one with more words asks, and only this many are searched for a ban. */
const MOST_OPERANDS = 10_000;

/** The part of a walk that deals with simple commands: their words, their redirects and what they run in turn. */
export class Commands {
  readonly #walk: Walk;
  readonly #readDescriptors = new Set(["0"]);

  constructor(walk: Walk) {
    this.#walk = walk;
  }

  async simple({ assignments, words, redirects }: SimpleCommand, scope: Scope, stage: Stage): Promise<Flow> {
    for (const assignment of assignments) {
      await this.#walk.expansions(inAssignment(assignment), scope);
      const { name, value } = assignment;
      if (Array.isArray(value)) continue;
      this.#walk.judge.foresight.values(name, [this.#walk.words.single(value, { cwd: undefined, gated: scope.gated })]);
    }
    const text = await this.redirects(redirects, scope);
    const replacesInput = redirects.some(({ fd, operator }) => (fd ?? (operator[0] === "<" ? 0 : 1)) === 0);
    const input = replacesInput ? { text } : stage.input;
    const flows: Flow[] = [];
    for (const [index, argv] of (await this.operands(words, scope)).entries()) {
      const here = { ...scope, directories: [scope.directories[index]] };
      const runsNothingNew = argv.length === 0 || (isKnown(argv[0]) && scope.functions.has(argv[0].text));
      if (!runsNothingNew && argv.length > MOST_OPERANDS) {
        this.#walk.judge.unreadable(`${quote(argv[0].text)} has too many operands to be checked`);
        argv.length = MOST_OPERANDS;
      }
      flows.push(runsNothingNew ? either(here) : await this.invoke({ argv, input }, here, stage));
    }
    if (scope.directories.length > 1 || !redirects.every(({ fd, target }) => fd === 2 && target.text === "/dev/null")) {
      stage.output = {};
    }
    const failed = flows.map((flow) => flow.failed).reduce(merge);
    // If a redirect fails, nothing runs.
    const mayFail = redirects.some(({ target }) => !/^(?:\/dev\/null|[12])$/.test(target.text));
    return { ok: flows.map((flow) => flow.ok).reduce(merge), failed: mayFail ? merge(failed, scope) : failed };
  }

  /** What the words become, in each directory that the shell may be in. */
  async operands(words: readonly Argument[], scope: Scope): Promise<Operand[][]> {
    const { judge, words: expander } = this.#walk;
    for (const { assignment, parts } of words)
      await this.#walk.expansions(assignment ? inAssignment(assignment) : parts, scope);
    const readings: Operand[][] = [];
    for (const cwd of scope.directories) {
      const site = { cwd, gated: scope.gated };
      const fields: Operand[] = [];
      for (const word of words) {
        await this.#walk.tick();
        const onList = (directory: Bytes): Promise<void> => judge.look(known(directory), site, quote(word.text));
        fields.push(...(word.assignment ? [expander.single(word, site)] : await expander.fields(word, site, onList)));
      }
      readings.push(fields);
    }
    return readings;
  }

  /** Judges the redirects, and gives the standard input if they make that a here-document. */
  async redirects(redirects: readonly Redirect[], scope: Scope): Promise<Operand | undefined> {
    let input: Operand | undefined;
    for (const redirect of redirects) {
      const { operator, variable, target, heredoc } = redirect;
      const fd = variable === undefined ? String(redirect.fd ?? (operator[0] === "<" ? 0 : 1)) : "";
      if (variable !== undefined)
        await this.#walk.expansions(
          [...inAssigning(variable, `{${variable}}`), ...(variable.includes("[") ? [{ evaluates: variable }] : [])],
          scope,
        );
      const text = heredoc?.body ?? (operator === "<<<" ? target : undefined);
      if (fd === "0") input = text && this.#walk.words.single(text, { cwd: undefined, gated: scope.gated });
      if (text) {
        await this.#walk.expansions(text.parts, scope);
        continue;
      }
      for (const [index, targets] of (await this.operands([target], scope)).entries()) {
        for (const file of targets)
          await this.#open(redirect, fd, file, { cwd: scope.directories[index], gated: scope.gated });
      }
    }
    return input;
  }

  /** The body is judged once, for wherever the shell may be when it is called. */
  define(name: Bytes, body: Command, scope: Scope): Scope {
    if (RULES_BY_NAME.has(name) && !scope.gated) this.#walk.context.findings.ask(`it redefines ${quote(name)}`);
    const functions = new Map(scope.functions).set(name, body);
    this.#walk.later(
      (end) => this.#walk.command(body, { ...end, functions: new Map([...end.functions, ...functions]) }),
      `the function ${name}`,
    );
    return { ...scope, functions };
  }

  /** Judges a command and all that it runs. The scope has one directory. */
  async invoke(invocation: Invocation, scope: Scope, stage?: Stage): Promise<Flow> {
    const { argv, input } = invocation;
    const site = { cwd: scope.directories[0], gated: scope.gated };
    const effects = effectsOf(invocation);
    const cwd = await this.#walk.judge.command(invocation, effects, site);
    if (stage) stage.output = outputOf(invocation, effects);
    if (input.listing && effects.runs) this.#walk.context.findings.vouched.add(pipeInto(argv[0].text));
    let flow = either(scope);
    for (const inner of effects.runs ?? []) {
      flow = await this.#walk.nested(scope, argv.length, () => this.#inner(inner, invocation, scope, cwd));
    }
    switch (argv[0].text) {
      case "cd":
      case "pushd":
      case "popd":
        return this.#changeDirectory(argv, scope, site);
      case "exit":
        return either(unreachable(scope));
      case "unset":
        return either({
          ...scope,
          functions: new Map([...scope.functions].filter(([name]) => !textsOf(argv).includes(name))),
        });
      default:
        return flow;
    }
  }

  async #inner(inner: Inner, outer: Invocation, scope: Scope, cwd: Bytes | undefined): Promise<Flow> {
    const walk = this.#walk;
    const child: Scope = { directories: [cwd], functions: new Map(), gated: false };
    if ("argv" in inner) {
      const { argv, inShell } = inner;
      const passed = new Set(argv);
      const own = outer.argv.filter((word) => !passed.has(word));
      if (own.some(({ kind }) => kind === "hidden" || kind === "listed"))
        walk.judge.evaluation(quote(spell(outer.argv)));
      if (argv.length === 0) return either(scope);
      const invocation = { argv, listing: inner.listing ?? outer.listing, input: inner.listing ? {} : outer.input };
      if (inShell) return this.invoke(invocation, scope);
      await walk.subshell(() =>
        this.invoke(invocation, cwd === undefined && scope.gated ? { ...child, gated: true } : child),
      );
      return either(scope);
    }
    const { script, when } = inner;
    // At the gate, what the shell itself goes on to run will come by in its turn.
    if (walk.context.vouched && scope.gated && when !== "child") return either(scope);
    if (!isKnown(script)) walk.judge.unreadable(`${quote(spell(outer.argv))} runs code that is not known beforehand`);
    const source = isKnown(script) ? script.text : script.text.replaceAll(SOME_OUTPUT, "$_");
    if (when === "now") return walk.source(source, scope);
    if (when === "later") walk.later((end) => walk.source(source, end), "a trap");
    else await walk.shell(source, child);
    return either(scope);
  }

  async #open({ operator }: Redirect, fd: string, file: Operand, site: Site): Promise<void> {
    const duplicates = operator.endsWith("&") && isKnown(file) && /^(?:\d+-?|-)$/.test(file.text);
    const readOnly = operator.endsWith("&") ? this.#mayBeReadOnly(file) : operator === "<";
    if (readOnly) this.#readDescriptors.add(fd);
    if (readOnly && SINK_DESCRIPTOR.test(fd))
      this.#walk.context.findings.ask(`it may make descriptor ${fd} a file that was opened for reading`);
    if (duplicates || (operator.endsWith("&") && file.kind === "deferred")) return;
    await this.#walk.judge.redirect(file, operator, site);
  }

  /** The shell numbers a `{name}<file`, which is noted as "", from 10 up. */
  #mayBeReadOnly(descriptor: Operand): boolean {
    const fd = Number.parseInt(descriptor.text, 10);
    return !isKnown(descriptor) || this.#readDescriptors.has(String(fd)) || (fd >= 10 && this.#readDescriptors.has(""));
  }

  async #changeDirectory(argv: readonly Operand[], scope: Scope, site: Site): Promise<Flow> {
    const { judge, words, context } = this.#walk;
    const [{ text: name }, ...args] = argv;
    const shown = quote(spell(argv));
    const given = name === "cd" || (name === "pushd" && args.length > 0) ? cdTarget(args, words.home) : undefined;
    this.#walk.moves++;
    const physical = given && (await judge.directory(given, site, shown));
    // Where success is only assumed, the gate has the last word.
    if (physical === undefined) return { ok: lost(scope), failed: scope.gated ? unreachable(scope) : scope };
    // `cd` folds `..` by its text, unless told otherwise or unless that leads nowhere.
    const logical = resolvePath("/", physical);
    await judge.look(known(logical), site, shown);
    const real = await context.places.real(physical);
    const agree = real === (await context.places.real(logical)) && !args.some(({ text }) => /^-\w*P/.test(text));
    const certain =
      args.length === 1 && (judge.foresight.wrote ? scope.gated : await context.places.isDirectory(logical));
    return {
      ok: { ...scope, directories: agree ? [logical] : [logical, real] },
      failed: certain ? unreachable(scope) : scope,
    };
  }
}

function outputOf({ argv, input }: Invocation, effects: Effects): Input {
  if (!argv.every((word) => isKnown(word) && !/^--?(?:help|version)$/.test(word.text))) return {};
  return { listing: effects.lists ?? (KEEPS_LINES.test(textsOf(argv).join(" ")) ? input.listing : undefined) };
}
