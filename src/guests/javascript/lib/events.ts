import EventEmitter from "events/events.js";

/** The arguments of each `event`, until one of `close` comes. */
export function on(emitter: EventEmitter, event: string, { close = [] as string[] } = {}): AsyncGenerator<unknown[]> {
  let queue: unknown[][] = [];
  let end: { error?: unknown } | undefined;
  let wake = (): void => {};
  const push = (...args: unknown[]): void => {
    queue.push(args);
    wake();
  };
  const finish = (error?: unknown): void => {
    end = { error };
    wake();
  };
  emitter.on(event, push).once("error", finish);
  for (const name of close) emitter.once(name, () => finish());
  return (async function* () {
    try {
      while (queue.length > 0 || !end) {
        if (queue.length === 0)
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        const batch = queue;
        queue = [];
        for (const args of batch) yield args;
      }
      if (end.error) throw end.error;
    } finally {
      emitter.off(event, push).off("error", finish);
    }
  })();
}

export const events = Object.assign(EventEmitter, { on });
