// Work that is hardest on the app's event loop: long steps within a script, and floods of what reaches the app.
// Each is `{ name, options, prepare(bash) }`, and `prepare` gives the work to watch.
import assert from "node:assert/strict";
import { GIANT_SCRIPTS } from "./large.mjs";

const limits = { maxCommandCount: Infinity, maxLoopIterations: Infinity };
const ignore = () => {};

function script(name, text, { options, exec, status = "exited", setup = "" } = {}) {
  return {
    name,
    options: { limits, ...options },
    async prepare(bash) {
      const given = typeof text === "function" ? text() : text;
      await bash.exec(setup);
      return async () => assert.equal((await bash.exec(given, exec)).status, status);
    },
  };
}

const flood = (name, text, exec, options) =>
  script(name, text, { exec: { ...exec, timeoutMs: 1000 }, options, status: "timeout" });

function call(name, setup, work, options) {
  return {
    name,
    options: { limits, ...options },
    async prepare(bash) {
      await bash.exec(setup);
      return () => work(bash);
    },
  };
}

export const HOLDING = [
  script("a variable that doubles", "s=x; while :; do s=$s$s; [[ $s == *y ]]; done", { status: "limit" }),
  script("an awk record of two million fields", `seq 2000000 | tr '\\n' ' ' | awk '{ $5 = "x"; print length }'`),
  script("a command of 4 MB", () => GIANT_SCRIPTS["one word"](1)),
  script("a here-document of 4 MB", () => GIANT_SCRIPTS["a heredoc"](1)),
  script("200,000 keys, listed", 'declare -A m; for i in {1..200000}; do m[k$i]=1; done; : "${!m[@]}"; (m[a]=1)'),
  script("a million lines in diff and column", "seq 1000000 > a; sed 5d a > b; diff a b; column a | wc"),
  script("millions of matches in a line", "s=$(yes a | head -c 8M | tr '\\n' b); sed s/a/x/g <<< $s | wc"),
  script("a result of 10 MiB, on both streams", "yes é漢 | head -c 8M; yes é漢 | head -c 8M >&2"),
  script("50,000 changed files", "seq 50000 | xargs touch"),
  script("20,000 variables for a custom command", "export v{1..20000}=1; nop {1..100000}", {
    options: { customCommands: { nop: ignore } },
  }),
  flood("a flood of large writes to onOutput", "yes", { onOutput: ignore }),
  flood("a flood of small writes to onOutput", "while :; do echo a; echo b >&2; done", { onOutput: ignore }),
  flood("a flood of events", "while :; do :; done", {}, { onEvent: (event) => JSON.stringify(event) }),
  flood("a flood into a custom command", "yes | drain", {}, { customCommands: { drain } }),
  flood(
    "a flood of custom commands",
    "for i in {1..400}; do while nop; do :; done & done; wait",
    {},
    { customCommands: { nop: ignore } },
  ),
  call("a job that floods", "", async (bash) => {
    let size = 0;
    for await (const { text } of bash.start("yes é", { timeoutMs: 1000 })) size += text.length;
    assert.ok(size > 2 ** 20);
  }),
  call("the tool's answer to a flood of escape codes", "", async ({ tools: [shell] }) => {
    assert.match((await shell.call({ command: "yes $'\\e[31mred' | head -c 12M" })).text, /left out/);
  }),
  call("reading a file of 64 MiB", "head -c 64M /dev/zero > f", async ({ fs }) => {
    assert.equal((await fs.readFile("f")).length, 64 * 2 ** 20);
  }),
];

async function drain({ stdin }) {
  for await (const chunk of stdin) assert.ok(chunk.length > 0);
}
