import type { Bytes } from "../../base/bytes.ts";
import { Condition, type Maybe } from "../../base/maybe.ts";
import { OpenFile, type Waiter } from "../../kernel/open-file.ts";
import type { Run } from "../../kernel/run.ts";
import {
  CTRL_C,
  CTRL_D,
  type Display,
  signalForeground,
  type Terminal,
  type TerminalMode,
  USUAL_MODE,
} from "../../kernel/terminal.ts";

const CTRL_BACKSLASH = "\x1c";
/** A run of plain text, or one control key. */
const KEY_OR_TEXT = /[^\0-\x1f\x7f]+|./gs;

/** What each editing key takes off the end of the line: Backspace, Ctrl-U and Ctrl-W. */
const ERASED_BY: Readonly<Record<Bytes, RegExp>> = {
  "\x7f": /[^\x80-\xbf][\x80-\xbf]*$/,
  "\x15": /^.+/s,
  "\x17": /(?<!\S)\S+\s*$/,
};

/** A sandbox's terminal. It echoes, edits lines and sends signals as Linux's line discipline does. */
export class VirtualTerminal extends OpenFile implements Terminal {
  readonly kind = "character";
  readonly name = "/dev/tty";
  readonly #run: Run;
  readonly #display: Display;
  readonly #arrived = new Condition();
  /** What the next reads will give. An empty entry is an end of input, which one read takes away. */
  readonly #entered: Bytes[] = [];
  #line: Bytes = "";
  #mode = USUAL_MODE;

  constructor(run: Run, display: Display) {
    super();
    this.#run = run;
    this.#display = display;
  }

  get file(): OpenFile {
    return this;
  }

  override get ready(): boolean {
    return this.#entered.length > 0;
  }

  /** A read would take away an end of input. */
  override async whenReady(waiter: Waiter): Promise<void> {
    while (!this.ready) await waiter.wait(this.#arrived.next());
  }

  override read(size: number, waiter: Waiter): Maybe<Bytes> {
    const data = this.#entered.shift();
    if (data === undefined) return waiter.wait(this.#arrived.next()).then(() => this.read(size, waiter));
    this.unread(data.slice(size));
    return data.slice(0, size);
  }

  override unread(data: Bytes): void {
    if (data !== "") this.#entered.unshift(data);
  }

  override write(data: Bytes, waiter: Waiter): Maybe<void> {
    const backPressure = this.#show(data);
    return backPressure && waiter.wait(backPressure);
  }

  override close(): void {}

  setMode(mode: TerminalMode): void {
    this.#mode = mode;
    if (!mode.canonical && this.#line !== "") this.#enter();
  }

  type(keys: Bytes): void {
    let echo = "";
    for (const [key] of keys.replaceAll("\r", "\n").matchAll(KEY_OR_TEXT)) echo += this.#press(key);
    if (this.#mode.echo) void this.#show(echo);
    if (keys.includes(CTRL_C)) signalForeground(this.#run, "INT");
    if (keys.includes(CTRL_BACKSLASH)) signalForeground(this.#run, "QUIT");
  }

  /** Takes a key, or plain text, and gives its echo. */
  #press(key: Bytes): Bytes {
    const { canonical } = this.#mode;
    if (key === CTRL_C || key === CTRL_BACKSLASH) {
      this.#line = "";
      this.#entered.length = 0;
    } else if (canonical && key === CTRL_D) {
      this.#enter();
      return "";
    } else if (canonical && Object.hasOwn(ERASED_BY, key)) {
      const erased = ERASED_BY[key].exec(this.#line)?.[0] ?? "";
      this.#line = this.#line.slice(0, this.#line.length - erased.length);
      return "\b \b".repeat(echoOf(erased).replace(/[\x80-\xbf]/g, "").length);
    } else {
      this.#line += key;
      if (key === "\n" || !canonical) this.#enter();
    }
    return echoOf(key);
  }

  #enter(): void {
    this.#entered.push(this.#line);
    this.#line = "";
    this.#arrived.notify();
  }

  #show(data: Bytes): Maybe<void> {
    return this.#display(data.replaceAll("\n", "\r\n"));
  }
}

/** Control characters are shown as `^C`. */
function echoOf(keys: Bytes): Bytes {
  return keys.replace(/[\0-\x08\x0b-\x1f]/g, (key) => `^${String.fromCharCode(key.charCodeAt(0) + 64)}`);
}
