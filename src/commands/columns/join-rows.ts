import type { ByteBuffer, Span } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { findBlank, skipBlanks } from "../shared/blanks.ts";

/** Joining a line is one step, which must stay short. */
export const MOST_FIELDS = 65536;

/** A line. As a span, it is its key. */
export interface Row extends Span {
  readonly line: Span;
}

/** The fields of one line at a time. */
export class Fields {
  count = 0;
  /** The start and the end of each. */
  readonly bounds: number[] = [];
  readonly keyField: number;
  readonly #separator: number | undefined;

  /** Without a `separator`, runs of blanks separate. */
  constructor(separator: number | undefined, keyField: number) {
    this.#separator = separator;
    this.keyField = keyField;
  }

  rowOf(line: Span): Row {
    const { bounds, keyField } = this;
    const hasKey = this.split(line, keyField + 1) > keyField;
    return {
      source: line.source,
      start: hasKey ? bounds[2 * keyField] : 0,
      end: hasKey ? bounds[2 * keyField + 1] : 0,
      line,
    };
  }

  /** Finds at most `wanted` of them, and gives their number. */
  split(line: Span | undefined, wanted = MOST_FIELDS + 1): number {
    this.count = 0;
    if (!line) return 0;
    const { source, end } = line;
    const separator = this.#separator;
    let start = separator === undefined ? skipBlanks(source.bytes, line.start, end) : line.start;
    for (let stop = start; stop < end && this.count < wanted; this.count++) {
      if (this.count === MOST_FIELDS) throw new Failure(`a line has more than ${MOST_FIELDS} fields`);
      stop = separator === undefined ? findBlank(source, start, end) : source.find(start, end, separator);
      this.bounds[2 * this.count] = start;
      this.bounds[2 * this.count + 1] = stop;
      start = separator === undefined ? skipBlanks(source.bytes, stop, end) : stop + 1;
    }
    return this.count;
  }
}

/** A field of one of the files, or the key if `file` is undefined. All count from 0. */
export interface Pick {
  readonly file: number | undefined;
  readonly field: number;
}

export const KEY: Pick = { file: undefined, field: 0 };

export interface Layout {
  readonly fields: readonly Fields[];
  /** The fields to print. If there are none, it prints the key and then the other fields of each row. */
  readonly picks: readonly Pick[];
  /** With `-o auto`: how many fields the rows of each file are taken to have. */
  readonly counts: readonly number[] | undefined;
  readonly joiner: Bytes;
  /** What stands for a field that is missing or empty. */
  readonly filler: Bytes;
  readonly eol: Bytes;
}

/** Either row may be missing. */
export function printPair(out: ByteBuffer, layout: Layout, left: Row | undefined, right: Row | undefined): void {
  const { fields, picks, counts, joiner } = layout;
  fields[0].split(left?.line);
  fields[1].split(right?.line);
  const key = left ?? right;
  for (let at = 0; at < Math.max(1, picks.length); at++) {
    const { file, field } = picks.length > 0 ? picks[at] : KEY;
    if (at > 0) out.add(joiner);
    if (file !== undefined) printField(out, layout, file === 0 ? left : right, fields[file], field);
    else if (key && key.end > key.start) out.addRange(key.source, key.start, key.end);
    else out.add(layout.filler);
  }
  for (let file = 0; file < 2 && picks.length === 0; file++) {
    for (let field = 0, count = counts ? counts[file] : fields[file].count; field < count; field++) {
      if (field === fields[file].keyField) continue;
      out.add(joiner);
      printField(out, layout, file === 0 ? left : right, fields[file], field);
    }
  }
  out.add(layout.eol);
}

function printField(
  out: ByteBuffer,
  { filler }: Layout,
  row: Row | undefined,
  { count, bounds }: Fields,
  field: number,
): void {
  if (!row || field >= count || bounds[2 * field] === bounds[2 * field + 1]) out.add(filler);
  else out.addRange(row.source, bounds[2 * field], bounds[2 * field + 1]);
}
