// npm run bench:threads: what `thread: "worker"` costs and gains. Run it on a quiet machine with two cores or more.
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { createBash } from "../dist/index.js";
import { HOLDING } from "../stress/scripts/holding.mjs";

const THREADS = ["main", "worker"];
const ROUNDS = 5;
const SMALL_CALLS = 2000;
const BUSY_SESSIONS = 4;
const BUSY_CALLS = 10;
const BUSY_SCRIPT = `for ((i = 0; i < 20000; i++)); do s=$((s + i % 7)); done
seq 40000 | sed s/1/x/ | sort | awk '{ n += length } END { print n + '$s' }'`;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const row = (name, ...figures) => console.log(name.padEnd(56) + figures.map((text) => text.padStart(10)).join(""));

/** The median time of `work` on so many sessions at once, after a round to warm up. */
async function time(thread, count, work) {
  const sessions = await Promise.all(Array.from({ length: count }, () => createBash({ thread })));
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const start = performance.now();
    await Promise.all(sessions.map(work));
    times.push(performance.now() - start);
  }
  await Promise.all(sessions.map((bash) => bash.close()));
  return median(times.slice(1));
}

const repeating = (count, script, stdout) => async (bash) => {
  for (let call = 0; call < count; call++) assert.equal((await bash.exec(script)).stdout, stdout);
};

/** The longest gap between the ticks of a 1 ms timer. */
async function longestHold(thread, { options, prepare }) {
  const bash = await createBash({ ...options, thread });
  const work = await prepare(bash);
  let [last, longest] = [performance.now(), 0];
  const beat = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(beat, 1);
  await work();
  beat();
  clearInterval(timer);
  await bash.close();
  return longest;
}

async function compare(name, measure, digits = 0) {
  const figures = [];
  for (const thread of THREADS) figures.push(await measure(thread));
  row(name, ...figures.map((figure) => figure.toFixed(digits)));
  return figures;
}

row(`Milliseconds, on ${availableParallelism()} cores`, ...THREADS);
const small = repeating(SMALL_CALLS, "echo hi", "hi\n");
await compare("A small call", async (thread) => (await time(thread, 1, small)) / SMALL_CALLS, 3);
const busy = repeating(BUSY_CALLS, BUSY_SCRIPT, "248891\n");
const [main, worker] = await compare(`${BUSY_SESSIONS} busy sessions`, (thread) => time(thread, BUSY_SESSIONS, busy));
row("Their throughput, over that on the main thread", "1.00", (main / worker).toFixed(2));

// The workers go first, since garbage that the main thread's runs leave would be collected in their time.
const holds = new Map(HOLDING.map((work) => [work, {}]));
for (const thread of THREADS.toReversed())
  for (const [work, figures] of holds) figures[thread] = await longestHold(thread, work);
for (const [{ name }, figures] of holds) row(`Hold: ${name}`, ...THREADS.map((thread) => figures[thread].toFixed(0)));
const longest = (thread) => Math.max(...[...holds.values()].map((figures) => figures[thread]));
row("The longest hold", ...THREADS.map((thread) => longest(thread).toFixed(0)));
