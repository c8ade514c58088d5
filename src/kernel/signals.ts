/** Linux's signals, in the order of their numbers, from 1. */
// biome-ignore format: a table
export const SIGNALS = [
  "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM",
  "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO",
  "PWR", "SYS",
] as const;

export type Signal = (typeof SIGNALS)[number];

/** What a process does on a signal, in place of the default. */
export type Disposition = "ignore" | ((signal: Signal) => void);

// There is no job control, so the signals that would suspend a process do nothing.
const HARMLESS: ReadonlySet<Signal> = new Set(["CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "WINCH"]);

export function isFatal(signal: Signal): boolean {
  return !HARMLESS.has(signal);
}

export function signalNumber(signal: Signal): number {
  return SIGNALS.indexOf(signal) + 1;
}

/** The exit status of a process that the signal ended. */
export function signalStatus(signal: Signal): number {
  return 128 + signalNumber(signal);
}

/** Reads `15`, `TERM`, `SIGTERM` or `sigterm`. */
export function parseSignal(spec: string): Signal | undefined {
  if (/^\d+$/.test(spec)) return SIGNALS[Number(spec) - 1];
  const name = spec.toUpperCase().replace(/^SIG/, "");
  return SIGNALS.find((signal) => signal === name);
}
