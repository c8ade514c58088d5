import type { Bytes } from "../../../base/bytes.ts";
import type { Maybe } from "../../../base/maybe.ts";
import { all, type Code, map } from "../compile/code.ts";
import type { Builtin, ExpressionCompiler } from "../compile/expressions.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { AwkArray } from "../runtime/storage.ts";
import { AwkError, type Value } from "../runtime/values.ts";
import { type Expression, isReference } from "../syntax/ast.ts";

export type Builtins = Readonly<Record<string, Builtin>>;

/** A function of scalars. */
export function scalar(least: number, most: number, run: (values: Value[], runtime: Runtime) => Maybe<Value>): Builtin {
  return {
    arity: [least, most],
    compile: (args, compiler, runtime) =>
      map(all(args.map((arg) => compiler.value(arg))), (values) => run(values, runtime)),
  };
}

/** An argument that must be an array. `role` names it in the message: `split: second`. */
export function arrayArgument(compiler: ExpressionCompiler, node: Expression, role: Bytes): Code<AwkArray> {
  const refuse = (): never => {
    throw new AwkError(`${role} argument is not an array`);
  };
  if (!isReference(node)) return refuse;
  return map(compiler.cell(node), (cell) => (cell.value === undefined ? cell.array() : (cell.heldArray() ?? refuse())));
}

export function optionalArray(
  compiler: ExpressionCompiler,
  node: Expression | undefined,
  role: Bytes,
): Code<AwkArray | undefined> {
  return node ? arrayArgument(compiler, node, role) : () => undefined;
}
