// `$a + ${b[i]}` has another text at every turn of a loop. But while its expansions give plain numbers, and each
// stands as a token by itself or lies in a subscript, it has one shape, which need be parsed only once.

import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { WordPart } from "../../syntax/ast.ts";
import { ArithmeticError } from "../errors.ts";
import type { Context } from "../expansion/context.ts";
import type { Selector } from "../expansion/lookup.ts";
import type { Piece } from "../expansion/pieces.ts";
import { evaluator } from "./evaluate.ts";
import { type Int, smallNatural } from "./integer.ts";
import { Element, operandFor } from "./operand.ts";
import { type Expression, parseExpression } from "./parse.ts";

/** In the template, an expansion is a name: this, the number of its part, and an underscore. */
const SLOT = "__slot";
const SLOTS = /__slot(\d+)_/g;
/** A subscript with expansions in it, and no brackets or quotes. */
const SUBSCRIPT = /\[[^[\]$`~\\'"]*\0[^[\]$`~\\'"]*\]/g;
/** Text in a subscript that is read as it stands. */
const PLAIN_KEY = /^(?![@*]$)[^[\]$`~\\'"]{1,256}$/;
const LONGEST_TEMPLATE = 1024;
/** With a NUL for each expansion: where one would join a token, or where a number and a name are read differently. */
const UNFIT = /[\w#@\0]\0|\0[\w#@[]|\[[^\]]*[\0[]|(\+\+|--)\s*\0|\0\s*(\+\+|--|([-+*/%&^|]|<<|>>)?=(?!=))|[\\'"]/;

export class Template {
  readonly #text: Bytes;
  /** Which parts are expansions. */
  readonly #slots: readonly number[];
  /** Which of those lie in subscripts, and so may be any word. */
  readonly #isSubscript: readonly boolean[];
  #pieces: readonly Piece[] = [];
  readonly #numbers: number[];
  #expression: Expression | undefined;
  /** An evaluation that has blocked or recursed still needs its numbers. */
  #isBusy = false;

  /** Undefined if the shape of the expression could depend on the numbers. */
  static of(parts: readonly WordPart[]): Template | undefined {
    const texts = parts.map((part) => (part.type === "quoted" || part.type === "literal" ? part.value : undefined));
    const marked = texts.map((text) => text ?? "\0").join("");
    return marked.length > LONGEST_TEMPLATE || marked.includes(SLOT) || UNFIT.test(marked.replace(SUBSCRIPT, "[]"))
      ? undefined
      : new Template(texts);
  }

  private constructor(texts: readonly (Bytes | undefined)[]) {
    this.#text = texts.map((text, at) => text ?? `${SLOT}${at}_`).join("");
    this.#slots = texts.flatMap((text, at) => (text === undefined ? [at] : []));
    const subscripts = this.#text.match(/\[[^\]]*/g)?.join("") ?? "";
    this.#isSubscript = texts.map((_, at) => subscripts.includes(`${SLOT}${at}_`));
    this.#numbers = texts.map(() => 0);
  }

  /** Given what the parts expanded to. Undefined if that does not fit the template. */
  evaluate(context: Context, pieces: readonly Piece[]): Maybe<Int> | undefined {
    if (this.#isBusy) return undefined;
    for (const at of this.#slots) {
      const piece = pieces[at];
      if (typeof piece !== "string") return undefined;
      this.#numbers[at] = smallNatural(piece);
      if (this.#numbers[at] < 0 && !(this.#isSubscript[at] && PLAIN_KEY.test(piece))) return undefined;
    }
    this.#pieces = pieces;
    this.#isBusy = true;
    try {
      this.#expression ??= this.#parse(context);
      const value = this.#expression(context);
      return typeof value === "object" ? this.#finishLate(value) : this.#finish(value);
    } catch (error) {
      return this.#fail(error);
    }
  }

  #parse({ process }: Context): Expression {
    const numbers = this.#numbers;
    return parseExpression(
      this.#text,
      (depth) => process.budget.checkDepth(depth),
      (name, subscript) => {
        if (subscript?.includes(SLOT)) return new Element(name, this.#selector(subscript));
        if (!name.startsWith(SLOT)) return operandFor(name, subscript);
        const at = Number.parseInt(name.slice(SLOT.length), 10);
        return { get: () => numbers[at], set: () => undefined };
      },
    );
  }

  #selector(subscript: Bytes): Selector {
    // Texts and the numbers of parts, in turn.
    const stretches = subscript.split(SLOTS);
    const slots = stretches.map(Number);
    const key = (): Bytes => {
      let text = stretches[0];
      for (let at = 1; at < stretches.length; at += 2) text += this.#pieces[slots[at]] + stretches[at + 1];
      return text;
    };
    const index = evaluator();
    return {
      get text() {
        return key();
      },
      key,
      index: (context) => index(context, key()),
    };
  }

  #finish(value: Int): Int {
    this.#isBusy = false;
    return value;
  }

  #finishLate(blocked: Promise<Int>): Promise<Int> {
    return blocked.then(
      (value) => this.#finish(value),
      (error: unknown) => this.#fail(error),
    );
  }

  /** The message has to quote the expanded text. */
  #fail(error: unknown): never {
    this.#isBusy = false;
    if (error instanceof ArithmeticError) {
      error.message = error.message.replace(SLOTS, (_, at) => String(this.#pieces[at]));
    }
    throw error;
  }
}
