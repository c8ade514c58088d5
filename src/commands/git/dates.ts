import type { Bytes } from "../../base/bytes.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import { fixedZone, zoneFor } from "../../format/zone.ts";
import type { Environment } from "../../kernel/system.ts";
import { parseDate } from "../shared/parse-date.ts";
import { fatal } from "./errors.ts";
import type { Signature } from "./store/model.ts";
import { plural } from "./text.ts";

export type Moment = Pick<Signature, "seconds" | "zone">;

const FORMATS: Readonly<Record<string, string>> = {
  default: "%a %b %-d %H:%M:%S %Y %z",
  iso: "%F %T %z",
  iso8601: "%F %T %z",
  "iso-strict": "%FT%T%:z",
  "iso8601-strict": "%FT%T%:z",
  rfc: "%a, %-d %b %Y %T %z",
  rfc2822: "%a, %-d %b %Y %T %z",
  short: "%F",
  raw: "%s %z",
  unix: "%s",
};

function localMoment(seconds: number, env: Environment): Moment {
  return { seconds, zone: strftime("%z", { seconds, nanoseconds: 0 }, zoneFor(env.get("TZ"))) };
}

export function now(env: Environment): Moment {
  return localMoment(Math.floor(Date.now() / 1000), env);
}

/** Reads the date of a commit, or a loose one such as `2.weeks.ago`. */
export function parseMoment(text: Bytes, env: Environment): Moment {
  const [, raw, zone] = /^(?:@|(?=\d{9}))(\d+)(?: ([-+]\d{4}))?$/.exec(text) ?? [];
  if (raw) return zone ? { seconds: Number(raw), zone } : localMoment(Number(raw), env);
  const plain = text
    .replace(/\.(?=[a-z])/gi, " ")
    .replace(/^\w{3} (\w{3} +\d+) ([\d:]+) (\d{4})/, "$1 $3 $2")
    .replace(/^\d+ (second|minute|hour|day|week|month|year)s?$/, "$& ago");
  const instant = parseDate(plain, instantFromMs(Date.now()), zoneFor(env.get("TZ")));
  if (!instant) throw fatal(`invalid date format: ${text}`);
  const offset = /:\d\d(?:\.\d+)? ?(?:([-+]\d\d):?(\d\d)?|Z|UTC|GMT)$/.exec(plain);
  if (!offset) return localMoment(instant.seconds, env);
  return { seconds: instant.seconds, zone: (offset[1] ?? "+00") + (offset[2] ?? "00") };
}

/** A bound such as `--since`. A day with no time means that day at the present time. */
export function parseBound(text: Bytes, env: Environment): number {
  const clock = /^\d{4}-\d\d?-\d\d?$/.test(text) ? ` ${formatMoment(now(env), "format:%T", env)}` : "";
  return parseMoment(text + clock, env).seconds;
}

export function formatMoment(moment: Moment, style: Bytes, env: Environment): Bytes {
  if (style === "relative") return formatAge(now(env).seconds - moment.seconds);
  const [, name, local, custom] = /^(.*?)(-?local)?(?::(.*))?$/s.exec(style) ?? [];
  const format = name === "format" ? custom : local && !name ? FORMATS.default.slice(0, -3) : FORMATS[name];
  if (typeof format !== "string") throw fatal(`unknown date format ${style}`);
  const offset = Number(moment.zone) || 0;
  const zone = local ? zoneFor(env.get("TZ")) : fixedZone(Math.trunc(offset / 100) * 3600 + (offset % 100) * 60, "");
  return strftime(format, { seconds: moment.seconds, nanoseconds: 0 }, zone);
}

function formatAge(seconds: number): string {
  if (seconds < 0) return "in the future";
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(minutes / 60);
  const days = Math.round(hours / 24);
  const months = Math.round((days * 12) / 365);
  const scales: [boolean, string][] = [
    [seconds < 90, plural(seconds, "second")],
    [minutes < 90, plural(minutes, "minute")],
    [hours < 36, plural(hours, "hour")],
    [days < 14, plural(days, "day")],
    [days < 70, plural(Math.round(days / 7), "week")],
    [days < 365, plural(Math.round(days / 30), "month")],
    [days < 1825, plural(Math.floor(months / 12), "year") + (months % 12 ? `, ${plural(months % 12, "month")}` : "")],
  ];
  return `${scales.find(([fits]) => fits)?.[1] ?? plural(Math.round(days / 365), "year")} ago`;
}
