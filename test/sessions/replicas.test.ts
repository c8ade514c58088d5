import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { postCall, startHttpServer } from "../support/clients.ts";
import { lacksPostgres, startPostgres } from "../support/postgres.ts";
import { temporaryDirectory } from "../support/run.ts";

const SESSIONS = 100;
const CLIENT_TIMEOUT_MS = 6000;
/** Longer than a lease, so that others take over what the paused process holds. */
const PAUSE_MS = 7000;

/** Three servers behind a balancer with no stickiness. */
async function startReplicas(store) {
  const start = () => startHttpServer(["--store", store, "--shared", "--max-sessions", String(SESSIONS)]);
  const servers = await Promise.all([start(), start(), start()]);
  const errors = [];
  let sent = 0;
  /** Gives undefined if no answer came. */
  const send = (call) =>
    postCall(servers[sent++ % servers.length].url, { ...call, signal: AbortSignal.timeout(CLIENT_TIMEOUT_MS) })
      .then((response) => response.json())
      .catch(() => undefined);
  return {
    errors,
    /** Tries the next replica, with the same `callId`, until one answers. Gives the script's output. */
    async call(call) {
      for (; ; await sleep(200)) {
        const { result, error } = (await send(call)) ?? {};
        if (result?.structuredContent) return result.structuredContent.text.split("\n\n")[0].trim();
        if (result || error) errors.push(error?.message ?? result.content[0].text);
      }
    },
    async kill(index) {
      servers[index].child.kill("SIGKILL");
      servers[index] = await start();
    },
    async pause(index) {
      servers[index].child.kill("SIGSTOP");
      await sleep(PAUSE_MS);
      servers[index].child.kill("SIGCONT");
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
      const command = `echo ${++calls} >> log; sleep .05; head -c 150000 /dev/urandom > filler; echo $((++n)) $(wc -l < log)`;
      expect(await replicas.call({ session, command, callId: String(calls) })).toBe(`${calls} ${calls}`);
      if (calls === 1) started++;
    }
    const output = await replicas.call({ session, command: `seq $n | cmp - log && wc -c < filler; echo $n` });
    expect(output).toBe(`150000\n${calls}`);
  };
  const disturbing = async () => {
    while (started < SESSIONS / 2) await sleep(50);
    await disturb();
    isDisturbed = false;
  };
  await Promise.all([disturbing(), ...Array.from({ length: SESSIONS }, (_, index) => client(`user-${index}`))]);
  expect(
    replicas.errors.filter(
      (message) => !/cannot reach its store|was taken over/.test(message) || /damaged/.test(message),
    ),
  ).toEqual([]);
}

test.skipIf(lacksPostgres)(
  "every answered call is there once, while replicas are killed and paused and PostgreSQL crashes",
  { timeout: 180_000 },
  async () => {
    const server = await startPostgres();
    onTestFinished(() => server.close());
    const replicas = await startReplicas(server.url);
    await serveDuring(replicas, async () => {
      await Promise.all([replicas.kill(0), replicas.pause(1)]);
      await sleep(1500);
      await server.crash();
      await server.start();
      await sleep(1000);
      await replicas.kill(2);
    });
    expect(replicas.errors.join()).toContain("cannot reach its store");
  },
);

test.skipIf(process.platform === "win32")("the same holds in a directory", { timeout: 180_000 }, async () => {
  const replicas = await startReplicas(temporaryDirectory());
  await serveDuring(replicas, () => Promise.all([replicas.kill(0), replicas.pause(1)]));
});
