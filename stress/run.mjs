// npm run stress -- [PATTERN] [--list] [--failures] [--jobs N]
// Runs the scenarios whose names match PATTERN against dist/, each in a capped process of its own.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { SCENARIOS } from "./scenarios/index.mjs";

const CHILD = fileURLToPath(new URL("child.mjs", import.meta.url));
const CAP_SECS = 20;
const TRIES = 3;
const HEAP_CAP_MB = 1024;
const RESIDENT_CAP_MB = 2048;
const PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"];

/** A number from a file of /proc, or 0 where there is none. */
function figureOf(pid, file, pattern) {
  try {
    return Number(pattern.exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

const residentMb = (pid) => figureOf(pid, "status", /VmRSS:\s*(\d+)/) / 1024;
const queuedMs = (pid) => figureOf(pid, "schedstat", / (\d+)/) / 1e6;

/**
 * Kills the child when it passes a cap; the time that it queues for a CPU does not count.
 * Gives a function that ends the watch, and says which cap that was.
 */
function enforceCaps(child, capSecs) {
  const end = performance.now() + capSecs * 1000;
  let passed;
  const timer = setInterval(() => {
    if (performance.now() - queuedMs(child.pid) > end) passed = `killed after ${capSecs} s`;
    else if (residentMb(child.pid) > RESIDENT_CAP_MB) passed = `killed at ${RESIDENT_CAP_MB} MB resident`;
    if (passed) child.kill("SIGKILL");
  }, 50);
  return () => {
    clearInterval(timer);
    return passed;
  };
}

async function runInChild({ name, capSecs = CAP_SECS, heapMb = HEAP_CAP_MB, mounts }) {
  if (mounts && spawnSync(PRIVATE_MOUNTS[0], [...PRIVATE_MOUNTS.slice(1), "true"]).status !== 0) {
    return { skipped: "no private mount namespace here", faults: [] };
  }
  const node = [process.execPath, "--expose-gc", `--max-old-space-size=${heapMb}`, CHILD, name];
  const [program, ...args] = mounts ? [...PRIVATE_MOUNTS, ...node] : node;
  const directory = mkdtempSync(join(tmpdir(), "nacre-stress-"));
  const child = spawn(program, args, { env: { ...process.env, TMPDIR: directory }, stdio: ["ignore", "pipe", "pipe"] });
  const endWatch = enforceCaps(child, capSecs);
  const [stdout, stderr, [code, signal]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, "close"),
  ]);
  const cap = endWatch();
  rmSync(directory, { recursive: true, force: true });
  if (code === 0) return JSON.parse(stdout.join(""));
  const lastWords = /^.*(error|fatal).*$/im.exec(stderr.join(""))?.[0] ?? stderr.join("").trim();
  return { faults: [cap ?? `crashed (${signal ?? code}): ${lastWords.slice(0, 160)}`] };
}

async function runFairly(scenario) {
  for (let tries = 1; ; tries++) {
    const report = await runInChild(scenario);
    if (report.faults.length === 0 || !report.mayBeNoise || tries === TRIES) return report;
  }
}

const oneLine = (name) => name.replaceAll("\n", "\\n");

function row(verdict, figures, text) {
  return `${verdict.padEnd(5)}${figures.map((figure) => String(figure).padStart(8)).join("")}  ${text}`;
}

function describe(name, { skipped, faults, note, heldMs, lateMs, peakMb }) {
  const verdict = skipped ? "skip" : faults.length > 0 ? "FAIL" : "ok";
  const figures = [heldMs, lateMs, peakMb].map((figure) => figure?.toFixed(0) ?? "-");
  const remarks = [skipped, note, ...faults].filter(Boolean).join("; ");
  return row(verdict, figures, `${oneLine(name)}${remarks && `  [${remarks}]`}`);
}

const { values, positionals } = parseArgs({
  options: {
    list: { type: "boolean" },
    failures: { type: "boolean" },
    jobs: { type: "string", default: String(Math.ceil(availableParallelism() / 2)) },
  },
  allowPositionals: true,
});
const chosen = SCENARIOS.filter(({ name }) => new RegExp(positionals[0] ?? "").test(name));

if (chosen.length === 0) {
  console.error(`no scenario matches ${positionals[0]}; --list shows them all`);
  process.exitCode = 2;
} else if (values.list) {
  for (const { name } of chosen) console.log(oneLine(name));
} else {
  console.log(row("", ["held ms", "late ms", "peak MB"], "scenario"));
  const tally = { passed: 0, failed: 0, skipped: 0 };
  const queue = chosen.values();
  const work = async () => {
    for (const scenario of queue) {
      const report = await runFairly(scenario);
      const outcome = report.skipped ? "skipped" : report.faults.length > 0 ? "failed" : "passed";
      tally[outcome]++;
      if (outcome !== "passed" || !values.failures) console.log(describe(scenario.name, report));
    }
  };
  await Promise.all(Array.from({ length: Number(values.jobs) }, work));
  console.log(`\n${tally.passed} passed, ${tally.failed} failed, ${tally.skipped} skipped`);
  process.exitCode = tally.failed > 0 ? 1 : 0;
}
