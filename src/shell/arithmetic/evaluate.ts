import type { Bytes } from "../../base/bytes.ts";
import { attempt, type Maybe } from "../../base/maybe.ts";
import { Abort, ArithmeticError } from "../errors.ts";
import { BATCH_SIZE, BATCH_WORK } from "../expansion/batches.ts";
import type { Context } from "../expansion/context.ts";
import { add, type Int, smallNatural } from "./integer.ts";
import type { Expression } from "./parse.ts";

/** Parsing an expression cannot pause. */
const LONGEST_EXPRESSION = 64 * 1024;

/** Only a sum may be longer, as in `$(( $(paste -sd+ numbers) ))`: it is taken some terms at a time. */
function parseLongSum(text: Bytes): Expression {
  const tooLong = new ArithmeticError(`expression too long (over ${LONGEST_EXPRESSION} bytes)`);
  if (/[^\d\s+*-]/.test(text)) throw tooLong;
  return async (context) => {
    let sum: Int = 0;
    for (let from = 0, to = 0; from < text.length; from = to) {
      const plus = text.slice(from + BATCH_SIZE, from + LONGEST_EXPRESSION).search(/(?<=\d\s?)\+/);
      to = plus < 0 ? text.length : from + BATCH_SIZE + plus;
      if (to - from > LONGEST_EXPRESSION) throw tooLong;
      sum = add(sum, await evaluate(context, text.slice(from, to)));
      await context.process.tick(BATCH_WORK);
    }
    return sum;
  };
}

export function parse(context: Context, text: Bytes): Expression {
  return text.length > LONGEST_EXPRESSION ? parseLongSum(text) : context.expressionOf(text);
}

/** Evaluates text that has been expanded already. */
export function evaluate(context: Context, text: Bytes): Maybe<Int> {
  const negative = text.charCodeAt(0) === 0x2d;
  const small = smallNatural(negative ? text.slice(1) : text);
  if (small >= 0) return negative ? 0 - small : small;
  return parse(context, text)(context);
}

/** For subscripts and integer variables, where a fault is not only that of the command around them. */
export function abort(error: unknown): never {
  throw error instanceof ArithmeticError ? new Abort(error.message) : error;
}

export function evaluateOrAbort(context: Context, text: Bytes): Maybe<Int> {
  return attempt(() => evaluate(context, text), abort);
}

/** Evaluates texts for one place in a script, which mostly sees the same one again. */
export function evaluator(): (context: Context, text: Bytes) => Maybe<Int> {
  let lastText: Bytes | undefined;
  let expression: Expression;
  return (context, text) => {
    if (text !== lastText) {
      const small = smallNatural(text);
      if (small >= 0) return small;
      expression = parse(context, text);
      lastText = text;
    }
    return expression(context);
  };
}
