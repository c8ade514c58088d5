import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect } from "vitest";
import { run, temporaryDirectory } from "./run.ts";

const MARK = "\n--- exit ";

/** Runs a seeded sample of scripts here and on the host's bash, and expects the same output and status of each. */
export async function agreeWithHost(scripts, { seed = 1, numRuns = 200 } = {}) {
  const sample = fc.sample(scripts, { seed, numRuns });
  const input = sample.map((script) => `${script}\necho "${MARK}$? ---"\n`).join("");
  const env = { PATH: process.env.PATH, LC_ALL: "C.UTF-8" };
  const host = spawnSync("bash", { input, env, cwd: temporaryDirectory(), encoding: "utf8", timeout: 30_000 });
  const ours = await run(input);
  const [wanted, got] = [host, ours].map(({ stdout }) => stdout.split(/(?<=--- exit \d+ ---\n)/));
  const answers = sample.map((script, index) => ({ script, wanted: wanted[index], got: got[index] }));
  expect(answers.filter((answer) => answer.got !== answer.wanted)).toEqual([]);
  expect(wanted).toHaveLength(numRuns);
}
