import type { Bytes } from "../base/bytes.ts";
import { civilFromDays, DAY, daysFromCivil, daysInMonth, isLeapYear, weekdayOf } from "./calendar.ts";

/** What a time zone's clocks show at some moment. */
export interface ZoneState {
  /** Seconds east of UTC. */
  readonly offset: number;
  readonly abbreviation: string;
  readonly daylight: boolean;
}

/** A time zone: its state at each second since the epoch. */
export type Zone = (seconds: number) => ZoneState;

export function fixedZone(offset: number, abbreviation: string): Zone {
  const state = { offset, abbreviation, daylight: false };
  return () => state;
}

export const UTC = fixedZone(0, "UTC");

const NAME = String.raw`([A-Za-z]{3,}|<[-+\w]{3,}>)`;
const CLOCK = String.raw`[-+]?\d+(?::\d+){0,2}`;
const RULE = String.raw`,(J?\d+|M\d+\.\d\.\d)(?:/(${CLOCK}))?`;
const POSIX_ZONE = new RegExp(`^${NAME}(${CLOCK})(?:${NAME}(${CLOCK})?(?:${RULE}${RULE})?)?`);
/** The zone files without a slash in their names. Intl knows more (`PST`, `IST`), which C would take for UTC. */
const BARE_ZONE =
  /^(?:[A-Z][a-z]+|CET|EET|EST|GB|GMT|UTC|HST|MET|MST|NZ|PRC|ROC|ROK|WET|EST5EDT|CST6CDT|MST7MDT|PST8PDT)$/;

/** The zone that a value of TZ names: a POSIX rule or an IANA name. Without one it is UTC. */
export function zoneFor(tz: Bytes | undefined): Zone {
  const name = tz?.replace(/^:?(?:\/usr\/share\/zoneinfo\/)?/, "");
  if (!name || name === "UTC") return UTC;
  return namedZone(name) ?? posixZone(name) ?? fixedZone(0, /^[A-Za-z]{3,}/.exec(name)?.[0] ?? "");
}

/** A zone of the IANA database. Its offset alone is quicker to find than its state. */
export type NamedZone = Zone & { offsetAt(seconds: number): number };

export function namedZone(name: string): NamedZone | undefined {
  return /^[A-Za-z]+\//.test(name) || BARE_ZONE.test(name) ? ianaZone(name) : undefined;
}

function clockSeconds(clock: string): number {
  const [hours, minutes = 0, seconds = 0] = clock.split(":").map((part) => Math.abs(Number(part)));
  return (clock.startsWith("-") ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}

function posixZone(text: string): Zone | undefined {
  const match = POSIX_ZONE.exec(text);
  if (!match) return undefined;
  const [, name, west, summerName, summerWest, from = "M3.2.0", fromTime = "2", to = "M11.1.0", toTime = "2"] = match;
  const bare = (quoted: string): string => quoted.replace(/[<>]/g, "");
  const standard = { offset: 0 - clockSeconds(west), abbreviation: bare(name), daylight: false };
  if (!summerName) return () => standard;
  const offset = summerWest ? 0 - clockSeconds(summerWest) : standard.offset + 3600;
  const summer = { offset, abbreviation: bare(summerName), daylight: true };
  return (seconds) => {
    const { year } = civilFromDays(Math.floor(seconds / DAY));
    const start = ruleDay(from, year) * DAY + clockSeconds(fromTime) - standard.offset;
    const end = ruleDay(to, year) * DAY + clockSeconds(toTime) - summer.offset;
    return (start < end ? seconds >= start && seconds < end : seconds >= start || seconds < end) ? summer : standard;
  };
}

function ruleDay(rule: string, year: number): number {
  const [first, week, weekday] = rule.replace(/^[JM]/, "").split(".").map(Number);
  if (rule[0] === "J") return daysFromCivil(year, 1, first + Number(first >= 60 && isLeapYear(year)));
  if (rule[0] !== "M") return daysFromCivil(year, 1, first + 1);
  const start = daysFromCivil(year, first, 1);
  const day = ((weekday - weekdayOf(start) + 7) % 7) + 7 * (week - 1);
  return start + (day < daysInMonth(year, first) ? day : day - 7);
}

/** The range of `Date`. */
const LATEST_MS = 8.64e15;

function ianaZone(timeZone: string): NamedZone | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return undefined;
  }
  const offsetAt = (seconds: number): number => {
    const shown = format.format(Math.max(-LATEST_MS, Math.min(LATEST_MS, seconds * 1000)));
    return clockSeconds(shown.split("GMT")[1].replace("\u2212", "-") || "0");
  };
  // Intl takes GMT for another name of UTC, but its clocks say GMT.
  const canonical = /(?:GMT[-+]?0?|Greenwich)$/.test(timeZone) ? "Etc/GMT" : format.resolvedOptions().timeZone;
  const zone: Zone = (seconds) => {
    const offset = offsetAt(seconds);
    const { year } = civilFromDays(Math.floor(seconds / DAY));
    const [january, july] = [1, 7].map((month) => offsetAt(daysFromCivil(year, month, 1) * DAY));
    const standard = Math.min(january, july, offset);
    const daylight = offset > standard;
    return { offset, daylight, abbreviation: abbreviate(canonical, standard, daylight) ?? numericName(offset) };
  };
  return Object.assign(zone, { offsetAt });
}

/** Intl has few abbreviations. Rows are: the zones, hours east in winter, the winter name and the summer name. */
const ABBREVIATIONS: readonly (readonly [RegExp, number, string, string?])[] = [
  [/UTC/, 0, "UTC"],
  [/Dublin/, 0, "GMT", "IST"],
  [/Lisbon|Canary|Madeira|Faeroe|WET/, 0, "WET", "WEST"],
  [/^(?:Europe|Africa|Atlantic.Reyk|Etc)/, 0, "GMT", "BST"],
  [/^(?:Europe|Arctic|CET|MET)|Algiers|Tunis|Ceuta/, 1, "CET", "CEST"],
  [/^Africa.(?!Casablanca|El_Aaiun)/, 1, "WAT"],
  [/Jerusalem/, 2, "IST", "IDT"],
  [/Johannesburg|Maseru|Mbabane/, 2, "SAST"],
  [/^(?:Europe|Asia|EET)|Cairo|Tripoli/, 2, "EET", "EEST"],
  [/^Africa/, 2, "CAT"],
  [/Moscow|Simferopol|Kirov|Volgograd/, 3, "MSK", "MSD"],
  [/^Africa/, 3, "EAT"],
  [/Karachi/, 5, "PKT", "PKST"],
  [/Calcutta|Kolkata/, 5.5, "IST"],
  [/Jakarta|Pontianak/, 7, "WIB"],
  [/Shanghai|Taipei|Macau/, 8, "CST", "CDT"],
  [/Hong_Kong/, 8, "HKT", "HKST"],
  [/Manila/, 8, "PST"],
  [/Makassar/, 8, "WITA"],
  [/^Australia/, 8, "AWST", "AWDT"],
  [/Tokyo/, 9, "JST", "JDT"],
  [/Seoul|Pyongyang/, 9, "KST", "KDT"],
  [/^Australia/, 9.5, "ACST", "ACDT"],
  [/^Australia/, 10, "AEST", "AEDT"],
  [/Guam|Saipan/, 10, "ChST"],
  [/Auckland/, 12, "NZST", "NZDT"],
  [/St_Johns/, -3.5, "NST", "NDT"],
  [/Halifax|Moncton|Glace|Goose|Puerto_Rico|Bermuda|Barbados|Domingo|Martinique/, -4, "AST", "ADT"],
  [/Havana/, -5, "CST", "CDT"],
  [/^(?:America.(?!Bogota|Lima|Guayaquil|Rio_Branco|Eirunepe)|EST)/, -5, "EST", "EDT"],
  [/^(?:America|CST)/, -6, "CST", "CDT"],
  [/^(?:America|MST)/, -7, "MST", "MDT"],
  [/^(?:America|PST)/, -8, "PST", "PDT"],
  [/^America/, -9, "AKST", "AKDT"],
  [/Honolulu|Adak|HST/, -10, "HST", "HDT"],
  [/Pago_Pago|Midway/, -11, "SST"],
];

function abbreviate(zone: string, standard: number, daylight: boolean): string | undefined {
  return ABBREVIATIONS.find(([zones, hours]) => hours * 3600 === standard && zones.test(zone))?.[daylight ? 3 : 2];
}

/** `+04` or `+0545` */
function numericName(offset: number): string {
  const minutes = Math.floor(Math.abs(offset) / 60);
  const digits = String(Math.floor(minutes / 60) * 100 + (minutes % 60)).padStart(4, "0");
  return (offset < 0 ? "-" : "+") + digits.replace(/00$/, "");
}

/**
 * The moment at which the zone's clocks show `wall`, which is in seconds as if the zone were UTC. Of a time that is
 * shown twice it gives the first; one that is skipped is read by the clocks from before the change.
 */
export function fromWallClock(zone: Zone, wall: number): number {
  const before = zone(wall - DAY).offset;
  const after = zone(wall + DAY).offset;
  return wall - ([before, after].find((offset) => zone(wall - offset).offset === offset) ?? before);
}
