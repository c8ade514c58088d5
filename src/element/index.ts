import { RunView } from "./run-view.ts";
import { Transcript } from "./transcript.ts";

export type RunStatus =
  "running" | "exited" | "timeout" | "limit" | "denied" | "interrupted" | "background" | "disconnected";

const TAG = "nacre-run";
const CLOCK_MS = 500;
const PROPERTIES = ["command", "description", "output", "status", "exitCode", "durationMs", "expanded"] as const;

// A server that renders the page imports this too, and has no DOM.
const Base: typeof HTMLElement = globalThis.HTMLElement ?? class {};

/** Shows one run of a command. Each property but `output` mirrors an attribute. */
export class NacreRun extends Base {
  static readonly observedAttributes = ["command", "description", "status", "exit-code", "duration-ms", "expanded"];

  readonly #view = new RunView(this.attachShadow({ mode: "open" }), () => this.#toggle());
  #transcript = new Transcript();
  #output = "";
  #outputIsStale = true;
  #isScheduled = false;
  #durationSetAt = performance.now();
  #clock: ReturnType<typeof setInterval> | undefined;

  get command(): string {
    return this.getAttribute("command") ?? "";
  }

  set command(value: string) {
    this.#reflect("command", value);
  }

  get description(): string {
    return this.getAttribute("description") ?? "";
  }

  set description(value: string | undefined) {
    this.#reflect("description", value);
  }

  /** "running" until there is an exit code, unless it is set. */
  get status(): RunStatus {
    return (this.getAttribute("status") as RunStatus | null) ?? (this.exitCode === undefined ? "running" : "exited");
  }

  set status(value: RunStatus | undefined) {
    this.#reflect("status", value);
  }

  get exitCode(): number | undefined {
    return this.#number("exit-code");
  }

  set exitCode(value: number | undefined) {
    this.#reflect("exit-code", value);
  }

  /** While it runs, the element counts on from this by itself. */
  get durationMs(): number | undefined {
    return this.#number("duration-ms");
  }

  set durationMs(value: number | undefined) {
    this.#reflect("duration-ms", value);
  }

  get expanded(): boolean {
    return this.hasAttribute("expanded");
  }

  set expanded(value: boolean) {
    this.toggleAttribute("expanded", Boolean(value));
  }

  /** All the output so far. Setting it to a longer text with the same start draws only what is new. */
  get output(): string {
    return this.#output;
  }

  set output(value: string | undefined) {
    const text = value ?? "";
    if (!text.startsWith(this.#output)) {
      this.#transcript = new Transcript();
      this.#output = "";
    }
    this.write(text.slice(this.#output.length));
  }

  /** Adds output. It is always shown as text; colour codes are honoured. */
  write(text: string): void {
    this.#output += text;
    this.#transcript.write(text);
    this.#outputIsStale = true;
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      this.#drawOutput();
    });
  }

  connectedCallback(): void {
    // A framework may have set properties before the element was defined, and those hide the accessors.
    for (const name of PROPERTIES.filter((property) => Object.hasOwn(this, property))) {
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#drawHeader();
    this.#drawOutput();
  }

  disconnectedCallback(): void {
    clearInterval(this.#clock);
    this.#clock = undefined;
  }

  attributeChangedCallback(name: string): void {
    if (name === "duration-ms") this.#durationSetAt = performance.now();
    if (name === "expanded") this.#outputIsStale = true;
    if (!this.isConnected) return;
    this.#drawHeader();
    this.#drawOutput();
  }

  #drawHeader(): void {
    const { command, description, status, exitCode, expanded } = this;
    const isRunning = status === "running";
    const durationMs = isRunning ? (this.durationMs ?? 0) + performance.now() - this.#durationSetAt : this.durationMs;
    this.#view.showHeader({ command, description, status, exitCode, durationMs, expanded });
    if (isRunning) this.#clock ??= setInterval(() => this.#drawHeader(), CLOCK_MS);
    else this.disconnectedCallback();
  }

  #drawOutput(): void {
    if (this.#outputIsStale) this.#view.showOutput(this.#transcript, this.expanded);
    this.#outputIsStale = false;
  }

  #toggle(): void {
    this.expanded = !this.expanded;
    this.dispatchEvent(new Event("toggle"));
  }

  #reflect(name: string, value: string | number | undefined): void {
    if (value === undefined || value === null) this.removeAttribute(name);
    else this.setAttribute(name, String(value));
  }

  #number(name: string): number | undefined {
    const value = Number.parseFloat(this.getAttribute(name) ?? "");
    return Number.isNaN(value) ? undefined : value;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "nacre-run": NacreRun;
  }
}

if (globalThis.customElements && !customElements.get(TAG)) customElements.define(TAG, NacreRun);
