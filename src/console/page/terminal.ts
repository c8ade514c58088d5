import { make } from "../../element/dom.ts";
import { coloured } from "../../element/output-view.ts";
import { send } from "./server.ts";

/** What a terminal sends for each key that is not a character. */
const KEYS: Readonly<Record<string, string>> = {
  Enter: "\r",
  Backspace: "\x7f",
  Tab: "\t",
  Escape: "\x1b",
  ArrowUp: "\x1b[A",
  ArrowDown: "\x1b[B",
  ArrowRight: "\x1b[C",
  ArrowLeft: "\x1b[D",
  Home: "\x1b[H",
  End: "\x1b[F",
  Delete: "\x1b[3~",
  PageUp: "\x1b[5~",
  PageDown: "\x1b[6~",
};
/** For keyboards that lack them, as a phone's does. */
const BUTTONS = {
  Esc: KEYS.Escape,
  Tab: KEYS.Tab,
  "↑": KEYS.ArrowUp,
  "↓": KEYS.ArrowDown,
  "Ctrl-C": "\x03",
  "Ctrl-D": "\x04",
};

/** The screen of a job on a terminal, and a field whose keys go straight to it. */
export class TerminalView {
  readonly element: HTMLElement;
  readonly #key: string;
  readonly #screen = make("pre", { role: "region", "aria-label": "Terminal screen" });
  #unsent = "";
  #isSending = false;

  constructor(key: string) {
    this.#key = key;
    const field = make("textarea", {
      rows: "1",
      "aria-label": "Type into the terminal. Shift+Tab leaves it",
      placeholder: "Type here",
      autocapitalize: "off",
      spellcheck: "false",
    });
    const flush = (): void => {
      void this.#type(field.value.replaceAll("\n", "\r"));
      field.value = "";
    };
    field.addEventListener("input", (event) => (event as InputEvent).isComposing || flush());
    field.addEventListener("compositionend", flush);
    field.onkeydown = (event) => {
      const keys = keysOf(event);
      if (keys === undefined) return;
      event.preventDefault();
      void this.#type(keys);
    };
    // Someone who has just dragged over the text wants to copy it.
    this.#screen.onclick = () => getSelection()?.toString() || field.focus();
    const buttons = Object.entries(BUTTONS).map(([label, keys]) =>
      Object.assign(make("button", {}, label), { onclick: () => this.#type(keys) }),
    );
    this.element = make(
      "div",
      { class: "terminal" },
      this.#screen,
      make("div", { class: "buttons" }, field, ...buttons),
    );
  }

  show(rows: readonly string[]): void {
    this.#screen.replaceChildren(...coloured({ lines: [...rows], style: {} }));
  }

  /** One request at a time, so that keys arrive in order. */
  async #type(keys: string): Promise<void> {
    this.#unsent += keys;
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#unsent !== "") {
      const next = this.#unsent;
      this.#unsent = "";
      if (!(await send({ kind: "type", key: this.#key, keys: next }))) this.#unsent = "";
    }
    this.#isSending = false;
  }
}

/** Undefined for what the browser should handle: characters, pasting, and leaving the field. */
function keysOf({ key, ctrlKey, shiftKey, altKey, metaKey, isComposing }: KeyboardEvent): string | undefined {
  if (isComposing || metaKey || altKey || (shiftKey && key === "Tab")) return undefined;
  if (ctrlKey && /^[a-uw-z[\\\]]$/.test(key)) return String.fromCharCode(key.charCodeAt(0) & 0x1f);
  return KEYS[key];
}
