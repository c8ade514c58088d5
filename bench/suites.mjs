// What the benchmark runs. A workload is a name and a script, and may change any of DEFAULTS.
import { LOOPS } from "./scripts/loops.mjs";
import { FIRST_CALLS, TEXT, WALKS } from "./scripts/text.mjs";

const DEFAULTS = {
  /** One of sampler.mjs. */
  sampler: "warm",
  /** What kind of session Nacre opens, and the way in which it is called. Both are in nacre.mjs. */
  session: "memory",
  way: "exec",
  /** Which inputs it finds in its directory: "small" or "large". */
  size: "small",
  locale: "C.UTF-8",
  /** The calls in one sample. */
  batch: 1,
  /** The engines besides Nacre. The first is the one that times are divided by. */
  beside: ["bash", "bashkit", "just-bash"],
};
const ALONE = { beside: ["bash"] };
const PEERS_ONLY = { beside: ["bashkit", "just-bash"] };
const PIPELINE = "cat app.log | grep INFO | cut -d' ' -f3 | sort -u";
const PYTHON = "python3 -c 'import json, csv; print(1)'";

const named = (scripts, settings) => Object.entries(scripts).map(([name, script]) => ({ name, script, ...settings }));

const calls = [
  { name: "import-and-first-call", script: "echo hi", sampler: "cold", session: "empty", ...PEERS_ONLY },
  { name: "first-hundred-calls", script: FIRST_CALLS.join("\n"), sampler: "first-hundred" },
  { name: "new-session", script: "echo hi", sampler: "new-session", session: "empty", batch: 40 },
  { name: "echo", script: "echo hi", batch: 100 },
  { name: "pipeline", script: PIPELINE, batch: 20 },
  { name: "idle-session-memory", script: "echo hi", sampler: "memory", session: "empty", ...PEERS_ONLY },
];

const runtimes = [
  { name: "python-first-in-process", script: PYTHON, sampler: "cold", session: "empty", beside: [] },
  ...named({ "python-start": PYTHON, "node-start": "node -e 'console.log(1)'" }, { batch: 5 }),
  { name: "sqlite-start", script: "sqlite3 :memory: 'create table t(a); insert into t values (1); select a from t'" },
  ...named(
    {
      "python-csv": `python3 -c 'import csv; print(sum(int(r["age"]) for r in csv.DictReader(open("people.csv"))))'`,
      "node-json": `node -p 'JSON.parse(require("fs").readFileSync("data.json", "utf8")).filter((r) => r.active).length'`,
      "sqlite-import": "sqlite3 :memory: '.import --csv people.csv p' 'select city, count(*) from p group by 1'",
    },
    { size: "large" },
  ),
  {
    name: "git-commit",
    script:
      'd=$(mktemp -d); cp -r tree "$d"; cd "$d"; git init -q; git add .; git -c user.name=A -c user.email=a@example.com commit -qm x; git ls-files -s | md5sum; cd /; rm -rf "$d"',
  },
].map((workload) => ({ ...ALONE, ...workload }));

const spawns = (name, workload) =>
  ["warm", "in-an-app"].map((sampler) => ({
    name: sampler === "warm" ? name : `${name}-${sampler}`,
    sampler,
    batch: 20,
    ...workload,
  }));

const features = [
  ...spawns("host-program", { script: "/bin/echo hi", session: "workspace", beside: ["spawn"] }),
  ...spawns("confined-call", { script: "echo hi", session: "jail" }),
  { name: "checkpoint-20k-files", script: "echo more >> pkg0/mod0/file0.ts", session: "checkpoint", beside: ["git"] },
  { name: "durable-call", script: "f=$(mktemp); echo hi > $f; cat $f; rm $f", session: "durable", batch: 10 },
  { name: "terminal-job", script: "echo hi", way: "terminal", batch: 10 },
  { name: "terminal-host-program", script: "/bin/echo hi", session: "workspace", way: "terminal", batch: 5 },
].map((workload) => ({ ...ALONE, ...workload }));

const ways = ["exec", "tool", "mcp", "cli"].flatMap((way) =>
  [
    { name: "echo", script: "echo hi", batch: way === "cli" ? 1 : 20 },
    { name: "loop", script: LOOPS.function },
    { name: "large-sort", script: TEXT["sort-uniq"], size: "large" },
    { name: "python", script: PYTHON },
    { name: "workspace-grep", script: TEXT["grep-c"], session: "workspace" },
  ].map((workload) => ({ session: "mount", way, ...ALONE, ...workload, name: `${way}-${workload.name}` })),
);

const loops = ["C.UTF-8", "C"].map((locale) => [
  `loops, ${locale}`,
  named(LOOPS, { locale, size: "large", ...(locale === "C" && ALONE) }),
]);

const utilities = ["memory", "mount"].flatMap((session) =>
  ["C.UTF-8", "C"].flatMap((locale) =>
    ["small", "large"].map((size) => {
      const withPeers = session === "memory" && locale === "C.UTF-8";
      const settings = { session, locale, size, batch: size === "small" ? 3 : 1, ...(!withPeers && ALONE) };
      return [`utilities, ${session}, ${locale}, ${size}`, named({ ...TEXT, ...WALKS }, settings)];
    }),
  ),
);

/** `isUniform` says that a mean of the suite's ratios makes sense. */
const suite = ([name, workloads], isUniform) => ({
  name,
  isUniform,
  workloads: workloads.map((workload) => ({ ...DEFAULTS, ...workload })),
});

export const SUITES = [
  ...Object.entries({ calls, runtimes, features, ways }).map((entry) => suite(entry, false)),
  ...[...loops, ...utilities].map((entry) => suite(entry, true)),
];
