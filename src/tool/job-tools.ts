import { within } from "../base/timers.ts";
import type { Process } from "../kernel/process.ts";
import { Halt } from "../kernel/unwind.ts";
import type { JobRecord } from "../session/calls/job.ts";
import type { LineMatcher } from "../session/output/line-matcher.ts";
import type { Session } from "../session/session.ts";
import { InputRefused } from "../session/terminal/input-refused.ts";
import { NOTHING_SEEN } from "../session/terminal/sight.ts";
import type { Answer, ToolContext } from "./context.ts";
import { LONGEST_WAIT_MS, longestWait } from "./definitions.ts";
import { logNews, screenNews, type Typing } from "./job-news.ts";
import { decodeKeys } from "./keys.ts";
import { clean, shorten, withoutFinalNewlines } from "./output.ts";
import { terminalHint } from "./terminal-hint.ts";
import { LONGEST_SETTLING_MS, readJob, settle } from "./terminal-text.ts";
import { InputError, type ToolCallOptions } from "./tool.ts";

const DEFAULT_WAIT_MS = 60_000;
const MATCHING_LIMIT_MS = 5000;
const LONGEST_QUOTED_LINE = 500;

interface OutputInput {
  shell_id?: string;
  wait?: boolean;
  wait_for?: string;
  timeout?: number;
  filter?: string;
  from_start?: boolean;
}

interface TypingInput extends Pick<OutputInput, "wait_for" | "timeout"> {
  shell_id: string;
  input: string;
}

export async function killJob(context: ToolContext, { shell_id: id }: { shell_id: string }): Promise<Answer> {
  const job = context.reports.find(id);
  const wasRunning = !job.result;
  const result = await job.kill();
  const status = context.reports.status(job);
  const lines = [wasRunning ? `Job ${id} was killed.` : `Job ${id} had already ended: ${status}.`];
  const unread = await takeOutput(context, job, undefined);
  const shown = unread.replace(/\n?nacre: killed$/, "");
  if (shown !== "") lines.push("Its last output:", shown);
  return { body: lines.join("\n"), isError: false, result };
}

export async function sendInput(context: ToolContext, input: TypingInput, options: ToolCallOptions): Promise<Answer> {
  const { session, reports } = context;
  const { signal, answerWithinMs = Infinity } = options;
  const deadline = performance.now() + answerWithinMs;
  const timeLeft = (): number => Math.max(0, deadline - performance.now());
  const job = reports.find(input.shell_id);
  await compile("wait_for", input.wait_for);
  if (job.result || job.isCopy) {
    const answer = await readOutput(context, { shell_id: job.id }, options);
    return { ...answer, body: `The input was not sent.\n${answer.body}`, isError: true };
  }
  if (!job.input) throw new InputError(`Job ${job.id} takes no input. Stop it, and run it again with tty: true.`);
  const { screen } = job.input;
  const keys = decodeKeys(input.input);
  await screen?.drawn();
  const typing = screen && { before: screen.since(screen.shown).sight, typed: keys.split(/[\r\n]/) };
  reports.readingOf(job).watchFrom = job.log.end;
  const sending = job.input.write(keys, options);
  if (!(await within(Math.min(answerWithinMs, LONGEST_WAIT_MS), Promise.allSettled([sending]), signal))) {
    const body = `The input waits for approval, or for job ${job.id} to read it. Do not send it again.`;
    return { body: signal?.aborted ? "The wait was interrupted." : body, isError: false };
  }
  await sending.catch((error: unknown) => {
    throw error instanceof InputRefused ? new InputError(error.message) : error;
  });
  if (!input.wait_for)
    await settle(job, Math.min(input.timeout || LONGEST_SETTLING_MS, longestWait(session), timeLeft()), signal);
  return readOutput(context, input, { ...options, answerWithinMs: timeLeft() }, typing);
}

export async function readOutput(
  context: ToolContext,
  input: OutputInput,
  options: ToolCallOptions,
  typing?: Typing,
): Promise<Answer> {
  const { signal, answerWithinMs = Infinity } = options;
  const { session, reports } = context;
  const id = input.shell_id;
  if (!id) return { body: reports.listing(), isError: false };
  const job = reports.find(id);
  const filter = await compile("filter", input.filter);
  const awaited = await compile("wait_for", input.wait_for);
  const reading = reports.readingOf(job);
  const screen = job.input?.screen;
  if (input.from_start) Object.assign(reading, { cursor: 0, watchFrom: 0, hidden: "" });
  if (input.from_start && screen) screen.shown = NOTHING_SEEN;

  // A job in another process cannot store its output while this call holds the session.
  const waitMs = job.isCopy ? 0 : Math.min(input.timeout || DEFAULT_WAIT_MS, longestWait(session), answerWithinMs);
  const notes: string[] = [];
  if (awaited) {
    const news = screen
      ? screenNews(
          session,
          screen,
          typing ?? { before: reading.watchFrom === 0 ? NOTHING_SEEN : screen.shown, typed: [] },
        )
      : logNews(job, reading.watchFrom);
    const line = await watch(session, job, news, awaited, waitMs, signal);
    notes.push(line === undefined ? "No line matched wait_for." : `Matched: ${line.slice(0, LONGEST_QUOTED_LINE)}`);
  } else if (input.wait && !(await within(waitMs, job.done, signal))) {
    notes.push("The wait ran out before the job ended.");
  }
  if (signal?.aborted) return { body: `Job ${id}: ${reports.status(job)}\nThe wait was interrupted.`, isError: false };
  // The status is taken with the output, so that "exited" never stands above output that is incomplete.
  const { result } = job;
  const status = `Job ${id}: ${reports.status(job)}`;
  const output = await takeOutput(context, job, filter, signal);
  const hint = result && output && !screen ? terminalHint(result, context.names.input) : undefined;
  return {
    body: [status, ...notes, output || "no new output", ...(hint ? [hint] : [])].join("\n"),
    isError: false,
    result,
  };
}

async function takeOutput(
  { session, reports }: ToolContext,
  job: JobRecord,
  filter: LineMatcher | undefined,
  signal?: AbortSignal,
): Promise<string> {
  const reading = reports.readingOf(job);
  const { output, cursor } = await readJob(session, job, reading.cursor);
  const split = async (process: Process): Promise<string[]> => {
    const text = reading.hidden + (await clean(session, process, output));
    if (!filter) return [text, ""];
    const parts = ["", ""];
    for (const line of linesOf(text)) parts[(await filter(process, withoutFinalNewlines(line))) ? 0 : 1] += line;
    return parts;
  };
  const [shown, hidden] = await scan(session, split, filter ? MATCHING_LIMIT_MS : Infinity, signal);
  Object.assign(reading, {
    cursor,
    watchFrom: cursor,
    hidden: hidden.slice(-session.parts.settings.limits.maxOutputSize),
  });
  return withoutFinalNewlines(await shorten(session, shown));
}

/** Gives the first line that matches, or undefined once the job ends or the time is up. */
async function watch(
  session: Session,
  job: JobRecord,
  news: () => Promise<string>,
  matches: LineMatcher,
  waitMs: number,
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  const deadline = performance.now() + waitMs;
  for (;;) {
    const hasEnded = job.result !== undefined;
    const changed = job.changed.next();
    const text = await news();
    const search = async (process: Process): Promise<string | undefined> => {
      for (const line of linesOf(await clean(session, process, text))) {
        if (await matches(process, withoutFinalNewlines(line))) return withoutFinalNewlines(line);
      }
    };
    const found = await scan(session, search, MATCHING_LIMIT_MS, signal);
    const left = deadline - performance.now();
    if (found !== undefined || hasEnded || left <= 0 || !(await within(left, changed, signal))) return found;
  }
}

function* linesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    yield text.slice(start, end);
    start = end;
  }
}

async function compile(field: string, source: string | undefined): Promise<LineMatcher | undefined> {
  if (!source) return undefined;
  const matcher = (await import("../session/output/line-matcher.ts")).lineMatcher(source);
  if (typeof matcher === "string") throw new InputError(`${field} is not a valid regular expression: ${matcher}`);
  return matcher;
}

/** If it is cut short, the output stays unread. */
async function scan<T>(
  session: Session,
  work: (process: Process) => Promise<T>,
  limitMs: number,
  signal: AbortSignal | undefined,
): Promise<T> {
  try {
    return await session.perform(work, limitMs, signal);
  } catch (error) {
    throw error instanceof Halt ? new InputError(`The output could not be read: ${error.reason}.`) : error;
  }
}
