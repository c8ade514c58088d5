import type { Bytes } from "../../base/bytes.ts";
import { formatFloat } from "../../format/float.ts";
import type { Process } from "../../kernel/process.ts";
import { SIX_MONTHS_MS, timeFormatter } from "../attributes/times.ts";
import { modeString } from "../shared/modes.ts";
import { groupName, userName } from "../shared/owners.ts";
import type { TreeNode } from "./node.ts";
import type { Options } from "./options.ts";

export type DetailKey = "inode" | "dev" | "mode" | "prot" | "user" | "group" | "size" | "time";
export type Details = (node: TreeNode) => [key: DetailKey, value: Bytes | number][];

/** The facts that the options ask to see beside each name. */
export function detailsFor(process: Process, options: Options): Details {
  const { identity } = process.system;
  const formatTime = timeFormatter(process, "libc");
  const showTime = (ms: number): Bytes => {
    const isRecent = ms <= Date.now() + 1 && ms > Date.now() - SIX_MONTHS_MS;
    return formatTime(options.timeFormat ?? (isRecent ? "%b %e %R" : "%b %e  %Y"), ms);
  };
  return ({ stat, size }) => {
    const facts: ReturnType<Details> = [];
    if (!stat) return facts;
    if (options.inodes) facts.push(["inode", stat.ino]);
    if (options.device) facts.push(["dev", stat.dev]);
    if (options.permissions) facts.push(["mode", stat.mode.toString(8).padStart(4, "0")], ["prot", modeString(stat)]);
    if (options.user) facts.push(["user", userName(identity, stat.uid) ?? String(stat.uid)]);
    if (options.group) facts.push(["group", groupName(identity, stat.gid) ?? String(stat.gid)]);
    if (options.bytes || options.human || options.si || options.du)
      facts.push(["size", options.xml ? size : showSize(size, options)]);
    if (options.date || options.timeFormat !== undefined)
      facts.push(["time", showTime(options.ctime ? stat.ctimeMs : stat.mtimeMs)]);
    return facts;
  };
}

/** A number of bytes; or with -h or --si, text that is rounded to the nearest, unlike that of ls. */
export function showSize(bytes: number, { human, si }: Options): Bytes | number {
  if (!human && !si) return bytes;
  const base = si ? 1000 : 1024;
  if (bytes < base) return String(bytes);
  let power = 0;
  let size = bytes;
  for (; size >= base * base; size = Math.floor(size / base)) power++;
  const precision = size >= 10 * base ? 0 : 1;
  return formatFloat({ flags: "", width: 0, precision, letter: "f" }, size / base) + (si ? "kMGTPE" : "KMGTPE")[power];
}

export function padSize(size: Bytes | number): Bytes {
  return String(size).padStart(typeof size === "number" ? 11 : 4);
}
