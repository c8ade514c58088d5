// Auto mode: programs in the jail stop on time, and calls that change much are undone whole.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assertEnding, SUCCEEDS, TIMES_OUT } from "../endings.mjs";
import { echoes, leakless } from "../leaks.mjs";
import { startAndKill } from "./sessions.mjs";

const DEADLINE_MS = 1000;
/** A jail makes its pipes eight at a time, and keeps those that are left. */
const SPARE_PIPES = { descriptors: 8 };

function autoMode() {
  const directory = (name) => mkdtempSync(join(tmpdir(), `${name}-`));
  process.env.XDG_STATE_HOME = directory("state");
  const workspace = directory("workspace");
  execFileSync("git", ["init", "--quiet", workspace]);
  return { workspace, policy: { mode: "auto" }, isolation: "required" };
}

const endless = ([script, maxLateMs]) => ({
  name: `jail: ${script}`,
  async run(probe) {
    const bash = await probe.session(autoMode());
    await bash.exec("touch warm");
    if (maxLateMs) probe.maxLateMs = maxLateMs;
    const run = () => bash.exec(script, { timeoutMs: DEADLINE_MS });
    assertEnding(await probe.watchDeadline(DEADLINE_MS, run), TIMES_OUT);
    await echoes(bash, "echo NUMBER", 1);
  },
});

const undone = (change) => ({
  name: `jail: undo ${change}`,
  capSecs: 90,
  async run(probe) {
    const bash = await probe.session(autoMode());
    const sum = async () =>
      (await bash.exec("find . -name .git -prune -o -type f -print | sort | xargs md5sum")).output;
    assertEnding(await bash.exec("mkdir d; seq 5000 | split -l 1 -a 3 - d/; seq 3000000 > large"), SUCCEEDS);
    const before = await sum();
    await probe.watch(async () => {
      const { id } = await bash.checkpoint();
      assertEnding(await bash.exec(change), SUCCEEDS);
      await bash.rollback(id);
    });
    assert.ok((await sum()) === before, "the files differ");
  },
});

export const JAIL_SCENARIOS = [
  ...[
    ["while :; do :; done"],
    ["cat /dev/zero"],
    ["while :; do /bin/true; done"],
    // The kernel needs some time to end each process.
    ["for i in {1..200}; do sleep 100 & done; wait", 500],
  ].map(endless),
  ...["rm -r d large", "sed -i s/1/2/ d/* large"].map(undone),
  leakless("confined calls", 500, autoMode, (bash, i) => echoes(bash, "echo NUMBER | cat", i), SPARE_PIPES),
  leakless(
    "confined jobs started and killed",
    100,
    autoMode,
    (bash) => startAndKill(bash, "echo up; sleep 9 | cat"),
    SPARE_PIPES,
  ),
];
