import xterm, { type Terminal as Emulator, type IBuffer } from "@xterm/headless";
import { type Bytes, encode, toBuffer } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import { TERMINAL_SIZE } from "../../kernel/terminal.ts";
import { OutputLog } from "../output/output-log.ts";
import { pictureOf } from "./picture.ts";
import { limitRepeatCounts } from "./repeat-counts.ts";
import { type News, NOTHING_SEEN, type Sight } from "./sight.ts";

/** The emulator lets the event loop run only between writes. */
const DRAWN_AT_ONCE = 256;

/** What a person would see on a job's terminal, as text. A line that the terminal wrapped is one line. */
export class Screen {
  /** What the model was last shown. */
  shown = NOTHING_SEEN;
  readonly #emulator: Emulator;
  readonly #scrolled: OutputLog;
  /** The start of a wrapped line whose end is still on the screen. */
  #wrapped = "";
  #backlog = 0;

  /** `reply` takes the answers to a program's questions, such as where the cursor is. */
  constructor(capacity: number, reply: (keys: Bytes) => void) {
    const { columns: cols, rows } = TERMINAL_SIZE;
    this.#scrolled = new OutputLog(capacity);
    // One line of scrollback is enough, since each is copied as it leaves the screen.
    this.#emulator = new xterm.Terminal({ cols, rows, scrollback: 1, allowProposedApi: true, logLevel: "off" });
    limitRepeatCounts(this.#emulator);
    this.#emulator.onScroll(() => this.#keepScrolledLine());
    this.#emulator.onData((keys) => reply(encode(keys)));
  }

  write(data: Bytes): Maybe<void> {
    this.#backlog += data.length;
    for (let at = 0; at < data.length; at += DRAWN_AT_ONCE) {
      const piece = data.slice(at, at + DRAWN_AT_ONCE);
      this.#emulator.write(toBuffer(piece), () => {
        this.#backlog -= piece.length;
      });
    }
    if (this.#backlog > CHUNK_SIZE) return this.drawn();
  }

  /** Settles once all that has been written is on the screen. */
  drawn(): Promise<void> {
    return new Promise((resolve) => this.#emulator.write("", resolve));
  }

  /** Whether the program seems to wait for a key: it fills the screen, or has left the cursor after a prompt. */
  get isPrompting(): boolean {
    const { type, cursorX } = this.#emulator.buffer.active;
    return type === "alternate" || cursorX > 0;
  }

  /** Programs such as vim and less switch the arrow keys to other codes. */
  translate(keys: Bytes): Bytes {
    return this.#emulator.modes.applicationCursorKeysMode ? keys.replace(/\x1b\[([A-DFH])/g, "\x1bO$1") : keys;
  }

  /** The rows as they are now, in colour and with the cursor, for a person. */
  picture(): string[] {
    return pictureOf(this.#emulator.buffer.active);
  }

  /** The lines that have left the top of the screen, from `cursor` on. */
  scrolledSince(cursor: number): { output: string; cursor: number } {
    const blocks = this.#scrolled.since(cursor);
    return { output: blocks.map((block) => block.texts().output).join(""), cursor: this.#scrolled.end };
  }

  since(before: Sight): News {
    const { active, normal } = this.#emulator.buffer;
    const onScreen = linesOf(normal, this.#wrapped);
    const scrolled = this.scrolledSince(before.scrolled).output;
    const all = scrolled + onScreen.map((line) => `${line}\n`).join("");
    // Millions of lines may have scrolled by, and only the first few can be ones that were seen.
    const lines = all.split("\n", before.lines.length + 2).slice(0, -1);
    const changed = lines.findIndex((line, at) => line !== before.lines[at]);
    const last = before.lines.length - 1;
    const wasRedrawn = changed < last;
    const start = wasRedrawn ? 0 : lines.slice(0, changed).reduce((sum, line) => sum + line.length + 1, 0);
    const text = changed < 0 ? "" : all.slice(start, -1);
    const prompt = changed === last && text.startsWith(before.lines[last]) ? before.lines[last] : "";
    const fullScreen = active.type === "alternate" ? describeFullScreen(active) : undefined;
    const picture = fullScreen === before.fullScreen ? undefined : fullScreen;
    const withPicture = (part: string): string => [part, picture].filter(Boolean).join("\n");
    return {
      text: withPicture(text),
      added: withPicture(text.slice(prompt.length)),
      sight: { scrolled: this.#scrolled.end, lines: onScreen, fullScreen },
    };
  }

  #keepScrolledLine(): void {
    const buffer = this.#emulator.buffer.active;
    if (buffer.type === "alternate" || buffer.baseY === 0) return;
    this.#wrapped += buffer.getLine(0)?.translateToString(true) ?? "";
    const goesOn = buffer.getLine(1)?.isWrapped;
    if (goesOn && this.#wrapped.length < CHUNK_SIZE) return;
    this.#scrolled.append("stdout", encode(`${this.#wrapped}\n`));
    this.#wrapped = "";
  }
}

/** Without the blank lines at the bottom. `start` is what has scrolled off of the first. */
function linesOf(buffer: IBuffer, start = ""): string[] {
  const lines = [start];
  for (let row = 0; row < TERMINAL_SIZE.rows; row++) {
    const line = buffer.getLine(buffer.baseY + row);
    if (row > 0 && !line?.isWrapped) lines.push("");
    lines[lines.length - 1] += line?.translateToString(true) ?? "";
  }
  return lines.slice(0, lines.findLastIndex((line) => line.trim() !== "") + 1);
}

function describeFullScreen(buffer: IBuffer): string {
  const heading = `[Full screen, with the cursor at row ${buffer.cursorY + 1}, column ${buffer.cursorX + 1}]`;
  return [heading, ...linesOf(buffer)].join("\n");
}
