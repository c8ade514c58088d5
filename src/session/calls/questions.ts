import { type Bytes, decode } from "../../base/bytes.ts";
import { describeThrown } from "../../kernel/errno.ts";
import { NetworkError } from "../../kernel/network.ts";
import type { Process } from "../../kernel/process.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { Approval, ApprovalRequest, Approver } from "../options/options.ts";
import type { Secrets } from "../output/secrets.ts";

const ABOUT_SCRIPT = new WeakSet<Approver>();

/** For a call whose script the user has already been asked about. That answer says nothing of the hosts that it reaches. */
export function answered(answer: Approval): Approver {
  const approve = (): Approval => answer;
  ABOUT_SCRIPT.add(approve);
  return approve;
}

/** Approves the script once. Banned commands are still refused. */
export const APPROVED = answered("once");

export function isAnswered(approve: Approver): boolean {
  return ABOUT_SCRIPT.has(approve);
}

/** Who is asked about a host: the call's own approver if it has a real one, and otherwise the session's. */
export function approverOfHosts(own: Approver | undefined, session: Approver | undefined): Approver | undefined {
  return own && !isAnswered(own) ? own : session;
}

export const LEAVES_JAIL =
  "it runs outside the jail, where it can do all that you can, and only its changes to the workspace can be undone";

/** What a person is told of the call that a question is about. */
export interface Subject {
  readonly script: Bytes;
  readonly description: string | undefined;
  readonly cwd: Bytes;
}

export function describeSubject({ script, description, cwd }: Subject, secrets: Secrets) {
  return {
    script: decode(secrets.mask(script)),
    description: description && secrets.maskText(description),
    cwd: decode(secrets.mask(cwd)),
  };
}

/** Returns only on a clear yes, which is never remembered. `findings` are what the policy has to say of the script. */
export async function askToLeave(
  process: Process,
  subject: Subject,
  findings: Pick<ApprovalRequest, "commands" | "reasons">,
  approve: Approver | undefined,
  secrets: Secrets,
): Promise<void> {
  const refuse = (why: string): Halt =>
    new Halt("denied", `denied: running outside the jail needs approval, and ${why}.`);
  if (!approve) throw refuse("nobody is there to ask. Tell the user what is needed");
  const { commands, reasons } = findings;
  const request = { ...describeSubject(subject, secrets), commands, reasons, remembers: undefined };
  let answer: Approval;
  try {
    answer = await approve({ kind: "outside", ...request }, { signal: process.signal });
  } catch (error) {
    throw refuse(`asking for it failed: ${describeThrown(error)}`);
  }
  if (answer !== "once" && answer !== "always") throw refuse("the user did not give it. Ask the user how to go on");
}

/** Asks about a host while a connection waits. `signal` aborts when the call is over. */
export async function askAboutHost(
  { host, port }: { host: string; port: number },
  subject: Subject,
  approve: Approver | undefined,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<Approval> {
  const name = secrets.maskText(host);
  const endpoint = `${name.includes(":") ? `[${name}]` : name}:${port}`;
  const unanswered = (why: string): NetworkError =>
    new NetworkError("refused", `Refused: it is not an allowed host, and ${why}`, `--allow-host ${endpoint}`);
  if (!approve) throw unanswered("nobody is there to ask");
  const request: ApprovalRequest = {
    kind: "network",
    host: name,
    port,
    ...describeSubject(subject, secrets),
    commands: [],
    reasons: [`it connects to ${endpoint}, which is not an allowed host, and could send it whatever it can read`],
    remembers: `For the rest of this session, allows connections to ${endpoint}.`,
  };
  try {
    return await approve(request, { signal });
  } catch (error) {
    throw unanswered(`asking failed: ${describeThrown(error)}`);
  }
}
