import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { quoteValue } from "./options.ts";
import { parseSize } from "./sizes.ts";

/** A decimal count with no suffix, or undefined. */
export function parseCount(text: Bytes): number | undefined {
  return /^[ \t]*\+?\d+$/.test(text) ? Number(text) : undefined;
}

/** An option's count. A bad one fails with `complaint: 'text'`. */
export function requireCount(text: Bytes, complaint: string, least = 0): number {
  return inRange(parseCount(text), text, complaint, least);
}

/** The same, where a suffix such as `K` may follow. */
export function requireSize(text: Bytes, complaint: string, least = 0): number {
  return inRange(parseSize(text), text, complaint, least);
}

function inRange(count: number | undefined, text: Bytes, complaint: string, least: number): number {
  const message = `${complaint}: ${quoteValue(text)}`;
  if (count === undefined) throw new Failure(message);
  if (count < least) throw new Failure(`${message}: Numerical result out of range`);
  // A double cannot tell the largest 64-bit count from the numbers just past it.
  const exact = count === 2 ** 64 && parseCount(text) !== undefined ? BigInt(text) : count;
  if (exact >= 2 ** 64) throw new Failure(`${message}: Value too large for defined data type`);
  return count;
}
