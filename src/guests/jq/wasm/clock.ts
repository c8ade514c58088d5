import {
  type CivilTime,
  civilFromSeconds,
  DAY,
  daysFromCivil,
  secondsFromCivil,
  weekdayOf,
} from "../../../format/calendar.ts";
import { fromWallClock, UTC, type Zone } from "../../../format/zone.ts";
import type { Heap } from "./heap.ts";
import { strptime } from "./strptime.ts";

/** The room that libc leaves for a zone's name. */
const NAME_LENGTH = 16;

/** C's time functions, over `struct tm`, in the zone of the process and never the host's. */
export class Clock {
  zone: Zone = UTC;
  /** Spare memory, for the name that `tm_zone` points to. */
  nameAddress = 0;
  readonly #heap: Heap;

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  /** gmtime and localtime */
  breakDown(seconds: number, tm: number, zone: Zone): number {
    const { offset, daylight, abbreviation } = zone(seconds);
    this.#heap.setString(this.nameAddress, abbreviation.slice(0, NAME_LENGTH));
    this.#store(tm, civilFromSeconds(seconds + offset));
    this.#heap.setInts(tm + 32, [Number(daylight), offset, this.nameAddress]);
    return 0;
  }

  /** timegm and mktime */
  compose(tm: number, zone: Zone): bigint {
    const seconds = fromWallClock(zone, secondsFromCivil(this.#load(tm)));
    this.breakDown(seconds, tm, zone);
    return BigInt(seconds);
  }

  /** tzset */
  describeZone(west: number, hasSummer: number, winterName: number, summerName: number): void {
    const seasons = [0, 182].map((days) => this.zone(Date.now() / 1000 + days * DAY));
    const [winter, summer] = seasons.sort((a, b) => a.offset - b.offset);
    this.#heap.setInts(west, [-winter.offset]);
    this.#heap.setInts(hasSummer, [Number(summer.daylight)]);
    this.#heap.setString(winterName, winter.abbreviation.slice(0, NAME_LENGTH));
    this.#heap.setString(summerName, summer.abbreviation.slice(0, NAME_LENGTH));
  }

  /** Gives the address of what is left of the text, or 0. */
  parse(text: number, format: number, tm: number): number {
    const parsed = strptime(this.#heap.string(text), this.#heap.string(format), this.#load(tm), this.zone);
    if (!parsed) return 0;
    this.#store(tm, parsed.time);
    return text + parsed.length;
  }

  #load(tm: number): CivilTime {
    const [second, minute, hour, day, month, year] = [0, 4, 8, 12, 16, 20].map((field) => this.#heap.int(tm + field));
    return { second, minute, hour, day, month: month + 1, year: year + 1900 };
  }

  #store(tm: number, { second, minute, hour, day, month, year }: CivilTime): void {
    const days = daysFromCivil(year, month, day);
    const yearDay = days - daysFromCivil(year, 1, 1);
    this.#heap.setInts(tm, [second, minute, hour, day, month - 1, year - 1900, weekdayOf(days), yearDay]);
  }
}
