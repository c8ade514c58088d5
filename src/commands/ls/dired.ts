import type { Bytes } from "../../base/bytes.ts";

/** Notes where the names lie in the output, which --dired reports at the end for Emacs. */
export class DiredIndex {
  readonly #offsets = { DIRED: [] as number[], SUBDIRED: [] as number[] };
  #written = 0;

  /** Notes a name in the text that is written next. */
  mark(list: "DIRED" | "SUBDIRED", start: number, length: number): void {
    this.#offsets[list].push(this.#written + start, this.#written + start + length);
  }

  advance(length: number): void {
    this.#written += length;
  }

  report(quoting: Bytes): Bytes {
    const lists = Object.entries(this.#offsets).filter(([, offsets]) => offsets.length > 0);
    const lines = lists.map(([list, offsets]) => `//${list}// ${offsets.join(" ")}\n`);
    return `${lines.join("")}//DIRED-OPTIONS// --quoting-style=${quoting}\n`;
  }
}
