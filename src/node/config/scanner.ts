import { Scanner } from "../../base/scanner.ts";
import { Mistake } from "./tree.ts";

const MAX_DEPTH = 64;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|["\\/bfnrt])/y;
const ESCAPED: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

export const KEYWORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** The reading that JSON and HCL share. */
export class ConfigScanner extends Scanner {
  #depth = 0;

  expect(token: string): void {
    this.skipSpace();
    if (!this.take(token)) throw this.unexpected(`"${token}"`);
  }

  /** Passes over white space and comments, and says whether a line ended among them. */
  skipSpace(): boolean {
    const start = this.at;
    while (this.match(/\s+|(?:#|\/\/)[^\n]*/y) || this.#skipBlockComment());
    return this.source.slice(start, this.at).includes("\n");
  }

  number(): number | undefined {
    const found = this.match(NUMBER);
    return found ? Number(found[0]) : undefined;
  }

  /** Reads what a backslash starts. */
  escape(): string {
    const found = this.match(ESCAPE);
    if (!found) throw new Mistake(this.at, "unknown escape in a string; write a backslash as \\\\");
    const digits = found[1] ?? found[2];
    return digits ? String.fromCodePoint(Number.parseInt(digits, 16)) : (ESCAPED[found[0][1]] ?? found[0][1]);
  }

  /** Reads items up to `closer`, just after what opened them. A comma may follow the last. */
  sequence<Item>(closer: string, readItem: () => Item, linesSeparate = false): Item[] {
    const opened = this.at - 1;
    const items: Item[] = [];
    for (let isSeparated = true; ; ) {
      this.skipSpace();
      if (closer === "" ? this.done : this.take(closer)) return items;
      if (this.done) throw new Mistake(opened, `this "${this.source[opened]}" is never closed`);
      if (!isSeparated) throw this.unexpected(linesSeparate ? "a new line" : `"," or "${closer}"`);
      items.push(this.nested(readItem));
      const lineEnded = this.skipSpace();
      isSeparated = this.take(",") || (linesSeparate && lineEnded);
    }
  }

  nested<Item>(read: () => Item): Item {
    if (++this.#depth > MAX_DEPTH) throw new Mistake(this.at, "this is nested too deeply");
    const item = read();
    this.#depth--;
    return item;
  }

  unexpected(expected: string): Mistake {
    const [next] = /^(?:[\w-]+|.)/su.exec(this.source.slice(this.at, this.at + 30)) ?? [];
    return new Mistake(
      this.at,
      `expected ${expected}, but found ${next ? JSON.stringify(next) : "the end of the file"}`,
    );
  }

  #skipBlockComment(): boolean {
    if (!this.sees("/*")) return false;
    const end = this.source.indexOf("*/", this.at + 2);
    if (end < 0) throw new Mistake(this.at, "this comment is never closed");
    this.at = end + 2;
    return true;
  }
}
