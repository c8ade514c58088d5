import type { Bytes } from "../../base/bytes.ts";
import {
  type CivilTime,
  civilFromSeconds,
  DAY,
  daysInMonth,
  secondsFromCivil,
  weekdayOf,
} from "../../format/calendar.ts";
import type { Instant } from "../../format/strftime.ts";
import { fixedZone, fromWallClock, type Zone, zoneFor } from "../../format/zone.ts";
import { type Items, readItems } from "./date-syntax/items.ts";
import { type Token, tokenize } from "./date-syntax/tokens.ts";

const OWN_ZONE = /^[ \t]*TZ="((?:[^"\\]|\\["\\])*)"/;
const LONGEST_DATE = 4096;
const MIDNIGHT = { hour: 0, minute: 0, second: 0, nanoseconds: 0 };

/** Reads a date as GNU's `date -d` does: "2024-02-29 12:00 +0100", "last friday", "3 days ago", "@1700000000". */
export function parseDate(text: Bytes, now: Instant, localZone: Zone): Instant | undefined {
  if (text.length > LONGEST_DATE) return undefined;
  const [prefix = "", tz] = OWN_ZONE.exec(text) ?? [];
  const zone = prefix ? zoneFor(tz) : localZone;
  const seasons = [0, 90, 180, 270].map((days) => zone(now.seconds + days * DAY));
  const names = new Map(seasons.map(({ abbreviation, offset }) => [abbreviation.toLowerCase(), offset]));
  const tokens = tokenize(text.slice(prefix.length), names);
  if (tokens.length === 2 && tokens[0].kind === "@" && "usf".includes(tokens[1].kind)) {
    return instant(tokens[1].value, tokens[1].nanoseconds ?? 0);
  }
  const items = readItems(tokens);
  return items && resolve(items, now, zone);
}

function resolve(items: Items, now: Instant, localZone: Zone): Instant | undefined {
  const { date, time, weekday, relative } = items;
  const present = localZone(now.seconds).offset;
  const today = { ...civilFromSeconds(now.seconds + present), nanoseconds: now.nanoseconds };
  const fromNow = relative && !date && !time && !weekday;
  const start = { ...today, ...date, year: fullYear(date?.year) ?? today.year, ...(fromNow ? {} : (time ?? MIDNIGHT)) };
  const offset = items.zone ?? (fromNow ? present : undefined);
  const zone = offset === undefined ? localZone : fixedZone(offset, "");
  if (!exists(start, zone)) return undefined;
  if (weekday && !date) {
    const ahead = (weekday.day - weekdayOf(Math.floor(secondsFromCivil(start) / DAY)) + 7) % 7;
    start.day += ahead + 7 * (weekday.ordinal - Number(weekday.ordinal > 0 && ahead > 0));
  }
  const { year = 0, month = 0, day = 0, second = 0, nanoseconds = 0 } = relative ?? {};
  const wall = secondsFromCivil({
    ...start,
    year: start.year + year,
    month: start.month + month,
    day: start.day + day,
  });
  if (!Number.isSafeInteger(wall)) return undefined;
  return instant(fromWallClock(zone, wall) + second, start.nanoseconds + nanoseconds);
}

function fullYear(token: Token | undefined): number | undefined {
  if (!token) return undefined;
  const year = Math.abs(token.value);
  return token.digits === 2 ? year + (year < 69 ? 2000 : 1900) : year;
}

/** Whether the calendar has the day, and the zone's clocks ever show the time. */
export function exists(time: CivilTime, zone: Zone): boolean {
  const { year, month, day, hour, minute, second } = time;
  if (month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month)) return false;
  const wall = secondsFromCivil(time);
  if (hour > 23 || minute > 59 || second > 59 || !Number.isSafeInteger(wall)) return false;
  const seconds = fromWallClock(zone, wall);
  return seconds + zone(seconds).offset === wall;
}

function instant(seconds: number, nanoseconds: number): Instant | undefined {
  const carry = Math.floor(nanoseconds / 1e9);
  if (!Number.isSafeInteger(seconds + carry)) return undefined;
  return { seconds: seconds + carry, nanoseconds: nanoseconds - carry * 1e9 };
}
