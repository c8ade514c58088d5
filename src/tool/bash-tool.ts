import { within } from "../base/timers.ts";
import type { Call } from "../session/calls/call.ts";
import type { JobRecord } from "../session/calls/job.ts";
import type { Result } from "../session/options/options.ts";
import type { Answer, ToolContext } from "./context.ts";
import { present } from "./output.ts";
import { terminalHint } from "./terminal-hint.ts";
import { LONGEST_SETTLING_MS, readJob, settle } from "./terminal-text.ts";
import { InputError, type ToolCallOptions } from "./tool.ts";

/** A background run that fails within this time is answered with its failure. */
const FIRST_MOMENTS_MS = 750;
const NOT_STARTED =
  "It has not started: it is waiting for approval or for an earlier call, and will then run as a job.";

interface BashInput {
  command: string;
  description?: string;
  working_dir?: string;
  run_in_background?: boolean;
  timeout?: number;
  auto_background_after?: number;
  tty?: boolean;
  outside?: boolean;
}

export async function runScript(context: ToolContext, input: BashInput, options: ToolCallOptions): Promise<Answer> {
  if (input.command.trim() === "") throw new InputError("The command is empty. Give a bash script in `command`.");
  const { session } = context;
  const { answerWithinMs = Infinity, ...callOptions } = options;
  const deadline = performance.now() + answerWithinMs;
  const background = input.run_in_background ?? false;
  // Models fill optional fields with "" and 0, and mean "none".
  const call = session.begin(input.command, {
    ...callOptions,
    background: background || (input.tty ?? false),
    tty: input.tty,
    mergeStreams: true,
    ...(input.description && { description: input.description }),
    ...(input.working_dir && { cwd: input.working_dir }),
    ...(input.outside && { outside: true }),
    ...(input.timeout && { timeoutMs: input.timeout }),
  });
  const { job } = call;
  const patienceSecs = input.auto_background_after || session.parts.settings.autoBackgroundSecs;
  const hasStarted = await within(answerWithinMs, call.started());
  const waitMs = Math.min(background ? FIRST_MOMENTS_MS : patienceSecs * 1000, deadline - performance.now());
  if (hasStarted && input.tty) await settle(job, Math.min(waitMs, LONGEST_SETTLING_MS));
  else if (hasStarted) await within(waitMs, job.done);
  call.moveToBackground();
  if (call.isEnding) await job.done;
  if (job.result && !(background && job.result.exitCode === 0)) return finished(context, call, job.result);
  call.detach();
  if (!hasStarted) return inBackground(context, call, [NOT_STARTED]);
  const waitedSecs = Math.max(0, Math.round(waitMs)) / 1000;
  const why =
    background || input.tty ? [] : [`Still running after ${waitedSecs} s, so it now goes on in the background.`];
  return inBackground(context, call, why);
}

async function finished(context: ToolContext, { job, adopted }: Call, result: Result): Promise<Answer> {
  Object.assign(context.reports.readingOf(job), { endKnown: true, cursor: job.log.end });
  const reason = job.halt?.reason;
  const { output } = job.input?.screen ? await readJob(context.session, job, 0) : result;
  const shown = await present(context.session, withoutNotice(output, reason), job.log);
  // A refusal opens with its reason.
  const lines = shown === "" && result.status === "denied" ? [] : [shown || "no output"];
  if (result.exitCode !== 0) lines.push(`Exit code ${result.exitCode}${reason ? `: ${reason}` : ""}`);
  const hint = job.input ? undefined : terminalHint(result, context.names.input);
  if (hint) lines.push(hint);
  if (adopted) {
    lines.push("", "The command left something running, which was adopted as a job.", ...handle(context, adopted));
  }
  return {
    body: lines.join("\n"),
    footer: `<cwd>${result.cwd}</cwd>`,
    isError: result.exitCode !== 0,
    result,
    jobId: adopted?.id,
  };
}

async function inBackground(context: ToolContext, { job, cwd }: Call, why: string[]): Promise<Answer> {
  const { session, reports } = context;
  const { result } = job;
  const { output, cursor } = await readJob(session, job, 0);
  reports.readingOf(job).cursor = cursor;
  const [idLine, advice] = handle(context, job);
  const lines = [idLine, ...why];
  if (result) lines.push(`It has already ${reports.status(job)}.`);
  if (why.length > 0 && session.parts.settings.shared) {
    lines.push("Its changes to variables and the directory will not carry over to later calls.");
  }
  const shown = await present(session, output, job.log);
  lines.push(shown === "" ? "No output so far." : `Output so far:\n${shown}`);
  if (!result) lines.push(advice);
  return { body: lines.join("\n"), footer: `<cwd>${cwd}</cwd>`, isError: false, result, jobId: job.id };
}

function handle({ names }: ToolContext, job: JobRecord): [idLine: string, advice: string] {
  return [
    `Background shell ID: ${job.id}`,
    `${job.input ? `Type into it with ${names.input}, read` : "Read"} it with ${names.output} (wait or wait_for saves polling), and stop it with ${names.kill}.`,
  ];
}

/** The reason stands beside the exit code, and need not be said twice. */
function withoutNotice(output: string, reason: string | undefined): string {
  const notice = `nacre: ${reason}\n`;
  return reason !== undefined && output.endsWith(notice) ? output.slice(0, -notice.length) : output;
}
