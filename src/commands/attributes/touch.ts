import type { Bytes } from "../../base/bytes.ts";
import { type SystemError, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachOperand } from "../shared/failures.ts";
import { choose, flag, type OptionValues, quoteValue, UsageError, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { isSameFile } from "../shared/walk.ts";
import { statReference } from "./attributes.ts";
import { parseTime, timeFormatter } from "./times.ts";

const OPTIONS = {
  access: flag("-a", "change only the access time"),
  noCreate: flag("-c, --no-create", "create no file"),
  date: value("-d, --date=STRING", "use this time, as date -d reads it"),
  ignored: flag("-f", "has no effect"),
  noDereference: flag("-h, --no-dereference", "change a link itself"),
  modify: flag("-m", "change only the modification time"),
  reference: value("-r, --reference=FILE", "use the times of this file"),
  stamp: value("-t STAMP", "use [[CC]YY]MMDDhhmm[.ss]"),
  time: value("--time=WORD", "access or modify: the same as -a or -m"),
};
type Options = OptionValues<typeof OPTIONS>;

export const touch = utility({
  usage: "[OPTION]... FILE...",
  summary: "Set the times of files to now, and create those that are missing.",
  options: OPTIONS,
  async run(process, { options, operands }) {
    const { fs } = process;
    const word = options.time && choose("--time", options.time, ["atime", "access", "use", "mtime", "modify"]);
    const modify = options.modify || word === "mtime" || word === "modify";
    const access = options.access || word === "atime" || word === "access" || word === "use";
    const times = await wantedTimes(process, options);
    if (operands.length === 0) throw new UsageError("missing file operand");
    const follow = !options.noDereference;
    return eachOperand(process, operands, async (operand) => {
      const path = operand === "-" ? await standardOutputPath(process, options) : operand;
      if (path === undefined) return;
      let openError: SystemError | undefined;
      try {
        if (follow && !options.noCreate && !path.endsWith("/") && !(await fs.tryStat(path))) {
          openError = await fs.writeFile(path, "", { write: true, create: true }).then(() => undefined, systemError);
        }
        const old = await (follow ? fs.stat(path) : fs.lstat(path));
        const [atime, mtime] = times ?? Array(2).fill(Date.now());
        await fs.setTimes(
          path,
          modify && !access ? old.atimeMs : atime,
          access && !modify ? old.mtimeMs : mtime,
          follow,
        );
      } catch (caught) {
        const { code, message } = systemError(caught);
        if (options.noCreate && code === "ENOENT") return;
        const error = openError?.message ?? message;
        throw new Failure(
          `${openError || code === "EROFS" ? "cannot touch" : "setting times of"} ${quoteName(path)}: ${error}`,
        );
      }
    });
  },
});

/** Undefined if standard output is no file that has a name. */
async function standardOutputPath({ fs, fds }: Process, { noCreate }: Options): Promise<Bytes | undefined> {
  const file = fds.find(1);
  if (!file && !noCreate) throw new Failure("setting times of '-': Bad file descriptor");
  const stat = file?.openedAt === undefined ? undefined : await fs.tryStat(file.openedAt);
  return file && stat && isSameFile(stat, await file.stat()) ? file.openedAt : undefined;
}

/** The access and modification times; undefined for now. */
async function wantedTimes(process: Process, options: Options): Promise<number[] | undefined> {
  const { date, stamp, reference } = options;
  if (stamp !== undefined && (date ?? reference) !== undefined) {
    throw new UsageError("cannot specify times from more than one source");
  }
  const stat = reference === undefined ? undefined : await statReference(process, reference, !options.noDereference);
  const bases = stat && [stat.atimeMs, stat.mtimeMs];
  const given = stamp ?? date;
  if (given === undefined) return bases;
  return (bases ?? Array(2).fill(Date.now())).map((base) => {
    const time = stamp === undefined ? parseTime(process, given, base) : parseStamp(process, stamp);
    if (time === undefined) throw new Failure(`invalid date format ${quoteValue(given)}`);
    return time;
  });
}

function parseStamp(process: Process, stamp: Bytes): number | undefined {
  const match = /^(\d\d|\d{4})?(\d\d)(\d\d)(\d\d)(\d\d)(?:\.([0-5]\d|60))?$/.exec(stamp);
  if (!match) return undefined;
  const [, year = timeFormatter(process)("%Y", Date.now()), month, day, hour, minute, second = "0"] = match;
  const time = parseTime(process, `${year}-${month}-${day} ${hour}:${minute}`);
  return time === undefined ? undefined : time + Number(second) * 1000;
}
