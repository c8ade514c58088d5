// npm run bench -- [--only REGEX] [--no-peers] [--rounds N]. docs/performance.md gives the method.
import { execFileSync, fork } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { ENGINES, INPUTS, PEERS, REPOSITORY } from "./engines.mjs";
import { makeInputs, makeRepository } from "./inputs.mjs";

const PEER_PACKAGES = ["just-bash@3.6", "@everruns/bashkit@0.18"];
const SAMPLE_LIMIT_MS = 30_000;
/** An engine that has used this much time on a workload gives no more samples. */
const PATIENCE_MS = 6000;
const WARM_UP_ROUNDS = 3;

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    "no-peers": { type: "boolean" },
    rounds: { type: "string", default: "15" },
  },
});

class Contestant {
  samples = [];
  failure;
  #child;
  #spentMs = 0;

  constructor(name, workload) {
    this.name = name;
    this.workload = workload;
  }

  async sample() {
    if (this.failure || this.#spentMs > PATIENCE_MS) return;
    const execArgv = this.workload.mode === "memory" ? ["--expose-gc"] : [];
    this.#child ??= fork(new URL("./sampler.mjs", import.meta.url), [this.name, JSON.stringify(this.workload)], {
      execArgv,
    });
    const start = performance.now();
    const sample = await this.#ask(this.#child);
    this.#spentMs += performance.now() - start;
    this.failure = sample.failure;
    this.samples.push(sample);
    if (["cold", "memory"].includes(this.workload.mode)) this.stop();
  }

  #ask(child) {
    return new Promise((resolve) => {
      const timer = setTimeout(() => child.kill("SIGKILL"), SAMPLE_LIMIT_MS);
      const finish = (sample) => {
        clearTimeout(timer);
        child.off("exit", died).off("message", finish);
        resolve(sample);
      };
      const died = () => finish({ failure: "crashed or timed out" });
      child.on("exit", died).on("message", finish).send("sample");
    });
  }

  stop() {
    if (this.#child?.connected) this.#child.disconnect();
    this.#child = undefined;
  }

  get median() {
    const values = this.samples
      .slice(this.samples.length > WARM_UP_ROUNDS ? WARM_UP_ROUNDS : 0)
      .map(({ value }) => value);
    return values.sort((a, b) => a - b)[values.length >> 1];
  }

  get output() {
    const { stdout } = this.samples.at(-1);
    return this.workload.unordered ? stdout.split("\n").sort().join("\n") : stdout;
  }
}

function cell(contestant, reference) {
  if (!contestant) return "";
  if (contestant.failure) return "fails";
  if (contestant.output !== reference.output) return "wrong output";
  const figure = (value) =>
    Number(value.toPrecision(value < 1 ? 2 : 3)).toLocaleString("en", { maximumFractionDigits: 4 });
  if (contestant.workload.mode === "memory")
    return `${figure(contestant.median)} KB, ${contestant.samples.at(-1).descriptors} descriptors`;
  const ratio =
    reference.name === "bash" && contestant !== reference ? ` (${figure(contestant.median / reference.median)})` : "";
  return `${figure(contestant.median)} ms${ratio}`;
}

makeInputs(INPUTS);
const names = flags["no-peers"] ? ["bash", "nacre"] : Object.keys(ENGINES);
if (!flags["no-peers"] && !existsSync(`${PEERS}/node_modules`)) {
  execFileSync("npm", ["install", "--prefix", PEERS, "--ignore-scripts", ...PEER_PACKAGES], {
    stdio: ["ignore", 2, 2],
  });
}
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}. In brackets: the time over bash's.\n`);
console.log(`| Workload | ${names.join(" | ")} |\n|---|${"---:|".repeat(names.length)}`);
const workloads = JSON.parse(readFileSync(new URL("./workloads.json", import.meta.url), "utf8"));
for (const workload of workloads.filter(({ name }) => new RegExp(flags.only).test(name))) {
  if (["checkpoint", "confined"].includes(workload.mode)) makeRepository(REPOSITORY);
  const contestants = names
    .filter((name) => ENGINES[name].modes.includes(workload.mode))
    .map((name) => new Contestant(name, workload));
  const rounds = workload.mode === "memory" ? 3 : WARM_UP_ROUNDS + Number(flags.rounds);
  for (let round = 0; round < rounds; round++) for (const contestant of contestants) await contestant.sample();
  for (const contestant of contestants) contestant.stop();
  const cells = names.map((name) =>
    cell(
      contestants.find((contestant) => contestant.name === name),
      contestants[0],
    ),
  );
  if (!/^\d/.test(cells[names.indexOf("nacre")])) process.exitCode = 1;
  console.log(`| ${workload.name} | ${cells.join(" | ")} |`);
}
