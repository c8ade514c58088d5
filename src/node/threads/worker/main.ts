import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { workerData } from "node:worker_threads";
import { SessionBash } from "../../../bash.ts";
import { describeThrown } from "../../../kernel/errno.ts";
import { openSession } from "../../../session/open.ts";
import type { BashOptions } from "../../../session/options/options.ts";
import { nodeHost } from "../../host.ts";
import { stopHelper } from "../../os/helper.ts";
import { Channel, Lasting } from "../channel/channel.ts";
import type { JobListener, Opened, Report, WorkerSetup } from "../protocol.ts";
import { limitHeap } from "./heap-limit.ts";
import { Family, openSessions, serve } from "./served-session.ts";

// The entry of a worker of the pool.

const { port, heapSize } = workerData as WorkerSetup;
const channel = new Channel(port, (options?: BashOptions, jobs?: JobListener) =>
  options && jobs ? open(options, jobs) : exit(),
);
const children = new Set<ChildProcess>();
let exiting: Promise<void> | undefined;

async function open(options: BashOptions, jobs: JobListener): Promise<Lasting<Opened>> {
  const family = new Family();
  const bash = new SessionBash(await openSession(nodeHost, options));
  return new Lasting(serve(bash, jobs, channel, family).value, family.ended.next());
}

/** Only this thread can reap the processes that it started, such as a Python that is kept ready. */
function exit(): Promise<void> {
  exiting ??= Promise.allSettled([...openSessions].map((session) => session.close()))
    .then(() => Promise.allSettled([...children].map(stopHelper)))
    .then(() => process.exit());
  return exiting;
}

function report(news: Report): void {
  void channel.callRoot(news);
  if (news.kind === "warning") return;
  // The app answers no more callbacks.
  channel.fail(new Error("the worker is ending"));
  void exit();
}

subscribe("child_process", (message) => {
  const child = (message as { process: ChildProcess }).process;
  child.once("spawn", () => children.add(child)).once("exit", () => children.delete(child));
});
limitHeap(heapSize, () => report({ kind: "out of memory" }));
process.on("uncaughtException", (error) => report({ kind: "crash", error: describeThrown(error) }));
// The app's thread prints them, or hands them to its own listener.
process.removeAllListeners("warning").on("warning", (warning) => {
  // `limitHeap` uses it, which is no concern of the app.
  if (!warning.message.includes("vm.measureMemory")) report({ kind: "warning", warning });
});
// The pool decides when a worker ends.
setInterval(() => undefined, 2 ** 30);
