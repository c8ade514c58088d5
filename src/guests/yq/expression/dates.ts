import { civilFromSeconds, DAY, MONTH_NAMES, WEEKDAY_NAMES, weekdayOf } from "../../../format/calendar.ts";
import { namedZone, zoneFor } from "../../../format/zone.ts";
import { Node, plainTag, YqError } from "../node.ts";
import type { Functions } from "./context.ts";

/** A moment, and the seconds east of UTC at which it is shown. */
interface Time {
  readonly seconds: number;
  readonly offset: number;
}

const RFC_3339 = "2006-01-02T15:04:05Z07:00";
const TIME = /^(\d{4}-\d\d-\d\d)(?:(T\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[-+]\d\d:\d\d))?$/;
const DURATION_PART = /(\d*\.?\d+)(h|ms|m|s)/g;
const UNITS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 0.001 };

export const DATE_FUNCTIONS: Functions = {
  format_datetime({ node, one }) {
    const text = format(timeOf(node), one(0).value);
    return Node.scalar(plainTag(text), text);
  },
  to_unix: ({ node }) => Node.of(Math.floor(timeOf(node).seconds)),
  from_unix({ node: { resolved: node }, context }) {
    if (!node.isNumber) throw new YqError(`from_unix only works on numbers, found ${node.tag} instead`);
    const seconds = Number(node.number);
    return timestamp({ seconds, offset: zoneFor(context.env.get("TZ"))(seconds).offset });
  },
  tz({ node, one }) {
    const zone = namedZone(one(0).value);
    if (!zone) throw new YqError(`unknown time zone ${one(0).value}`);
    const { seconds } = timeOf(node);
    return timestamp({ seconds, offset: zone(seconds).offset });
  },
};

/** Moves a time by a duration such as "1h30m". It gives nothing if `left` is no time. */
export function shiftTime(left: Node, duration: Node, sign: 1 | -1): Node | undefined {
  if (left.tag !== "!!timestamp" && !(TIME.test(left.value) && left.value.includes("T"))) return undefined;
  if (!/^[-+]?$/.test(duration.value.replace(DURATION_PART, "")))
    throw new YqError(`unable to parse duration [${duration.value}]`);
  const parts = [...duration.value.matchAll(DURATION_PART)];
  const length = parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNITS[unit], 0);
  const { seconds, offset } = timeOf(left);
  const moved = timestamp({ seconds: seconds + (duration.value[0] === "-" ? -sign : sign) * length, offset });
  return Object.assign(moved, { tag: left.tag, style: left.style });
}

function timeOf({ resolved: { value } }: Node): Time {
  const [, date, clock = "T00:00:00", zone = "Z"] = TIME.exec(value) ?? [];
  const [ms, wallMs] = [zone, "Z"].map((suffix) => Date.parse(date + clock + suffix));
  if (!date || Number.isNaN(ms)) throw new YqError(`could not parse datetime [${value}]`);
  return { seconds: ms / 1000, offset: (wallMs - ms) / 1000 };
}

function timestamp(time: Time): Node {
  return Node.scalar("!!timestamp", format(time, RFC_3339));
}

/** A layout of Go shows how 15:04:05 on Monday, 2 January 2006 would be written. */
function format({ seconds, offset }: Time, layout: string): string {
  const wall = Math.floor(seconds + offset);
  const { year, month, day, hour, minute, second } = civilFromSeconds(wall);
  const two = (value: number): string => String(Math.floor(value)).padStart(2, "0");
  const [monthName, weekday] = [MONTH_NAMES[month - 1], WEEKDAY_NAMES[weekdayOf(Math.floor(wall / DAY))]];
  const zone = `${offset < 0 ? "-" : "+"}${two(Math.abs(offset) / 3600)}:${two((Math.abs(offset) / 60) % 60)}`;
  const shortZone = zone.replace(":", "");
  // biome-ignore format: a table
  const fields: Readonly<Record<string, string | number>> = {
    2006: year, "06": two(year % 100), January: monthName, Jan: monthName.slice(0, 3), "01": two(month), 1: month,
    Monday: weekday, Mon: weekday.slice(0, 3), "02": two(day), _2: String(day).padStart(2), 2: day,
    15: two(hour), "03": two(hour % 12 || 12), 3: hour % 12 || 12, PM: hour < 12 ? "AM" : "PM", pm: hour < 12 ? "am" : "pm",
    "04": two(minute), 4: minute, "05": two(second), 5: second,
    "Z07:00": offset ? zone : "Z", Z0700: offset ? shortZone : "Z", "-07:00": zone, "-0700": shortZone,
    MST: offset ? shortZone : "UTC",
  };
  const tokens = /January|Jan|Monday|Mon|MST|2006|15|[-Z]07:?00|0[1-6]|_2(?!006)|[1-5]|PM|pm/g;
  return layout.replace(tokens, (token) => String(fields[token]));
}
