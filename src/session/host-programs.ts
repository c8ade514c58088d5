import type { MountTable } from "../fs/mount-table.ts";
import type { Bytes } from "../kernel/bytes.ts";
import type { Maybe } from "../kernel/maybe.ts";
import type { Process } from "../kernel/process.ts";
import type { HostSignaller } from "../kernel/process-table.ts";
import type { Command } from "../kernel/system.ts";
import type { Setup } from "./setup.ts";

/** The host's programs, as far as a session may run them. */
export interface HostPrograms {
  /** Those that the `commands` option names. */
  readonly registered: ReadonlyMap<Bytes, Command>;
  /** Whether they run confined. */
  readonly isolated: boolean;
  readonly signaller: HostSignaller | undefined;
  /** In a workspace, runs an executable file. Without a command, the file is taken for a script of the built-in shell. */
  executable(path: Bytes, process: Process): Maybe<Command | undefined>;
}

/** For a workspace, a sandbox with `commands`, and the system engine. */
export async function openHostPrograms(_setup: Setup, _mounts: MountTable): Promise<HostPrograms> {
  return { registered: new Map(), isolated: false, signaller: undefined, executable: () => undefined };
}
