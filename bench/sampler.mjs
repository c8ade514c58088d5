// One engine, in a process of its own. Each message is a workload, and is answered with one sample of it.
import { readdirSync } from "node:fs";
import { ENGINES } from "./engines.mjs";
import { STATE } from "./inputs.mjs";

const IDLE_SESSIONS = 1000;
const engine = ENGINES[process.argv[2]];
const entry = engine.entry();
/** The open sessions of the present workload. */
let current = {};

process.env.XDG_STATE_HOME = STATE;

async function timed(count, act) {
  const start = performance.now();
  let result;
  for (let turn = 0; turn < count; turn++) result = await act();
  return { value: (performance.now() - start) / count, stdout: result.stdout };
}

const open = async (workload) => engine.open(await import(entry), workload);

async function warm(workload) {
  if (!current.run || engine.sessionPerSample) current.run = await open(workload);
  return timed(workload.batch, () => current.run(workload.script));
}

/** A fork takes longer in a larger process. Here each engine's has done the work of an app that embeds Nacre. */
async function inAnApp(workload) {
  const { nacre } = ENGINES;
  current.ballast ??= await nacre.open(await import(nacre.entry()), workload);
  await timed(workload.batch, () => current.ballast(workload.script));
  return warm(workload);
}

/** Each line of the script is a call. The import is not timed, but all that is loaded on first use is. */
async function firstHundred(workload) {
  const run = await open(workload);
  const calls = workload.script.split("\n");
  const outputs = [];
  const { value } = await timed(100, async () => {
    outputs.push((await run(calls[outputs.length % calls.length])).stdout);
    return {};
  });
  return { value, stdout: outputs.join("") };
}

async function newSession(workload) {
  const module = await import(entry);
  return timed(workload.batch, async () => (await engine.open(module, workload))(workload.script));
}

/** Resident memory, since an engine may keep its state off the JS heap. */
async function idleSessions(workload) {
  const held = [];
  let stdout;
  const usageWithMore = async () => {
    for (let count = 0; count < IDLE_SESSIONS; count++) {
      held.push(await open(workload));
      ({ stdout } = await held.at(-1)(workload.script));
    }
    globalThis.gc();
    return { bytes: process.memoryUsage().rss, descriptors: readdirSync("/dev/fd").length };
  };
  // The first lot pays for what is loaded and compiled once.
  const [before, after] = [await usageWithMore(), await usageWithMore()];
  return {
    value: (after.bytes - before.bytes) / IDLE_SESSIONS / 1000,
    descriptors: after.descriptors - before.descriptors,
    stdout,
  };
}

const SAMPLERS = {
  warm,
  "in-an-app": inAnApp,
  "first-hundred": firstHundred,
  "new-session": newSession,
  cold: (workload) => timed(1, async () => (await open(workload))(workload.script)),
  memory: idleSessions,
};

async function closeSessions() {
  await current.run?.close?.();
  await current.ballast?.close();
}

async function sample(workload) {
  if (current.name !== workload.name) {
    await closeSessions();
    current = { name: workload.name };
  }
  return SAMPLERS[workload.sampler](workload);
}

process.on("message", async (workload) =>
  process.send(await sample(workload).catch((error) => ({ failure: String(error) }))),
);
process.on("disconnect", async () => {
  await closeSessions();
  process.exit();
});
