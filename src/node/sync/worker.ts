import { workerData } from "node:worker_threads";
import { OptionError } from "../../base/shape.ts";
import { openSession } from "../../session/open.ts";
import type { Session } from "../../session/session.ts";
import { nodeHost } from "../host.ts";
import { type BashRequest, type BashResult, failure, IDLE, RETIRED, type WorkerSetup } from "./protocol.ts";

const IDLE_MS = 2000;
/** Time enough for `> >(tee log)` to finish, before what is left is killed. */
const DRAIN_MS = 25;

async function open(workspace: string): Promise<Session> {
  const options = { workspace, policy: false };
  try {
    return await openSession(nodeHost, { ...options, engine: "system" });
  } catch (error) {
    if (error instanceof OptionError && error.path[0] === "engine") return openSession(nodeHost, options);
    throw error;
  }
}

async function run({ taskDir, command, timeoutMs }: BashRequest): Promise<BashResult> {
  const session = await open(taskDir);
  try {
    const { stdout, stderr, exitCode } = await session.begin(command, { timeoutMs, drainMs: DRAIN_MS }).job.done;
    return { content: stdout + stderr, is_error: exitCode !== 0, exit_code: exitCode };
  } finally {
    await session.close();
  }
}

function serve({ port, state }: WorkerSetup): void {
  let idleTimer: NodeJS.Timeout | undefined;
  port.on("message", async (request: BashRequest) => {
    clearTimeout(idleTimer);
    port.postMessage(await run(request).catch((error: Error) => failure(error.message)));
    Atomics.store(state, 0, IDLE);
    Atomics.notify(state, 0);
    idleTimer = setTimeout(() => {
      if (Atomics.compareExchange(state, 0, IDLE, RETIRED) === IDLE) port.close();
    }, IDLE_MS);
  });
}

serve(workerData as WorkerSetup);
