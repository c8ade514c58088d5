import type { Bytes } from "../../../base/bytes.ts";
import type { Maybe } from "../../../base/maybe.ts";
import { BUILTINS } from "../builtins/index.ts";
import type { AwkFunction, Runtime } from "../runtime/runtime.ts";
import { type Cell, Parameter } from "../runtime/storage.ts";
import { UNSET, type Value } from "../runtime/values.ts";
import type { FunctionDefinition, Jump } from "../syntax/ast.ts";
import { isBlocked } from "./code.ts";
import { ExpressionCompiler } from "./expressions.ts";
import { type Outcome, StatementCompiler } from "./statements.ts";

/** Thrown to carry `next` or `nextfile` out of a function. */
export class Leap {
  readonly jump: Jump;

  constructor(jump: Jump) {
    this.jump = jump;
  }
}

/** Every so many calls deep, the body starts on a fresh stack, so that only `maxDepth` bounds recursion. */
const CALLS_PER_STACK = 100;

export function compileFunction(runtime: Runtime, { parameters, body }: FunctionDefinition): AwkFunction {
  const run = new StatementCompiler(new ExpressionCompiler(runtime, BUILTINS, parameters)).block([body]);
  const owners = parameters.map((name) => runtime.owner(name));
  const result = (outcome: Outcome): Value => {
    if (outcome === "return") return runtime.returned;
    if (outcome) throw new Leap(outcome);
    return UNSET;
  };
  const enter = (): Maybe<Outcome> => {
    runtime.process.budget.checkDepth(runtime.depth);
    const pause = runtime.tick() ?? (runtime.depth % CALLS_PER_STACK === 0 ? Promise.resolve() : undefined);
    return pause ? pause.then(() => run()) : run();
  };
  const leave = (own: readonly Cell[], locals: readonly Cell[], where: Bytes): void => {
    for (const cell of own) cell.release();
    runtime.locals = locals;
    runtime.where = where;
    runtime.depth--;
  };
  const leaveAfter = (blocked: Promise<Outcome>, ...frame: Parameters<typeof leave>): Promise<Value> =>
    blocked.then(result).finally(() => leave(...frame));
  // Not with `ensure`, since a closure for each call costs more than a short function's body.
  return (args) => {
    const { locals, where } = runtime;
    const own = new Array<Cell>(owners.length);
    for (let index = 0; index < owners.length; index++) own[index] = new Parameter(owners[index], args[index]);
    runtime.locals = own;
    runtime.depth++;
    let outcome: Maybe<Outcome>;
    try {
      outcome = enter();
    } catch (error) {
      leave(own, locals, where);
      throw error;
    }
    if (isBlocked(outcome)) return leaveAfter(outcome, own, locals, where);
    leave(own, locals, where);
    return result(outcome);
  };
}
