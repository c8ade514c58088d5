import { andThen, ensure, type Maybe } from "../../../../kernel/maybe.ts";
import { BUILTINS } from "../builtins/index.ts";
import type { AwkFunction, Runtime } from "../runtime/runtime.ts";
import { Parameter } from "../runtime/storage.ts";
import { UNSET, type Value } from "../runtime/values.ts";
import type { FunctionDefinition, Jump } from "../syntax/ast.ts";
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
  const enter = (): Maybe<Value> => {
    runtime.process.budget.checkDepth(runtime.depth);
    const pause = runtime.tick() ?? (runtime.depth % CALLS_PER_STACK === 0 ? Promise.resolve() : undefined);
    return andThen(pause ? pause.then(() => run()) : run(), result);
  };
  return (args) => {
    const { locals, where } = runtime;
    const own = owners.map((owner, index) => new Parameter(owner, args[index]));
    runtime.locals = own;
    runtime.depth++;
    return ensure(enter, () => {
      for (const cell of own) cell.release();
      runtime.locals = locals;
      runtime.where = where;
      runtime.depth--;
    });
  };
}
