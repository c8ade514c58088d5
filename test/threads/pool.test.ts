// What only a session on a worker has: a pool, a heap limit, and a worker that may be lost.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Worker } from "node:worker_threads";
import { expect, onTestFinished, test, vi } from "vitest";
import { createBash } from "../../dist/index.js";
import { directoryStore } from "../../dist/store.js";
import { connect, startHttpServer } from "../support/clients.ts";
import { eventually, isRunning, pidsIn, printed, stubEnv } from "../support/host.ts";
import { temporaryDirectory } from "../support/run.ts";

const MIB = 2 ** 20;
/** A session keeps its options, so these fill a heap quickly. */
const capabilities = ["bash", "a".repeat(8 * MIB)];
let lastSize = 40 * MIB;

async function session(options = {}) {
  const bash = await createBash({ thread: "worker", ...options });
  onTestFinished(() => bash.close());
  return bash;
}

/** A heap size that no other session has gives this one a new worker. */
async function alone(options = {}) {
  const started = new Promise<Worker>((resolve) => process.once("worker", resolve));
  const workerHeapSize = ++lastSize;
  return { bash: await session({ workerHeapSize, ...options }), worker: await started, workerHeapSize };
}

/** A workspace with a program that runs, and the directory that holds its temporary files. */
async function busyWorkspace() {
  const [workspace, temporary] = [temporaryDirectory(), temporaryDirectory()];
  stubEnv("TMPDIR", temporary);
  const opened = await alone({ workspace, policy: false, shared: true });
  const job = opened.bash.start("sh -c 'echo $$; exec sleep 60'");
  const [pid] = pidsIn(await printed(job, /\d\n/));
  await opened.bash.tools[0].call({ command: "seq 20000" });
  expect(readdirSync(temporary)).not.toEqual([]);
  return { ...opened, job, pid, temporary };
}

test("a script that fills the heap is stopped, and its session goes on", async () => {
  const { bash } = await alone();
  const { status, stderr } = await bash.exec(`awk 'BEGIN { for (;;) a[n++] = sprintf("%5000d", n) toupper("x") }'`);
  expect([status, stderr]).toEqual(["limit", expect.stringContaining("workerHeapSize")]);
  expect((await bash.exec("echo next")).stdout).toBe("next\n");
});

test("a worker that runs out of memory takes only its own sessions, and leaves nothing behind", async () => {
  const other = await session();
  const { bash, job, pid, temporary, workerHeapSize } = await busyWorkspace();
  // No run that is under way holds this memory, so none can be stopped to free it.
  while (job.status === "running") await session({ workerHeapSize, capabilities }).catch(() => undefined);
  expect(await job.done).toMatchObject({
    status: "limit",
    stdout: `${pid}\n`,
    stderr: expect.stringContaining("out of memory"),
  });
  await expect(bash.exec(":")).rejects.toMatchObject({
    code: "EWORKER",
    message: expect.stringContaining("out of memory"),
  });
  await eventually(() =>
    expect([existsSync(`/proc/${pid}`), isRunning(pid), readdirSync(temporary)]).toEqual([false, false, []]),
  );
  expect((await other.exec("echo alive")).stdout).toBe("alive\n");
  expect((await (await session({ workerHeapSize })).exec("echo new")).stdout).toBe("new\n");
});

test("a worker that dies ends every call, and leaves nothing behind", async () => {
  const { bash, worker, job, pid, temporary } = await busyWorkspace();
  const [call, toolCall] = [bash.exec("sleep 60"), bash.tools[0].call({ command: "sleep 60" })];
  await worker.terminate();
  for (const result of [await call, await job.done, (await toolCall).result])
    expect(result).toMatchObject({ status: "interrupted", stderr: expect.stringContaining("the session is lost") });
  await expect(bash.fs.stat(".")).rejects.toMatchObject({ name: "WorkerError", code: "EWORKER" });
  expect(await bash.tools[0].call({ command: ":" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("is lost"),
  });
  await eventually(() => expect([isRunning(pid), readdirSync(temporary)]).toEqual([false, []]));
});

test.each(["before", "after"])(
  "a durable call whose worker dies just %s its commit can be sent again",
  async (when) => {
    const store = directoryStore(temporaryDirectory());
    const { bash, worker } = await alone({ store, session: "a" });
    const lease = store.lease.bind(store);
    vi.spyOn(store, "lease").mockImplementationOnce(async (...args) => {
      const held = await lease(...args);
      const commit = held.commit.bind(held);
      held.commit = async (...changes) => {
        if (when === "after") await commit(...changes);
        await held.release();
        await worker.terminate();
      };
      return held;
    });
    const append = (shell) => shell.exec("echo once >> log; cat log", { callId: "1" });
    await expect(append(bash)).rejects.toMatchObject({ code: "EWORKER" });
    const next = await session({ store, session: "a" });
    expect([(await append(next)).stdout, await next.fs.readFile("log", "utf8")]).toEqual(["once\n", "once\n"]);
  },
);

test("only a call or a job keeps the process alive", async () => {
  const program = `
    import { createBash } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url))};
    const bash = await createBash({ thread: "worker" });
    await bash.exec("{ sleep 0.4; echo late; } &");
    bash.jobs.list()[0].done.then(({ stdout }) => console.log(stdout.trim()));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program]);
  expect(stdout).toBe("late\n");
});

test("callbacks that never settle do not fill the worker's heap", async () => {
  const program = `
    import { createBash } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url))};
    let stop;
    const never = () => (stop.abort(), new Promise(() => {}));
    const bash = await createBash({ thread: "worker", workerHeapSize: ${32 * MIB}, customCommands: { never } });
    const stdin = { [Symbol.asyncIterator]: () => ({ next: never }) };
    const statuses = new Set();
    for (let turn = 0; turn < 60; turn++) {
      stop = new AbortController();
      const script = "printf -v a %03000000d 1; a=\\\${a^^}; echo $a; " + (turn % 2 ? "never" : "cat");
      statuses.add((await bash.exec(script, { stdin, signal: stop.signal })).stderr);
      gc();
    }
    console.log(...statuses);`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--expose-gc", "--input-type=module", "-e", program]);
  expect(stdout).toBe("nacre: interrupted\n\n");
});

test("a value that cannot be sent is an error, and no hang", async () => {
  const bash = await session();
  const loop = { command: ":" };
  Object.assign(loop, { loop });
  await expect(bash.tools[0].call(loop)).rejects.toThrow(RangeError);
  expect((await bash.exec("echo next")).stdout).toBe("next\n");
});

test("the HTTP server outlives its workers, and gives a client whose shell is lost a new one", async () => {
  const config = { workerHeapSize: 32 * MIB, capabilities };
  const directory = temporaryDirectory({ "nacre.json": JSON.stringify(config) });
  const { url } = await startHttpServer(["--config", join(directory, "nacre.json"), "--max-sessions", "9999", "--ui"]);
  const first = await connect("v2-sessionless", url, { headers: { "nacre-session": "first" } });
  const other = await connect("v2-sessionless", url);
  await first.bash("touch mine");
  // Each call opens one more shell, until the first one's worker is full.
  while ((await first.bash("ls")).text !== "no output\n\n<cwd>/home/agent</cwd>")
    await Promise.allSettled(Array.from({ length: 8 }, () => other.bash(":")));
  expect((await first.bash("echo alive")).text).toContain("alive");
});
