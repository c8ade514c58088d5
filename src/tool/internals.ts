import { decode } from "../base/bytes.ts";
import { isRecord } from "../base/shape.ts";
import { type Bash, SessionBash } from "../bash.ts";
import { LEAVES_JAIL } from "../session/calls/questions.ts";
import type { Monitor, RunView } from "../session/monitor.ts";
import type { ApprovalRequest } from "../session/options/options.ts";
import type { Settings } from "../session/options/settings.ts";
import { decodeKeys } from "./keys.ts";
import { present } from "./output.ts";
import { TOOL_NAMES, type ToolNames } from "./tool.ts";

/** What adapters and servers need beyond the public API. It is plain data and async calls, so it can cross threads. */
export interface Internals extends Pick<Settings, "form" | "hasCapability"> {
  /** Present in a durable session. */
  readonly storedAs: string | undefined;
  readonly toolNames: ToolNames;
  readonly isClosed: boolean;
  /** Whether the session has gone with its worker. It then counts as closed too. */
  readonly isLost: boolean;
  /** `tool` is an index of `bash.tools`. */
  questionAbout(tool: number, input: unknown): Promise<ApprovalRequest | undefined>;
  /** Output as a model should see it. */
  present(output: string): Promise<string>;
  /** For the console. A session has one such listener. */
  watch(listener: (run: RunView) => void): Promise<Monitor>;
}

/** Those of the sessions that run on workers. */
export const REMOTE_INTERNALS = new WeakMap<Bash, Internals>();

export function internalsOf(bash: Bash): Internals {
  const remote = REMOTE_INTERNALS.get(bash);
  if (remote) return remote;
  const session = SessionBash.sessionOf(bash);
  const { form, hasCapability, options } = session.parts.settings;
  return {
    form,
    hasCapability,
    storedAs: options.session,
    toolNames: TOOL_NAMES[options.toolNames ?? "default"],
    isClosed: session.closed,
    isLost: false,
    questionAbout: (tool, input) => questionAbout(bash, tool, input),
    present: (output) => present(session, output),
    watch: async (listener) => (await import("../session/monitor.ts")).openMonitor(session, listener),
  };
}

async function questionAbout(bash: Bash, tool: number, input: unknown): Promise<ApprovalRequest | undefined> {
  const session = SessionBash.sessionOf(bash);
  if (tool === 3 && isRecord(input) && typeof input.input === "string") {
    const job = session.jobs.get(String(input.shell_id));
    return job?.result ? undefined : job?.input?.question(decodeKeys(input.input));
  }
  if (tool !== 0 || !isRecord(input) || typeof input.command !== "string") return undefined;
  const cwd = typeof input.working_dir === "string" && input.working_dir !== "" ? input.working_dir : undefined;
  const { verdict, commands, reasons, remembers } = await session.judge(input.command, cwd);
  const leaves =
    String(input.outside) === "true" && verdict !== "deny" && "outside" in bash.tools[0].inputSchema.properties;
  if (verdict !== "ask" && !leaves) return undefined;
  const { secrets } = session.parts;
  return {
    kind: leaves ? "outside" : "command",
    script: secrets.maskText(input.command),
    description: typeof input.description === "string" ? secrets.maskText(input.description) : undefined,
    cwd: decode(secrets.mask(session.absolute(cwd ?? ".", session.cwd))),
    commands,
    reasons: leaves ? [...(verdict === "ask" ? reasons : []), LEAVES_JAIL] : reasons,
    remembers: leaves ? undefined : remembers,
  };
}
