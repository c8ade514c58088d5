import type { Bytes } from "../../base/bytes.ts";
import { civilFromSeconds, secondsFromCivil } from "../../format/calendar.ts";
import { type Instant, instantFromMs, strftime } from "../../format/strftime.ts";
import { fromWallClock, UTC, type Zone, zoneFor } from "../../format/zone.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { eachInput, lineBatches } from "../shared/inputs.ts";
import { type Arguments, choose, flag, quoteValue, UsageError, value } from "../shared/options.ts";
import { exists, parseDate } from "../shared/parse-date.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

const OPTIONS = {
  date: value("-d, --date=STRING", "show the time that STRING describes"),
  file: value("-f, --file=FILE", "do as --date does, for each line of FILE"),
  iso: value("-I[UNIT], --iso-8601[=UNIT]", "use ISO 8601, down to date, hours, minutes, seconds or ns"),
  resolution: flag("--resolution", "show the resolution of timestamps"),
  email: flag("-R, --rfc-email, --rfc-2822, --rfc-822", "use the format of email headers"),
  rfc3339: value("--rfc-3339=UNIT", "use RFC 3339, down to date, seconds or ns"),
  reference: value("-r, --reference=FILE", "show when FILE was last modified"),
  set: value("-s, --set=STRING", "set the clock, which is never permitted"),
  utc: flag("-u, --utc, --universal, --uct", "use UTC, whatever TZ says"),
};

const USUAL_FORMAT = "%a %b %e %H:%M:%S %Z %Y";
const ISO_FORMATS = {
  hours: "%Y-%m-%dT%H%:z",
  minutes: "%Y-%m-%dT%H:%M%:z",
  date: "%Y-%m-%d",
  seconds: "%Y-%m-%dT%H:%M:%S%:z",
  ns: "%Y-%m-%dT%H:%M:%S,%N%:z",
};
const RFC_3339_FORMATS = { date: "%Y-%m-%d", seconds: "%Y-%m-%d %H:%M:%S%:z", ns: "%Y-%m-%d %H:%M:%S.%N%:z" };

/** A date is parsed in one step, which must stay short. */
const LONGEST_DATE = 4096;

export const date = utility({
  usage: "[OPTION]... [+FORMAT]",
  summary: "Show the current time, or another, in the given format.",
  options: OPTIONS,
  notes: `FORMAT takes the directives of strftime, and %N for nanoseconds.

Differences:
- The clock is read to the millisecond, and cannot be set.
- There is no --debug. With -f, a line may have at most ${LONGEST_DATE} bytes.
- A zone whose abbreviation is little known shows its offset for %Z.`,
  async run(process, args) {
    const { options, operands } = args;
    const format = chooseFormat(args);
    const zone = options.utc ? UTC : zoneFor(process.env.get("TZ"));
    const now = instantFromMs(Date.now());
    const show = async (instant: Instant): Promise<void> =>
      process.stdout.write(`${strftime(format, instant, zone)}\n`);
    const showDate = async (text: Bytes): Promise<void> => show(parseDate(text, now, zone) ?? invalid(text));
    const stamp = operands.find((operand) => !operand.startsWith("+"));
    checkSources(args, stamp);
    if (options.file !== undefined) return showLines(process, options.file, showDate);
    if (options.date !== undefined) await showDate(options.date);
    else if (options.resolution) await show({ seconds: 0, nanoseconds: 1 });
    else if (options.reference !== undefined) {
      const { mtimeMs } = await explain(process.fs.stat(options.reference), quoteIfNeeded(options.reference));
      await show(instantFromMs(mtimeMs));
    } else if (options.set !== undefined || stamp !== undefined) {
      const text = options.set ?? stamp ?? "";
      const wanted = (options.set === undefined ? parseStamp : parseDate)(text, now, zone) ?? invalid(text);
      await process.warn("cannot set date: Operation not permitted");
      await show(wanted);
      return 1;
    } else await show(now);
    return 0;
  },
});

function invalid(text: Bytes): never {
  throw new Failure(`invalid date ${quoteValue(text)}`);
}

function chooseFormat({ options, operands, given }: Arguments<typeof OPTIONS>): Bytes {
  const pick = <Unit extends string>(option: string, unit: Bytes, formats: Record<Unit, Bytes>): Bytes =>
    formats[choose(option, unit, Object.keys(formats) as Unit[])];
  const formats = given.flatMap(({ key, value: unit }) => {
    if (key === "iso") return pick("--iso-8601", unit || "date", ISO_FORMATS);
    if (key === "rfc3339") return pick("--rfc-3339", unit, RFC_3339_FORMATS);
    return key === "email" ? "%a, %d %b %Y %H:%M:%S %z" : [];
  });
  if (operands.length > 1) throw new UsageError(`extra operand ${quoteValue(operands[1])}`);
  if (operands[0]?.startsWith("+")) formats.push(operands[0].slice(1));
  if (formats.length > 1) throw new Failure("multiple output formats specified");
  return formats[0] ?? (options.resolution ? "%s.%N" : USUAL_FORMAT);
}

function checkSources({ last }: Arguments<typeof OPTIONS>, stamp: Bytes | undefined): void {
  const sources = (["date", "file", "reference", "resolution"] as const).filter((key) => last(key)).length;
  if (sources > 1) throw new UsageError("the options to specify dates for printing are mutually exclusive");
  if (sources > 0 && last("set"))
    throw new UsageError("the options to print and set the time may not be used together");
  if (stamp !== undefined && (sources > 0 || last("set"))) {
    throw new UsageError(
      `the argument ${quoteValue(stamp)} lacks a leading '+';\nwhen using an option to specify date(s), any non-option\nargument must be a format string beginning with '+'`,
    );
  }
}

async function showLines(process: Process, name: Bytes, show: (line: Bytes) => Promise<void>): Promise<number> {
  let status = 0;
  const unreadable = await eachInput(process, [name], async (input) => {
    for await (const lines of lineBatches(input)) {
      status |= await eachOperand(process, lines, async (line) => {
        await process.tick(16);
        if (line.length > LONGEST_DATE) throw new Failure(`invalid date: a line has more than ${LONGEST_DATE} bytes`);
        await show(line);
      });
    }
  });
  return status | unreadable;
}

/** MMDDhhmm[[CC]YY][.ss] */
function parseStamp(text: Bytes, now: Instant, zone: Zone): Instant | undefined {
  const match = /^(\d\d)(\d\d)(\d\d)(\d\d)(\d\d|\d{4})?(?:\.(\d\d))?$/.exec(text);
  if (!match) return undefined;
  const [, month, day, hour, minute, given, second] = match.map(Number);
  const century = match[5]?.length === 2 ? (given < 69 ? 2000 : 1900) : 0;
  const year = match[5] ? century + given : civilFromSeconds(now.seconds).year;
  const time = { year, month, day, hour, minute, second: second || 0 };
  return exists(time, zone) ? { seconds: fromWallClock(zone, secondsFromCivil(time)), nanoseconds: 0 } : undefined;
}
