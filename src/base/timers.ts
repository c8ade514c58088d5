export type Timer = ReturnType<typeof setTimeout>;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` fires at once if it is given over 24 days. This timer then never fires, which `Infinity` needs. */
export function startTimer(ms: number, fire: () => void): Timer | undefined {
  return ms > LONGEST_TIMER_MS ? undefined : setTimeout(fire, Math.max(0, ms));
}

/** Waits for `event`, but no longer than `ms` and no later than an abort. Says whether it came. */
export function within(ms: number, event: Promise<unknown>, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (came: boolean): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(came);
    };
    const giveUp = (): void => finish(false);
    const timer = startTimer(ms, giveUp);
    void event.then(() => finish(true));
    if (signal?.aborted) giveUp();
    else signal?.addEventListener("abort", giveUp);
  });
}
