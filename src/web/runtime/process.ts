/** A message comes in the event loop's next turn, where browsers hold a nested timer back for 4 ms. */
export function setImmediate(callback: (value?: unknown) => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    callback();
  };
  port2.postMessage(undefined);
}

// The web has no standard way to ask for these.

export function heapUsage(): { used: number; limit: number } | undefined {
  return undefined;
}

export function cpuUsage(_since?: { user: number; system: number }): { user: number; system: number } {
  return { user: 0, system: 0 };
}

export function residentSize(): number {
  return 0;
}
