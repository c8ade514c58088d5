// Snapshots, forks, checkpoints and stores of large sessions: the event loop keeps turning, and nothing is lost.
import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { directoryStore } from "../../dist/store.js";
import { assertEnding, SUCCEEDS } from "../endings.mjs";
import { echoes, leakless } from "../leaks.mjs";
import { UNCOUNTED } from "./scripts.mjs";

const SHARED = { shared: true, limits: UNCOUNTED };

/** How a large state is made, and a script that sums it up. */
const STATES = {
  "20,000 files": ["seq 20000 | split -l 1 -a 4", "cat x* | md5sum"],
  "a file of 100 MB": ["seq 12000000 > f", "md5sum f"],
  "a tree 500 deep": ["p=$(printf 'd/%.0s' {1..500}); mkdir -p $p; echo leaf > $p/f", "find . -type f | xargs cat"],
  "an array of 100,000": ["a=($(seq 100000))", 'echo "${a[@]}" | md5sum'],
};

const newStore = () => directoryStore(mkdtempSync(join(tmpdir(), "store-")));

/** Each fills a session with `fill`, and gives a session that should hold the same. */
const WAYS = {
  async snapshot(probe, fill) {
    const bash = await fill(SHARED);
    return probe.watch(async () => probe.session({ ...SHARED, restore: await bash.snapshot() }));
  },
  async fork(probe, fill) {
    const bash = await fill(SHARED);
    return probe.watch(() => bash.fork());
  },
  async rollback(probe, fill) {
    const bash = await fill(SHARED);
    return probe.watch(async () => {
      const { id } = await bash.checkpoint();
      await bash.exec("find . -mindepth 1 -delete");
      await bash.rollback(id);
      return bash;
    });
  },
  async store(probe, fill) {
    const options = { ...SHARED, store: newStore(), session: "large" };
    await probe.watch(async () => (await fill(options)).close());
    return probe.watch(() => probe.session(options));
  },
};

const kept = (way, state) => ({
  name: `state: a ${way} of ${state}`,
  capSecs: 60,
  async run(probe) {
    const [make, sum] = STATES[state];
    let expected;
    const copy = await WAYS[way](probe, async (options) => {
      const bash = await probe.session(options);
      assertEnding(await bash.exec(make), SUCCEEDS);
      expected = (await bash.exec(sum)).output;
      return bash;
    });
    assert.equal((await probe.watch(() => copy.exec(sum))).output, expected);
    await copy.close();
  },
});

const contended = {
  name: "state: 8 handles on one stored session lose no call",
  capSecs: 60,
  async run(probe) {
    const options = { store: newStore(), session: "shared" };
    const handles = [];
    while (handles.length < 8) handles.push(await probe.session(options));
    const append = async (bash, handle) => {
      for (let i = 0; i < 20; i++) assertEnding(await bash.exec(`echo ${handle}.${i} >> log`), SUCCEEDS);
    };
    await probe.watch(() => Promise.all(handles.map(append)));
    assert.equal((await handles[0].exec("sort -u log | wc -l")).stdout, "160\n");
  },
};

const WRITE = "echo NUMBER > f; cat f";
const sandbox = () => ({});

export const STATE_SCENARIOS = [
  ...Object.keys(WAYS).flatMap((way) => Object.keys(STATES).map((state) => kept(way, state))),
  contended,
  leakless("forks", 2000, sandbox, async (bash, i) => {
    const fork = await bash.fork();
    await echoes(fork, WRITE, i);
    await fork.close();
  }),
  leakless("snapshots", 1000, sandbox, async (bash, i) => {
    await echoes(bash, WRITE, i);
    await bash.snapshot();
  }),
  leakless(
    "calls with events",
    10_000,
    () => ({ onEvent() {} }),
    (bash, i) => echoes(bash, WRITE, i),
  ),
];
