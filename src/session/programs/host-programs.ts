import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { HostProcesses } from "../../kernel/host-processes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Run } from "../../kernel/run.ts";
import type { Command, Environment } from "../../kernel/system.ts";
import type { Display, Terminal } from "../../kernel/terminal.ts";
import type { Requester } from "../../net/proxy-policy.ts";
import type { Interpreter } from "../calls/shells.ts";

/** The host's programs, as far as a session may run them. */
export interface HostPrograms {
  /** Those that the `commands` option names. */
  readonly registered: ReadonlyMap<Bytes, Command>;
  /** Present if they run confined. */
  readonly jail: SessionJail | undefined;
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
  /** Makes a pseudo-terminal for the run of `process`: in the jail if there is one, or `outside`. */
  openTerminal(process: Process, display: Display, outside: boolean): Promise<Terminal>;
  /** Gives the maker of shells whose scripts the host's own bash runs: in the jail if there is one, or `outside`. */
  openSystemEngine(
    start: { readonly env: Environment; readonly cwd: Bytes },
    outside: boolean,
  ): Promise<() => Interpreter>;
}

/** The one jail in which all of a session's programs run. */
export interface SessionJail {
  /** Each `host:port` that the user has allowed for the session, if there is a proxy. Deleting one takes that back. */
  readonly approvedHosts: Set<string> | undefined;
  /** Learns of the files that have changed. It is awaited before `enter`, `settle` and `leave`. */
  refresh(): Promise<void> | undefined;
  /** Registers a call with the jail, before its script runs. */
  enter(caller: Caller): CallerHandle;
  ports(): Promise<ForwardedPort[]>;
}

/** A port on which a program in the jail listens, and the one on the host's loopback that leads to it. */
export interface ForwardedPort {
  port: number;
  hostPort: number;
}

/** A call, as the jail knows it. */
export interface Caller extends Requester {
  readonly run: Run;
  /** Whether it has been allowed to run outside. */
  readonly outside: boolean;
  /** Told of each request that the proxy admits or refuses. */
  readonly onRequest?: ((url: URL, method: string, outcome?: { error: unknown }) => void) | undefined;
  /** Adds a line to its output. */
  notice(text: string): void;
}

export interface CallerHandle {
  /** Makes the call's changes so far visible outside the jail. */
  settle(): void;
  /** A sentence for the model, if the end of a failed script's output shows that the jail was the cause. */
  explain(output: Bytes): string | undefined;
  /** Called once the call has no process left. */
  leave(): void;
}
