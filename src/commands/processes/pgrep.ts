import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { parseSignal } from "../../kernel/signals.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileRegex, RegexError } from "../../pattern/regex.ts";
import { type Arguments, flag, list, UsageError, value } from "../shared/options.ts";
import { parseUser } from "../shared/owners.ts";
import { utility } from "../shared/utility.ts";
import { answer } from "../system/machine.ts";
import { commandLine, items, listProcesses, type Row } from "./process-list.ts";

const USAGE_STATUS = 2;
const COMMON = {
  usage: "[OPTION]... PATTERN",
  notes: "Differences:\nIt sees only the processes of the session, and never matches the shell that runs it.",
  follows: "procps 4.0",
  usageStatus: USAGE_STATUS,
};
const SELECTION = {
  count: flag("-c, --count", "print how many match"),
  full: flag("-f, --full", "match the whole command line, and not the name"),
  ignoreCase: flag("-i, --ignore-case", "match in either case"),
  exact: flag("-x, --exact", "match all of it"),
  newest: flag("-n, --newest", "only the one that started last"),
  oldest: flag("-o, --oldest", "only the one that started first"),
  parents: list("-P, --parent=LIST", "only the children of these"),
  users: list("-u, -U, --euid, --uid=LIST", "only those of these users"),
};

export const pgrep = utility({
  ...COMMON,
  summary: "Print the IDs of the processes that match an extended regular expression.",
  options: {
    ...SELECTION,
    delimiter: value("-d, --delimiter=TEXT", "put this between them, in place of a newline"),
    names: flag("-l, --list-name", "also print names"),
    commands: flag("-a, --list-full", "also print command lines"),
  },
  async run(process, { options, operands }) {
    const rows = await select(process, options, operands);
    const label = (row: Row): Bytes =>
      options.commands ? ` ${commandLine(row)}` : options.names ? ` ${row.name}` : "";
    if (options.count) await answer(process, String(rows.length));
    else if (rows.length > 0)
      await answer(process, rows.map((row) => row.pid + label(row)).join(options.delimiter ?? "\n"));
    return rows.length > 0 ? 0 : 1;
  },
});

export const pkill = utility({
  ...COMMON,
  summary: "Signal the processes that match an extended regular expression.",
  options: {
    ...SELECTION,
    signal: value("--signal=SIGNAL", "send this in place of TERM; also -SIGNAL"),
    echo: flag("-e, --echo", "name each of them"),
  },
  rewrite: (args) =>
    args.map((arg) => (arg[0] === "-" && parseSignal(arg.slice(1)) ? `--signal=${arg.slice(1)}` : arg)),
  async run(process, { options, operands }) {
    const signal = parseSignal(options.signal ?? "TERM");
    if (!signal) throw new UsageError(`Unknown signal "${options.signal}".`);
    const rows = await select(process, options, operands);
    for (const { pid, name, program } of rows) {
      program.kill(signal);
      if (options.echo) await answer(process, `${name} killed (pid ${pid})`);
    }
    if (options.count) await answer(process, String(rows.length));
    return rows.length > 0 ? 0 : 1;
  },
});

async function select(
  process: Process,
  options: Arguments<typeof SELECTION>["options"],
  operands: readonly Bytes[],
): Promise<Row[]> {
  const { identity } = process.system;
  const [parents, users] = [items(options.parents), items(options.users)];
  if (operands.length > 1) throw new UsageError("only one pattern can be provided");
  if (operands.length + parents.length + users.length === 0 && !options.newest && !options.oldest) {
    throw new UsageError("no matching criteria specified");
  }
  if (users.length > 0 && !users.some((user) => parseUser(identity, user) === identity.uid)) return [];
  const regex = compilePattern(operands[0] ?? "", options.ignoreCase, options.exact);
  const lineage = new Set<Process>();
  for (let own: Process | undefined = process; own; own = own.parent) lineage.add(own);
  const rows: Row[] = [];
  for (const row of listProcesses(process)) {
    if (lineage.has(row.program) || (parents.length > 0 && !parents.includes(String(row.ppid)))) continue;
    if (await regex.test(process, options.full ? commandLine(row) : row.name)) rows.push(row);
  }
  return options.newest ? rows.slice(-1) : options.oldest ? rows.slice(0, 1) : rows;
}

function compilePattern(pattern: Bytes, ignoreCase: boolean, whole: boolean): ReturnType<typeof compileRegex> {
  try {
    return compileRegex(pattern, { syntax: "extended", ignoreCase, whole });
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    throw new Failure(`regex error: ${error.message}`, USAGE_STATUS);
  }
}
