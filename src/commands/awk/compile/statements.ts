import type { Bytes } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import { orderedKeys } from "../runtime/order.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { AwkError, UNSET } from "../runtime/values.ts";
import { type Jump, type Statement, type StatementOf, WHOLE_RECORD } from "../syntax/ast.ts";
import { branch, type Code, constant, isBlocked, map, map2 } from "./code.ts";
import type { ExpressionCompiler } from "./expressions.ts";

/** How a statement ended, if it did not simply run to its end. */
// biome-ignore lint/suspicious/noConfusingVoidType: a write, which gives nothing, is a statement as it stands
export type Outcome = Jump | "return" | void;
export type Step = Code<Outcome>;

/** Thrown by `exit`. */
export class Exit {
  readonly status: number | undefined;

  constructor(status: number | undefined) {
    this.status = status;
  }
}

const PROCEED: Step = constant(undefined);

export class StatementCompiler {
  readonly #runtime: Runtime;
  readonly #expressions: ExpressionCompiler;

  constructor(expressions: ExpressionCompiler) {
    this.#runtime = expressions.runtime;
    this.#expressions = expressions;
  }

  block(body: readonly Statement[]): Step {
    const runtime = this.#runtime;
    const statements = body.flatMap((node) => (node.type === "block" ? node.body : node));
    const places = statements.map(({ where }) => where);
    const steps = statements.map((node) => this.#statement(node));
    if (steps.length === 1) {
      const [step] = steps;
      const [place] = places;
      return () => {
        runtime.where = place;
        return step();
      };
    }
    const resume = (blocked: Promise<Outcome>, next: number): Promise<Outcome> =>
      blocked.then((outcome) => outcome ?? runFrom(next));
    const runFrom = (first = 0): Maybe<Outcome> => {
      for (let index = first; index < steps.length; index++) {
        runtime.where = places[index];
        const outcome = steps[index]();
        if (outcome !== undefined) return typeof outcome === "string" ? outcome : resume(outcome, index + 1);
      }
    };
    return runFrom;
  }

  #statement(node: Statement): Step {
    const runtime = this.#runtime;
    const expressions = this.#expressions;
    runtime.where = node.where;
    switch (node.type) {
      case "expression":
        return discard(expressions.effect(node.expression));
      case "print":
      case "printf":
        return this.#print(node);
      case "block":
        return this.block(node.body);
      case "if":
        return branch(expressions.condition(node.test), this.#statement(node.yes), this.#optional(node.no));
      case "range":
        return this.#range(node);
      case "loop":
        return this.#loop(node);
      case "for-in":
        return this.#forIn(node);
      case "switch":
        return this.#switch(node);
      case "jump":
        return constant(node.jump);
      case "delete":
        return this.#delete(node);
      case "return":
        return map(node.value ? expressions.value(node.value) : constant(UNSET), (value) => {
          runtime.returned = value;
          return "return";
        });
      case "exit":
        return map<number | undefined, never>(
          node.value ? expressions.number(node.value) : constant(undefined),
          (status) => {
            throw new Exit(status);
          },
        );
    }
  }

  #optional(node: Statement | undefined): Step {
    return node ? this.#statement(node) : PROCEED;
  }

  #print(node: StatementOf<"print" | "printf">): Step {
    const { redirections } = this.#runtime;
    const text = node.type === "print" ? this.#line(node) : this.#formatted(node);
    if (!node.to) return map(text, (data) => redirections.standardOutput.write(data));
    const { mode, target } = node.to;
    return map2(text, this.#expressions.text(target), (data, name) =>
      andThen(redirections.writer(name, mode), (writer) => writer.write(data)),
    );
  }

  #line({ args }: StatementOf<"print" | "printf">): Code<Bytes> {
    const runtime = this.#runtime;
    const items = (args.length > 0 ? args : [WHOLE_RECORD])
      .map((arg) => this.#expressions.text(arg, true))
      .reduce((left, right) => map2(left, right, (a, b) => a + runtime.outputSeparator + b));
    return map(items, (text) => text + runtime.outputTerminator);
  }

  #formatted({ args }: StatementOf<"print" | "printf">): Code<Bytes> {
    if (args.length > 0) return this.#expressions.text({ type: "builtin", name: "sprintf", args });
    return () => {
      throw new AwkError("printf: no arguments");
    };
  }

  #delete({ target }: StatementOf<"delete">): Step {
    const expressions = this.#expressions;
    if (target.type === "variable") return map(expressions.array(target), (array) => array.clear());
    return map2(expressions.array(target.array), expressions.key(target.subscripts), (array, key) => array.delete(key));
  }

  #range({ from, to, body }: StatementOf<"range">): Step {
    let inside = false;
    const starts = this.#expressions.condition(from);
    const act = this.#statement(body);
    const visit = map(this.#expressions.condition(to), (ends) => {
      inside = !ends;
      return act();
    });
    return branch(() => inside || starts(), visit, PROCEED);
  }

  #loop({ test, step, body, bodyFirst }: StatementOf<"loop">): Step {
    const act = this.#statement(body);
    const advance = this.#optional(step);
    const checked = test ? branch<Outcome>(this.#expressions.condition(test), act, constant("break")) : act;
    const again = map(advance, checked);
    return () => iterate(this.#runtime, (bodyFirst ? act : checked)(), again);
  }

  #forIn({ variable, array, body }: StatementOf<"for-in">): Step {
    const runtime = this.#runtime;
    const act = this.#statement(body);
    const listed = map(this.#expressions.array(array), (found) =>
      orderedKeys(runtime, found, runtime.setting("PROCINFO", "sorted_in")),
    );
    return map2(listed, this.#expressions.slot(variable), (keys, slot) => {
      let index = 0;
      return iterate(runtime, undefined, () => {
        if (index === keys.length) return "break";
        slot.set(String(keys[index++]));
        return act();
      });
    });
  }

  #switch({ subject, cases }: StatementOf<"switch">): Step {
    const runtime = this.#runtime;
    const expressions = this.#expressions;
    const bodies = cases.map(({ body }) => this.block(body));
    const labels = cases.map(({ label }) => {
      if (label?.type === "regex") return { regex: expressions.regex(label) };
      return { value: label && expressions.value(label) };
    });
    return map(expressions.value(subject), async (given) => {
      let chosen = cases.findIndex(({ label }) => !label);
      for (const [index, { regex, value }] of labels.entries()) {
        const matches = regex && (await (await regex()).test(runtime.process, runtime.text(given)));
        if (matches || (value && runtime.compare(given, await value()) === 0)) {
          chosen = index;
          break;
        }
      }
      for (const body of chosen < 0 ? [] : bodies.slice(chosen)) {
        const outcome = await body();
        if (outcome) return leaving(outcome);
      }
    });
  }
}

function discard(code: Code<unknown>): Step {
  return () => {
    const result = code();
    if (isBlocked(result)) return result.then(PROCEED);
  };
}

function leaving(outcome: Outcome): Outcome {
  return outcome === "break" ? undefined : outcome;
}

/** Takes turns of a loop, of which the first has begun, until one ends in a jump. */
function iterate(runtime: Runtime, first: Maybe<Outcome>, turn: Step): Maybe<Outcome> {
  const outcome = iterateUntilBlocked(runtime, first, turn);
  return outcome instanceof Promise ? iterateAfter(runtime, outcome, turn) : leaving(outcome);
}

function iterateUntilBlocked(runtime: Runtime, first: Maybe<Outcome>, turn: Step): Maybe<Outcome> {
  let outcome = first;
  while (outcome === undefined || outcome === "continue") outcome = runtime.tick() ?? turn();
  return outcome;
}

async function iterateAfter(runtime: Runtime, blocked: Promise<Outcome>, turn: Step): Promise<Outcome> {
  let outcome: Maybe<Outcome> = blocked;
  while (outcome instanceof Promise) outcome = iterateUntilBlocked(runtime, await outcome, turn);
  return leaving(outcome);
}
