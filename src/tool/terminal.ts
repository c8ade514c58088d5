import type { Process } from "../kernel/process.ts";

const CONTROL = /[\0-\x08\x0b-\x1f\x7f]/;
const TOKEN = new RegExp(
  [
    /\x1b\[([\d;:<=>?]{0,64})[ -/]{0,4}([@-~])/,
    // Titles, links and the like, which end in BEL or ST.
    /\x1b[\]PX^_][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)/,
    /\x1b[ -/]{0,4}[0-~]/,
    /[\0-\x08\x0a-\x1f\x7f]/,
    /[^\0-\x08\x0a-\x1f\x7f]{1,8192}/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

/** A longer line is no progress bar, and rewriting it again and again would take quadratic time. */
const WIDEST_REWRITTEN = 10_000;
/** Past this many, a jump to the right leaves one blank: a few bytes of escape code stand for hundreds. */
const MOST_BLANKS = 1_000_000;
const SCREEN_HEIGHT = 200;
const OBEYED: ReadonlySet<string> = new Set("ABCDEFGJK");
const MOST_PIECES = 256;
const SHOWN_NUL = String.fromCharCode(0x2400);

/** What a terminal would be showing: carriage returns, erases and cursor moves applied, other escape codes dropped. */
export async function render(process: Process, text: string): Promise<string> {
  await process.tick(text.length >> 8);
  const isPlain = !CONTROL.test(text);
  await process.tick(text.length >> 8);
  if (isPlain) return text;
  const screen = new Screen();
  // Joined before they are printed: a line made of millions of pieces would be slow to collect.
  const pieces: string[] = [];
  const settled = (): Screen => {
    if (pieces.length > 0) screen.print(pieces.splice(0).join(""));
    return screen;
  };
  for (const [token, parameters, command] of text.matchAll(TOKEN)) {
    if (OBEYED.has(command)) settled().obey(command, Number.parseInt(parameters, 10) || 0);
    else if (token === "\n") settled().lineFeed();
    else if (token === "\r") settled().obey("G", 1);
    else if (token === "\b") settled().obey("D", 1);
    else if (token === "\0") pieces.push(SHOWN_NUL);
    else if (!CONTROL.test(token[0])) pieces.push(token);
    if (pieces.length === MOST_PIECES) settled();
    const turn = process.tick(1 + (token.length >> 8));
    if (turn) await turn;
  }
  return settled().text();
}

class Screen {
  /** What has scrolled out of the cursor's reach. */
  #scrolled = "";
  readonly #lines = [""];
  #row = 0;
  #column = 0;
  #blanks = 0;

  print(text: string): void {
    if (this.#column < this.#line.length && this.#line.length > WIDEST_REWRITTEN) this.lineFeed();
    const line = this.#line;
    if (this.#column > line.length) this.#blanks += this.#column - line.length;
    if (this.#column > line.length && this.#blanks > MOST_BLANKS) this.#column = line.length + 1;
    const after = this.#column + text.length;
    this.#line =
      this.#column >= line.length
        ? line.padEnd(this.#column) + text
        : line.slice(0, this.#column) + text + line.slice(after);
    this.#column = after;
  }

  lineFeed(): void {
    this.#column = 0;
    if (++this.#row === this.#lines.length) this.#lines.push("");
    if (this.#lines.length < 2 * SCREEN_HEIGHT) return;
    this.#scrolled += `${this.#lines.splice(0, SCREEN_HEIGHT).join("\n")}\n`;
    this.#row -= SCREEN_HEIGHT;
  }

  /** Clearing the whole screen is passed over: what a watcher printed before is still worth reading. */
  obey(command: string, parameter: number): void {
    const count = Math.min(parameter || 1, SCREEN_HEIGHT);
    if (command === "A" || command === "F") this.#row = Math.max(0, this.#row - count);
    if (command === "B" || command === "E") this.#row = Math.min(this.#lines.length - 1, this.#row + count);
    if (command === "E" || command === "F") this.#column = 0;
    if (command === "C") this.#column += count;
    if (command === "D") this.#column = Math.max(0, this.#column - count);
    if (command === "G") this.#column = count - 1;
    if (command === "K") this.#line = this.#erased(parameter);
    if (command === "J" && parameter === 0) {
      this.#line = this.#erased(0);
      this.#lines.length = this.#row + 1;
    }
  }

  text(): string {
    return this.#scrolled + this.#lines.join("\n");
  }

  #erased(extent: number): string {
    const line = this.#line;
    if (extent === 0) return line.length > this.#column ? line.slice(0, this.#column) : line;
    const rest = extent === 1 ? line.slice(this.#column + 1) : "";
    return rest === "" ? "" : rest.padStart(line.length);
  }

  get #line(): string {
    return this.#lines[this.#row];
  }

  set #line(text: string) {
    this.#lines[this.#row] = text;
  }
}
