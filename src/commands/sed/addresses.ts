import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Editor } from "./editor.ts";
import type { Address } from "./script.ts";

type Test = () => Maybe<boolean>;

export function compileAddress(editor: Editor, address: Address): Test {
  switch (address.kind) {
    case "regex":
      return () => editor.use(address.regex).test(editor.process, editor.pattern);
    case "last":
      return () => andThen(editor.input.hasMore(), (more) => !more);
    case "step":
      return () => editor.input.number >= address.number && (editor.input.number - address.number) % address.step === 0;
    default:
      return () => editor.input.number === address.number;
  }
}

/** Two addresses, and whether the current line lies between them. */
export class Range {
  active = false;
  /** A range that starts at a line number opens only once, even if that very line was never seen. */
  spent = false;
  readonly #editor: Editor;
  readonly #from: Address;
  readonly #to: Address;
  readonly #starts: Test;
  readonly #ends: Test;
  /** Set if the range ends at a known line. */
  #lastLine: number | undefined;

  constructor(editor: Editor, from: Address, to: Address) {
    this.#editor = editor;
    this.#from = from;
    this.#to = to;
    this.#starts =
      from.kind === "line" ? () => !this.spent && editor.input.number >= from.number : compileAddress(editor, from);
    this.#ends = compileAddress(editor, to);
    editor.resets.push(() => {
      this.active = this.spent = from.kind === "line" && from.number === 0;
    });
  }

  test(): Maybe<boolean> {
    if (this.active) return this.#continues();
    const starts = this.#starts();
    return starts !== false && this.#openIf(starts);
  }

  #openIf(starts: Maybe<boolean>): Maybe<boolean> {
    return andThen(starts, (started) => started && this.#open());
  }

  #open(): Maybe<boolean> {
    const line = this.#editor.input.number;
    const from = this.#from;
    const to = this.#to;
    this.active = this.spent = true;
    if (to.kind === "regex") return true;
    if (to.kind === "line")
      this.#lastLine = from.kind === "line" && line > from.number ? to.number : Math.max(line, to.number);
    if (to.kind === "following") this.#lastLine = line + to.number;
    if (to.kind === "multiple") this.#lastLine = to.number > 0 ? Math.ceil(line / to.number) * to.number : line;
    return this.#continues();
  }

  #continues(): Maybe<boolean> {
    const line = this.#editor.input.number;
    if (this.#lastLine !== undefined) {
      this.active = line < this.#lastLine;
      return line <= this.#lastLine || this.#to.kind !== "line";
    }
    return andThen(this.#ends(), (ends) => {
      this.active = !ends;
      return true;
    });
  }
}
