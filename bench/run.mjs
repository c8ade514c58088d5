// npm run bench -- [--only REGEX] [--without ENGINE]... [--rounds N]. docs/performance.md gives the method.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { Contestant } from "./contestant.mjs";
import { PEERS } from "./engines.mjs";
import { makeInputs, makeRepository } from "./inputs.mjs";
import { SUITES } from "./suites.mjs";

const PEER_PACKAGES = { "just-bash": "just-bash@3.6", bashkit: "@everruns/bashkit@0.18" };
const WARM_UP_ROUNDS = 3;
/** An engine that has used this much time on a workload, after its first sample, gives no more samples. */
const PATIENCE_MS = 2500;

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    without: { type: "string", multiple: true, default: [] },
    rounds: { type: "string", default: "7" },
  },
});
const peers = Object.keys(PEER_PACKAGES).filter((name) => !flags.without.includes(name));

const figure = (value) =>
  Number(value.toPrecision(value < 1 ? 2 : 3)).toLocaleString("en", { maximumFractionDigits: 4 });
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** The median sample of each engine, by its name. The engines take turns, so that they meet the same noise. */
async function measure(workload, contestants) {
  const names = ["nacre", ...workload.beside].filter((name) => !flags.without.includes(name));
  const entries = names.map((name) => ({ name, samples: [], spentMs: 0 }));
  for (const name of names) contestants[name] ??= new Contestant(name);
  for (let round = 0; round < WARM_UP_ROUNDS + Number(flags.rounds); round++) {
    for (const entry of entries) {
      if (entry.spentMs > PATIENCE_MS || entry.samples.at(-1)?.failure) continue;
      const start = performance.now();
      entry.samples.push(await contestants[entry.name].sample(workload));
      if (round > 0) entry.spentMs += performance.now() - start;
    }
  }
  const medians = Object.fromEntries(entries.map(({ name, samples }) => [name, medianOf(samples)]));
  const oracle = medians[referenceOf(workload)] ?? medians.nacre;
  for (const sample of Object.values(medians)) if (sample.stdout !== oracle.stdout) sample.failure ??= "wrong output";
  return medians;
}

function medianOf(samples) {
  if (samples.at(-1).failure) return samples.at(-1);
  const warm = samples.slice(Math.min(WARM_UP_ROUNDS, samples.length - 1));
  return warm.sort((a, b) => a.value - b.value)[warm.length >> 1];
}

/** The host's own program among a workload's engines, if there is one. */
const referenceOf = ({ beside }) => beside.find((name) => !(name in PEER_PACKAGES));

function cell(sample, reference) {
  if (!sample || sample.failure) return sample?.failure ?? "";
  if ("descriptors" in sample) return `${figure(sample.value)} KB, ${sample.descriptors} descriptors`;
  return `${figure(sample.value)} ms${reference ? ` (${figure(sample.value / reference.value)})` : ""}`;
}

/** Nacre's time over another engine's, on the workloads that both get right. */
function summary(results, other) {
  const ratios = results
    .filter(({ medians }) => medians[other] && !medians[other].failure && !medians.nacre.failure)
    .map(({ name, medians }) => ({ name, ratio: medians.nacre.value / medians[other].value }))
    .sort((a, b) => b.ratio - a.ratio);
  if (ratios.length === 0) return "";
  const mean = geometricMean(ratios.map(({ ratio }) => ratio));
  return `${figure(mean)} of ${ratios.length}; worst ${ratios[0].name} ${figure(ratios[0].ratio)}`;
}

async function runSuite(name, workloads) {
  console.log(`\n## ${name}\n`);
  row("Workload", "host", "nacre", ...peers);
  row("---", ...["host", "nacre", ...peers].map(() => "---:"));
  const [contestants, results] = [{}, []];
  for (const workload of workloads) {
    if (["checkpoint", "jail"].includes(workload.session)) makeRepository();
    const medians = await measure(workload, contestants);
    const reference = medians[referenceOf(workload)];
    row(workload.name, cell(reference), ...["nacre", ...peers].map((name) => cell(medians[name], reference)));
    if (medians.nacre.failure) process.exitCode = 1;
    results.push({ name: workload.name, medians });
  }
  for (const contestant of Object.values(contestants)) contestant.stop();
  return results;
}

makeInputs();
if (peers.length > 0 && !existsSync(`${PEERS}/node_modules`)) {
  const install = ["install", "--prefix", PEERS, "--ignore-scripts", ...Object.values(PEER_PACKAGES)];
  execFileSync("npm", install, { stdio: ["ignore", 2, 2] });
}
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}. In brackets: the time over the host's.`);
const summaries = [];
for (const { name, workloads, isUniform } of SUITES) {
  const chosen = workloads.filter((workload) => new RegExp(flags.only).test(`${name}: ${workload.name}`));
  if (chosen.length === 0) continue;
  const results = await runSuite(name, chosen);
  if (isUniform) summaries.push([name, ...["bash", ...peers].map((other) => summary(results, other))]);
}
if (summaries.length > 0) {
  console.log("\n## Geometric means of Nacre's time over the others'\n");
  row("Suite", "bash", ...peers);
  row(...summaries[0].map(() => "---"));
  for (const cells of summaries) row(...cells);
}
