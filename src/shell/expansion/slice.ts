import { type Bytes, detach } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Parameter, ParameterOperation, Word } from "../../syntax/ast.ts";
import { add, type Int } from "../arithmetic/integer.ts";
import { ArithmeticError } from "../errors.ts";
import { IndexedArray } from "../state/arrays.ts";
import type { Mark } from "../state/variable.ts";
import { isBytewise, lengthOf, marksOf, offsetOf } from "./characters.ts";
import type { Context, Expander, WordCompiler } from "./context.ts";
import { resolve } from "./lookup.ts";
import { Items, type Piece } from "./pieces.ts";
import { compileSubject, displayName, requireSet } from "./subject.ts";

/** Characters, positional parameters or elements. */
interface Sequence {
  /** One past the last position. */
  readonly end: Int;
  /** Only text may have a negative length, which counts from the end. */
  readonly isText: boolean;
  cut(from: Int, count: number): Piece;
}

/** `${x:offset:length}` */
export function compileSlice(
  words: WordCompiler,
  parameter: Parameter,
  slice: Extract<ParameterOperation, { type: "slice" }>,
): Expander<Piece> {
  const read = compileSubject(parameter);
  const offsetIn = blaming(words, parameter, slice.offset);
  const lengthIn = slice.length && blaming(words, parameter, slice.length);
  const textIn = (context: Context, text: Bytes): Maybe<Sequence> =>
    isBytewise(context, parameter, text)
      ? bytesOf(text)
      : andThen(marksOf(context, parameter, text), (marks) => charactersOf(text, marks));

  const sequenceOf = (context: Context, subject: Bytes | Items): Maybe<Sequence> => {
    if (typeof subject === "string") return textIn(context, subject);
    const { values, star } = subject;
    if (/^[@*]/.test(parameter.name)) return listOf([context.state.name, ...values], star);
    const value = context.state.variables.valueOf(resolve(context, parameter.name).variable);
    if (typeof value === "string") return textIn(context, value);
    if (value instanceof IndexedArray) {
      return { end: value.end, isText: false, cut: (from, count) => new Items(value.slice(from, count), star) };
    }
    // The elements of an associative array count from 1, and 0 is the first as well.
    const list = listOf(values, star);
    return { ...list, end: values.length + 1, cut: (from, count) => list.cut(Math.max(0, Number(from) - 1), count) };
  };

  const cut = (context: Context, sequence: Sequence, offset: Int): Maybe<Piece> => {
    const from = offset < 0 ? add(offset, sequence.end) : offset;
    if (from < 0 || from > sequence.end) return sequence.cut(sequence.end, 0);
    if (!lengthIn) return sequence.cut(from, Infinity);
    return andThen(lengthIn(context), (length) => {
      const count = Number(length < 0 && sequence.isText ? Number(add(sequence.end, length)) - Number(from) : length);
      if (count < 0) throw new ArithmeticError(`${slice.length?.text}: substring expression < 0`);
      return sequence.cut(from, count);
    });
  };

  return (context) =>
    andThen(read(context), (subject) => {
      if (subject === undefined) return requireSet(context, parameter, subject) ?? "";
      if (parameter.subscript && subject instanceof Items && subject.values.length === 0) return subject;
      return andThen(sequenceOf(context, subject), (sequence) =>
        andThen(offsetIn(context), (offset) => cut(context, sequence, offset)),
      );
    });
}

/** An error in the expression names the parameter. */
function blaming(words: WordCompiler, parameter: Parameter, word: Word): Expander<Int> {
  const expression = words.compileArithmetic(word);
  const blame = (error: unknown): never => {
    throw error instanceof ArithmeticError ? new ArithmeticError(`${displayName(parameter)}: ${error.message}`) : error;
  };
  return (context) => {
    try {
      const value = expression(context);
      return typeof value === "object" ? value.catch(blame) : value;
    } catch (error) {
      return blame(error);
    }
  };
}

function listOf(values: readonly Bytes[], star: boolean): Sequence {
  const cut = (from: Int, count: number): Items => new Items(values.slice(Number(from), Number(from) + count), star);
  return { end: values.length, isText: false, cut };
}

function bytesOf(text: Bytes): Sequence {
  const cut = (from: Int, count: number): Bytes => detach(text.slice(Number(from), Number(from) + count));
  return { end: text.length, isText: true, cut };
}

function charactersOf(text: Bytes, marks: readonly Mark[]): Sequence {
  const cut = (from: Int, count: number): Bytes =>
    detach(text.slice(offsetOf(text, marks, Number(from)), offsetOf(text, marks, Number(from) + count)));
  return { end: lengthOf(marks), isText: true, cut };
}
