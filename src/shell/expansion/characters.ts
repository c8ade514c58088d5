// Positions in the text of a parameter, where a character may take several bytes.

import { type Bytes, charLength, countChars, isAscii } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Parameter } from "../../syntax/ast.ts";
import type { Mark } from "../state/variable.ts";
import { forEachChunk } from "./batches.ts";
import type { Context } from "./context.ts";

/** Counting its characters again costs less than remembering them. */
const SHORT_TEXT = 64;

/** Whether each byte of `text`, which the parameter gave, is a character. */
export function isBytewise({ state }: Context, { name }: Parameter, text: Bytes): boolean {
  if (!state.utf8) return true;
  const variable = state.variables.find(name);
  if (variable?.value !== text) return isAscii(text);
  if (variable.charCount === undefined && !variable.marks && isAscii(text)) variable.charCount = text.length;
  return variable.charCount === text.length;
}

/** `${#name}` */
export function countCharacters(context: Context, parameter: Parameter, text: Bytes): Maybe<number> {
  if (isBytewise(context, parameter, text)) return text.length;
  const variable = context.state.variables.find(parameter.name);
  if (variable?.value === text && variable.charCount !== undefined) return variable.charCount;
  return text.length <= SHORT_TEXT ? countChars(text) : andThen(marksOf(context, parameter, text), lengthOf);
}

/** Where each chunk of `text` starts, so that no cut has far to walk. The last mark is its end. */
export function marksOf(context: Context, { name }: Parameter, text: Bytes): Maybe<readonly Mark[]> {
  const variable = context.state.variables.find(name);
  const known = (variable?.value === text && variable.marks) || [];
  if (known.at(-1)?.bytes === text.length) return known;
  // The last known chunk is counted again, since what was appended may complete its last character.
  const marks = known.length > 1 ? known.slice(0, -1) : [{ chars: 0, bytes: 0 }];
  const counted = forEachChunk(context, text.slice(marks[marks.length - 1].bytes), (chunk) => {
    const { chars, bytes } = marks[marks.length - 1];
    marks.push({ chars: chars + countChars(chunk), bytes: bytes + chunk.length });
  });
  return andThen(counted, () => {
    if (variable?.value !== text) return marks;
    variable.marks = marks;
    variable.charCount = lengthOf(marks);
    return marks;
  });
}

export function lengthOf(marks: readonly Mark[]): number {
  return marks[marks.length - 1].chars;
}

/** The offset of the character at `position`, or the end of the text. */
export function offsetOf(text: Bytes, marks: readonly Mark[], position: number): number {
  const { chars, bytes } = marks.findLast((mark) => mark.chars <= position) ?? marks[0];
  let at = bytes;
  for (let left = position - chars; left > 0 && at < text.length; left--) at += charLength(text, at);
  return at;
}
