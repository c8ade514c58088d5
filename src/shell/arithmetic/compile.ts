import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Word } from "../../syntax/ast.ts";
import { andThenWith, type Context, type Expander, type WordCompiler } from "../expansion/context.ts";
import { joinPiece, type Piece } from "../expansion/pieces.ts";
import { constantText } from "../expansion/quoting.ts";
import { evaluator, parse } from "./evaluate.ts";
import type { Int } from "./integer.ts";
import type { Expression } from "./parse.ts";
import { Template } from "./template.ts";

/** Expands the word, then evaluates the result. */
export function compileArithmetic(words: WordCompiler, word: Word): Expression {
  const constant = constantText(word.parts);
  if (constant !== undefined) return compileConstant(constant);
  const run = evaluator();
  const expand = words.compilePieces(word.parts, true);
  const join = arithmeticJoiner(word);
  const template = Template.of(word.parts);
  const finish = (context: Context, pieces: Piece[]): Maybe<Int> =>
    template?.evaluate(context, pieces) ?? run(context, join(context, pieces));
  return (context) => andThenWith(context, expand(context), finish);
}

/** A syntax error waits until the expression is reached. */
function compileConstant(text: Bytes): Expression {
  let expression: Expression | undefined;
  return (context) => {
    expression ??= parse(context, text);
    return expression(context);
  };
}

export function compileArithmeticText(words: WordCompiler, word: Word): Expander<Bytes> {
  const expand = words.compilePieces(word.parts, true);
  const join = arithmeticJoiner(word);
  return (context) => andThenWith(context, expand(context), join);
}

/** What an expansion puts inside a subscript is escaped, so that `A[$key]` works whatever the key holds. */
function arithmeticJoiner(word: Word): (context: Context, pieces: readonly Piece[]) => Bytes {
  let depth = 0;
  const inSubscript = word.parts.map((part) => {
    if (part.type !== "quoted" && part.type !== "literal") return depth > 0;
    for (const char of part.value) depth += char === "[" ? 1 : char === "]" ? -1 : 0;
    return false;
  });
  return (context, pieces) => {
    let text = "";
    for (let at = 0; at < pieces.length; at++) {
      const piece = joinPiece(context, pieces[at]);
      text += inSubscript[at] && /\W/.test(piece) ? piece.replace(/[[\]$`~\\'"]/g, "\\$&") : piece;
    }
    return text;
  };
}
