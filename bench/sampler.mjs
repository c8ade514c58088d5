// One engine on one workload, in a process of its own. It takes a sample each time it is asked.
import { readdirSync } from "node:fs";
import { ENGINES } from "./engines.mjs";

const engine = ENGINES[process.argv[2]];
const workload = JSON.parse(process.argv[3]);
const { script, batch = 1, warmUpMs = 0, sessions } = workload;
const entry = engine.entry();
let run;
let ballast;
let warmUntil;

async function timed(count, act) {
  const start = performance.now();
  let result;
  for (let turn = 0; turn < count; turn++) result = await act();
  return { value: (performance.now() - start) / count, stdout: result.stdout };
}

async function inOneSession() {
  warmUntil ??= performance.now() + warmUpMs;
  let sample;
  do {
    if (!run || engine.sessionPerSample) run = await engine.open(await import(entry), workload);
    sample = await timed(batch, () => run(script));
  } while (performance.now() < warmUntil);
  return sample;
}

/** A fork takes longer in a larger process. Here each contestant's has done the work of an app that embeds Nacre. */
async function inAnApp() {
  const { nacre } = ENGINES;
  ballast ??= await nacre.open(await import(nacre.entry()), workload);
  await timed(batch, () => ballast(script));
  return inOneSession();
}

async function inNewSessions() {
  const module = await import(entry);
  return timed(batch, async () => (await engine.open(module, workload))(script));
}

/** Resident memory, since an engine may keep its state off the JS heap. */
async function idleSessions() {
  const module = await import(entry);
  const held = [];
  let stdout;
  const usageWithMore = async () => {
    for (let count = 0; count < sessions; count++) {
      held.push(await engine.open(module, workload));
      ({ stdout } = await held.at(-1)(script));
    }
    globalThis.gc();
    return { bytes: process.memoryUsage().rss, descriptors: readdirSync("/dev/fd").length };
  };
  // The first lot pays for what is loaded and compiled once.
  const [before, after] = [await usageWithMore(), await usageWithMore()];
  return {
    value: (after.bytes - before.bytes) / sessions / 1000,
    descriptors: after.descriptors - before.descriptors,
    stdout,
  };
}

const SAMPLERS = {
  warm: inOneSession,
  checkpoint: inOneSession,
  confined: workload.inAnApp ? inAnApp : inOneSession,
  host: workload.inAnApp ? inAnApp : inOneSession,
  "new-session": inNewSessions,
  cold: () => timed(1, async () => (await engine.open(await import(entry), workload))(script)),
  memory: idleSessions,
};

process.on("message", async () =>
  process.send(await SAMPLERS[workload.mode]().catch((error) => ({ failure: String(error) }))),
);
process.on("disconnect", async () => {
  await run?.close?.();
  await ballast?.close();
  process.exit();
});
