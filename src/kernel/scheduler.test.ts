import { expect, onTestFinished, test, vi } from "vitest";
import { session } from "../../test/support/run.ts";

const limits = { maxLoopIterations: Infinity, maxCommandCount: Infinity, maxJobs: Infinity };

test("calls that follow one another without end let the event loop turn", async () => {
  const bash = await session();
  let hasFired = false;
  setTimeout(() => {
    hasFired = true;
  });
  let calls = 0;
  for (; !hasFired && calls < 20_000; calls++) await bash.exec(":");
  expect(hasFired).toBe(true);
});

test("a short call gets through a crowd of endless ones, each of which still has its turn", async () => {
  const [busy, quiet] = [await session({ limits }), await session()];
  const jobs = Array.from({ length: 100 }, () => busy.start("echo up; while :; do :; done"));
  expect((await quiet.exec("echo $((6 * 7))")).stdout).toBe("42\n");
  expect(jobs.some((job) => job.read().stdout === "")).toBe(true);
  for (const job of jobs) for await (const _ of job) break;
  expect(jobs.map((job) => `${job.status} ${job.read().stdout}`)).toEqual(Array(100).fill("running up\n"));
});

test("an app's fake timers do not stall a run", async () => {
  const bash = await session({ limits });
  vi.useFakeTimers({ toFake: ["setImmediate"] });
  onTestFinished(() => vi.useRealTimers());
  expect((await bash.exec("for ((i = 0; i < 50000; i++)); do :; done; echo $i")).stdout).toBe("50000\n");
});
