// Python, JavaScript, SQLite, git and yq: each stops on time, keeps to the session's memory, and leaves nothing behind.
import assert from "node:assert/strict";
import { assertEnding, exits, OUT_OF_MEMORY, SUCCEEDS, TIMES_OUT } from "../endings.mjs";
import { echoes, leakless } from "../leaks.mjs";
import { assertUnharmed, OUTGROWS, UNCOUNTED } from "./scripts.mjs";

const DEADLINE_MS = 400;
const MEMORY = 128 * 2 ** 20;
const COUNT = "with recursive n(i) as (select 1 union all select i + 1 from n)";

/** `echo` prints NUMBER. What is `endless` never ends, and what is `greedy` takes ever more memory. */
const RUNTIMES = {
  python3: {
    echo: "python3 -c 'print(NUMBER)'",
    endless: [
      "python3 -c 'while True: pass'",
      "python3 -c 'while True: print(1)' | wc -l",
      'python3 -c \'import re; re.match("(a+)+$", "a" * 64 + "b")\'',
      "python3 -c 'import os\nwhile True: os.stat(\".\")'",
      "python3 -c 'import subprocess\nwhile True: subprocess.run([\"true\"])'",
      "yes | python3 -c 'import sys\nfor line in sys.stdin: pass'",
    ],
    greedy: [
      "python3 -c 'a = []\nwhile True: a.append(bytearray(1 << 20))'",
      'python3 -c \'f = open("f", "wb")\nwhile True: f.write(bytes(1 << 20))\'',
    ],
  },
  node: {
    echo: "node -p NUMBER",
    endless: [
      "node -e 'for (;;);'",
      "node -e 'for (;;) console.log(1)' | wc -l",
      'node -e \'/(a+)+$/.test("a".repeat(64) + "b")\'',
      "node -e 'const f = () => Promise.resolve().then(f); f()'",
      "node -e 'setInterval(() => fs.readdirSync(\"/\"))'",
    ],
    greedy: ["node -e 'const a = []; for (;;) a.push(new Uint8Array(1 << 20))'"],
  },
  sqlite3: {
    echo: "sqlite3 :memory: 'select NUMBER'",
    endless: [
      `sqlite3 :memory: '${COUNT} select count(*) from n'`,
      `sqlite3 :memory: '${COUNT} select i from n' | wc -l`,
      `sqlite3 db 'create table t as ${COUNT} select i from n'`,
      "yes 1,2 | sqlite3 db '.import --csv /dev/stdin t'",
    ],
    greedy: [`sqlite3 :memory: 'create table t as ${COUNT} select randomblob(100000) from n'`],
  },
  git: {
    echo: "git init -q r; git -C r commit -q --allow-empty -m NUMBER; git -C r log --format=%s; rm -rf r",
    endless: [
      "git init -q; while :; do echo $RANDOM > f; git add f; git commit -qm x; done",
      "git init -q; seq 300000 > f; git add f; seq 300000 | shuf > f; while :; do git diff --stat; done",
      "git init -q; seq 5000 | xargs touch; while :; do git add .; git status -s | wc -l; done",
    ],
    greedy: ["git init -q; while :; do head -c 9M /dev/urandom > f; git add f; done"],
  },
  yq: {
    echo: "yq -n NUMBER",
    endless: ["seq 300000 | sed 's/^/- k: /' > a.yaml; while :; do yq length a.yaml; done"],
    greedy: ["yes -- '- item' | yq length"],
  },
};

/** Starting a runtime for the first time is not what is measured. */
async function warmSession(probe, echo, limits) {
  const bash = await probe.session({ limits: { ...UNCOUNTED, ...limits } });
  await echoes(bash, echo, 0);
  return bash;
}

const endless = (script, echo) => ({
  name: `runtimes: endless ${script}`,
  async run(probe) {
    const bash = await warmSession(probe, echo);
    const result = await probe.watchDeadline(DEADLINE_MS, () => bash.exec(script, { timeoutMs: DEADLINE_MS }));
    assertEnding(result, TIMES_OUT, OUTGROWS);
    await assertUnharmed(bash, result);
    await echoes(bash, echo, 1);
  },
});

const greedy = (script, echo) => ({
  name: `runtimes: greedy ${script}`,
  async run(probe) {
    const bash = await warmSession(probe, echo, { maxMemorySize: MEMORY });
    assertEnding(await probe.watch(() => bash.exec(script)), OUT_OF_MEMORY);
    await bash.exec("rm -rf f .git");
    await echoes(bash, echo, 1);
  },
});

const crowded = (runtime, echo) => ({
  name: `runtimes: 100 sessions use ${runtime} at once`,
  capSecs: 60,
  async run(probe) {
    const sessions = [await warmSession(probe, echo)];
    while (sessions.length < 100) sessions.push(await probe.session({ limits: UNCOUNTED }));
    await probe.watch(() => Promise.all(sessions.map((bash, i) => echoes(bash, echo, i))));
  },
});

const bottomless = ([script, ending]) => ({
  name: `runtimes: deep ${script}`,
  async run(probe) {
    const bash = await probe.session();
    await bash.exec(`${script.split(" ")[0]} < /dev/null`);
    const result = await probe.watch(() => bash.exec(script));
    assertEnding(result, ending);
    await assertUnharmed(bash, result);
  },
});

const flood = {
  name: "runtimes: 100 MB pass through Python",
  async run(probe) {
    const bash = await warmSession(probe, RUNTIMES.python3.echo);
    const copy = "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)";
    const result = await probe.watch(() => bash.exec(`head -c 100000000 /dev/urandom | python3 -c '${copy}' | wc -c`));
    assertEnding(result, SUCCEEDS);
    assert.equal(result.stdout, "100000000\n");
  },
};

export const RUNTIME_SCENARIOS = [
  ...Object.entries(RUNTIMES).flatMap(([runtime, scripts]) => [
    ...scripts.endless.map((script) => endless(script, scripts.echo)),
    ...scripts.greedy.map((script) => greedy(script, scripts.echo)),
    crowded(runtime, scripts.echo),
    leakless(
      `calls of ${runtime}`,
      100,
      () => ({}),
      (bash, i) => echoes(bash, scripts.echo, i),
    ),
  ]),
  ...[
    ["python3 -c 'def f(): f()\nf()'", exits(1, "RecursionError")],
    ["node -e 'const f = () => f() + 1; f()'", exits(1, "RangeError")],
  ].map(bottomless),
  flood,
];
