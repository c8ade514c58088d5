import { Buffer } from "#runtime/buffer";
import type { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Steps } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import { findBlank, isBlank, skipBlanks } from "../shared/blanks.ts";
import { LineTable } from "../shared/line-table.ts";
import { invertFrom } from "./key-parts.ts";
import { type KeySpec, SORT_FAILURE } from "./key-spec.ts";
import * as orderings from "./orderings.ts";
import { isDigit, isLetter, type Ordering } from "./orderings.ts";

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
export function* makeKeys(lines: LineTable, keying: Keying, hold: (size: number) => void): Steps<LineTable> {
  const fields = keying.specs.map((spec) => new KeyField(spec, keying));
  hold(4 * lines.length);
  const keys = new LineTable();
  while (keys.length < lines.length) {
    yield* keys.makeRoom(Math.min(lines.data.length, 2 * BATCH_BYTES), lines.length - keys.length);
    const before = keys.data.length;
    addBatch(keys, lines, fields);
    hold(keys.data.length - before);
    yield BATCH_BYTES >> 8;
  }
  return keys;
}

function addBatch(keys: LineTable, { data, starts, length }: LineTable, fields: readonly KeyField[]): void {
  const limit = starts[keys.length] + BATCH_BYTES / fields.length;
  for (let line = keys.length; line < length && starts[line] <= limit; line++) {
    for (let at = 0; at < fields.length; at++) fields[at].write(keys.data, data, starts[line], starts[line + 1] - 1);
    keys.data.addByte(0);
    keys.endLine();
  }
}

/** The part of a line that one -k names. */
class KeyField {
  readonly #spec: KeySpec;
  readonly #separator: number | undefined;
  readonly #order: Ordering;
  readonly #reverse: boolean;
  readonly #isCostly: boolean;

  constructor(spec: KeySpec, { separator, salt }: Keying) {
    this.#spec = spec;
    this.#separator = separator;
    this.#order = filtered(orderingFor(spec.letters, salt), spec.letters);
    this.#reverse = spec.letters.includes("r");
    this.#isCostly = COSTLY.test(spec.letters);
  }

  write(key: ByteBuffer, data: ByteBuffer, lineStart: number, lineEnd: number): void {
    const spec = this.#spec;
    const { bytes } = data;
    const field = this.#skipFields(data, lineStart, lineEnd, spec.startField);
    const start = Math.min(
      lineEnd,
      (spec.startSkipsBlanks ? skipBlanks(bytes, field, lineEnd) : field) + spec.startOffset,
    );
    let end = lineEnd;
    if (spec.endField !== undefined) {
      const last = spec.endField === spec.startField ? field : this.#skipFields(data, lineStart, end, spec.endField);
      if (spec.endLength === 0) end = this.#fieldEnd(data, last, end);
      else end = Math.min(end, (spec.endSkipsBlanks ? skipBlanks(bytes, last, end) : last) + spec.endLength);
    }
    if (this.#isCostly && end - start > LONGEST_COSTLY_KEY)
      throw new Failure(`a key for -d, -f, -i, -R or -V has more than ${LONGEST_COSTLY_KEY} bytes`, SORT_FAILURE);
    const mark = key.length;
    this.#order(key, bytes, start, Math.max(start, end));
    if (this.#reverse) invertFrom(key, mark);
  }

  #fieldEnd(data: ByteBuffer, start: number, end: number): number {
    if (this.#separator !== undefined) return data.find(start, end, this.#separator);
    return findBlank(data, skipBlanks(data.bytes, start, end), end);
  }

  #skipFields(data: ByteBuffer, start: number, end: number, count: number): number {
    let at = start;
    for (let i = 0; i < count && at < end; i++) {
      at = this.#fieldEnd(data, at, end);
      if (this.#separator !== undefined && at < end) at++;
    }
    return at;
  }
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
