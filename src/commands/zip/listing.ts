import type { Bytes } from "../../base/bytes.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import type { Zone } from "../../format/zone.ts";
import { DEFLATED, type Entry, STORED } from "./format.ts";

/** One of the tables that `unzip` prints. */
export interface Listing {
  readonly head: Bytes;
  row(entry: Entry, zone: Zone): Bytes;
  foot(plain: number, packed: number, count: number): Bytes;
}

const right = (number: number | string, width: number): Bytes => String(number).padStart(width);
const time = ({ mtime }: Entry, zone: Zone): Bytes => strftime("%F %R", instantFromMs(mtime * 1000), zone);
const files = (count: number): Bytes => `${count} file${count === 1 ? "" : "s"}`;

function saving(plain: number, packed: number): Bytes {
  const thousandths = plain === 0 ? 0 : Math.round((1000 * (plain - packed)) / plain);
  return right(`${Math.round(thousandths / 10)}%`, 4);
}

function methodName({ method, flags }: Entry): Bytes {
  if (method === DEFLATED) return `Defl:${"NXFS"[(flags >> 1) & 3]}`;
  return method === STORED ? "Stored" : `Unk:${String(method).padStart(3, "0")}`;
}

export const SHORT: Listing = {
  head: "  Length      Date    Time    Name\n---------  ---------- -----   ----\n",
  row: (entry, zone) => `${right(entry.plain, 9)}  ${time(entry, zone)}   ${shown(entry.name)}\n`,
  foot: (plain, _, count) => `---------                     -------\n${right(plain, 9).padEnd(30)}${files(count)}\n`,
};

export const VERBOSE: Listing = {
  head:
    " Length   Method    Size  Cmpr    Date    Time   CRC-32   Name\n" +
    "--------  ------  ------- ---- ---------- ----- --------  ----\n",
  row(entry, zone) {
    const { plain, packed } = entry;
    const sizes = `${right(plain, 8)}  ${methodName(entry).padEnd(7)}${right(packed, 8)} ${saving(plain, packed)}`;
    return `${sizes} ${time(entry, zone)} ${hex(entry.crc)}  ${shown(entry.name)}\n`;
  },
  foot: (plain, packed, count) =>
    "--------          -------  ---                            -------\n" +
    `${right(plain, 8)}${right(packed, 17)} ${saving(plain, packed).padEnd(32)}${files(count)}\n`,
};

export const NAMES: Listing = { head: "", row: ({ name }) => `${shown(name)}\n`, foot: () => "" };

export function hex(crc: number): Bytes {
  return crc.toString(16).padStart(8, "0");
}

/** A name with its control characters made visible. */
export function shown(name: Bytes): Bytes {
  return name.replace(/[^ -\xff]/g, (char) => `^${String.fromCharCode(char.charCodeAt(0) + 64)}`);
}
