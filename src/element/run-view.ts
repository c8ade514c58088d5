import { make, setText } from "./dom.ts";
import { coloured, OutputView } from "./output-view.ts";
import { STYLES } from "./styles.ts";
import { summarise } from "./summary.ts";
import type { Transcript } from "./transcript.ts";

const COLLAPSED_LINES = 3;
const STATUS_WORDS: Readonly<Record<string, string>> = {
  timeout: "timed out",
  limit: "limit reached",
  denied: "denied",
  interrupted: "stopped",
  background: "went on as a job",
  disconnected: "disconnected",
};
/** With these, nobody knows how the run ends. */
const OUT_OF_SIGHT = ["background", "disconnected"];

export interface RunState {
  readonly command: string;
  readonly description: string;
  readonly status: string;
  readonly exitCode: number | undefined;
  readonly durationMs: number | undefined;
  readonly expanded: boolean;
}

/** What lies in the element's shadow root. */
export class RunView {
  readonly #summary = make("span", { class: "summary", part: "summary" });
  readonly #description = make("span", { class: "description", part: "description" });
  readonly #duration = make("span", { class: "duration", part: "duration" });
  readonly #status = make("span", { class: "status", part: "status" });
  readonly #header = make("button", { class: "header", part: "header", type: "button", "aria-controls": "body" });
  readonly #script = make("div", { class: "script", part: "command" });
  readonly #preview = make("div", { class: "preview", part: "preview" });
  readonly #more = make("span", { class: "more" });
  readonly #output = new OutputView();
  readonly #spoken = make("span", { class: "spoken", role: "status" });
  readonly #frame = make("div", { class: "frame", part: "frame", role: "group" });
  #command: string | undefined;

  constructor(root: ShadowRoot, toggle: () => void) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    root.adoptedStyleSheets = [sheet];
    this.#header.append(this.#summary, this.#description, this.#duration, this.#status);
    const body = make("div", { id: "body" }, this.#script, this.#preview, this.#more, this.#output.element);
    this.#frame.append(this.#header, body, this.#spoken);
    root.append(this.#frame);
    this.#header.addEventListener("click", toggle);
    for (const target of [this.#preview, this.#more]) {
      // Someone who has just dragged over the text wants to copy it.
      target.addEventListener("click", () => getSelection()?.toString() || toggle());
    }
  }

  showHeader({ command, description, status, exitCode, durationMs, expanded }: RunState): void {
    if (command !== this.#command) {
      this.#command = command;
      setText(this.#summary, summarise(command) || "bash");
      setText(this.#script, command);
      this.#frame.setAttribute("aria-label", `Command: ${this.#summary.textContent}`);
    }
    const isRunning = status === "running";
    const exit = exitCode === undefined ? undefined : `exit ${exitCode}`;
    const outcome = isRunning ? "running" : [STATUS_WORDS[status], exit].filter(Boolean).join(" · ");
    setText(this.#description, description);
    setText(this.#duration, durationMs === undefined ? "" : formatDuration(durationMs));
    setText(this.#status, outcome);
    setText(this.#spoken, isRunning ? "" : `${this.#summary.textContent} ended: ${outcome}`);
    if (isRunning) delete this.#frame.dataset.outcome;
    else if (OUT_OF_SIGHT.includes(status)) this.#frame.dataset.outcome = "unknown";
    else this.#frame.dataset.outcome = exitCode === 0 ? "success" : "failure";
    this.#header.setAttribute("aria-expanded", String(expanded));
    this.#script.hidden = !expanded;
  }

  showOutput(transcript: Transcript, expanded: boolean): void {
    const count = transcript.lineCount;
    const earlier = count - COLLAPSED_LINES;
    this.#output.element.hidden = !expanded || count === 0;
    this.#preview.hidden = expanded || count === 0;
    this.#more.hidden = expanded || earlier <= 0;
    setText(
      this.#more,
      this.#more.hidden ? "" : `Show ${earlier.toLocaleString("en")} earlier ${earlier === 1 ? "line" : "lines"}`,
    );
    this.#preview.replaceChildren(...(expanded ? [] : coloured(transcript.tail(COLLAPSED_LINES))));
    if (expanded) this.#output.show(transcript);
    else this.#output.clear();
  }
}

function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
