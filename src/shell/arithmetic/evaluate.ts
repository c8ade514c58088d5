import type { Bytes } from "../../kernel/bytes.ts";
import { andThen, attempt, type Maybe } from "../../kernel/maybe.ts";
import type { Word } from "../../syntax/ast.ts";
import { Abort, ArithmeticError } from "../errors.ts";
import type { Context, Expander } from "../expansion/context.ts";
import { joinPiece } from "../expansion/pieces.ts";
import { compilePieces, constantText } from "../expansion/word.ts";
import { type Int, smallNatural } from "./integer.ts";
import { type Expression, parseExpression } from "./parse.ts";

function parse(context: Context, text: Bytes): Expression {
  return parseExpression(text, (depth) => context.process.budget.checkDepth(depth));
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

/** Expands the word, then evaluates the result. */
export function compileArithmetic(word: Word): Expression {
  const run = evaluator();
  const constant = constantText(word.parts);
  if (constant !== undefined) return (context) => run(context, constant);
  const expand = compileArithmeticText(word);
  return (context) => andThen(expand(context), (text) => run(context, text));
}

/** What an expansion puts inside a subscript is escaped, so that `A[$key]` works whatever the key holds. */
export function compileArithmeticText(word: Word): Expander<Bytes> {
  const expand = compilePieces(word.parts, true);
  let depth = 0;
  const inSubscript = word.parts.map((part) => {
    if (part.type !== "quoted" && part.type !== "literal") return depth > 0;
    for (const char of part.value) depth += char === "[" ? 1 : char === "]" ? -1 : 0;
    return false;
  });
  return (context) =>
    andThen(expand(context), (pieces) => {
      let text = "";
      for (let at = 0; at < pieces.length; at++) {
        const piece = joinPiece(context, pieces[at]);
        text += inSubscript[at] ? piece.replace(/[[\]$`~\\'"]/g, "\\$&") : piece;
      }
      return text;
    });
}
