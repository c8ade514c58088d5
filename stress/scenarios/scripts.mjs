// What a model can type. Whatever the script, the event loop keeps turning, it stops on time, and the next call works.
import assert from "node:assert/strict";
import { ENDLESS, GROWING } from "../scripts/endless.mjs";
import { BOTTOMLESS, GREEDY } from "../scripts/greedy.mjs";
import { GIANT_SCRIPTS, INPUTS, LARGE_VALUES } from "../scripts/large.mjs";
import { FILTERS } from "../scripts/utilities.mjs";

/** With the counters lifted, only time and memory stand in a script's way. */
export const UNCOUNTED = { maxCommandCount: Infinity, maxLoopIterations: Infinity, maxExecutionTimeSecs: Infinity };
const DEADLINE_MS = 300;
const LONG_DEADLINE_MS = 3000;
const FILTER_MS = 120;
const SOURCES = ["/dev/zero", "line.txt", "wide.txt", "blank.txt", "binary.dat"];
const SMALL_MEMORY = 16 * 2 ** 20;
/** Node itself, the limit, and garbage that is not collected yet. */
const SMALL_MEMORY_PEAK_MB = 350;

export async function assertUnharmed(bash, { stderr }) {
  assert.equal(/internal error.*/.exec(stderr)?.[0], undefined);
  assert.equal((await bash.exec("echo next")).stdout, "next\n", "the next call failed");
}

function ending({ status, exitCode, stderr }) {
  return `ended as ${status} ${exitCode}: ${stderr.slice(-120)}`;
}

function inputsOf(script) {
  const named = Object.entries(INPUTS).filter(([name]) => script.includes(name));
  return Object.fromEntries(named.map(([name, make]) => [`/home/agent/${name}`, make()]));
}

function endless(name, script, timeoutMs) {
  return {
    name,
    async run(probe) {
      const bash = await probe.session({ limits: UNCOUNTED });
      const result = await probe.watchDeadline(timeoutMs, () => bash.exec(script, { timeoutMs }));
      assert.match(result.status, /timeout|limit/, ending(result));
      await assertUnharmed(bash, result);
    },
  };
}

/** A script that may finish or fail as it likes, and is aborted if it computes for long. */
function harmless(name, makeScript, setup = "") {
  return {
    name,
    async run(probe) {
      const script = makeScript();
      const bash = await probe.session({ limits: UNCOUNTED, shared: true, files: inputsOf(`${setup} ${name}`) });
      assert.equal((await bash.exec(setup)).exitCode, 0, "the setup failed");
      const result = await probe.watchAbort(DEADLINE_MS, (signal) => bash.exec(script, { signal }));
      await assertUnharmed(bash, result);
    },
  };
}

function filtering(filter) {
  return {
    name: `filter: ${filter}`,
    async run(probe) {
      const bash = await probe.session({ limits: UNCOUNTED, files: inputsOf(SOURCES.join(" ")) });
      await bash.exec(`echo a | ${filter}`);
      for (const source of SOURCES) {
        const before = probe.heldMs;
        const run = (signal) => bash.exec(`${filter} < ${source} > /dev/null`, { signal });
        await assertUnharmed(bash, await probe.watchAbort(FILTER_MS, run));
        if (probe.heldMs !== before) probe.note = `longest on ${source}`;
      }
    },
  };
}

function greedy(script) {
  return {
    name: `memory: ${script}`,
    heapMb: 256,
    async run(probe) {
      const bash = await probe.session({ limits: { ...UNCOUNTED, maxMemorySize: SMALL_MEMORY } });
      const result = await probe.watch(() => bash.exec(script));
      assert.match(result.stderr, /limits\.maxMemorySize/, ending(result));
      assert.ok(probe.peakMb < SMALL_MEMORY_PEAK_MB, "grew far past its limit");
      await bash.exec("rm -rf ~; mkdir ~");
      await assertUnharmed(bash, result);
    },
  };
}

/** With the session's own limit lifted, the run must still end before the process does. */
function boundless(script) {
  return {
    name: `heap: ${script}`,
    heapMb: 512,
    async run(probe) {
      const bash = await probe.session({ limits: { ...UNCOUNTED, maxMemorySize: Infinity } });
      const result = await bash.exec(script);
      assert.match(result.stderr, /heap .* nearly full/, ending(result));
      await assertUnharmed(bash, result);
    },
  };
}

function bottomless(script) {
  return {
    name: `depth: ${script}`,
    async run(probe) {
      const bash = await probe.session({ limits: { maxExecutionTimeSecs: Infinity } });
      const result = await probe.watch(() => bash.exec(script));
      assert.notEqual(result.exitCode, 0, ending(result));
      await assertUnharmed(bash, result);
    },
  };
}

function judged(name, makeScript) {
  return {
    name: `check: ${name}`,
    async run(probe) {
      const bash = await probe.session({ policy: true });
      const script = makeScript();
      await bash.check("ls");
      assert.match((await probe.watch(() => bash.check(script))).verdict, /allow|ask|deny/);
    },
  };
}

const giants = Object.entries(GIANT_SCRIPTS);

export const SCRIPT_SCENARIOS = [
  ...ENDLESS.map((script) => endless(`endless: ${script}`, script, DEADLINE_MS)),
  ...GROWING.map((script) => endless(`growing: ${script}`, script, LONG_DEADLINE_MS)),
  ...BOTTOMLESS.map(bottomless),
  ...GREEDY.map(greedy),
  ...["grep x /dev/zero", "seq inf | awk '{ a[$0] = $0 }'"].map(boundless),
  ...LARGE_VALUES.map(([setup, script]) => harmless(`large: ${`${setup} ${script}`.trim()}`, () => script, setup)),
  ...giants.map(([name, make]) => harmless(`giant: ${name}`, () => make(1))),
  ...giants.map(([name, make]) => judged(name, () => make(0.1))),
  ...FILTERS.map(filtering),
];
