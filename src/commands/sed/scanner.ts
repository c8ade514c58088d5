import type { Bytes } from "../../base/bytes.ts";
import { Scanner } from "../../base/scanner.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { ScriptPiece } from "./script.ts";

/** A position in a script, whose pieces are read as if they were its lines. */
export class ScriptScanner extends Scanner {
  readonly #pieces: readonly ScriptPiece[];

  constructor(pieces: readonly ScriptPiece[]) {
    super(pieces.map((piece) => piece.text).join("\n"));
    this.#pieces = pieces;
  }

  skipBlanks(): void {
    if (this.peek() <= " ") this.read(/[ \t\r\v\f]*/y);
  }

  readNumber(): number | undefined {
    const digits = this.peek() <= "9" ? this.read(/\d+/y) : "";
    return digits === "" ? undefined : Number(digits);
  }

  /** The text up to an unescaped delimiter, or undefined if the line ends first. */
  readDelimited(delimiter: Bytes, isRegex: boolean): Bytes | undefined {
    let text = "";
    while (this.peek() !== "" && this.peek() !== "\n") {
      const char = this.next();
      if (char === delimiter) return text;
      if (char === "\\") {
        const escaped = this.next();
        const bare = escaped === "\n" || (escaped === delimiter && (isRegex || escaped !== "&"));
        text += bare ? escaped : char + escaped;
      } else if (char === "[" && isRegex) {
        text += char + this.read(/\^?\]?(?:\[([:.=])[^\n\]]*\1\]|[^\]\n])*/y);
        if (!this.take("]")) return undefined;
        text += "]";
      } else {
        text += char;
      }
    }
  }

  /** An error that says where in which piece the scanner stands. */
  fault(message: Bytes, at = this.at, showsOffset = true): Failure {
    let offset = at;
    let expression = 0;
    for (const { text, file } of this.#pieces) {
      if (file === undefined) expression++;
      if (offset > text.length) {
        offset -= text.length + 1;
      } else if (file === undefined) {
        return new Failure(`-e expression #${expression}, char ${showsOffset ? offset : 0}: ${message}`);
      } else {
        return new Failure(`file ${file} line ${text.slice(0, offset).split("\n").length}: ${message}`);
      }
    }
    return new Failure(message);
  }
}
