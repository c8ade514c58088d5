import type { Bytes } from "../../base/bytes.ts";

/** A position in the text of a sed or awk program. */
export class Scanner {
  readonly #text: Bytes;
  #at = 0;

  constructor(text: Bytes) {
    this.#text = text;
  }

  get done(): boolean {
    return this.#at >= this.#text.length;
  }

  next(): string {
    return this.#text.charAt(this.#at++);
  }

  /** Consumes what the sticky `pattern` matches here, which may be nothing. */
  take(pattern: RegExp): Bytes {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text)?.[0] ?? "";
    this.#at += match.length;
    return match;
  }

  /** Moves past the next `delimiter` that is not escaped, nor in a regex's brackets. Says whether there was one. */
  skipDelimited(delimiter: string, regex: boolean): boolean {
    while (!this.done) {
      const char = this.next();
      if (char === delimiter) return true;
      if (char === "\\") this.#at++;
      else if (char === "[" && regex && !this.#skipBrackets(delimiter)) return false;
    }
    return false;
  }

  /** Tools disagree on a backslash in brackets, so brackets whose end depends on that are refused. */
  #skipBrackets(delimiter: string): boolean {
    this.take(/\^?\]?/y);
    for (let char = this.next(); char !== "]"; char = this.next()) {
      if (char === "" || char === "\n") return false;
      if (char === "[" && this.take(/[:.=]/y) && !this.take(/\w+[:.=]\]/y)) return false;
      if (char === "\\" && !this.take(/\\/y) && this.#text[this.#at] === "]") {
        const end = this.#text.indexOf("]", this.#at + 1);
        if (end >= 0 && this.#text.slice(this.#at, end).includes(delimiter)) return false;
      }
    }
    return true;
  }
}
