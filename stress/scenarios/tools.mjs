// The tools clean, mask, cut and search what a script printed, on the same event loop.
import assert from "node:assert/strict";
import { UNCOUNTED } from "./scripts.mjs";

const MOST_TEXT = 32_000;
const flood = (escapes) => `yes "$(printf '${escapes}')" | tr -d '\\n' | head -c 20M`;

const OUTPUTS = [
  "seq 3000000",
  "yes '' | head -c 20M",
  "yes é漢😀 | head -c 20M",
  "head -c 20M /dev/urandom",
  "head -c 20M /dev/zero",
  "yes hunter2hunter2 | head -c 20M",
  "for i in {1..200000}; do echo a; echo b >&2; done",
  ...["x", "50%%\\r", "a\\b", "\\e[31mx", "\\e[200Cx", "\\e[2K\\e[Ax", "\\e]", "\\e[1;", "\\xff ", "hunter2hunter"].map(
    flood,
  ),
];

async function toolsOf(probe) {
  const bash = await probe.session({ limits: UNCOUNTED, env: { secrets: { PASSWORD: "hunter2hunter2" } } });
  await bash.tools[0].call({ command: "echo" });
  return bash;
}

function assertPresentable({ text }) {
  assert.ok(text.length < MOST_TEXT, `${text.length} characters`);
  assert.ok(text.isWellFormed() && !/\0|hunter2hunter2/.test(text), "not clean");
}

function shown(command) {
  return {
    name: `tools: bash shows ${command}`,
    async run(probe) {
      const { tools } = await toolsOf(probe);
      assertPresentable(await probe.watch(() => tools[0].call({ command }, { onOutput() {} })));
    },
  };
}

function searched([command, input]) {
  return {
    name: `tools: job_output with ${JSON.stringify(input)} on ${command}`,
    async run(probe) {
      const bash = await toolsOf(probe);
      await bash.tools[0].call({ command: `sleep 0.5; ${command}; sleep 100`, run_in_background: true });
      const [{ id }] = bash.jobs.list();
      const call = (signal) =>
        bash.tools[1].call({ shell_id: id, wait_for: "never", timeout: 1000, ...input }, { signal });
      assertPresentable(await probe.watchAbort(1000, call));
    },
  };
}

const NEARLY = "yes aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa! | head -100000";

export const TOOL_SCENARIOS = [
  ...OUTPUTS.map(shown),
  ...[
    ["yes", {}],
    ["yes '' | head -c 20M", { filter: "x" }],
    [flood("x"), {}],
    [NEARLY, { wait_for: "^(a+)+\\1$" }],
    [NEARLY, { filter: "^(a+)+\\1$" }],
  ].map(searched),
];
