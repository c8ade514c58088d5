import "../../element/index.ts";
import { make } from "../../element/dom.ts";
import type { RunSummary } from "../protocol.ts";
import { filesView } from "./files.ts";
import { send } from "./server.ts";
import { TerminalView } from "./terminal.ts";
import { button, byId } from "./view.ts";

const FOLLOW_MARGIN_PX = 40;

/** Gives the tag that says whose something is. */
type TagMaker = (client: number) => HTMLElement;

/** The runs, and beside them the jobs. */
export class Runs {
  readonly #shown = new Map<string, ShownRun>();
  readonly #tagOf: TagMaker;

  constructor(tagOf: TagMaker) {
    this.#tagOf = tagOf;
    const scroller = byId("runs");
    let follows = true;
    let wasAt = 0;
    scroller.addEventListener("scroll", () => {
      const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < FOLLOW_MARGIN_PX;
      if (atEnd || scroller.scrollTop < wasAt) follows = atEnd;
      wasAt = scroller.scrollTop;
    });
    const observer = new ResizeObserver(() => {
      const isTypingAbove = document.activeElement?.matches(".run:not(:last-child) textarea");
      if (follows && !isTypingAbove) scroller.scrollTo(0, scroller.scrollHeight);
    });
    for (const box of [scroller, byId("run-list")]) observer.observe(box);
    // Someone who opens an earlier run wants to read it.
    scroller.addEventListener(
      "toggle",
      ({ target }) => {
        follows &&= byId("run-list").lastElementChild?.contains(target as Node) ?? false;
      },
      { capture: true },
    );
  }

  show(run: RunSummary): void {
    const shown = this.#shown.get(run.key) ?? new ShownRun(run, this.#tagOf);
    this.#shown.set(run.key, shown);
    shown.update(run);
  }

  get(key: string): ShownRun | undefined {
    return this.#shown.get(key);
  }

  forget(key: string): void {
    this.#shown.get(key)?.remove();
    this.#shown.delete(key);
  }

  clear(): void {
    for (const key of this.#shown.keys()) this.forget(key);
  }

  disconnect(): void {
    for (const shown of this.#shown.values()) shown.disconnect();
  }
}

/** One run in the list, with its terminal and its changed files, and its row among the jobs. */
class ShownRun {
  readonly #element = make("nacre-run");
  readonly #box: HTMLElement;
  readonly #row = make("li");
  readonly #tagOf: TagMaker;
  #run: RunSummary;
  #updatedAt = 0;
  #files: HTMLElement | undefined;
  #terminal: TerminalView | undefined;

  constructor(run: RunSummary, tagOf: TagMaker) {
    this.#run = run;
    this.#tagOf = tagOf;
    const owner = tagOf(run.client);
    if (run.isTyped) owner.prepend("You, in the shell of ");
    this.#box = byId("run-list").appendChild(make("div", { class: "run" }, owner, this.#element));
  }

  update(run: RunSummary): void {
    const { script, description, status, exitCode, durationMs } = run;
    this.#run = run;
    this.#updatedAt = performance.now();
    Object.assign(this.#element, { command: script, description, status, exitCode, durationMs });
    this.#files?.remove();
    if (run.changeCount > 0) this.#files = this.#box.appendChild(filesView(run));
    this.#row.replaceChildren(this.#tagOf(run.client), ...jobRow(run));
    if (run.jobId === undefined && status !== "running") this.#row.remove();
    else if (!this.#row.isConnected) byId("jobs").append(this.#row);
  }

  write(text: string): void {
    this.#element.write(text);
  }

  /** Without rows, the terminal has closed. */
  showScreen(rows: readonly string[]): void {
    this.#terminal ??= new TerminalView(this.#run.key);
    if (rows.length === 0) this.#terminal.element.remove();
    else if (!this.#terminal.element.isConnected) this.#element.after(this.#terminal.element);
    this.#terminal.show(rows);
  }

  /** Stops the clock, and takes away what could no longer work. */
  disconnect(): void {
    for (const control of this.#box.querySelectorAll("button, textarea")) control.remove();
    if (this.#element.status !== "running") return;
    const durationMs = this.#run.durationMs + performance.now() - this.#updatedAt;
    Object.assign(this.#element, { status: "disconnected", durationMs });
    this.#row.remove();
  }

  remove(): void {
    this.#box.remove();
    this.#row.remove();
  }
}

function jobRow({ key, jobId, script, status, exitCode }: RunSummary): Node[] {
  const title = script.trim().split("\n", 1)[0];
  const cells = [
    make("span", { class: "tag" }, jobId === undefined ? "call" : `job ${jobId}`),
    make("code", { title }, title),
  ];
  if (status !== "running")
    return [...cells, make("span", { class: "outcome" }, status === "interrupted" ? "stopped" : `exit ${exitCode}`)];
  return [
    ...cells,
    button("Stop", { class: "danger", "aria-label": `Stop ${title}` }, () => send({ kind: "stop", key })),
  ];
}
