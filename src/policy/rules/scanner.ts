import { Scanner } from "../../base/scanner.ts";

/** A position in the text of a sed or awk program. */
export class ProgramScanner extends Scanner {
  /** Moves past the next `delimiter` that is not escaped, nor in a regex's brackets. Says whether there was one. */
  skipDelimited(delimiter: string, regex: boolean): boolean {
    while (!this.done) {
      const char = this.next();
      if (char === delimiter) return true;
      if (char === "\\") this.at++;
      else if (char === "[" && regex && !this.#skipBrackets(delimiter)) return false;
    }
    return false;
  }

  /** Tools disagree on a backslash in brackets, so brackets whose end depends on that are refused. */
  #skipBrackets(delimiter: string): boolean {
    this.read(/\^?\]?/y);
    for (let char = this.next(); char !== "]"; char = this.next()) {
      if (char === "" || char === "\n") return false;
      if (char === "[" && this.read(/[:.=]/y) && !this.read(/\w+[:.=]\]/y)) return false;
      if (char === "\\" && !this.read(/\\/y) && this.source[this.at] === "]") {
        const end = this.source.indexOf("]", this.at + 1);
        if (end >= 0 && this.source.slice(this.at, end).includes(delimiter)) return false;
      }
    }
    return true;
  }
}
