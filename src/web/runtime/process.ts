/** A message comes in the event loop's next turn, where browsers hold a nested timer back for 4 ms. */
export function setImmediate(callback: (value?: unknown) => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    callback();
  };
  port2.postMessage(undefined);
}

/** The web has no standard way to ask. */
export function heapUsage(): undefined {}

export function resourceUsage(): { user: number; system: number; resident: number } {
  return { user: 0, system: 0, resident: 0 };
}
