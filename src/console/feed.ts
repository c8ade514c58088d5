import { setTimeout as delay } from "node:timers/promises";
import { within } from "../base/timers.ts";
import type { JobRecord } from "../session/calls/job.ts";
import { NOTHING_SEEN } from "../session/terminal/sight.ts";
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
    await Promise.all(this.#board.clients.map((client) => client.readPorts()));
    // A terminal draws a moment after its job writes.
    await Promise.all([...this.#board.runs.values()].map(({ job }) => job.input?.screen?.drawn()));
    return [...this.#changes()];
  }

  *#changes(): Generator<ConsoleEvent> {
    const { runs } = this.#board;
    const overview = this.#board.overview();
    if (this.#overview === undefined) yield { type: "reset" };
    if (JSON.stringify(overview) !== this.#overview) yield { type: "overview", ...overview };
    this.#overview = JSON.stringify(overview);
    for (const key of this.#runs.keys()) if (!runs.has(key) && this.#runs.delete(key)) yield { type: "forget", key };
    const all = [...runs.values()];
    this.showsRunning = all.some(({ job }) => !job.result);
    // One that waits for approval is on the page as a question.
    for (const [key, entry] of runs)
      if (entry.job.runningSince !== undefined || entry.job.result) yield* this.#changesOf(key, entry, all);
  }

  *#changesOf(key: string, entry: Entry, all: readonly Entry[]): Generator<ConsoleEvent> {
    const { job, client } = entry;
    const told = this.#runs.get(key);
    const undo = undoStateOf(entry, all);
    const stage = JSON.stringify([job.status, client.session.jobs.get(job.id)?.id, undo]);
    if (stage !== told?.stage) yield { type: "run", ...summaryOf(key, entry, undo) };
    const { output, cursor } = outputOf(job, told?.cursor ?? 0);
    if (output !== "") yield { type: "output", key, text: output };
    const rows = (!job.result && job.input?.screen?.picture()) || [];
    const picture = rows.join("\n");
    if (picture !== (told?.picture ?? "")) yield { type: "screen", key, rows };
    this.#runs.set(key, { cursor, stage, picture });
  }
}

/** A terminal's output is the text that has left its screen, and at the end the text that is still there. */
function outputOf(job: JobRecord, cursor: number): { output: string; cursor: number } {
  const screen = job.input?.screen;
  if (!screen) return job.read(cursor);
  if (!job.result) return screen.scrolledSince(cursor);
  return {
    output: cursor < Infinity ? screen.since({ ...NOTHING_SEEN, scrolled: cursor }).text : "",
    cursor: Infinity,
  };
}
