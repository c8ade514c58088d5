// The stress run's scripts, small and untimed: each ends as it should, and leaves the session usable.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createBash } from "../src/index.ts";
import { assertEnding, OUT_OF_MEMORY, SUCCEEDS, TIMES_OUT } from "../stress/endings.mjs";
import { Probe } from "../stress/probe.mjs";
import { assertUnharmed, OUTGROWS, UNCOUNTED } from "../stress/scenarios/scripts.mjs";
import { manySessions, mixed, startAndKill } from "../stress/scenarios/sessions.mjs";
import { SURROUNDINGS_SCENARIOS } from "../stress/scenarios/surroundings.mjs";
import { ENDLESS, GROWING } from "../stress/scripts/endless.mjs";
import { BOTTOMLESS, GREEDY, MEGABYTE } from "../stress/scripts/greedy.mjs";
import { endingOfGiant, GIANT_SCRIPTS } from "../stress/scripts/large.mjs";
import { FILTERS, refusalOf } from "../stress/scripts/utilities.mjs";
import { temporaryDirectory } from "./support/run.ts";

const MIB = 2 ** 20;

function newProbe() {
  const probe = new Probe(createBash);
  onTestFinished(() => probe.closeSessions());
  return probe;
}

const session = (limits, options = {}) => newProbe().session({ ...options, limits: { ...UNCOUNTED, ...limits } });

async function survive(script, limits, timeoutMs = 30_000) {
  const bash = await session(limits);
  const result = await bash.exec(script, { timeoutMs });
  await bash.exec("rm -rf ~; mkdir ~");
  await assertUnharmed(bash, result);
  return result;
}

test.each([...new Set([...ENDLESS, ...GROWING])])("endless work is stopped: %s", async (script) => {
  assertEnding(await survive(script, { maxMemorySize: 8 * MIB }, 25), TIMES_OUT, OUTGROWS);
});

test.each(FILTERS)("an endless input does not wedge %s", async (filter) => {
  // The first call loads the utility, which would use up the time.
  assertEnding(await survive(filter), SUCCEEDS, refusalOf(filter));
  const result = await survive(`${filter} < /dev/zero > /dev/null`, { maxMemorySize: 8 * MIB }, 15);
  const early = { "tar t": SUCCEEDS, "file -": SUCCEEDS, xargs: refusalOf(filter), bzcat: refusalOf(filter) };
  assertEnding(result, TIMES_OUT, early[filter] ?? OUT_OF_MEMORY);
});

test.each(GREEDY)("the memory limit ends %s", async (script) => {
  const maxMemorySize = script.startsWith(MEGABYTE) ? 4 * MIB : MIB / 4;
  assertEnding(await survive(script, { maxMemorySize }), OUT_OF_MEMORY);
});

test.each([
  ": {0..2097152}",
  'set -- x; for _ in {1..22}; do set -- "$@" "$@"; done',
  'a=(x); for _ in {1..21}; do a=("${a[@]}" "${a[@]}"); done; echo ${#a[@]} >&2; a+=(y)',
])("a list past two million elements needs a higher memory limit: %s", async (script) => {
  expect((await survive(script, { maxMemorySize: 512 * MIB })).stderr).toMatch(
    /^(2097152\n)?nacre: .* one list may have .*limits.maxMemorySize/,
  );
});

test("a higher memory limit makes room for a longer list", async () => {
  const script = 'set -- x; for _ in {1..21}; do set -- "$@" "$@"; done; set -- "$@" y; echo $#';
  expect((await survive(script, { maxMemorySize: 1024 * MIB })).stdout).toBe("2097153\n");
});

test.each(BOTTOMLESS)("endless nesting ends: %s", async (script, ending) => {
  assertEnding(await survive(script, { maxDepth: 300 }), ending);
});

test.each(Object.entries(GIANT_SCRIPTS))("a long or deep script does no harm: %s", async (name, make) => {
  assertEnding(await survive(make(0.002), name === "nested evals" ? { maxDepth: 10 } : {}), endingOfGiant(name));
});

test.each([manySessions(50), ...SURROUNDINGS_SCENARIOS.filter(({ mounts }) => !mounts)])("$name", async ({ run }) => {
  // The scenarios leave their directories for the runner to remove.
  vi.stubEnv("TMPDIR", temporaryDirectory());
  onTestFinished(() => vi.unstubAllEnvs());
  const probe = newProbe();
  await run(probe);
  expect(probe.faults).toEqual([]);
});

test("a busy session lets another answer", async () => {
  const [busy, quiet] = [await session(), await session()];
  const job = busy.start("for i in {1..20}; do while :; do :; done & done; wait");
  expect((await quiet.exec("sleep 0.01; echo b | sort")).stdout).toBe("b\n");
  expect(job.status).toBe("running");
});

test("a pipeline streams far more than the memory limit", async () => {
  const { stdout } = await survive("yes abc | head -c 20M | cat | tr a-z A-Z | wc -l", { maxMemorySize: MIB });
  expect(stdout).toBe(`${5 * MIB}\n`);
});

describe.each([false, true])("with shared: %s, nothing stays on the memory meter", (shared) => {
  /** The longest variable that fits, to within a few bytes. */
  async function room(bash) {
    let size = 0;
    for (let step = MIB / 2; step >= 16; step /= 2) {
      if ((await bash.exec(`printf -v x %${size + step}s; unset x`)).exitCode === 0) size += step;
    }
    return size;
  }

  test.each([
    ["calls", (bash, i) => mixed(bash, i)],
    ["time-outs", (bash) => bash.exec("(x=$(yes | sort))", { timeoutMs: 1 })],
    ["jobs that are killed", (bash) => startAndKill(bash, "sleep 9 & echo up; yes | sleep 9")],
  ])("after %s", async (_, step) => {
    const bash = await session({ maxMemorySize: MIB }, { shared });
    const roomAfter = async (count) => {
      for (let i = 0; i < count; i++) await step(bash, 100 + i);
      return room(bash);
    };
    const before = await roomAfter(7);
    expect(before).toBeGreaterThan(MIB / 4);
    expect(await roomAfter(70)).toBe(before);
  });
});
