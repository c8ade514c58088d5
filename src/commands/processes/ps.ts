import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { flag, list, type OptionValues, UsageError } from "../shared/options.ts";
import { parseUser } from "../shared/owners.ts";
import { utility } from "../shared/utility.ts";
import { commandLine, items, listProcesses, type Row } from "./process-list.ts";

interface Column {
  readonly title: Bytes;
  /** Negative to align left. */
  readonly width: number;
  show(row: Row, self: Process): Bytes | number;
}

const column = (title: Bytes, width: number, show: Column["show"]): Column => ({ title, width, show });
const state = ({ argv }: Row, self: Process): Bytes => (argv === self.argv ? "R" : "S");

const COLUMNS: ReadonlyMap<Bytes, Column> = new Map([
  ["pid", column("PID", 7, ({ pid }) => pid)],
  ["ppid", column("PPID", 7, ({ ppid }) => ppid)],
  ["user", column("USER", -8, ({ system }) => system.identity.user)],
  ["uid", column("UID", 5, ({ system }) => system.identity.uid)],
  ["comm", column("COMMAND", -15, ({ name }) => name)],
  ["args", column("COMMAND", -27, commandLine)],
  ["command", column("COMMAND", -27, commandLine)],
  ["cmd", column("CMD", -27, commandLine)],
  ["stat", column("STAT", -4, state)],
  ["state", column("S", 1, state)],
  ["tty", column("TT", -8, () => "?")],
  ["time", column("TIME", 8, () => "00:00:00")],
  ["start", column("STARTED", 5, () => "-")],
  ["c", column("C", 2, () => 0)],
  ["%cpu", column("%CPU", 4, () => "0.0")],
  ["%mem", column("%MEM", 4, () => "0.0")],
  ["vsz", column("VSZ", 6, () => 0)],
  ["rss", column("RSS", 5, () => 0)],
]);

const OPTIONS = {
  all: flag("-e, -A, -a, -x", "every process of the session (the default)"),
  pids: list("-p, --pid=LIST", "those with these IDs"),
  parents: list("--ppid=LIST", "the children of these"),
  names: list("-C LIST", "those with these names"),
  users: list("-u, -U, --user=LIST", "those of these users"),
  full: flag("-f", "show users, parents and arguments"),
  userFormat: flag("--user-format", "the columns of ps u"),
  formats: list("-o, --format=LIST", `show these of ${[...COLUMNS.keys()].join(" ")}; KEY=TITLE renames one`),
  wide: flag("-w", "has no effect: lines are never cut"),
  noHeaders: flag("--no-headers, --no-heading", "leave out the titles"),
};
type Options = OptionValues<typeof OPTIONS>;

export const ps = utility({
  usage: "[aux] [OPTION]...",
  summary: "List the processes of the session.",
  notes: "Differences:\nProcessor time and memory are not measured, and show as 0. Start times show as -.",
  follows: "procps 4.0",
  options: OPTIONS,
  rewrite: (args) =>
    args.map((arg, at) =>
      at === 0 && /^-?a[uxw]+$|^[auxw]+$/.test(arg) ? (arg.includes("u") ? "--user-format" : "-e") : arg,
    ),
  async run(process, { options, operands }) {
    if (!operands.every((operand) => /^\d+$/.test(operand))) throw new UsageError("unsupported option (BSD syntax)");
    const columns = chooseColumns(options);
    const chosen = listProcesses(process).filter(selector(options, operands));
    const rows = chosen.map((each) => columns.map(({ show }) => String(show(each, process))));
    if (!options.noHeaders && columns.some(({ title }) => title)) rows.unshift(columns.map(({ title }) => title));
    for (const row of rows) {
      const cells = row.map((text, at) =>
        text.padStart(columns[at].width).padEnd(at === row.length - 1 ? 0 : -columns[at].width),
      );
      await process.stdout.write(`${cells.join(" ")}\n`);
    }
    return chosen.length > 0 ? 0 : 1;
  },
});

function chooseColumns({ formats, full, userFormat }: Options): Column[] {
  let usual = "pid,tty=TTY,time,comm=CMD";
  if (full) usual = "user=UID,pid,ppid,c,start=STIME,tty=TTY,time,cmd";
  if (userFormat) usual = "user,pid,%cpu,%mem,vsz,rss,tty=TTY,stat,start=START,time,command";
  return items(formats.length > 0 ? formats : [usual]).map((item) => {
    const [key, title] = item.split("=");
    const found = COLUMNS.get(key.replace(/^p(?=cpu|mem)/, "%"));
    if (!found) throw new UsageError(`unknown user-defined format specifier "${key}"`);
    return { ...found, title: title ?? found.title };
  });
}

function selector(options: Options, operands: readonly Bytes[]): (row: Row) => boolean {
  const [pids, parents, names, users] = [
    options.pids.concat(operands),
    options.parents,
    options.names,
    options.users,
  ].map(items);
  if (options.all || pids.length + parents.length + names.length + users.length === 0) return () => true;
  return ({ pid, ppid, name, system: { identity } }) =>
    pids.includes(String(pid)) ||
    parents.includes(String(ppid)) ||
    names.includes(name) ||
    users.some((user) => parseUser(identity, user) === identity.uid);
}
