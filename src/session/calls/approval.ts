import { type Bytes, decode, encode } from "../../base/bytes.ts";
import { isWithin, resolvePath } from "../../base/path.ts";
import { describeThrown } from "../../kernel/errno.ts";
import type { FileSystem } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import type { Environment, Guard } from "../../kernel/system.ts";
import type { Findings } from "../../policy/findings.ts";
import { describeGrants } from "../../policy/grants.ts";
import { CUT } from "../../policy/operand.ts";
import { realOrTidy } from "../../policy/places.ts";
import { Policy } from "../../policy/policy.ts";
import { refusal, waysToAllow } from "../../policy/refusals.ts";
import type { CallEvents } from "../events/call-events.ts";
import { WRITABLE_TEMPORARY } from "../host.ts";
import type { Approval, ApprovalRequest, Approver, Check, PolicyOptions } from "../options/options.ts";
import type { Secrets } from "../output/secrets.ts";
import type { Setup } from "../setup.ts";
import { describeSubject, LEAVES_JAIL } from "./questions.ts";

/** The policy of one session, with what it remembers. */
export interface Approvals {
  /** What is refused whatever is approved, in few words, for the tool's description. */
  readonly banned: readonly string[];
  /** What the answers of "always" allow, oldest first. */
  readonly remembered: ReadonlySet<Remembered>;
  /** Judges a script as if run by `process`, whose cwd is set. It runs nothing. */
  check(process: Process, script: Bytes, foreign: boolean): Promise<Judgement>;
  /** Judges, asks if need be, and gives the guard for the run. It refuses by throwing a `Halt`. */
  admit(process: Process, request: Admission): Promise<Guard | undefined>;
  /** For a script that is to leave the jail: throws if it is denied, and otherwise gives what to tell the user. */
  admitOutside(process: Process, script: Bytes, events?: CallEvents): Promise<Judgement>;
}

/** One answer of "always". */
export interface Remembered {
  /** A sentence on what it allows. */
  readonly allows: string;
  forget(): void;
}

/** A verdict, with what "always" would allow if the script were asked about. */
export interface Judgement extends Check {
  readonly remembers?: string | undefined;
}

export interface Admission {
  readonly script: Bytes;
  readonly description: string | undefined;
  readonly approve: Approver | undefined;
  readonly events?: CallEvents | undefined;
}

export interface Surroundings {
  readonly files: FileSystem;
  readonly env: Environment;
  readonly secrets: Secrets;
  /** The workspace, or a sandbox's starting directory. */
  readonly root: Bytes;
  /** The session's own logs and temporary files, so far. */
  ownDirectories(): readonly Bytes[];
}

export async function openApprovals(setup: Setup, options: PolicyOptions, where: Surroundings): Promise<Approvals> {
  const { settings, workspace, platform } = setup;
  const { gated } = settings.engine;
  const confined = settings.auto && options.mode === "auto";
  const hasCurl = gated && !settings.auto && Boolean(settings.options.network?.policy?.allow?.length);
  const { secrets } = where;
  const temporary = await temporaryDirectories(setup);
  const policy = new Policy({
    deny: (options.deny ?? []).map(encode),
    unban: (options.unban ?? []).map(encode),
    allow: (options.allow ?? []).map(encode),
    allowEdits: options.allowEdits ?? false,
    territory: {
      inside: () => [where.root, ...where.ownDirectories(), ...temporary],
      trusted: await trustedDirectories(setup, options.trustedDirs ?? [], where),
      spelling: workspace ? platform.acceptPath : (path) => path,
    },
    env: where.env,
    gated,
    confined,
    // In a workspace `timeout` and `env` are the host's, and would find the host's curl.
    builtInCurl: { direct: hasCurl, wrapped: hasCurl && !workspace },
  });
  const remembered = new Set<Remembered>();
  const remember = (findings: Findings): void => {
    const allows = report(findings, secrets).remembers;
    if (allows === undefined) return;
    const revoke = policy.remember(findings);
    const answer: Remembered = {
      allows,
      forget() {
        revoke();
        remembered.delete(answer);
      },
    };
    remembered.add(answer);
  };
  return {
    remembered,
    banned: policy.refused.map(decode),
    check: async (process, script, foreign) => report(await policy.judge(process, script, foreign), secrets),
    async admit(process, admission) {
      const findings = await policy.judge(process, admission.script);
      admission.events?.verdict(report(findings, secrets));
      if (findings.verdict === "deny") throw refusal(findings);
      if (findings.verdict === "allow") return policy.guard(findings);
      if (settings.autoNotice) findings.ask(encode(settings.autoNotice));
      if ((await ask(process, admission, findings, secrets)) === "always") remember(findings);
      return policy.guard();
    },
    async admitOutside(process, script, events) {
      const findings = await policy.judge(process, script);
      if (findings.verdict !== "deny") findings.insist(LEAVES_JAIL);
      events?.verdict(report(findings, secrets));
      if (findings.verdict === "deny") throw refusal(findings);
      // Without a jail the built-in shell runs the script, so the second check must still enforce the bans.
      process.guard = policy.guard();
      return report(findings, secrets);
    },
  };
}

function report({ verdict, reasons, commands, grants }: Findings, secrets: Secrets): Judgement {
  // A long command is quoted in part, and the cut may fall within a secret.
  const trim = (piece: Bytes, at: number, all: Bytes[]): Bytes =>
    at < all.length - 1 ? piece.slice(0, secrets.settledLength(piece)) : piece;
  const show = (text: Bytes): string => decode(secrets.mask(secrets.mask(text).split(CUT).map(trim).join(CUT)));
  const remembers = verdict === "ask" ? describeGrants(grants) : undefined;
  return {
    verdict,
    reasons: reasons.map(show),
    commands: [...commands].map(show),
    remembers: remembers && show(remembers),
  };
}

/** Anything but a clear yes is a refusal. */
async function ask(
  process: Process,
  { script, description, approve }: Admission,
  findings: Findings,
  secrets: Secrets,
): Promise<Approval> {
  if (!approve) {
    throw refusal(
      findings,
      `That needs approval, and nobody is there to ask. To allow it, the user can ${waysToAllow(findings).join(", and ")}, or approve it with an approve callback (--yes approves everything)`,
    );
  }
  const { commands, reasons, remembers } = report(findings, secrets);
  const request: ApprovalRequest = {
    kind: "command",
    ...describeSubject({ script, description, cwd: process.cwd }, secrets),
    commands,
    reasons,
    remembers,
  };
  let answer: Approval;
  try {
    answer = await approve(request, { signal: process.signal });
  } catch (error) {
    throw refusal(findings, `That needs approval, and asking for it failed: ${encode(describeThrown(error))}`);
  }
  process.checkAlive();
  if (answer === "once" || answer === "always") return answer;
  throw refusal(findings, "The user did not approve it. Do not retry it in another form: ask the user how to go on");
}

/** The temporary directories that count as inside. A workspace without isolation uses the host's, which do not. */
async function temporaryDirectories({
  workspace,
  settings,
  platform,
  temporary,
  confinement,
}: Setup): Promise<Bytes[]> {
  if (!workspace) return ["/tmp"];
  if (!confinement) return [];
  if (settings.auto) return ["/tmp"];
  return [platform.toVirtual((await temporary()).subdirectory(WRITABLE_TEMPORARY))];
}

/** In a workspace they are the host's paths. A worktree is trusted if its repository is. */
async function trustedDirectories(
  { host, workspace, platform }: Setup,
  given: readonly string[],
  { files, root }: Surroundings,
): Promise<Bytes[]> {
  const os = workspace && (await host.operatingSystem("workspace"));
  const absolute = (path: string): Bytes =>
    os ? platform.toVirtual(os.resolve(path)) : resolvePath(root, encode(path));
  const trusted = await Promise.all(given.map((path) => realOrTidy(files, absolute(path))));
  return workspace && trusted.some((directory) => isWithin(directory, workspace.origin)) ? [...trusted, root] : trusted;
}
