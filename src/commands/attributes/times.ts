import type { Bytes } from "../../base/bytes.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import { zoneFor } from "../../format/zone.ts";
import type { Process } from "../../kernel/process.ts";
import { parseDate } from "../shared/parse-date.ts";

export type TimeField = "atimeMs" | "mtimeMs" | "ctimeMs";
type TimeFormatter = (format: Bytes, ms: number) => Bytes;

export const FULL_ISO = "%Y-%m-%d %H:%M:%S.%N %z";
export const LONG_ISO = "%Y-%m-%d %H:%M";
export const SIX_MONTHS_MS = 31_556_952_000 / 2;

/** The words that `--time` takes. */
export const TIME_WORDS = {
  atime: "atimeMs",
  access: "atimeMs",
  use: "atimeMs",
  ctime: "ctimeMs",
  status: "ctimeMs",
} as const;

/** Formats in the time zone of the process. */
export function timeFormatter(process: Process, dialect?: "libc"): TimeFormatter {
  const zone = zoneFor(process.env.get("TZ"));
  return (format, ms) => strftime(format, instantFromMs(ms), zone, dialect);
}

/** Reads a date as `date -d` does, and gives milliseconds. */
export function parseTime(process: Process, text: Bytes, nowMs = Date.now()): number | undefined {
  const instant = parseDate(text, instantFromMs(nowMs), zoneFor(process.env.get("TZ")));
  return instant && instant.seconds * 1000 + instant.nanoseconds / 1e6;
}
