// Many sessions, many calls and many jobs: right answers, fair turns, and nothing left behind.
import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { echoes, leakless } from "../leaks.mjs";
import { clocks } from "../probe.mjs";
import { UNCOUNTED } from "./scripts.mjs";

/** Far less than the runs below would take if each left a few bytes on the meter. */
const TIGHT_MEMORY = { maxMemorySize: 512 * 1024 };

export async function startAndKill(bash, script) {
  const job = bash.start(script);
  for await (const _ of job) break;
  assert.equal((await job.kill()).status, "interrupted");
}

const MIXED = [
  "echo NUMBER",
  "x=NUMBER; a=(1 2 $x); f() { local y=$1; echo $y; }; f ${a[2]}",
  "echo NUMBER > f; cat f | sort; rm f",
  "cat <(echo $(cat <<< NUMBER))",
  "echo NUMBER & wait",
  "nothing 2>/dev/null; yes NUMBER | head -1",
  "echo aNUMBER | grep aNUMBER | sed s/aNUMBER/NUMBER/ | awk '/NUMBER/'",
];
const sandbox = () => ({ limits: TIGHT_MEMORY });
const shared = () => ({ ...sandbox(), shared: true });
const workspace = () => ({ workspace: mkdtempSync(join(tmpdir(), "workspace-")), policy: false });
export const mixed = (bash, i) => echoes(bash, MIXED[i % MIXED.length], i);

export const manySessions = (count) => ({
  name: `sessions: ${count} at once see nothing of each other`,
  capSecs: 60,
  async run(probe) {
    const sessions = [];
    for (let i = 0; i < count; i++) sessions.push(await probe.session({ shared: true, limits: UNCOUNTED }));
    const script = (i) => `
      v${i}=${i}; f() { echo ${i}; }; echo ${i} > /tmp/${i}; sleep 0.2
      for n in {1..200}; do ((sum += v${i})); done
      echo \${!v*} $(f) $(cat /tmp/*) $sum $(seq ${i} 2000 | sort -n | awk 'NR == 1')`;
    const results = await probe.watch(() => Promise.all(sessions.map((bash, i) => bash.exec(script(i)))));
    for (const [i, { output }] of results.entries()) assert.equal(output, `v${i} ${i} ${i} ${200 * i} ${i}\n`);
  },
});

const openedTogether = {
  name: "sessions: 1000 opened with one Promise.all",
  async run(probe) {
    await echoes(await probe.session(), "echo NUMBER | cat", 0);
    const use = async (_, i) => echoes(await probe.session(), "echo NUMBER | cat", i);
    await probe.watch(() => Promise.all(Array.from({ length: 1000 }, use)));
  },
};

function hostPrograms(script, maxLateMs) {
  return {
    name: `programs: ${script}`,
    async run(probe) {
      const bash = await probe.session(workspace());
      await bash.exec("/bin/true");
      if (maxLateMs) probe.maxLateMs = maxLateMs;
      assert.equal((await probe.watchDeadline(2500, () => bash.exec(script, { timeoutMs: 2500 }))).status, "timeout");
    },
  };
}

function fairness(busyCount, script) {
  return {
    name: `sessions: one is not starved by ${busyCount} that run ${script}`,
    async run(probe) {
      const quiet = await probe.session();
      const ask = () => echoes(quiet, "echo NUMBER | sort | cat", 7);
      await ask();
      const busy = [];
      for (let i = 0; i < busyCount; i++) busy.push(await probe.session({ limits: UNCOUNTED }));
      let slowest = 0;
      await probe.watch(async () => {
        for (const bash of busy) bash.start(script);
        for (let i = 0; i < 20; i++) {
          await setTimeout(10);
          const start = clocks().fair;
          await ask();
          slowest = Math.max(slowest, clocks().fair - start);
        }
      });
      probe.note = `slowest answer ${slowest.toFixed(0)} ms`;
      probe.atMost(250, slowest, "starved");
    },
  };
}

export const SESSION_SCENARIOS = [
  manySessions(1000),
  openedTogether,
  hostPrograms("/bin/cat /dev/zero"),
  // The kernel needs some time to end each of the 400 processes.
  hostPrograms("for i in {1..200}; do sh -c 'sleep 100; :' & done; wait", 500),
  fairness(1, "while :; do :; done"),
  fairness(1, "for i in {1..400}; do while :; do :; done & done; wait"),
  fairness(1000, "while :; do :; done"),
  fairness(200, "yes | wc"),
  leakless("calls", 20_000, sandbox, mixed),
  leakless("calls in a shared shell", 100_000, shared, mixed),
  leakless("tool calls", 10_000, shared, (bash, i) => bash.tools[0].call({ command: `echo ${i}` })),
  leakless(
    "tool calls whose output is cut",
    300,
    () => ({}),
    (bash) => bash.tools[0].call({ command: "seq 50000" }),
  ),
  leakless(
    "checks",
    10_000,
    () => ({ policy: true }),
    (bash, i) => bash.check(`cat a${i} | grep ${i} > b${i}`),
  ),
  leakless("calls that time out", 1000, shared, (bash) => bash.exec("x=$(yes | sort)", { timeoutMs: 1 })),
  leakless("calls that meet a limit", 300, shared, (bash) => bash.exec("s=x; f() { local t=$s; s=$s$s; f; }; f")),
  leakless(
    "calls of jq",
    100,
    () => ({}),
    (bash, i) => echoes(bash, "jq -n NUMBER", i),
  ),
  leakless("sessions opened and closed", 2000, sandbox, async (_, i, probe) => {
    await mixed(await probe.session(), i);
    await probe.closeSessions();
  }),
  leakless("jobs started and killed", 1000, sandbox, (bash) => startAndKill(bash, "sleep 9 & echo up; yes | sleep 9")),
  leakless("host jobs started and killed", 1000, workspace, (bash) =>
    startAndKill(bash, "sh -c 'echo up; exec sleep 9' | cat"),
  ),
  leakless("host pipelines", 200, workspace, (bash, i) => echoes(bash, "cat <<< NUMBER | cat", i)),
];
