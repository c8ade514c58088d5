import type { Bytes } from "../../base/bytes.ts";
import { isWithin } from "../../base/path.ts";
import { inUnitsOf, parseBlockSize } from "../shared/block-size.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { humanSize } from "../shared/human-size.ts";
import { splitLines } from "../shared/inputs.ts";
import { choose, flag, value } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { readMemory, readProc } from "./usage.ts";

const FIELDS = ["source", "fstype", "size", "used", "avail", "pcent", "target"] as const;
type Row = Record<(typeof FIELDS)[number], Bytes>;

const LEAST_WIDTHS = { source: 14, fstype: 4, size: 5, used: 5, avail: 5, pcent: 4, target: 0 };
const SYSTEM_TYPES = ["proc", "devtmpfs", "binfs"];

export const df = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Show the room on the file system that holds each FILE, or on all.",
  notes: `Differences:
- Memory mounts share the session's memory limit. Other mounts show no sizes, which would describe the host.
- There are no counts of inodes.`,
  options: {
    all: flag("-a, --all", "show the system's own mounts too"),
    human: flag("-h, --human-readable", "show sizes in powers of 1024, such as 1.5M"),
    si: flag("-H, --si", "the same in powers of 1000"),
    kibi: flag("-k", "count in KiB, as is the default"),
    mebi: flag("-m", "count in MiB"),
    block: value("-B, --block-size=SIZE", "count in units of SIZE"),
    portable: flag("-P, --portability", "use the headings of POSIX"),
    type: flag("-T, --print-type", "show the type of each"),
    local: flag("-l, --local", "ignored"),
    output: value("--output[=FIELDS]", `show these of ${FIELDS.join(", ")}`),
  },
  async run(process, { options, operands, last }) {
    const unit = last("human", "si", "kibi", "mebi", "block") ?? "kibi";
    const isHuman = unit === "human" || unit === "si";
    const block = unit === "block" ? (options.block ?? "") : unit === "mebi" ? "1M" : "1K";
    const show = isHuman
      ? (size: number) => humanSize(size, unit === "si" ? 1000 : 1024)
      : unit === "block"
        ? parseBlockSize(block, "-B", 1)
        : inUnitsOf(unit === "mebi" ? 2 ** 20 : 1024);
    const { total, available } = await readMemory(process);
    const mounts = splitLines(await readProc(process, "mounts")).map((line): Row => {
      const [source, target, fstype] = line.split(" ").map((word) => word.replaceAll("\\040", " "));
      const [size, used, avail] = (fstype === "tmpfs" ? [total, total - available, available] : [0, 0, 0]).map((n) =>
        show(n),
      );
      const pcent = fstype === "tmpfs" ? `${Math.ceil((100 * (total - available)) / total)}%` : "-";
      return { source, fstype, size, used, avail, pcent, target };
    });
    const rows =
      operands.length > 0 ? [] : mounts.filter(({ fstype }) => options.all || !SYSTEM_TYPES.includes(fstype));
    const status = await eachOperand(process, operands, async (name) => {
      const path = await explain(process.fs.realpath(name), quoteIfNeeded(name));
      rows.push(...mounts.filter(({ target }) => isWithin(target, path)).slice(-1));
    });
    const isPosix = options.portable && !isHuman;
    const headings: Row = {
      source: "Filesystem",
      fstype: "Type",
      size: isHuman
        ? "Size"
        : `${isPosix && block === "1K" ? "1024" : block.replace(/^\D/, "1$&").replace(/^1$/, "1B")}-blocks`,
      used: "Used",
      avail: isHuman || options.output !== undefined ? "Avail" : "Available",
      pcent: isPosix ? "Capacity" : "Use%",
      target: "Mounted on",
    };
    const fields = options.output
      ? options.output.split(",").map((name) => choose("--output", name, FIELDS))
      : FIELDS.filter((field) => field !== "fstype" || options.type || options.output === "");
    if (rows.length > 0) await process.stdout.write(table([headings, ...rows], fields));
    return status;
  },
});

function table(rows: readonly Row[], fields: readonly (keyof Row)[]): Bytes {
  const widths = fields.map((field) => Math.max(LEAST_WIDTHS[field], ...rows.map((row) => row[field].length)));
  const cell = (row: Row, field: keyof Row, at: number): Bytes =>
    ["source", "fstype", "target"].includes(field) ? row[field].padEnd(widths[at]) : row[field].padStart(widths[at]);
  return rows
    .map(
      (row) =>
        `${fields
          .map((field, at) => cell(row, field, at))
          .join(" ")
          .trimEnd()}\n`,
    )
    .join("");
}
