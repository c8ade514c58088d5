import { fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { lacksPostgres, startPostgres } from "../support/postgres.ts";
import { temporaryDirectory } from "../support/run.ts";

const SESSIONS = 100;
const CLIENT_TIMEOUT_MS = 3000;
/** Longer than a lease, so that others take over what the paused process holds. */
const PAUSE_MS = 7000;

/** Three processes behind a balancer with no stickiness. */
function startReplicas(address) {
  const waiting = new Map();
  const errors = [];
  const start = () =>
    fork(new URL("./replica.mjs", import.meta.url), [address], { execArgv: [] })
      .on("error", () => {})
      .on("message", ({ id, result, error }) => {
        if (error) errors.push(error);
        waiting.get(id)?.(result);
      });
  const children = [start(), start(), start()];
  onTestFinished(() => {
    for (const child of children) child.kill("SIGKILL");
  });
  let sent = 0;
  return {
    errors,
    /** Tries the next replica, with the same `callId`, until one answers. */
    async call(request) {
      for (;;) {
        const id = sent++;
        const answer = new Promise((resolve) => waiting.set(id, resolve));
        children[id % children.length].send({ id, ...request });
        const result = await Promise.race([answer, sleep(CLIENT_TIMEOUT_MS)]);
        if (result) return result;
        await sleep(200);
      }
    },
    kill(index) {
      children[index].kill("SIGKILL");
      children[index] = start();
    },
    async pause(index) {
      children[index].kill("SIGSTOP");
      await sleep(PAUSE_MS);
      children[index].kill("SIGCONT");
    },
  };
}

/** Keeps every session busy for as long as `disturb` takes, and then checks each against the answers that it gave. */
async function serveDuring(replicas, disturb) {
  let isDisturbed = true;
  let started = 0;
  const client = async (session) => {
    let [calls, last] = [0, false];
    for (; !last; await sleep(300)) {
      last = !isDisturbed;
      const script = `echo ${++calls} >> log; sleep .05; head -c 150000 /dev/urandom > filler; echo $((++n)) $(wc -l < log)`;
      expect((await replicas.call({ session, script, callId: String(calls) })).output).toBe(`${calls} ${calls}\n`);
      if (calls === 1) started++;
    }
    const { output } = await replicas.call({ session, script: `seq $n | cmp - log && wc -c < filler; echo $n` });
    expect(output).toBe(`150000\n${calls}\n`);
  };
  const disturbing = async () => {
    while (started < SESSIONS / 2) await sleep(50);
    await disturb();
    isDisturbed = false;
  };
  await Promise.all([disturbing(), ...Array.from({ length: SESSIONS }, (_, index) => client(`user-${index}`))]);
  expect(replicas.errors.filter(({ code, message }) => code !== "ESTORE" || /damaged/.test(message))).toEqual([]);
}

test.skipIf(lacksPostgres)(
  "every answered call is there once, while replicas are killed and paused and PostgreSQL crashes",
  { timeout: 180_000 },
  async () => {
    const server = await startPostgres();
    onTestFinished(() => server.close());
    const replicas = startReplicas(server.url);
    await serveDuring(replicas, async () => {
      replicas.kill(0);
      await replicas.pause(1);
      await sleep(1500);
      await server.crash();
      await server.start();
      await sleep(1000);
      replicas.kill(2);
    });
    expect(replicas.errors.map(({ message }) => message).join()).toContain("cannot reach its store");
  },
);

test.skipIf(process.platform === "win32")("the same holds in a directory", { timeout: 180_000 }, async () => {
  const replicas = startReplicas(temporaryDirectory());
  await serveDuring(replicas, async () => {
    replicas.kill(0);
    await replicas.pause(1);
  });
});
