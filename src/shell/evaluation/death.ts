import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Signal } from "../../kernel/signals.ts";
import { Killed } from "../../kernel/unwind.ts";
import type { Shell } from "./shell.ts";

// biome-ignore format: a table
const DESCRIPTIONS: Partial<Record<Signal, Bytes>> = {
  HUP: "Hangup", INT: "Interrupt", QUIT: "Quit", ILL: "Illegal instruction", TRAP: "Trace/breakpoint trap",
  ABRT: "Aborted", BUS: "Bus error", FPE: "Floating point exception", KILL: "Killed", USR1: "User defined signal 1",
  SEGV: "Segmentation fault", USR2: "User defined signal 2", PIPE: "Broken pipe", ALRM: "Alarm clock", TERM: "Terminated",
  XCPU: "CPU time limit exceeded", XFSZ: "File size limit exceeded",
};

export function describeSignal(signal: Signal): Bytes {
  return DESCRIPTIONS[signal] ?? `Signal ${signal}`;
}

export function fatalSignalOf({ stopped }: Process): Signal | undefined {
  return stopped instanceof Killed ? stopped.signal : undefined;
}

/** What bash says of a child that a signal has ended. */
export function reportDeath(shell: Shell, child: number, signal: Signal, command: Bytes): void {
  const pid = shell.process.system.processes.shownPid(child);
  if (signal === "TERM") shell.printError("Terminated\n");
  else if (signal !== "INT" && signal !== "PIPE") shell.warn(`${pid} ${describeSignal(signal).padEnd(24)}${command}`);
}
