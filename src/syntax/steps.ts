import type { Maybe } from "../base/maybe.ts";

/**
 * The parser is recursive descent in generators, for two reasons. A step that yields another step has it run on a
 * stack in the heap, so nesting cannot overflow the real one. A step that yields nothing offers to pause.
 */
export type Steps<T> = Generator<Steps<unknown> | undefined, T, unknown>;

/** Says whether to pause now: the parser goes on when the promise settles. */
export type Tick = (work: number) => Promise<void> | undefined;

const WORK_PER_OFFER = 64;

export function run<T>(steps: Steps<T>): T;
export function run<T>(steps: Steps<T>, tick: Tick | undefined): Maybe<T>;
export function run<T>(steps: Steps<T>, tick?: Tick): Maybe<T> {
  return resume([steps], tick) as Maybe<T>;
}

function resume(stack: Steps<unknown>[], tick: Tick | undefined): Maybe<unknown> {
  let value: unknown;
  let failed = false;
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    let result: IteratorResult<Steps<unknown> | undefined>;
    try {
      result = failed ? top.throw(value) : top.next(value);
      failed = false;
    } catch (error) {
      result = { done: true, value: error };
      failed = true;
    }
    value = result.value;
    if (result.done) stack.pop();
    else if (result.value) stack.push(result.value);
    else {
      const turn = tick?.(WORK_PER_OFFER);
      if (turn) return turn.then(() => resume(stack, tick));
    }
  }
  if (failed) throw value;
  return value;
}
