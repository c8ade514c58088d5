import type { Bytes } from "../../base/bytes.ts";
import { LONGEST_LAID_OUT, requireShort } from "../shared/line-reader.ts";
import { caretNotation } from "../shared/visible.ts";

/** A character and a width, as `-e`, `-i` and `-n` take them. */
export interface Spacing {
  readonly char: Bytes;
  readonly width: number;
}

export interface Layout {
  readonly columns: number;
  readonly margin: number;
  /** Undefined where lines are neither cut nor aligned. */
  readonly columnWidth: number | undefined;
  readonly separator: Bytes;
  readonly numbers: Spacing | undefined;
  /** With `-m`, a row has one number, which takes these columns before the first file's. */
  readonly rowNumberWidth: number;
  readonly inputTabs: Spacing | undefined;
  readonly outputTabs: Spacing | undefined;
  readonly controls: "caret" | "octal" | undefined;
}

export interface Cell {
  readonly text: Bytes;
  readonly number: number | undefined;
}

/** The columns that a line number and what follows it take. */
export function numberWidth({ char, width }: Spacing): number {
  return char === "\t" ? nextStop(width, 8) : width + 1;
}

function nextStop(column: number, tabWidth: number): number {
  return column + tabWidth - (column % tabWidth);
}

/** One line of a page. */
export function formatRow(cells: readonly Cell[], layout: Layout): Bytes {
  const { margin, columnWidth, separator, rowNumberWidth } = layout;
  const line = new Line(layout.outputTabs);
  line.moveTo(margin);
  line.flush();
  for (const [i, cell] of cells.entries()) {
    if (i > 0) {
      if (columnWidth !== undefined)
        line.moveTo(margin + rowNumberWidth + i * (columnWidth + separator.length) - separator.length);
      line.add(separator, true);
      line.flush();
    }
    line.add(cellText(cell, layout));
  }
  return line.text;
}

function cellText({ text, number }: Cell, layout: Layout): Bytes {
  const { numbers, columnWidth = Infinity, inputTabs, controls } = layout;
  let result = "";
  let column = 0;
  if (numbers && number !== undefined) {
    const digits = String(number).padStart(numbers.width).slice(-numbers.width);
    result = numbers.char === "\t" && layout.columns > 1 ? digits.padEnd(numberWidth(numbers)) : digits + numbers.char;
    if (layout.rowNumberWidth === 0 && layout.columnWidth !== undefined) column = numberWidth(numbers);
  }
  if (!inputTabs && !controls && columnWidth === Infinity) return result + text;
  requireShort(columnWidth === Infinity ? text : text.slice(0, columnWidth));
  for (const char of text.slice(0, LONGEST_LAID_OUT)) {
    let shown = char;
    let width = char >= " " && char <= "~" ? 1 : 0;
    if (char === "\t" || char === inputTabs?.char) {
      width = nextStop(column, char === inputTabs?.char ? inputTabs.width : 8) - column;
      if (inputTabs) shown = " ".repeat(width);
    } else if (width === 0 && controls) {
      shown =
        controls === "caret" && char < "\x80"
          ? caretNotation(char)
          : `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`;
      width = shown.length;
    }
    column += width;
    if (column > columnWidth) break;
    result += shown;
  }
  return result;
}

/** Builds a line, and with `tabs` turns runs of spaces into tabs. Spaces that nothing follows are then dropped. */
class Line {
  text: Bytes = "";
  readonly #tabs: Spacing | undefined;
  #column = 0;
  #goal = 0;

  constructor(tabs: Spacing | undefined) {
    this.#tabs = tabs;
  }

  moveTo(column: number): void {
    this.#goal = Math.max(this.#column, column);
  }

  /** In a separator every byte counts as one column, even a tab. */
  add(text: Bytes, isSeparator = false): void {
    if (!this.#tabs) {
      this.text += text;
      return;
    }
    requireShort(text);
    for (const char of text) {
      if (char !== " ") {
        this.flush();
        this.text += char;
        if (isSeparator || (char > " " && char <= "~")) this.#goal = ++this.#column;
      } else this.#goal++;
    }
  }

  flush(): void {
    const tabs = this.#tabs;
    while (tabs && this.#goal - this.#column > 1 && nextStop(this.#column, tabs.width) <= this.#goal) {
      this.text += tabs.char;
      this.#column = nextStop(this.#column, tabs.width);
    }
    this.text += " ".repeat(this.#goal - this.#column);
    this.#column = this.#goal;
  }
}
