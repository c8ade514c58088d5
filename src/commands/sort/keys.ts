import { Buffer } from "#runtime/buffer";
import type { Steps } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import { type KeySpec, SORT_FAILURE } from "./key-spec.ts";
import { KeyWriter } from "./key-writer.ts";
import * as orderings from "./orderings.ts";
import { isBlank, isDigit, isLetter, type Ordering, skipBlanks } from "./orderings.ts";
import { type Table, tableOf } from "./table.ts";

const BATCH_BYTES = 32 * 1024;
/** A key is made in one step, which must stay short. These letters make it several times as long. */
const COSTLY = /[dfiRV]/;
export const LONGEST_COSTLY_KEY = 2 * 1024 * 1024;

export interface Keying {
  readonly specs: readonly KeySpec[];
  /** The byte between fields; undefined where a field starts at each run of blanks. */
  readonly separator: number | undefined;
  readonly salt: number;
}

/** Makes the key of every line once, so that sorting only ever compares bytes. */
export function* makeKeys(lines: Table, keying: Keying, hold: (size: number) => void): Steps<Table> {
  const encoders = keying.specs.map((spec) => encoder(spec, keying));
  const count = lines.starts.length - 1;
  hold(lines.starts.byteLength);
  const starts = new Uint32Array(count + 1);
  const key = new KeyWriter();
  const batches: Buffer[] = [];
  for (let line = 0; line < count; ) {
    const base = starts[line];
    const limit = lines.starts[line] + BATCH_BYTES / encoders.length;
    for (; line < count && lines.starts[line] <= limit; line++) {
      for (const encode of encoders) encode(key, lines.bytes, lines.starts[line], lines.starts[line + 1] - 1);
      key.byte(0);
      starts[line + 1] = base + key.length;
    }
    hold(key.length);
    batches.push(key.take());
    yield BATCH_BYTES >> 8;
  }
  return yield* tableOf(batches, starts);
}

function encoder(spec: KeySpec, { separator, salt }: Keying): Ordering {
  const order = filtered(orderingFor(spec.letters, salt), spec.letters);
  const reverse = spec.letters.includes("r");
  const longest = COSTLY.test(spec.letters) ? LONGEST_COSTLY_KEY : Infinity;
  return (key, bytes, lineStart, lineEnd) => {
    const field = skipFields(bytes, lineStart, lineEnd, spec.startField, separator);
    const start = Math.min(
      lineEnd,
      (spec.startSkipsBlanks ? skipBlanks(bytes, field, lineEnd) : field) + spec.startOffset,
    );
    let end = lineEnd;
    if (spec.endField !== undefined) {
      const last =
        spec.endField === spec.startField ? field : skipFields(bytes, lineStart, end, spec.endField, separator);
      if (spec.endLength === 0) end = fieldEnd(bytes, last, end, separator);
      else end = Math.min(end, (spec.endSkipsBlanks ? skipBlanks(bytes, last, end) : last) + spec.endLength);
    }
    end = Math.max(start, end);
    if (end - start > longest)
      throw new Failure(`a key for -d, -f, -i, -R or -V has more than ${longest} bytes`, SORT_FAILURE);
    const mark = key.length;
    key.reserve(8 * (end - start) + 64);
    order(key, bytes, start, end);
    if (reverse) key.invertFrom(mark);
  };
}

function fieldEnd(bytes: Buffer, start: number, end: number, separator: number | undefined): number {
  let at = start;
  if (separator !== undefined) while (at < end && bytes[at] !== separator) at++;
  else for (at = skipBlanks(bytes, at, end); at < end && (bytes[at] > 0x20 || !isBlank(bytes[at])); ) at++;
  return at;
}

function skipFields(bytes: Buffer, start: number, end: number, count: number, separator: number | undefined): number {
  let at = start;
  for (let i = 0; i < count && at < end; i++) {
    at = fieldEnd(bytes, at, end, separator);
    if (separator !== undefined && at < end) at++;
  }
  return at;
}

function orderingFor(letters: string, salt: number): Ordering {
  if (letters.includes("n")) return orderings.byNumber;
  if (letters.includes("g")) return orderings.byFloat;
  if (letters.includes("h")) return orderings.byHumanNumber;
  if (letters.includes("M")) return orderings.byMonth;
  if (letters.includes("R")) return orderings.byChance(salt);
  return letters.includes("V") ? orderings.byVersion : orderings.byText;
}

/** Applies -d, -i and -f before the ordering sees the text. */
function filtered(order: Ordering, letters: string): Ordering {
  if (!/[dfi]/.test(letters)) return order;
  const mapping = Int16Array.from({ length: 256 }, (_, byte) => {
    const wordLike = isLetter(byte) || isDigit(byte) || isBlank(byte);
    if (letters.includes("d") ? !wordLike : letters.includes("i") && (byte < 0x20 || byte > 0x7e)) return -1;
    return letters.includes("f") && isLetter(byte) ? byte & ~0x20 : byte;
  });
  let scratch = Buffer.allocUnsafe(256);
  return (key, bytes, start, end) => {
    if (scratch.length < end - start) scratch = Buffer.allocUnsafe(2 * (end - start));
    let length = 0;
    for (let at = start; at < end; at++) if (mapping[bytes[at]] >= 0) scratch[length++] = mapping[bytes[at]];
    order(key, scratch, 0, length);
  };
}
