import type { Bytes } from "../kernel/bytes.ts";
import type { FileSystem } from "../kernel/filesystem.ts";
import type { Process } from "../kernel/process.ts";
import type { Environment, Guard } from "../kernel/system.ts";
import type { Approver, Check, PolicyOptions } from "./options.ts";
import type { Setup } from "./setup.ts";

/** The policy of one session, with what it remembers. */
export interface Approvals {
  /** What is refused whatever is approved, in few words, for the tool's description. */
  readonly banned: readonly string[];
  /** Judges a script as if run by `process`, whose cwd is set. It runs nothing. */
  check(process: Process, script: Bytes): Promise<Check>;
  /** Judges, asks if need be, and gives the guard for the run. It refuses by throwing a `Halt`. */
  admit(process: Process, request: Admission): Promise<Guard | undefined>;
}

export interface Admission {
  readonly script: Bytes;
  readonly description: string | undefined;
  readonly approve: Approver | undefined;
}

export interface Surroundings {
  readonly files: FileSystem;
  readonly env: Environment;
  /** The workspace, or a sandbox's starting directory. */
  readonly root: Bytes;
  /** The session's own logs and temporary files, so far. */
  ownDirectories(): readonly Bytes[];
}

export async function openApprovals(_setup: Setup, _policy: PolicyOptions, _where: Surroundings): Promise<Approvals> {
  return {
    banned: [],
    check: async () => ({ verdict: "allow", reasons: [], commands: [] }),
    admit: async () => undefined,
  };
}
