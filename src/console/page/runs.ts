import "../../element/index.ts";
import { make } from "../../element/dom.ts";
import type { NacreRun } from "../../element/index.ts";
import type { RunSummary } from "../protocol.ts";
import { byId, send } from "./server.ts";

const FOLLOW_MARGIN_PX = 40;

/** The runs, and beside them the jobs. */
export class Runs {
  readonly #shown = new Map<string, { element: NacreRun; row: HTMLElement }>();

  constructor() {
    const scroller = byId("runs");
    let follows = true;
    let wasAt = 0;
    scroller.addEventListener("scroll", () => {
      const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < FOLLOW_MARGIN_PX;
      if (atEnd || scroller.scrollTop < wasAt) follows = atEnd;
      wasAt = scroller.scrollTop;
    });
    const observer = new ResizeObserver(() => follows && scroller.scrollTo(0, scroller.scrollHeight));
    for (const box of [scroller, byId("run-list")]) observer.observe(box);
    // Someone who opens an earlier run wants to read it.
    scroller.addEventListener(
      "toggle",
      ({ target }) => {
        follows &&= target === byId("run-list").lastElementChild;
      },
      { capture: true },
    );
  }

  show(run: RunSummary): void {
    const { key, script, description, status, exitCode, durationMs } = run;
    const shown = this.#shown.get(key) ?? { element: byId("run-list").appendChild(make("nacre-run")), row: make("li") };
    this.#shown.set(key, shown);
    Object.assign(shown.element, { command: script, description, status, exitCode, durationMs });
    shown.row.replaceChildren(...jobRow(run));
    if (run.jobId === undefined && status !== "running") shown.row.remove();
    else if (!shown.row.isConnected) byId("jobs").prepend(shown.row);
  }

  write(key: string, text: string): void {
    this.#shown.get(key)?.element.write(text);
  }

  forget(key: string): void {
    for (const element of Object.values(this.#shown.get(key) ?? {})) element.remove();
    this.#shown.delete(key);
  }

  clear(): void {
    for (const key of this.#shown.keys()) this.forget(key);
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
  const stop = make("button", { class: "danger", "aria-label": `Stop ${title}` }, "Stop");
  stop.onclick = async () => {
    stop.disabled = true;
    stop.disabled = await send({ kind: "stop", key });
  };
  return [...cells, stop];
}
