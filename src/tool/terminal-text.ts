import { within } from "../base/timers.ts";
import type { JobRecord } from "../session/calls/job.ts";
import type { Session } from "../session/session.ts";
import type { Screen } from "../session/terminal/screen.ts";

/** How long a program must be silent to count as waiting for a key: after a prompt, otherwise, and before any output. */
const QUIET_MS = { prompting: 300, working: 1500, starting: 3000 };
/** A program that never goes quiet is answered for after this long. */
export const LONGEST_SETTLING_MS = 10_000;
const TRAILING_BLANKS = / (?<! {2}) *(?=\n)/g;

/** Waits until a job ends or goes quiet. */
export async function settle(job: JobRecord, mostMs: number, signal?: AbortSignal): Promise<void> {
  const deadline = performance.now() + mostMs;
  const screen = job.input?.screen;
  while (!job.result && !signal?.aborted) {
    const changed = job.changed.next();
    await screen?.drawn();
    const state = screen?.isPrompting ? "prompting" : screen && job.log.end === 0 ? "starting" : "working";
    const left = deadline - performance.now();
    if (left <= 0 || !(await within(Math.min(QUIET_MS[state], left), changed, signal))) return;
  }
}

/** What the model has not seen of a terminal, which from now on counts as seen. */
export async function takeScreen(session: Session, screen: Screen): Promise<string> {
  await screen.drawn();
  const { text, sight } = screen.since(screen.shown);
  screen.shown = sight;
  return `${session.parts.secrets.maskAcrossLines(text)}\n`.replace(TRAILING_BLANKS, "");
}

/** The job's output from `cursor` on, or what is new on its terminal. */
export async function readJob(
  session: Session,
  job: JobRecord,
  from: number,
): Promise<{ output: string; cursor: number }> {
  const screen = job.input?.screen;
  if (!screen) return job.readInTurns(from);
  const cursor = job.log.end;
  const output = await takeScreen(session, screen);
  return { output: output === "\n" ? "" : output, cursor };
}
