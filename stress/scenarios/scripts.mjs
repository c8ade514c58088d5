// What a model can type. Whatever the script, the event loop keeps turning, it stops on time, and the next call works.
import assert from "node:assert/strict";
import { assertEnding, IS_ABORTED, meets, OUT_OF_MEMORY, SUCCEEDS, TIMES_OUT } from "../endings.mjs";
import { ENDLESS, GROWING } from "../scripts/endless.mjs";
import { BOTTOMLESS, GREEDY } from "../scripts/greedy.mjs";
import { endingOfGiant, endingOfLarge, GIANT_SCRIPTS, INPUTS, LARGE_VALUES } from "../scripts/large.mjs";
import { FILTERS, refusalOf } from "../scripts/utilities.mjs";

/** With the counters lifted, only time and memory stand in a script's way. */
export const UNCOUNTED = { maxCommandCount: Infinity, maxLoopIterations: Infinity, maxExecutionTimeSecs: Infinity };
/** Endless work may outgrow a limit on size before its time is up. */
export const OUTGROWS = meets("maxMemorySize", "maxProcesses", "maxScriptSize");
const DEADLINE_MS = 300;
const LONG_DEADLINE_MS = 3000;
const FILTER_MS = 120;
const SOURCES = ["/dev/zero", "line.txt", "wide.txt", "blank.txt", "binary.dat"];
/** At full size their trees take hundreds of MB, over which V8's collector may pause. docs/performance.md says so. */
const MANY_COMMANDS = ["one line", "one function", "&&", "pipes", "elif", "case arms", "redirects"];
const SMALL_MEMORY = 16 * 2 ** 20;
/** Node itself, the limit, and garbage that is not collected yet. */
const SMALL_MEMORY_PEAK_MB = 350;

export async function assertUnharmed(bash, { stderr }) {
  assert.equal(/internal error.*/.exec(stderr)?.[0], undefined);
  assert.equal((await bash.exec("echo next")).stdout, "next\n", "the next call failed");
}

function inputsOf(script) {
  const named = Object.entries(INPUTS).filter(([name]) => script.includes(name));
  return Object.fromEntries(named.map(([name, make]) => [`/home/agent/${name}`, make()]));
}

export function endless(name, script, timeoutMs) {
  return {
    name,
    async run(probe) {
      const bash = await probe.session({ limits: UNCOUNTED });
      const result = await probe.watchDeadline(timeoutMs, () => bash.exec(script, { timeoutMs }));
      assertEnding(result, TIMES_OUT, OUTGROWS);
      await assertUnharmed(bash, result);
    },
  };
}

/** A script that ends as stated, unless it computes for so long that it is aborted. */
export function harmless(name, makeScript, ending, setup = "", deadlineMs = DEADLINE_MS) {
  return {
    name,
    async run(probe) {
      const script = makeScript();
      const bash = await probe.session({ limits: UNCOUNTED, shared: true, files: inputsOf(`${setup} ${name}`) });
      assert.equal((await bash.exec(setup)).exitCode, 0, "the setup failed");
      const result = await probe.watchAbort(deadlineMs, (signal) => bash.exec(script, { signal }));
      assertEnding(result, ending, IS_ABORTED);
      await assertUnharmed(bash, result);
    },
  };
}

/** Compiling and running one huge command come after its parsing, which alone outlasts the usual deadline. */
function toTheEnd([name, make]) {
  return {
    name: `giant, to its end: ${name}`,
    async run(probe) {
      const script = make(MANY_COMMANDS.includes(name) ? 0.05 : 0.5);
      const bash = await probe.session({ limits: UNCOUNTED });
      assertEnding(await probe.watch(() => bash.exec(script)), endingOfGiant(name));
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
        const result = await probe.watchAbort(FILTER_MS, run);
        assertEnding(result, SUCCEEDS, refusalOf(filter), IS_ABORTED, OUT_OF_MEMORY);
        await assertUnharmed(bash, result);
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
      assertEnding(result, OUT_OF_MEMORY);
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
      assertEnding(result, /^limit 125: .*heap .* nearly full/s);
      await assertUnharmed(bash, result);
    },
  };
}

function bottomless([script, ending]) {
  return {
    name: `depth: ${script}`,
    async run(probe) {
      const bash = await probe.session({ limits: { maxExecutionTimeSecs: Infinity } });
      const result = await probe.watch(() => bash.exec(script));
      assertEnding(result, ending);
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
  ...LARGE_VALUES.map(([setup, script]) =>
    harmless(`large: ${`${setup} ${script}`.trim()}`, () => script, endingOfLarge(script), setup, LONG_DEADLINE_MS),
  ),
  ...giants.map(([name, make]) => harmless(`giant: ${name}`, () => make(1), endingOfGiant(name))),
  ...giants.filter(([name]) => !/^(nested|open)/.test(name)).map(toTheEnd),
  ...giants.map(([name, make]) => judged(name, () => make(0.1))),
  ...FILTERS.map(filtering),
];
