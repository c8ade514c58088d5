import type { Process } from "../../kernel/process.ts";

/** A long computation that pauses now and then, yielding the work that it did in the units of `Process.tick`. */
export type Steps<Result = void> = Generator<number, Result>;

/** Runs the steps to their end, letting the event loop turn between them. */
export async function complete<Result>(process: Process, steps: Steps<Result>): Promise<Result> {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    const turn = process.tick(step.value);
    if (turn) await turn;
  }
}
