import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { HostProcesses } from "../../kernel/host-processes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command, Environment } from "../../kernel/system.ts";
import type { Interpreter } from "../calls/shells.ts";

/** The host's programs, as far as a session may run them. */
export interface HostPrograms {
  /** Those that the `commands` option names. */
  readonly registered: ReadonlyMap<Bytes, Command>;
  /** Whether they run confined. */
  readonly isolated: boolean;
  /** Present where scripts see the processes of the host. */
  readonly processes: HostProcesses | undefined;
  /** Variables that the shell must start with, over those of the host. */
  readonly variables: Environment;
  /**
   * Present where scripts see the host's files just as they are. It spares a search of PATH the walk to each directory,
   * and gives undefined for an absolute path at which there is no regular file.
   */
  readonly isExecutable: ((path: Bytes) => boolean | undefined) | undefined;
  /** In a workspace, runs an executable file. Without a command, the file is taken for a script of the built-in shell. */
  executable(path: Bytes, process: Process): Maybe<Command | undefined>;
  /** Gives the maker of shells whose scripts the host's own bash runs. */
  openSystemEngine(start: { readonly env: Environment; readonly cwd: Bytes }): Promise<() => Interpreter>;
}
