import type { Bytes } from "../base/bytes.ts";
import {
  type CivilTime,
  civilFromDays,
  civilFromSeconds,
  DAY,
  daysFromCivil,
  MONTH_NAMES,
  WEEKDAY_NAMES,
  weekdayOf,
} from "./calendar.ts";
import type { Zone, ZoneState } from "./zone.ts";

/** A moment. `nanoseconds` is never negative, also before the epoch. */
export interface Instant {
  readonly seconds: number;
  readonly nanoseconds: number;
}

export function instantFromMs(ms: number): Instant {
  const seconds = Math.floor(ms / 1000);
  return { seconds, nanoseconds: Math.min(999_999, Math.round((ms - seconds * 1000) * 1000)) * 1000 };
}

interface Moment extends CivilTime, Instant, ZoneState {
  readonly days: number;
  readonly weekday: number;
  /** From 0. */
  readonly yearDay: number;
}

const DIRECTIVE = /%([-_0^#+]*)(\d*)[EO]?(:{1,3}z|.?)/gs;
const WIDEST_FIELD = 4096;

/** The directives that stand for several others. */
export const COMPOSITES: Readonly<Record<string, string>> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  F: "%Y-%m-%d",
  r: "%I:%M:%S %p",
  R: "%H:%M",
  T: "%H:%M:%S",
  x: "%m/%d/%y",
  X: "%H:%M:%S",
};

/** Each with its usual width and padding. */
const NUMBERS: Readonly<Record<string, readonly [(moment: Moment) => number, number, string?]>> = {
  C: [(m) => Math.trunc(m.year / 100), 2],
  d: [(m) => m.day, 2],
  e: [(m) => m.day, 2, "_"],
  g: [(m) => Math.abs(isoWeek(m).year) % 100, 2],
  G: [(m) => isoWeek(m).year, 4],
  H: [(m) => m.hour, 2],
  I: [(m) => m.hour % 12 || 12, 2],
  j: [(m) => m.yearDay + 1, 3],
  k: [(m) => m.hour, 2, "_"],
  l: [(m) => m.hour % 12 || 12, 2, "_"],
  m: [(m) => m.month, 2],
  M: [(m) => m.minute, 2],
  q: [(m) => Math.ceil(m.month / 3), 1],
  s: [(m) => m.seconds, 1],
  S: [(m) => m.second, 2],
  u: [(m) => m.weekday || 7, 1],
  U: [(m) => Math.floor((m.yearDay + 7 - m.weekday) / 7), 2],
  V: [(m) => isoWeek(m).week, 2],
  w: [(m) => m.weekday, 1],
  W: [(m) => Math.floor((m.yearDay + 7 - ((m.weekday + 6) % 7)) / 7), 2],
  y: [(m) => Math.abs(m.year) % 100, 2],
  Y: [(m) => m.year, 4],
};

const WORDS: Readonly<Record<string, (moment: Moment) => string>> = {
  a: (m) => WEEKDAY_NAMES[m.weekday].slice(0, 3),
  A: (m) => WEEKDAY_NAMES[m.weekday],
  b: (m) => MONTH_NAMES[m.month - 1].slice(0, 3),
  B: (m) => MONTH_NAMES[m.month - 1],
  h: (m) => WORDS.b(m),
  n: () => "\n",
  p: (m) => (m.hour < 12 ? "AM" : "PM"),
  P: (m) => (m.hour < 12 ? "am" : "pm"),
  t: () => "\t",
  Z: (m) => m.abbreviation,
  "%": () => "%",
};

/** GNU's strftime in the C locale. With `libc`, the directives that only coreutils has (`%N %q %:z`) stay as written. */
export function strftime(
  format: Bytes,
  instant: Instant,
  zone: Zone,
  dialect: "coreutils" | "libc" = "coreutils",
): Bytes {
  const state = zone(instant.seconds);
  const wall = instant.seconds + state.offset;
  const civil = civilFromSeconds(wall);
  const days = Math.floor(wall / DAY);
  const yearDay = days - daysFromCivil(civil.year, 1, 1);
  const moment = { days, yearDay, weekday: weekdayOf(days), ...civil, ...instant, ...state };
  return format.replace(DIRECTIVE, (written: string, flags: string, width: string, letter: string) => {
    if (dialect === "libc" && /^[Nq:]/.test(letter)) return written;
    return directive(moment, letter, flags, Math.min(Number(width), WIDEST_FIELD)) ?? written;
  });
}

function directive(moment: Moment, letter: string, flags: string, width: number): string | undefined {
  const padding = flags.replace(/[#^]/g, "").at(-1);
  if (letter in NUMBERS) {
    const [read, digits, usual = "0"] = NUMBERS[letter];
    const value = read(moment);
    const plus = padding === "+" && "CGY".includes(letter) && (width > digits || value >= 10 ** digits);
    return padded(value < 0 ? "-" : plus ? "+" : "", String(Math.abs(value)), width || digits, padding ?? usual);
  }
  if (letter === "N") return fractionOfSecond(moment.nanoseconds, width || 9, padding);
  if (letter.endsWith("z")) return offsetText(moment.offset, letter.length - 1, width, padding ?? "0");
  if (letter === "F" && (width > 0 || padding || moment.year > 9999)) {
    const year = directive(moment, "Y", padding ?? (width > 0 ? "0" : "+"), Math.max(0, width - 6));
    return `${year}-${directive(moment, "m", "", 0)}-${directive(moment, "d", "", 0)}`;
  }
  const text =
    WORDS[letter]?.(moment) ?? COMPOSITES[letter]?.replace(/%(.)/g, (_, part) => directive(moment, part, "", 0) ?? "");
  return text === undefined ? text : padded("", recase(text, letter, flags), width, padding ?? "_");
}

function recase(text: string, letter: string, flags: string): string {
  const swap = flags.includes("#");
  if (letter === "P" || (swap && "pZ".includes(letter))) return text.toLowerCase();
  return flags.includes("^") || (swap && letter in WORDS) ? text.toUpperCase() : text;
}

function padded(sign: string, text: string, width: number, padding: string): string {
  if (padding === "-") return sign + text;
  return padding === "_" ? (sign + text).padStart(width) : sign + text.padStart(width - sign.length, "0");
}

function fractionOfSecond(nanoseconds: number, width: number, padding: string | undefined): string {
  const digits = String(nanoseconds).padStart(9, "0").slice(0, width);
  return padding === "_" ? digits.replace(/(?<=.)0+$/, "").padEnd(width) : digits.padEnd(width, "0");
}

function offsetText(offset: number, colons: number, width: number, padding: string): string {
  const { hour, minute, second } = civilFromSeconds(Math.abs(offset));
  const parts = [minute, second].map((part) => String(part).padStart(2, "0"));
  const shown = colons < 3 ? Math.max(1, colons) : second > 0 ? 2 : Number(minute > 0);
  const text = colons === 0 ? String(hour * 100 + minute) : [hour, ...parts.slice(0, shown)].join(":");
  return padded(offset < 0 ? "-" : "+", text, width || (colons === 0 ? 5 : 3 + 3 * shown), padding);
}

/** A week belongs to the year of its Thursday. */
function isoWeek({ days, weekday }: Moment): { year: number; week: number } {
  const thursday = days + 3 - ((weekday + 6) % 7);
  const { year } = civilFromDays(thursday);
  return { year, week: Math.floor((thursday - daysFromCivil(year, 1, 1)) / 7) + 1 };
}
