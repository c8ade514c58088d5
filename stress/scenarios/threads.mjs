// Sessions on workers. The app's event loop keeps turning, nothing piles up, and a lost worker takes only its own sessions.
import assert from "node:assert/strict";
import { setMaxListeners } from "node:events";
import { readdirSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { createBash } from "../../dist/index.js";
import { assertEnding, TIMES_OUT } from "../endings.mjs";
import { HOLDING } from "../scripts/holding.mjs";
import { GIANT_SCRIPTS } from "../scripts/large.mjs";

const MIB = 2 ** 20;
const MAX_HELD_MS = 20;
const thread = "worker";
/** The flag that caps a scenario's heap applies to its workers too. */
const heapMb = 2048;
/** Node keeps a string of a megabyte or more outside the heap. */
const HEAVY = { set: Object.fromEntries(Array.from("ABCD", (name) => [name, name.repeat(MIB / 2)])) };
const SMALL_HEAP = { thread, workerHeapSize: 64 * MIB, limits: { maxMemorySize: Infinity } };

const holding = ({ name, options, prepare }) => ({
  name: `worker: ${name}`,
  heapMb,
  capSecs: 60,
  async run(probe) {
    const work = await prepare(await probe.session({ ...options, thread }));
    gc();
    await probe.watch(work);
    probe.atMost(MAX_HELD_MS, probe.heldMs, "held the event loop for over 20 ms");
  },
});

const outOfMemory = (script) => ({
  name: `worker: out of memory: ${script}`,
  heapMb,
  async run(probe) {
    const [other, greedy] = [await probe.session({ thread }), await probe.session(SMALL_HEAP)];
    const job = other.start("sleep 60");
    assertEnding(await probe.watch(() => greedy.exec(script)), /^limit 125: .*workerHeapSize/s);
    assert.equal(job.status, "running");
    assert.equal((await (await probe.session(SMALL_HEAP)).exec("echo next")).stdout, "next\n");
  },
});

export const THREAD_SCENARIOS = [
  ...HOLDING.map(holding),
  ...[
    "while :; do a+=($RANDOM$RANDOM$RANDOM$RANDOM); done",
    's=$(yes | head -c 30M); while :; do a+=("$RANDOM$s$s"); [[ ${a[-1]} == *x* ]]; done',
    "mapfile a < <(seq 99999999)",
    "awk 'BEGIN { for (;;) a[n++] = n \"x\" }'",
  ].map(outOfMemory),
  {
    name: "worker: idle sessions that fill its heap",
    heapMb,
    async run(probe) {
      const other = await probe.session({ thread });
      const idle = [];
      const ignoreLoss = ({ code }) => assert.equal(code, "EWORKER");
      const job = (await probe.session(SMALL_HEAP)).start("sleep 60");
      while (job.status === "running")
        await createBash({ ...SMALL_HEAP, env: HEAVY }).then((bash) => idle.push(bash), ignoreLoss);
      assertEnding(await job.done, /^limit 125: .*out of memory/);
      assert.equal((await other.exec("echo next")).stdout, "next\n");
    },
  },
  {
    name: "worker: one value that outgrows a small --max-old-space-size",
    heapMb: 200,
    async run(probe) {
      const bash = await probe.session({ thread, limits: { maxMemorySize: Infinity } });
      assertEnding(await bash.exec("s=x; while :; do s=$s$s; [[ $s == *y ]]; done"), /^limit 125: .*heap/);
    },
  },
  {
    name: "worker: held past a deadline",
    heapMb,
    async run(probe) {
      const bash = await probe.session({ thread });
      const start = performance.now();
      assertEnding(await bash.exec(GIANT_SCRIPTS["one word"](2), { timeoutMs: 100 }), TIMES_OUT);
      probe.atMost(2500, performance.now() - start, "answered late");
    },
  },
  {
    name: "worker: 100,000 calls with callbacks leave nothing behind",
    heapMb,
    capSecs: 120,
    async run(probe) {
      // So small a heap would be lost to a leak on the worker's side.
      const options = { thread, workerHeapSize: 32 * MIB, customCommands: { nop() {} }, onEvent() {} };
      const bash = await probe.session(options);
      const { signal } = new AbortController();
      const heapAfter = async (count) => {
        const lane = async () => {
          for (let call = 0; call < count / 20; call++)
            assert.equal((await bash.exec("nop; echo a", { signal, onOutput() {}, approve() {} })).stdout, "a\n");
        };
        await Promise.all(Array.from({ length: 20 }, lane));
        gc();
        return process.memoryUsage().heapUsed;
      };
      setMaxListeners(0, signal);
      const before = await heapAfter(2000);
      const grownMb = ((await heapAfter(100_000)) - before) / MIB;
      probe.note = `${grownMb.toFixed(1)} MB more`;
      assert.ok(grownMb < 2);
    },
  },
  {
    name: "worker: sessions that are closed or dropped leave its heap",
    heapMb,
    capSecs: 60,
    async run(probe) {
      const options = { ...SMALL_HEAP, shared: true, env: HEAVY };
      const closed = [];
      for (let count = 0; count < 150; count++) {
        closed.push(await probe.session(options));
        await closed.at(-1).close();
      }
      for (let count = 0; count < 150; count++) {
        await (await createBash(options)).exec(":");
        if (count % 3 === 0) gc();
      }
    },
  },
  {
    name: "worker: idle workers end, with their descriptors",
    heapMb,
    capSecs: 40,
    async run(probe) {
      const count = () => ["task", "fd"].map((name) => readdirSync(`/proc/self/${name}`).length);
      const useAndWait = async () => {
        const bash = await probe.session({ thread, workspace: process.env.TMPDIR, policy: false });
        await bash.exec("/bin/echo a | /bin/cat > f; sleep 60 &");
        await (await probe.session({ thread })).exec("jq -n 1; python3 -c 1");
        await probe.closeSessions();
        await delay(6000);
        return count();
      };
      // Node keeps the threads and descriptors that it makes on first use.
      assert.deepEqual(await useAndWait(), await useAndWait());
    },
  },
];
