import { findHeader } from "../../kernel/network.ts";
import { Attempt, type Task } from "./attempt.ts";
import { EXIT } from "./errors.ts";
import { type CurlOptions, millisecondsOf, numberOf } from "./options.ts";
import type { Plan } from "./plan.ts";

const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
const LONGEST_BACKOFF_MS = 600_000;

/** Tries a URL as often as `--retry` allows, and gives the last attempt. */
export async function fetchWithRetries(plan: Plan, task: Task): Promise<Attempt> {
  const { process, options, reporter } = plan;
  const retries = numberOf("--retry", options.retry) ?? 0;
  const fixedDelay = millisecondsOf("--retry-delay", options.retryDelay);
  const deadline = performance.now() + (millisecondsOf("--retry-max-time", options.retryMaxTime) ?? Infinity);
  for (let round = 0; ; round++) {
    const attempt = new Attempt(plan, task);
    await attempt.run();
    if (attempt.error) await reporter.fail(attempt.error);
    const problem = round < retries ? transientProblem(attempt, options) : undefined;
    const askedDelay = delayAskedBy(attempt);
    if (problem === undefined || performance.now() + askedDelay > deadline) return attempt;
    const delay = Math.max(askedDelay, fixedDelay ?? Math.min(1000 * 2 ** round, LONGEST_BACKOFF_MS));
    await reporter.warn(
      `Problem ${problem}. Will retry in ${Math.floor(delay / 1000)} seconds. ${retries - round} retries left.`,
    );
    await process.sleep(delay);
  }
}

function transientProblem({ error, response }: Attempt, options: CurlOptions): string | undefined {
  if (error?.code === EXIT.timeout || error?.code === EXIT.unresolved) return ": timeout";
  if (error?.imposed) return undefined;
  if (error?.code === EXIT.unreachable && options.retryRefused) return ": connection refused";
  if ((!error || error.code === EXIT.httpError) && TRANSIENT_STATUSES.includes(response?.status ?? 0))
    return ": HTTP error";
  return error && options.retryAll ? "(retrying all errors)" : undefined;
}

function delayAskedBy({ response }: Attempt): number {
  const text = findHeader(response?.headers ?? [], "retry-after") ?? "0";
  return /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now() || 0;
}
