import type { Process } from "../kernel/process.ts";

export const CONTROL = /[\0-\x08\x0b-\x1f\x7f]/;
const ESCAPE_CODE = new RegExp(
  [
    /\x1b\[[\d;:<=>?]{0,64}[ -/]{0,4}[@-~]/,
    // Titles, links and the like, which end in BEL or ST.
    /\x1b[\]PX^_][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)/,
    /\x1b[ -/]{0,4}[0-~]/,
  ]
    .map((part) => part.source)
    .join("|"),
  "y",
);
const BLOCK_LENGTH = 8192;

/** A longer line is no progress bar, and rewriting it again and again would take quadratic time. */
const WIDEST_REWRITTEN = 10_000;
/** Past this many, a jump to the right leaves one blank: a few bytes of escape code stand for hundreds. */
const MOST_BLANKS = 1_000_000;
const SCREEN_HEIGHT = 200;
const MOST_PIECES = 256;
const OBEYED: ReadonlySet<string> = new Set("ABCDEFGJK");
const SHOWN_NUL = String.fromCharCode(0x2400);

/** What a terminal would be showing: carriage returns, erases and cursor moves applied, other escape codes dropped. */
export async function render(process: Process, text: string): Promise<string> {
  await process.tick(text.length >> 8);
  const isPlain = !CONTROL.test(text);
  await process.tick(text.length >> 8);
  if (isPlain) return text;
  const screen = new Screen();
  for (let at = 0; at < text.length; await process.tick(BLOCK_LENGTH >> 4)) at = draw(screen, text, at);
  return screen.text();
}

/** Draws a block of the text, and gives where the next one starts. */
function draw(screen: Screen, text: string, from: number): number {
  const end = Math.min(text.length, from + BLOCK_LENGTH);
  let at = from;
  while (at < end) {
    const start = at;
    while (at < end && isShown(text.charCodeAt(at))) at++;
    if (at > start) screen.print(text.slice(start, at));
    if (at < end) at = control(screen, text, at);
  }
  return at;
}

function isShown(code: number): boolean {
  return code >= 0x20 ? code !== 0x7f : code === 0x09;
}

/** Acts on the control character or escape code at `at`, and gives where it ends. */
function control(screen: Screen, text: string, at: number): number {
  const char = text[at];
  if (char === "\n") screen.lineFeed();
  else if (char === "\r") screen.obey("G", 1);
  else if (char === "\b") screen.obey("D", 1);
  else if (char === "\0") screen.print(SHOWN_NUL);
  ESCAPE_CODE.lastIndex = at;
  if (char !== "\x1b" || !ESCAPE_CODE.test(text)) return at + 1;
  const end = ESCAPE_CODE.lastIndex;
  const command = text[end - 1];
  if (text[at + 1] === "[" && OBEYED.has(command)) {
    const parameters = text.slice(at + 2, end - 1);
    screen.obey(command, parameters[0] > "/" ? Number.parseInt(parameters, 10) || 0 : 0);
  }
  return end;
}

class Screen {
  /** What has scrolled out of the cursor's reach. */
  #scrolled = "";
  readonly #lines = [""];
  #row = 0;
  #column = 0;
  #blanks = 0;
  /** Joined before they are put on the line: one made of millions of pieces would be slow to collect. */
  #pieces: string[] = [];

  print(text: string): void {
    if (this.#pieces.push(text) === MOST_PIECES) this.#settle();
  }

  #settle(): void {
    const pieces = this.#pieces;
    if (pieces.length === 0) return;
    const text = pieces.length === 1 ? pieces[0] : pieces.join("");
    this.#pieces = [];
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
    this.#settle();
    this.#column = 0;
    if (++this.#row === this.#lines.length) this.#lines.push("");
    if (this.#lines.length < 2 * SCREEN_HEIGHT) return;
    this.#scrolled += `${this.#lines.splice(0, SCREEN_HEIGHT).join("\n")}\n`;
    this.#row -= SCREEN_HEIGHT;
  }

  /** Clearing the whole screen is passed over: what a watcher printed before is still worth reading. */
  obey(command: string, parameter: number): void {
    this.#settle();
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
    this.#settle();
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
