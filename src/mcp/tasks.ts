import { type CallToolResult, ProtocolErrorCode, type ServerContext } from "@modelcontextprotocol/server";
import { declaresTasksExtension, InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { within } from "../base/timers.ts";
import type { Bash } from "../bash.ts";
import { describeThrown } from "../kernel/errno.ts";
import type { Job } from "../session/calls/job.ts";
import type { ToolInput } from "../tool/integration.ts";
import { internalsOf } from "../tool/internals.ts";
import type { ToolResult } from "../tool/tool.ts";

/** A server that was started in the foreground never ends, so after this long the model is given its job. */
const LONGEST_TASK_MS = 20 * 60_000;

/** Over HTTP each request has a server of its own, so all share one store. A task's id cannot be guessed. */
const store = new InMemoryTaskStore();

export const TASKS = new TasksExtension(store, { defaultTtlMs: 3 * LONGEST_TASK_MS, defaultPollIntervalMs: 1000 });

/** The job of a shell call that ran out of time, if its client can wait for it as a task. */
export function jobToAwait(bash: Bash, input: ToolInput, given: ToolResult, context: ServerContext): Job | undefined {
  const wantsJob = [input.run_in_background, input.tty, input.auto_background_after].some(
    (value) => value && value !== "false",
  );
  // Another replica could not answer for a task of a durable session.
  if (given.result || !given.jobId || wantsJob || internalsOf(bash).storedAs !== undefined) return undefined;
  return declaresTasksExtension(context) ? bash.jobs.get(given.jobId) : undefined;
}

/** Gives a task that completes with the job's output. Cancelling it kills the job. */
export async function startTask(
  bash: Bash,
  job: Job,
  context: ServerContext,
  present: (result: ToolResult) => CallToolResult,
): Promise<CallToolResult> {
  const created = await TASKS.create(context);
  const task = store.handle(created.taskId);
  const finish = async (): Promise<void> => {
    await within(LONGEST_TASK_MS, job.done, task.signal);
    if (task.signal.aborted) return void (await job.kill());
    const { outputId } = internalsOf(bash).toolNames;
    const read = await bash.tools[1].call({ [outputId]: job.id, from_start: true });
    await task.complete(present({ ...read, jobId: job.id, isError: read.isError || Boolean(read.result?.exitCode) }));
  };
  finish()
    .catch((error: unknown) => task.fail({ code: ProtocolErrorCode.InternalError, message: describeThrown(error) }))
    // The task has expired, so nobody is left to tell.
    .catch(() => undefined);
  return created;
}
