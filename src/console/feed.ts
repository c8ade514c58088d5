import { setTimeout as delay } from "node:timers/promises";
import { within } from "../base/timers.ts";
import type { Board } from "./board.ts";
import type { ConsoleEvent, News } from "./protocol.ts";
import { type Entry, summaryOf, undoStateOf } from "./runs.ts";

/** How often a page is brought up to date while something runs, and otherwise. */
const FRAME_MS = 50;
const IDLE_FRAME_MS = 1000;
const LONGEST_WAIT_MS = 20_000;
/** A browser opens six connections to one server for all its tabs, and the buttons need some of them. */
const MOST_WAITING = 3;
const CROWDED_PAUSE_MS = 300;
const MOST_PAGES = 64;

/** Answers each page's long poll: with all of the board first, and then with what has changed. */
export class Feed {
  readonly #board: Board;
  /** The one that asked last comes last. */
  readonly #pages = new Map<string, PageState>();
  #waiting = 0;

  constructor(board: Board) {
    this.#board = board;
  }

  /** A page makes up its own `id`, and takes a new one if it may have missed an answer. */
  async next(id: string, gone: AbortSignal): Promise<News> {
    const page = this.#page(id);
    if (this.#waiting >= MOST_WAITING) return { events: await page.news(), pauseMs: CROWDED_PAUSE_MS };
    const deadline = performance.now() + LONGEST_WAIT_MS;
    this.#waiting++;
    try {
      for (;;) {
        if (page.showsRunning) await delay(FRAME_MS);
        const changed = this.#board.changed.next();
        const events = await page.news();
        if (events.length > 0 || gone.aborted || performance.now() > deadline) return { events, pauseMs: 0 };
        if (!page.showsRunning) await within(IDLE_FRAME_MS, changed, gone);
      }
    } finally {
      this.#waiting--;
    }
  }

  #page(id: string): PageState {
    const page = this.#pages.get(id) ?? new PageState(this.#board);
    this.#pages.delete(id);
    this.#pages.set(id, page);
    if (this.#pages.size > MOST_PAGES) this.#pages.delete([...this.#pages.keys()][0]);
    return page;
  }
}

interface Told {
  cursor: number;
  /** Differs whenever the run's summary has to be sent again. */
  stage: string;
  /** The rows of its terminal. */
  picture: string;
  /** Whether all of its output has been sent. */
  isComplete: boolean;
}

/** What one page has been told. */
class PageState {
  readonly #board: Board;
  readonly #runs = new Map<string, Told>();
  #overview: string | undefined;
  showsRunning = false;

  constructor(board: Board) {
    this.#board = board;
  }

  async news(): Promise<ConsoleEvent[]> {
    await this.#board.refresh();
    const changes = [...this.#changes()];
    const outputs = await Promise.all([...this.#runs].map(([key, told]) => this.#outputOf(key, told)));
    return changes.concat(...outputs);
  }

  *#changes(): Generator<ConsoleEvent> {
    const { runs } = this.#board;
    const overview = this.#board.overview();
    if (this.#overview === undefined) yield { type: "reset" };
    if (JSON.stringify(overview) !== this.#overview) yield { type: "overview", ...overview };
    this.#overview = JSON.stringify(overview);
    for (const key of this.#runs.keys()) if (!runs.has(key) && this.#runs.delete(key)) yield { type: "forget", key };
    const all = [...runs.values()];
    this.showsRunning = all.some(({ run }) => run.status === "running");
    // One that waits for approval is on the page as a question.
    for (const [key, entry] of runs)
      if (entry.run.startedAt !== undefined || entry.run.status !== "running") yield* this.#changesOf(key, entry, all);
  }

  *#changesOf(key: string, entry: Entry, all: readonly Entry[]): Generator<ConsoleEvent> {
    const told = this.#runs.get(key) ?? { cursor: 0, stage: "", picture: "", isComplete: false };
    this.#runs.set(key, told);
    const undo = undoStateOf(entry, all);
    const stage = JSON.stringify([entry.run.status, entry.run.jobId, undo]);
    if (stage !== told.stage) yield { type: "run", ...summaryOf(key, entry, undo) };
    told.stage = stage;
  }

  async #outputOf(key: string, told: Told): Promise<ConsoleEvent[]> {
    const entry = this.#board.runs.get(key);
    if (!entry?.client.isAnswering || told.isComplete) return [];
    const { client, run } = entry;
    told.isComplete = run.status !== "running";
    const lost = { output: "", cursor: told.cursor, rows: [] };
    const { output, cursor, rows } = await client.monitor.output(run.id, told.cursor).catch(() => lost);
    const events: ConsoleEvent[] = output === "" ? [] : [{ type: "output", key, text: output }];
    const picture = rows.join("\n");
    if (picture !== told.picture) events.push({ type: "screen", key, rows });
    Object.assign(told, { cursor, picture });
    return events;
  }
}
