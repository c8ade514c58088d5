import type { Timer } from "../../base/timers.ts";
import { startTimer } from "../../base/timers.ts";
import { launch } from "../../kernel/gate.ts";
import type { Process } from "../../kernel/process.ts";
import { parseSignal, type Signal, signalStatus } from "../../kernel/signals.ts";
import { failedToRun, WRAPPER } from "../processes/wrapper.ts";
import { requireOperands } from "../shared/failures.ts";
import { flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { parseDuration } from "./sleep.ts";

const TIMED_OUT = 124;
const PASSED_ON: readonly Signal[] = ["HUP", "INT", "QUIT", "TERM"];

export const timeout = utility({
  usage: "[OPTION]... DURATION COMMAND [ARG]...",
  summary: "Run a command, and signal it and its descendants if it outlasts DURATION. The exit code is then 124.",
  ...WRAPPER,
  options: {
    preserveStatus: flag("--preserve-status", "exit as the command does, even after a timeout"),
    foreground: flag("--foreground", "signal the command alone"),
    killAfter: value("-k, --kill-after=DURATION", "send KILL this long after the first signal"),
    signal: value("-s, --signal=SIGNAL", "send this in place of TERM"),
    verbose: flag("-v, --verbose", "report each signal sent"),
  },
  async run(process, { options, operands }) {
    const first = parseSignal(options.signal ?? "TERM");
    if (!first) throw new UsageError(`${quoteValue(options.signal ?? "")}: invalid signal`);
    const grace = parseDuration(options.killAfter ?? "0");
    requireOperands(operands, 2);
    const limit = parseDuration(operands[0]);
    const child = launch(process, operands.slice(1), { complain: failedToRun(process, operands[1]) });
    const send = (signal: Signal): void => {
      if (options.foreground) child.kill(signal);
      else for (const target of process.system.processes.groupOf(child)) target.kill(signal, true);
    };
    for (const signal of PASSED_ON) process.setDisposition(signal, send);

    let timedOut = false;
    for (const [delay, signal] of [
      [limit, first],
      [grace, "KILL"],
    ] as const) {
      if (delay === 0 || (await endsWithin(process, child, delay))) break;
      timedOut = true;
      if (options.verbose) await process.warn(`sending signal ${signal} to command ${quoteValue(operands[1])}`);
      send(signal);
    }
    const status = await process.waitFor(child);
    return timedOut && !options.preserveStatus && status !== signalStatus("KILL") ? TIMED_OUT : status;
  },
});

async function endsWithin(process: Process, child: Process, ms: number): Promise<boolean> {
  let timer: Timer | undefined;
  const expiry = new Promise<undefined>((resolve) => {
    timer = startTimer(ms, () => resolve(undefined));
  });
  try {
    return (await process.wait(Promise.race([child.exited, expiry]))) !== undefined;
  } finally {
    clearTimeout(timer);
  }
}
