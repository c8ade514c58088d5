import { type Style, styleAfter, withoutEscapes } from "./ansi.ts";

const LINES_PER_BLOCK = 200;
const LONGEST_LINE = 5000;

/** A stretch of lines that is drawn as one. Only the last block of a transcript still changes. */
export interface Block {
  readonly lines: string[];
  /** The style that its first line starts with. */
  readonly style: Style;
}

/** Output as lines, with carriage returns applied and colour codes kept. */
export class Transcript {
  readonly blocks: Block[] = [{ lines: [], style: {} }];
  #unfinished = "";

  get lineCount(): number {
    return (this.blocks.length - 1) * LINES_PER_BLOCK + this.linesOf(this.blocks.length - 1).length;
  }

  write(text: string): void {
    const lines = (this.#unfinished + text).split("\n");
    const last = rewritten(lines.pop() ?? "");
    for (const line of lines) this.#addLine(this.#wrap(rewritten(line)));
    this.#unfinished = this.#wrap(last);
  }

  linesOf(index: number): string[] {
    const { lines } = this.blocks[index];
    const isOpen = index === this.blocks.length - 1 && withoutEscapes(this.#unfinished) !== "";
    return isOpen ? [...lines, this.#unfinished] : lines;
  }

  tail(count: number): Block {
    const first = Math.max(0, this.blocks.length - 2);
    const lines = this.blocks.slice(first).flatMap((_, offset) => this.linesOf(first + offset));
    const shown = lines.splice(-count);
    return { lines: shown, style: styleAfter(lines.join("\n"), this.blocks[first].style) };
  }

  /** A browser takes long over one huge line. Adds the full rows, and gives the rest. */
  #wrap(line: string): string {
    let at = 0;
    for (; line.length - at > LONGEST_LINE; at += LONGEST_LINE) this.#addLine(line.slice(at, at + LONGEST_LINE));
    return line.slice(at);
  }

  #addLine(line: string): void {
    const { lines, style } = this.blocks[this.blocks.length - 1];
    if (lines.push(line) === LINES_PER_BLOCK)
      this.blocks.push({ lines: [], style: styleAfter(lines.join("\n"), style) });
  }
}

/** What a progress bar last drew. A return that nothing visible follows yet erases nothing. */
function rewritten(line: string): string {
  if (!line.includes("\r")) return line;
  const drafts = line.split("\r");
  const last = drafts.findLastIndex((draft) => withoutEscapes(draft) !== "");
  return last < drafts.length - 1 ? `${drafts[last] ?? ""}\r${drafts.at(-1)}` : drafts[last];
}
