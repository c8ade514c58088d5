import { expect, onTestFinished, test, vi } from "vitest";
import { Client } from "./clients.ts";

test("a client has left once it breaks off its last request, or after a minute without one", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const client = new Client(Promise.resolve({}), Infinity, () => undefined);
  let presence;
  client.onPresence = (_bash, now) => (presence = now);
  const after = (ms) => vi.advanceTimersByTimeAsync(ms).then(() => presence);

  const [endStream, endCall] = [client.hold("editor"), client.hold(undefined)];
  endCall(true);
  expect(await after(600_000)).toEqual({ name: "editor", hasLeft: false });
  endStream(true);
  expect((await after(0)).hasLeft).toBe(true);

  for (let poll = 0; poll < 2; poll++) {
    client.hold(undefined)(false);
    expect((await after(59_000)).hasLeft).toBe(false);
  }
  expect((await after(1000)).hasLeft).toBe(true);
});
