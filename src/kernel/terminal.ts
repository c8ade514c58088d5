import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { OpenFile } from "./open-file.ts";
import type { Process } from "./process.ts";
import type { Run } from "./run.ts";
import { type Signal, signalStatus } from "./signals.ts";

export const TERMINAL_SIZE = { columns: 120, rows: 40 } as const;
export const TERMINAL_TYPE = "xterm-256color";

export const CTRL_C = "\x03";
export const CTRL_D = "\x04";

export interface TerminalMode {
  readonly echo: boolean;
  /** Whether input is handed over a line at a time, once it has been edited. */
  readonly canonical: boolean;
}

export const USUAL_MODE: TerminalMode = { echo: true, canonical: true };

/** The terminal of a `tty` job: one of our own in a sandbox, or a pseudo-terminal of the host. */
export interface Terminal {
  /** As `tty` prints it. */
  readonly name: Bytes;
  /** What the job's processes read and write. */
  readonly file: OpenFile;
  /** Takes keys, as from a keyboard. */
  type(keys: Bytes): void;
  setMode(mode: TerminalMode): Maybe<void>;
  /** Settles once all that was written to it has been shown. */
  close(): Maybe<void>;
}

/** Takes what a terminal shows. A promise is back-pressure. */
export type Display = (data: Bytes) => Maybe<void>;

/** The terminal that a descriptor is open on, if any. */
export function terminalAt({ fds, run: { terminal } }: Process, fd: number): Terminal | undefined {
  return terminal && fds.find(fd) === terminal.file ? terminal : undefined;
}

/** Signals the commands that are running now, but not the shells that wait for them. */
export function signalForeground(run: Run, signal: Signal): void {
  const foreground = [...run.processes].filter((process) => !process.ignores(signal));
  const parents = new Set(foreground.map(({ parent }) => parent));
  for (const process of foreground.filter((process) => !parents.has(process))) {
    endScriptWith(process, signal);
    process.kill(signal, true);
  }
}

/** As in bash, a script is interrupted only if the command that it waits for dies of the signal. A debugger does not. */
export function endScriptWith(process: Process, signal: Signal): void {
  void Promise.resolve(process.exited).then((status) => {
    if (status === signalStatus(signal)) process.run.signalAll(signal);
  });
}
