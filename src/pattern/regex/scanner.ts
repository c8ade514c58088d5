import type { Bytes } from "../../base/bytes.ts";
import { CharSet } from "../char-set.ts";
import { type Encoding, widthOf } from "../chars.ts";

/** What the parsers share: a position in a pattern. */
export class Scanner {
  protected readonly source: Bytes;
  protected readonly encoding: Encoding;
  protected at = 0;

  constructor(source: Bytes, encoding: Encoding) {
    this.encoding = encoding;
    this.source = source;
  }

  protected get done(): boolean {
    return this.at >= this.source.length;
  }

  protected sees(text: string): boolean {
    return this.source.startsWith(text, this.at);
  }

  protected take(text: string): boolean {
    const seen = this.sees(text);
    if (seen) this.at += text.length;
    return seen;
  }

  /** `token` begins with `^`, and matches something short. */
  protected takeToken(token: RegExp): RegExpExecArray | null {
    const found = token.exec(this.source.slice(this.at, this.at + 80));
    if (found) this.at += found[0].length;
    return found;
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
