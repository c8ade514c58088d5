// Jobs on a terminal: floods in either direction keep the event loop turning, and ended jobs leave nothing behind.
import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { leakless } from "../leaks.mjs";
import { UNCOUNTED } from "./scripts.mjs";

const FLOOD_MS = 500;
const FORMS = {
  sandbox: () => ({ limits: UNCOUNTED }),
  workspace: () => ({ workspace: mkdtempSync(join(tmpdir(), "workspace-")), policy: false }),
};
const FLOODS = [
  "yes",
  "yes | tr -d '\\n'",
  "cat /dev/urandom",
  "yes $'\\e[H\\e[2J\\e[31mredrawn'",
  "yes $'\\e[999999999S\\e[999999999L'",
  "yes $'x\\e[999999999b\\e[999999999I'",
];

/** The model starts it, reads its screen and stops it. */
const flood = (form, command) => ({
  name: `terminals: ${command} in a ${form}`,
  async run(probe) {
    const [shell, output, kill] = (await probe.session(FORMS[form]())).tools;
    await shell.call({ command: "echo warm | cat", tty: true });
    await probe.watch(async () => {
      const { jobId, text } = await shell.call({ command, tty: true }, { answerWithinMs: FLOOD_MS });
      assert.ok(text.length < 100_000, "the answer was not cut");
      if (jobId === undefined) return;
      await setTimeout(FLOOD_MS);
      await output.call({ shell_id: jobId });
      await kill.call({ shell_id: jobId });
    });
    assert.match((await shell.call({ command: "echo next", tty: true })).text, /next/);
  },
});

const paste = (form) => ({
  name: `terminals: 20,000 lines pasted in a ${form}`,
  async run(probe) {
    const bash = await probe.session(FORMS[form]());
    const job = bash.start("wc -l > count", { tty: true });
    await probe.watch(async () => {
      await job.write("a line of pasted text\n".repeat(20_000));
      await job.endInput();
      await job.done;
    });
    assert.equal((await bash.exec("cat count")).stdout, "20000\n");
  },
});

async function converse(bash, i) {
  const job = bash.start("head -1 | rev", { tty: true });
  await job.write(`${i}x\n`);
  assert.match((await job.done).stdout, /x\d+\r\n$/);
}

export const TERMINAL_SCENARIOS = [
  ...Object.keys(FORMS).flatMap((form) => [...FLOODS.map((command) => flood(form, command)), paste(form)]),
  leakless("terminal jobs", 1000, FORMS.sandbox, converse),
  leakless("terminal jobs of host programs", 30, FORMS.workspace, converse),
];
