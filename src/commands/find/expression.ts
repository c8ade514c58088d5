import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Entry } from "../shared/walk.ts";
import { ACTIONS, CONTROLS } from "./actions.ts";
import { OPTIONS } from "./options.ts";
import { type Predicate, type Primary, type Search, Words } from "./search.ts";
import { TESTS } from "./tests.ts";
import { TIME_TESTS } from "./time-tests.ts";

type Operator = "(" | ")" | "not" | "and" | "or" | ",";

interface Token {
  /** As it was written. */
  readonly word: Bytes;
  readonly meaning: Operator | Predicate;
}

const PRIMARIES: ReadonlyMap<Bytes, Primary> = new Map(
  Object.entries({ ...OPTIONS, ...TESTS, ...TIME_TESTS, ...ACTIONS, ...CONTROLS }),
);
// biome-ignore format: a table
const OPERATORS: ReadonlyMap<Bytes, Operator> = new Map([
  ["(", "("], [")", ")"], ["!", "not"], ["not", "not"], ["a", "and"], ["and", "and"], ["o", "or"], ["or", "or"], [",", ","],
]);

/** Thrown on meeting --help or --version, which leave the rest unread. */
export class Inquiry {
  readonly topic: "help" | "version";

  constructor(topic: "help" | "version") {
    this.topic = topic;
  }
}

/** Compiles the expression. Its options take effect on `search`, and the files of -fprint are created. */
export async function compileExpression(args: readonly Bytes[], search: Search): Promise<Predicate> {
  const tokens = await readTokens(args, search);
  const has = (name: Bytes): boolean => tokens.some(({ word }) => word === `-${name}`);
  if (has("delete") && has("prune") && !search.depthFirst) {
    throw new Failure(
      "The -delete action automatically turns on -depth, but -prune does nothing when -depth is in effect.  If you want to carry on anyway, just explicitly use the -depth option.",
    );
  }
  search.depthFirst ||= has("delete");
  const steps = tokens.length > 0 ? [new Parser(tokens, search).parse()] : [];
  if (!Object.keys(ACTIONS).some(has)) steps.push(await ACTIONS.print(new Words([]), search));
  return chain(steps, false, search);
}

async function readTokens(args: readonly Bytes[], search: Search): Promise<Token[]> {
  const words = new Words(args);
  const tokens: Token[] = [];
  for (let word = words.next(); word !== undefined; word = words.next()) {
    if (!/^(-.|[()!,]$)/s.test(word)) throw await misplacedPath(word, tokens, search);
    if (/^--?(help|version)$/.test(word)) throw new Inquiry(word.endsWith("help") ? "help" : "version");
    const name = word.replace(/^-/, "");
    words.name = word;
    await search.process.tick();
    const meaning = OPERATORS.get(name) ?? (await PRIMARIES.get(name)?.(words, search));
    if (meaning) tokens.push({ word, meaning });
    else if (/^newer..$/.test(name)) throw new Failure(`invalid predicate \`${word}'`);
    else throw new Failure(`unknown predicate \`${word}'`);
  }
  return tokens;
}

async function misplacedPath(word: Bytes, before: readonly Token[], { process }: Search): Promise<Failure> {
  const problem = `paths must precede expression: \`${word}'`;
  if (!(await process.fs.tryStat(word))) return new Failure(problem);
  return new Failure(`${problem}\nfind: possible unquoted pattern after predicate \`${before.at(-1)?.word}'?`);
}

/** Evaluates the steps in order, until one gives `decisive` or -quit is reached. Gives the last result. */
function chain(steps: readonly Predicate[], decisive: boolean | undefined, search: Search): Predicate {
  const from = (first: number, entry: Entry): Maybe<boolean> => {
    for (let at = first; ; at++) {
      const result = steps[at](entry);
      if (at === steps.length - 1) return result;
      if (result instanceof Promise)
        return result.then((value) => (value === decisive || search.quitting ? value : from(at + 1, entry)));
      if (result === decisive || search.quitting) return result;
    }
  };
  return (entry) => from(0, entry);
}

class Parser {
  readonly #tokens: readonly Token[];
  readonly #search: Search;
  #at = 0;

  constructor(tokens: readonly Token[], search: Search) {
    this.#tokens = tokens;
    this.#search = search;
  }

  parse(): Predicate {
    const predicate = this.#list(0);
    if (this.#at < this.#tokens.length) throw new Failure("you have too many ')'");
    return predicate;
  }

  #list(depth: number): Predicate {
    this.#search.process.budget.checkDepth(depth);
    const conjunction = (): Predicate =>
      this.#series(
        () => this.#operand(depth),
        () => this.#accept("and") || this.#atOperand(),
        false,
      );
    const disjunction = (): Predicate => this.#series(conjunction, () => this.#accept("or"), true);
    return this.#series(disjunction, () => this.#accept(","), undefined);
  }

  #series(read: () => Predicate, goesOn: () => boolean, decisive: boolean | undefined): Predicate {
    const steps = [read()];
    while (goesOn()) steps.push(read());
    return steps.length === 1 ? steps[0] : chain(steps, decisive, this.#search);
  }

  #operand(depth: number): Predicate {
    let negated = false;
    while (this.#accept("not")) negated = !negated;
    if (!this.#atOperand()) throw new Failure(this.#describeGap());
    const { meaning } = this.#tokens[this.#at++];
    const predicate = typeof meaning === "function" ? meaning : this.#group(depth + 1);
    if (!negated) return predicate;
    return (entry) => {
      const result = predicate(entry);
      return result instanceof Promise ? result.then((value) => !value) : !result;
    };
  }

  #group(depth: number): Predicate {
    const predicate = this.#list(depth);
    if (this.#accept(")")) return predicate;
    throw new Failure("invalid expression; I was expecting to find a ')' somewhere but did not see one.");
  }

  #describeGap(): Bytes {
    const before = this.#tokens[this.#at - 1]?.word;
    const next = this.#tokens.at(this.#at);
    if (next && next.meaning !== ")")
      return `invalid expression; you have used a binary operator '${next.word}' with nothing before it.`;
    if (before !== "(")
      return next ? `expected an expression between '${before}' and ')'` : `expected an expression after '${before}'`;
    if (next) return "invalid expression; empty parentheses are not allowed.";
    return "invalid expression; expected to find a ')' but didn't see one. Perhaps you need an extra predicate after '('";
  }

  #atOperand(): boolean {
    const meaning = this.#tokens.at(this.#at)?.meaning;
    return typeof meaning === "function" || meaning === "(" || meaning === "not";
  }

  #accept(operator: Operator): boolean {
    const matches = this.#tokens.at(this.#at)?.meaning === operator;
    if (matches) this.#at++;
    return matches;
  }
}
