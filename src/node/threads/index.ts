import { isRecord } from "../../base/shape.ts";
import { type Bash, checkCall, checkStart } from "../../bash.ts";
import type { Limits } from "../../kernel/limits.ts";
import { Halt } from "../../kernel/unwind.ts";
import { EXEC_OPTIONS } from "../../session/options/option-shapes.ts";
import type { BashOptions } from "../../session/options/options.ts";
import { settle } from "../../session/options/settings.ts";
import { type Internals, REMOTE_INTERNALS } from "../../tool/internals.ts";
import type { Tool, ToolCallOptions, ToolResult } from "../../tool/tool.ts";
import { ownAndInherited, sendableOptions } from "./callbacks.ts";
import { unpackFiles } from "./channel/files.ts";
import { Link } from "./link.ts";
import { chooseWorker } from "./pool.ts";
import { unlessLost } from "./pool-worker.ts";
import { FORWARDED, type JobListener, type Opened } from "./protocol.ts";

const GIB = 2 ** 30;

/** A session that the app drops without closing it is collected, as on the app's own thread. */
const dropped = new FinalizationRegistry((link: Link) => void link.drop());

/** `createBash`, for the option `thread: "worker"`. */
export async function openOnWorker(options: BashOptions): Promise<Bash> {
  const { limits } = settle(options);
  const worker = chooseWorker(options.workerHeapSize ?? defaultHeapSize(limits));
  return connect(new Link(worker, limits), (jobs) => worker.open(sendableOptions(options), jobs));
}

/** A session's strings may take twice the bytes that are counted for them. */
function defaultHeapSize({ maxMemorySize }: Limits): number {
  return Number.isFinite(maxMemorySize) ? 2 * Math.max(1, Math.ceil(maxMemorySize / GIB)) * GIB : 4 * GIB;
}

async function connect(link: Link, open: (jobs: JobListener) => Promise<Opened>): Promise<Bash> {
  const { confined, worktree, tools, internals } = await link.open(open);
  // The pool holds the link, but only the app's `Bash` holds the handle. So the handle is collected when the app lets go.
  const handle = { link };
  dropped.register(handle, link);
  return remoteBash(handle, { confined, worktree, tools, internals });
}

function remoteBash(
  handle: { readonly link: Link },
  { confined, worktree, tools, internals }: Pick<Opened, "confined" | "worktree" | "tools" | "internals">,
): Bash {
  const forward =
    <Name extends Parameters<Link["perform"]>[0]>(name: Name) =>
    (...args: unknown[]) =>
      handle.link.perform(name, ...(args as never));
  const onWorktree =
    (method: "diff" | "apply" | "remove") =>
    (...args: unknown[]) =>
      handle.link.perform("worktree", method, ...args) as Promise<never>;
  // A worktree's changes can be applied after its session has been closed, and the console still shows its runs.
  let outlastsClose = worktree !== undefined;
  const close = (): Promise<void> => handle.link.close(outlastsClose);
  const bash: Bash = {
    ...(Object.fromEntries(FORWARDED.map((name) => [name, forward(name)])) as Pick<Bash, (typeof FORWARDED)[number]>),
    confined,
    worktree: worktree && {
      ...worktree,
      diff: onWorktree("diff"),
      apply: onWorktree("apply"),
      remove: onWorktree("remove"),
    },
    async exec(script, options = {}) {
      checkCall(script, EXEC_OPTIONS, options);
      return handle.link.exec(script, ownAndInherited(options));
    },
    start: (script, options = {}) => handle.link.start(script, ownAndInherited(checkStart(script, options))),
    jobs: { list: () => [...handle.link.jobs.listed.values()], get: (id) => handle.link.jobs.listed.get(id) },
    tools: tools.map((tool, index): Tool => ({ ...tool, call: (...args) => callTool(handle.link, index, ...args) })),
    fs: unpackFiles(forward("files")),
    fork: () => connect(new Link(handle.link.worker, handle.link.limits), forward("fork")),
    close,
    [Symbol.asyncDispose]: close,
  };
  REMOTE_INTERNALS.set(bash, {
    ...internals,
    get isClosed() {
      return handle.link.closed || this.isLost;
    },
    get isLost() {
      return handle.link.lost !== undefined;
    },
    questionAbout: (...args) => handle.link.perform("questionAbout", ...args).catch(unlessLost(undefined)),
    present: (output) => handle.link.perform("present", output).catch(unlessLost(output)),
    watch(listener) {
      outlastsClose = true;
      return handle.link.perform("watch", listener);
    },
  } satisfies Internals);
  return bash;
}

async function callTool(link: Link, tool: number, input: unknown, options: ToolCallOptions = {}): Promise<ToolResult> {
  if (link.closed) return { text: "This shell has been closed.", isError: true };
  const { signal, onOutput, approve, answerWithinMs, callId } = options;
  const startedAt = performance.now();
  const timeoutMs = (tool === 0 && isRecord(input) && Number(input.timeout)) || Infinity;
  const limitMs = Math.min(timeoutMs, link.limits.maxExecutionTimeSecs * 1000);
  const outcome = await link.run({ signal, onOutput, approve, answerWithinMs, callId }, limitMs, (sent) =>
    link.perform("callTool", tool, input, sent),
  );
  if (!(outcome instanceof Halt)) return outcome;
  const text = `Exit code ${outcome.exitCode}: ${outcome.reason}`;
  return { text, isError: true, result: await link.resultOf(outcome, startedAt) };
}
