import { civilFromDays, DAY, daysFromCivil, weekdayOf } from "../../../format/calendar.ts";
import { UTC, type Zone, zoneFor } from "../../../format/zone.ts";
import type { Imports } from "../../emscripten/exports.ts";
import type { Heap } from "../../emscripten/heap.ts";
import type { PythonExports } from "./exports.ts";

const REALTIME = 0;
const MONOTONIC = 1;
const LONGEST_ZONE_NAME = 16;

/** The clocks and the calendar. The zone is that of the script's TZ, never the host's. */
export function clockCalls(c: PythonExports, heap: Heap): Imports {
  const started = performance.now();
  let zone = UTC;

  const writeTime = (at: number, seconds: number, inZone: Zone): void => {
    const { offset, daylight } = inZone(seconds);
    const days = Math.floor((seconds + offset) / DAY);
    const second = seconds + offset - days * DAY;
    const { year, month, day } = civilFromDays(days);
    heap.setInts(at, second % 60, (second / 60) % 60, second / 3600, day, month - 1, year - 1900, weekdayOf(days));
    heap.setInts(at + 28, days - daysFromCivil(year, 1, 1), Number(daylight), offset);
  };

  /** Reads a `struct tm` as a time in a zone, and puts its fields in range. */
  const readTime = (at: number, inZone: Zone): bigint => {
    const [second, minute, hour, day, month, year] = [0, 4, 8, 12, 16, 20].map((field) => heap.int(at + field));
    const years = Math.floor(month / 12);
    const days = daysFromCivil(1900 + year + years, month - 12 * years + 1, 1) + day - 1;
    const local = days * DAY + hour * 3600 + minute * 60 + second;
    const seconds = local - inZone(local - inZone(local).offset).offset;
    writeTime(at, seconds, inZone);
    return BigInt(seconds);
  };

  /** `_tzset_js` is called once in the life of the C library, which lies before the snapshot. So TZ is read each time. */
  let name: string | undefined;
  let variable = 0;
  const localZone = (): Zone => {
    variable ||= heap.newString("TZ");
    const pointer = c.getenv(variable);
    const current = pointer === 0 ? undefined : heap.string(pointer);
    if (current !== name) [name, zone] = [current, zoneFor(current)];
    return zone;
  };

  /** C takes a time's `tm_zone` from these two buffers, just after the call that fills in the rest. */
  const noteName = (seconds: number): void => {
    const { abbreviation, daylight } = zone(seconds);
    heap.write(heap.int(c.tzname.value + (daylight ? 4 : 0)), `${abbreviation.slice(0, LONGEST_ZONE_NAME)}\0`);
  };

  return {
    emscripten_date_now: () => Date.now(),
    emscripten_get_now: () => performance.now(),
    clock_res_get(_: number, result: number) {
      heap.setLong(result, 1000);
      return 0;
    },
    clock_time_get(clock: number, _: bigint, result: number) {
      const now = performance.now();
      const fine = performance.timeOrigin + now;
      // The finer clock stands still while the machine sleeps.
      const real = Math.abs(fine - Date.now()) < 2 ? fine : Date.now();
      const ms = clock === REALTIME ? real : clock === MONOTONIC ? now : now - started;
      heap.setLong(result, BigInt(Math.floor(ms * 1000)) * 1000n);
      return 0;
    },
    _tzset_js(_: number, __: number, standardName: number, summerName: number) {
      for (const at of [standardName, summerName]) heap.write(at, "UTC\0");
    },
    _gmtime_js: (seconds: bigint, at: number) => writeTime(at, Number(seconds), UTC),
    _localtime_js(seconds: bigint, at: number) {
      writeTime(at, Number(seconds), localZone());
      noteName(Number(seconds));
    },
    _timegm_js: (at: number) => readTime(at, UTC),
    _mktime_js: (at: number) => readTime(at, localZone()),
  };
}
