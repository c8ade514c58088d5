import { fork, spawn } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../support/postgres.ts";
import { lacks, temporaryDirectory } from "../support/run.ts";

function owned(child) {
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

test.skipIf(lacks("temporal"))(
  "a workflow's calls apply once, though its workers are killed",
  { timeout: 180_000 },
  async () => {
    const { Client, Connection } = await import("@temporalio/client");
    const { bundleWorkflowCode, DefaultLogger } = await import("@temporalio/worker");
    const port = await freePort();
    const address = `127.0.0.1:${port}`;
    const flags = ["--headless", "--ip", "127.0.0.1", "--port", String(port)];
    const env = { PATH: process.env.PATH, HOME: temporaryDirectory() };
    owned(spawn("temporal", ["server", "start-dev", ...flags], { env, cwd: env.HOME, stdio: "ignore" }));
    const workflowsPath = fileURLToPath(new URL("./workflows.mjs", import.meta.url));
    const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
    const directory = temporaryDirectory({ "bundle.js": code });
    const connection = await vi.waitFor(() => Connection.connect({ address }), { timeout: 60_000 });
    onTestFinished(() => connection.close());
    const options = { taskQueue: "shell", workflowId: "steps", args: ["user"] };
    const workflow = await vi.waitFor(() => new Client({ connection }).workflow.start("steps", options), 30_000);

    const seen = [];
    const work = (stallAt) =>
      new Promise((resolve) => {
        const args = [address, join(directory, "store"), join(directory, "bundle.js"), stallAt];
        const worker = owned(fork(new URL("./temporal-worker.mjs", import.meta.url), args, { execArgv: [] }));
        worker.on("exit", resolve).on("message", (point) => {
          seen.push(point);
          if (point === stallAt) worker.kill("SIGKILL");
        });
      });
    // The first dies in the middle of a script, and the second once a call is stored but Temporal has not heard of it.
    await work("running two");
    await work("stored three");
    void work("never");
    expect(await workflow.result()).toBe("one\ntwo\nthree\n");
    expect(seen.filter((point) => point.startsWith("running"))).toEqual(
      ["one", "two", "two", "three"].map((step) => `running ${step}`),
    );
  },
);
