import type { Bytes } from "../../base/bytes.ts";
import { Scanner } from "../../base/scanner.ts";
import { CharSet } from "../char-set.ts";
import { type Encoding, widthOf } from "../chars.ts";

/** What the parsers share: a position in a pattern. */
export class PatternScanner extends Scanner {
  protected readonly encoding: Encoding;

  constructor(source: Bytes, encoding: Encoding) {
    super(source);
    this.encoding = encoding;
  }

  protected takeCode(): number {
    const code = this.encoding.codeAt(this.source, this.at);
    this.at += widthOf(code);
    return code;
  }
}

export function rangeOf(low: number, high: number, ignoreCase: boolean | undefined): CharSet {
  return ignoreCase ? CharSet.foldedRange(low, high) : CharSet.range(low, high);
}

export const CONTROL_ESCAPES: ReadonlyMap<string, number> = new Map(
  Object.entries({ a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 }),
);
