import type { Bytes } from "../../base/bytes.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import { zoneFor } from "../../format/zone.ts";
import type { Process } from "../../kernel/process.ts";
import { explain, requireOperands } from "../shared/failures.ts";
import { flag } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { answer } from "./machine.ts";

// free and uptime read /proc as the real ones do. In a sandbox it describes the session.

const FOLLOWS = "procps-ng 4.0";

export function readProc(process: Process, name: Bytes): Promise<Bytes> {
  return explain(process.fs.readFile(`/proc/${name}`), `/proc/${name}`);
}

/** In bytes. */
export async function readMemory(process: Process): Promise<{ total: number; available: number }> {
  const info = await readProc(process, "meminfo");
  const [total, available] = ["MemTotal", "MemAvailable"].map(
    (name) => 1024 * Number(new RegExp(`^${name}: *(\\d+)`, "m").exec(info)?.[1] ?? 0),
  );
  return { total, available };
}

export const free = utility({
  usage: "[OPTION]...",
  summary: "Show the memory that is used and free.",
  follows: FOLLOWS,
  notes: "Differences:\nIt shows the session's memory limit, and what the session holds.",
  options: {
    bytes: flag("-b, --bytes", "in bytes"),
    kibi: flag("-k, --kibi", "in KiB, as is the default"),
    mebi: flag("-m, --mebi", "in MiB"),
    gibi: flag("-g, --gibi", "in GiB"),
    human: flag("-h, --human", "each in the unit that suits it"),
    total: flag("-t, --total", "add a line of totals"),
  },
  async run(process, { options, operands, last }) {
    requireOperands(operands, 0, 0);
    const { total, available } = await readMemory(process);
    const unit = 1024 ** ["bytes", "kibi", "mebi", "gibi"].indexOf(last("bytes", "kibi", "mebi", "gibi") ?? "kibi");
    const show = (size: number): Bytes => (options.human ? withUnit(size) : String(Math.floor(size / unit)));
    const row = (name: Bytes, cells: Bytes[]): Bytes =>
      name.padEnd(8) + cells.map((cell) => cell.padStart(12)).join("");
    const main = [total, total - available, available];
    const rows = [
      row("", ["total", "used", "free", "shared", "buff/cache", "available"]),
      row("Mem:", [...main, 0, 0, available].map(show)),
      row("Swap:", [0, 0, 0].map(show)),
      ...(options.total ? [row("Total:", main.map(show))] : []),
    ];
    return answer(process, rows.join("\n"));
  },
});

function withUnit(size: number): Bytes {
  if (size < 1000) return `${size}B`;
  const power = [1, 2, 3, 4].find((exponent) => size / 1024 ** exponent < 1000) ?? 4;
  const value = size / 1024 ** power;
  return `${value < 9.95 ? value.toFixed(1) : Math.floor(value)}${" KMGT"[power]}i`;
}

export const uptime = utility({
  usage: "[OPTION]",
  summary: "Show how long the system has been running.",
  follows: FOLLOWS,
  notes: "Differences:\nIt counts from the start of the session, and the load is always 0.",
  options: {
    pretty: flag("-p, --pretty", "only the time, in words"),
    since: flag("-s, --since", "only the moment of the start"),
  },
  async run(process, { options, operands }) {
    requireOperands(operands, 0, 0);
    const seconds = Number.parseFloat(await readProc(process, "uptime"));
    const clock = (format: Bytes, ago: number): Bytes =>
      strftime(format, instantFromMs(Date.now() - ago * 1000), zoneFor(process.env.get("TZ")));
    if (options.since) return answer(process, clock("%F %T", seconds));
    const [days, hours, minutes] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor);
    const counted = (count: number, unit: Bytes): Bytes => `${count} ${unit}${count === 1 ? "" : "s"}`;
    const leading = days > 0 ? `${counted(days, "day")}, ` : "";
    if (options.pretty) {
      return answer(
        process,
        `up ${leading}${hours > 0 ? `${counted(hours, "hour")}, ` : ""}${counted(minutes, "minute")}`,
      );
    }
    const time = hours > 0 ? `${String(hours).padStart(2)}:${String(minutes).padStart(2, "0")}` : `${minutes} min`;
    const load = (await readProc(process, "loadavg")).split(" ", 3).join(", ");
    return answer(process, ` ${clock("%T", 0)} up ${leading}${time},  0 user,  load average: ${load}`);
  },
});
