import { cpuUsage, residentSize } from "#runtime/process";
import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import { APPEND, OVERWRITE } from "../../kernel/filesystem.ts";
import { launch } from "../../kernel/gate.ts";
import type { Process } from "../../kernel/process.ts";
import { signalNumber } from "../../kernel/signals.ts";
import { Failure, Killed } from "../../kernel/unwind.ts";
import { WRAPPER, WRAPPER_FAILED } from "../processes/wrapper.ts";
import { flag, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

const DEFAULT_FORMAT =
  "%Uuser %Ssystem %Eelapsed %PCPU (%Xavgtext+%Davgdata %Mmaxresident)k\n%Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults %Wswaps";
const PORTABLE_FORMAT = "real %e\nuser %U\nsys %S";
const VERBOSE_FORMAT = `\tCommand being timed: "%C"
\tUser time (seconds): %U
\tSystem time (seconds): %S
\tPercent of CPU this job got: %P
\tElapsed (wall clock) time (h:mm:ss or m:ss): %E
\tMaximum resident set size (kbytes): %M
\tExit status: %x`;
/** The figures that only a kernel could give for one command. */
const UNMEASURED = "DFIKORWXckprstw";
const ESCAPES: Readonly<Record<string, Bytes>> = { t: "\t", n: "\n", "\\": "\\" };

export const time = utility({
  usage: "[OPTION]... COMMAND [ARG]...",
  summary: "Run a command, and report on stderr what it used.",
  notes: `FORMAT takes %e and %E (elapsed), %U, %S and %P (processor), %M (memory), %C (command) and %x (status).
Differences:
- Processor time and memory are those of the whole Node process, and leave out host programs.
- The counts of faults, switches, messages and I/O are 0, and -v leaves them out.`,
  ...WRAPPER,
  options: {
    append: flag("-a, --append", "add to FILE"),
    format: value("-f, --format=FORMAT", "report in this form, not that of $TIME"),
    output: value("-o, --output=FILE", "report to FILE"),
    portable: flag("-p, --portability", "report real, user and system seconds"),
    quiet: flag("-q, --quiet", "do not say that the command failed"),
    verbose: flag("-v, --verbose", "report one figure a line"),
  },
  async run(process, { options, operands }) {
    if (operands.length === 0) throw new UsageError("missing program to run");
    const output =
      options.output === undefined
        ? undefined
        : await process.openOutput(options.output, options.append ? APPEND : OVERWRITE).catch((caught: unknown) => {
            throw new Failure(`${options.output}: ${systemError(caught).message}`, WRAPPER_FAILED);
          });
    const { status, complaint, figures } = await measure(process, operands);
    const chosen = options.format ?? (options.portable ? PORTABLE_FORMAT : process.env.get("TIME"));
    const format = options.verbose ? VERBOSE_FORMAT : (chosen ?? DEFAULT_FORMAT);
    const report = `${options.quiet || format === PORTABLE_FORMAT ? "" : complaint}${fillIn(format, figures)}\n`;
    await (output ? output.write(report) : process.printError(report));
    return status;
  },
});

interface Measurement {
  readonly status: number;
  /** The line that says how the command failed, if it did. */
  readonly complaint: Bytes;
  /** By their letters in a format. */
  readonly figures: Readonly<Record<string, Bytes | number>>;
}

async function measure(process: Process, argv: readonly Bytes[]): Promise<Measurement> {
  const startedAt = performance.now();
  const usedBefore = cpuUsage();
  const child = launch(process, argv, { complain: ({ message }) => `time: cannot run ${argv[0]}: ${message}` });
  const status = await process.waitFor(child);
  const { user, system } = cpuUsage(usedBefore);
  const ms = performance.now() - startedAt;
  const signal = child.stopped instanceof Killed ? signalNumber(child.stopped.signal) : undefined;
  const ending = signal ? `terminated by signal ${signal}` : `exited with non-zero status ${status}`;
  const figures = {
    "%": "%",
    C: argv.join(" "),
    E: `${Math.floor(ms / 60_000)}:${seconds(ms % 60_000).padStart(5, "0")}`,
    M: Math.round(residentSize() / 1024),
    P: `${Math.floor((user + system) / 10 / ms)}%`,
    S: seconds(system / 1000),
    U: seconds(user / 1000),
    Z: 4096,
    e: seconds(ms),
    x: signal ? 0 : status,
  };
  return { status, complaint: status === 0 ? "" : `Command ${ending}\n`, figures };
}

function seconds(ms: number): Bytes {
  return (Math.floor(ms / 10) / 100).toFixed(2);
}

/** What is unknown is shown after a question mark. */
function fillIn(format: Bytes, figures: Measurement["figures"]): Bytes {
  return format.replace(/([%\\])(.?)/gs, (whole, mark: Bytes, letter: Bytes) => {
    if (mark === "\\") return ESCAPES[letter] ?? `?${whole}`;
    return String(figures[letter] ?? (letter !== "" && UNMEASURED.includes(letter) ? 0 : `?${letter}`));
  });
}
