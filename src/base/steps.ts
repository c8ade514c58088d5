import type { Maybe } from "./maybe.ts";

/**
 * A long computation, written as a generator so that it can pause for the event loop. It may yield:
 * - a number: the work that it has done, in the units of `Process.tick`. Yielding nothing counts as a little.
 * - a promise, to wait for it.
 * - other steps, to get their result. They run on a stack in the heap, so deep recursion cannot overflow the real one.
 */
export type Steps<Result = void> = Generator<number | undefined | Promise<void> | Steps<unknown>, Result, unknown>;

/** Counts work, and gives a promise when it is time to pause. A process is one. */
export interface Ticker {
  tick?: ((work: number) => Maybe<void>) | undefined;
}

const DEFAULT_WORK = 64;

/** Runs the steps to their end. */
export function complete<Result>(ticker: Ticker, steps: Steps<Result>): Maybe<Result> {
  return resume(ticker, [steps]) as Maybe<Result>;
}

/** The same with no pause, for steps that yield no promise. */
export function completeNow<Result>(steps: Steps<Result>): Result {
  return resume({}, [steps]) as Result;
}

/** `yield* settled(value)` is the `await` of steps. It pauses only for a promise. */
export function* settled<T>(value: Maybe<T>): Steps<T> {
  if (!(value instanceof Promise)) return value;
  let outcome: PromiseSettledResult<T> | undefined;
  yield Promise.allSettled([value]).then((outcomes) => {
    [outcome] = outcomes;
  });
  if (outcome?.status !== "fulfilled") throw outcome?.reason;
  return outcome.value;
}

function resume(ticker: Ticker, stack: Steps<unknown>[]): Maybe<unknown> {
  const outcome = advance(ticker, stack);
  return stack.length === 0 ? outcome : resumeAfter(outcome, ticker, stack);
}

async function resumeAfter(pause: unknown, ticker: Ticker, stack: Steps<unknown>[]): Promise<unknown> {
  let outcome = pause;
  while (stack.length > 0) {
    await outcome;
    outcome = advance(ticker, stack);
  }
  return outcome;
}

/** Gives the result if the stack has run empty, and otherwise the promise to wait for. */
function advance(ticker: Ticker, stack: Steps<unknown>[]): unknown {
  let value: unknown;
  let failed = false;
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    let step: ReturnType<Steps<unknown>["next"]>;
    try {
      step = failed ? top.throw(value) : top.next(value);
      failed = false;
    } catch (error) {
      step = { done: true, value: error };
      failed = true;
    }
    value = step.value;
    if (step.done) stack.pop();
    else if (step.value instanceof Promise) return step.value;
    else if (typeof step.value === "object") stack.push(step.value);
    else {
      const pause = ticker.tick?.(step.value ?? DEFAULT_WORK);
      if (pause) return pause;
    }
  }
  if (failed) throw value;
  return value;
}
