import type { ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { within } from "../base/timers.ts";
import { type Board, summaryOf } from "./board.ts";
import type { ConsoleEvent } from "./protocol.ts";

/** How often a page is brought up to date while something runs. */
const FRAME_MS = 50;

/** Streams the board to one page as server-sent events: all of it first, then what changes. A slow page is waited for. */
export async function feed(board: Board, response: ServerResponse): Promise<void> {
  const gone = new AbortController();
  response.once("close", () => gone.abort());
  const page = new PageState(board);
  while (!gone.signal.aborted) {
    const changed = board.changed.next();
    const message = `data: ${JSON.stringify([...page.news()])}\n\n`;
    if (message !== "data: []\n\n")
      await within(Infinity, new Promise((sent) => response.write(message, sent)), gone.signal);
    if (page.showsRunning) await delay(FRAME_MS);
    else await within(Infinity, changed, gone.signal);
  }
}

/** What one page has been told. */
class PageState {
  readonly #board: Board;
  readonly #runs = new Map<string, { cursor: number; stage: string }>();
  #overview = "";
  showsRunning = false;

  constructor(board: Board) {
    this.#board = board;
  }

  *news(): Generator<ConsoleEvent> {
    const overview = this.#board.overview();
    if (JSON.stringify(overview) !== this.#overview) yield { type: "overview", ...overview };
    this.#overview = JSON.stringify(overview);
    for (const key of this.#runs.keys())
      if (!this.#board.runs.has(key) && this.#runs.delete(key)) yield { type: "forget", key };
    this.showsRunning = false;
    for (const [key, entry] of this.#board.runs) {
      const { job, session } = entry;
      this.showsRunning ||= !job.result;
      // One that waits for approval is on the page as a question.
      if (job.runningSince === undefined && !job.result) continue;
      const told = this.#runs.get(key);
      const stage = job.result ? "ended" : session.jobs.get(job.id) ? "background" : "foreground";
      if (stage !== told?.stage) yield { type: "run", ...summaryOf(key, entry) };
      const { output, cursor } = job.read(told?.cursor);
      if (output !== "") yield { type: "output", key, text: output };
      this.#runs.set(key, { cursor, stage });
    }
  }
}
