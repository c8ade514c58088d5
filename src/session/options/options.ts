import type { RuntimeName } from "../../commands/catalogue/runtimes.ts";
import type { Volume } from "../../fs/volume/volume.ts";
import type { Limits } from "../../kernel/limits.ts";
import type { NetworkOptions } from "../../net/options.ts";
import type { PathChange } from "../checkpoints/checkpoints.ts";
import type { SessionStore } from "../durable/store.ts";
import type { EventListener } from "../events/events.ts";
import type { CustomCommand, DescribedCommand } from "../programs/custom-commands.ts";

export interface BashOptions {
  /** The starting directory. It is created if it lies in memory. */
  cwd?: string;
  /** Written at the start, with mode 644 and their parents. Relative paths start at `cwd`. */
  files?: Readonly<Record<string, string | Uint8Array>>;
  /** A host directory: the shell works on real files with real programs, under the policy. */
  workspace?: string;
  /** Works in a new git worktree of the workspace. */
  worktree?: boolean | WorktreeOptions;
  filesystem?: { mounts?: readonly MountOptions[] };
  /** Host programs by name. Each wins over a built-in utility of that name. */
  commands?: readonly string[];
  customCommands?: Readonly<Record<string, CustomCommand | DescribedCommand>>;
  /** Which of python3, node, sqlite3, git and yq are built in: all by default in a sandbox, none in a workspace. */
  runtimes?: boolean | readonly (RuntimeName | "python")[];
  /** `packages` is a host directory of wheels, which `pip install` takes from. */
  python?: { packages?: string };
  env?: EnvOptions;
  /** Whether variables, functions, aliases, options and the cwd carry over from call to call. */
  shared?: boolean;
  limits?: Partial<Limits>;
  network?: NetworkOptions;
  /** On by default in a workspace. */
  policy?: boolean | PolicyOptions;
  /** Asked at most once before a call runs, and in auto mode about hosts as it runs. Without it, what needs approval is denied. */
  approve?: Approver;
  /** Told of calls, commands, verdicts, answers, requests and changed files. If it throws, the call is interrupted. */
  onEvent?: EventListener;
  /** OS confinement of host programs: "auto" by default in a sandbox and in auto mode, and otherwise "off". */
  isolation?: "auto" | "required" | "off";
  /** What a workspace's jail shows, and its bounds. */
  confinement?: ConfinementOptions;
  /** "system" has the host's own bash run the scripts. It is the default in auto mode. */
  engine?: "builtin" | "system";
  /** When given, the tools are offered and calls are run only if it holds "bash". */
  capabilities?: readonly string[];
  /** "claude" names the tools `Bash`, `BashOutput`, `KillShell` and `BashInput`; "claude-agent" has `TaskOutput` and `TaskStop`. */
  toolNames?: "default" | "claude" | "claude-agent";
  /** A tool call that takes longer becomes a job. 60 by default; `Infinity` turns it off. */
  autoBackgroundSecs?: number;
  /** What `snapshot` gave, to carry on from. With `store`, it applies only if the session is new. */
  restore?: Uint8Array;
  /** Makes the session durable: a call's result is given once its effects are stored, under the name `session`. */
  store?: SessionStore;
  session?: string;
  /** "worker" runs the session on a pool of threads, so that no script can hold the app's event loop or fill its heap. */
  thread?: "main" | "worker";
  /** Bytes of heap for the session's worker: twice `maxMemorySize` by default, and at least 2 GiB. */
  workerHeapSize?: number;
}

export interface WorktreeOptions {
  /** The commit to start from; HEAD by default. */
  base?: string;
  /** The name of the new branch. */
  branch?: string;
  /** Files and directories to copy from the workspace, such as ".env". Those that are missing are passed over. */
  copy?: readonly string[];
  /** A script that is run in it first, such as "npm ci". */
  setup?: string;
}

/** Paths of the host. A relative one starts at the workspace, and `~` is the home directory. */
export interface ConfinementOptions {
  /** More directories that may be changed. Undo does not cover them. */
  writable?: readonly string[];
  /** Shown read-only, though they lie in a hidden place. */
  readable?: readonly string[];
  hidden?: readonly string[];
  /** Kept from change, though they lie in a writable place. */
  readOnly?: readonly string[];
  /** In bytes. Three quarters of the machine's by default. */
  maxMemorySize?: number;
  /** Threads count too. 4096 by default. */
  maxProcesses?: number;
}

export interface MountOptions {
  path: string;
  backend: Backend;
}

export type Backend =
  | { kind: "memory" }
  | { kind: "host"; root: string; followSymlinks?: boolean }
  | { kind: "read_only"; inner: Backend }
  | { kind: "overlay"; upper: Backend; lower: Backend }
  | Volume;

export interface EnvOptions {
  /** Which of the host's variables come in: "empty" by default in a sandbox, "safe" in a workspace. */
  kind?: "empty" | "inherit" | "allow" | "deny" | "safe";
  /** The names that "allow" and "safe" let in, or that "deny" keeps out. */
  vars?: readonly string[];
  set?: Readonly<Record<string, string>>;
  /** Set too, and their values are masked in results, streams and logs. */
  secrets?: Readonly<Record<string, string>>;
  /** More values to mask, which no variable holds. */
  masked?: readonly string[];
}

/** A rule is a command with its leading words, such as "git push". "git push *" and "Bash(git push:*)" mean the same. */
export interface PolicyOptions {
  /** "auto" is for a workspace: calls run unasked in a jail, and can be undone. The default is "ask". */
  mode?: "ask" | "auto";
  deny?: readonly string[];
  unban?: readonly string[];
  allow?: readonly string[];
  allowEdits?: boolean;
  trustedDirs?: readonly string[];
}

export interface ApprovalRequest {
  /** To run a script, to let it connect to a host, or to run it outside the jail. */
  kind: "command" | "network" | "outside";
  /** Present with "network". */
  host?: string;
  port?: number;
  script: string;
  description: string | undefined;
  cwd: string;
  commands: string[];
  reasons: string[];
  /** A sentence on what "always" would allow, or undefined if nothing. */
  remembers: string | undefined;
}

export type Approval = "once" | "always" | "deny";

/** `signal` aborts if the call is stopped while the question is open. */
export type Approver = (request: ApprovalRequest, context: { signal: AbortSignal }) => Approval | Promise<Approval>;

export interface Check {
  verdict: "allow" | "ask" | "deny";
  reasons: string[];
  commands: string[];
}

export interface OutputChunk {
  stream: "stdout" | "stderr";
  text: string;
}

export interface ExecOptions {
  /** Where this call starts. A relative path starts at the shell's own directory. */
  cwd?: string;
  /** Exported for this call alone. A shared shell then has its own values again. */
  env?: Readonly<Record<string, string>>;
  /** A stream is read only as far as the script reads. */
  stdin?: string | Uint8Array | AsyncIterable<string | Uint8Array>;
  /** It cannot exceed the session's time limit. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Called as output is made. If it throws, the run is interrupted. */
  onOutput?: (chunk: OutputChunk) => void;
  /** Shown in approval prompts and the display. */
  description?: string;
  /** In place of the session's `approve`, for this call. */
  approve?: Approver;
  /** Runs the script outside a workspace's jail, in a fresh shell. It always asks. */
  outside?: boolean;
  /** In a durable session, a call that repeats an id gives the first one's result, and runs nothing. */
  callId?: string;
}

export interface StartOptions extends ExecOptions {
  /** Runs the job on a terminal, to which `job.write` types. */
  tty?: boolean;
  /** As for `exec`, but "open" keeps it open for `job.write` until `job.endInput`. */
  stdin?: NonNullable<ExecOptions["stdin"]>;
}

export interface Result {
  stdout: string;
  stderr: string;
  /** Both streams, in the order written. */
  output: string;
  exitCode: number;
  status: "exited" | "timeout" | "limit" | "denied" | "interrupted";
  /** Where it ran; in a shared shell, where it ended. */
  cwd: string;
  durationMs: number;
  /** How much of the middle of the output was dropped for `maxOutputSize`. */
  droppedBytes: number;
  /** What changed among the files while it ran. In a sandbox it covers memory. In a workspace, it is present in auto mode. */
  changes?: PathChange[];
}
