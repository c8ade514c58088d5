// The Gregorian calendar, for any year. Months run from 1, and days are counted from 1970-01-01.

export const DAY = 86400;
export const MONTH_NAMES =
  "January February March April May June July August September October November December".split(" ");
export const WEEKDAY_NAMES = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

/** The calendar repeats every 400 years, so `Date` need only ever see the cycle that begins in 2000. */
const CYCLE_YEARS = 400;
const CYCLE_DAYS = 146097;
const DAYS_TO_2000 = 10957;

/** A month or a day that is out of range carries over. */
export function daysFromCivil(year: number, month: number, day: number): number {
  const months = (year - 2000) * 12 + month - 1;
  const cycles = Math.floor(months / (CYCLE_YEARS * 12));
  return Date.UTC(2000, months - cycles * CYCLE_YEARS * 12) / (DAY * 1000) + cycles * CYCLE_DAYS + day - 1;
}

export function civilFromDays(days: number): CivilDate {
  const cycles = Math.floor((days - DAYS_TO_2000) / CYCLE_DAYS);
  const date = new Date((days - cycles * CYCLE_DAYS) * DAY * 1000);
  return { year: date.getUTCFullYear() + cycles * CYCLE_YEARS, month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

export interface CivilTime extends CivilDate {
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
}

export function civilFromSeconds(seconds: number): CivilTime {
  const days = Math.floor(seconds / DAY);
  const clock = seconds - days * DAY;
  const { year, month, day } = civilFromDays(days);
  return { year, month, day, hour: Math.floor(clock / 3600), minute: Math.floor(clock / 60) % 60, second: clock % 60 };
}

export function secondsFromCivil({ year, month, day, hour, minute, second }: CivilTime): number {
  return daysFromCivil(year, month, day) * DAY + hour * 3600 + minute * 60 + second;
}

/** 0 is Sunday. */
export function weekdayOf(days: number): number {
  return (((days + 4) % 7) + 7) % 7;
}

export function daysInMonth(year: number, month: number): number {
  return daysFromCivil(year, month + 1, 1) - daysFromCivil(year, month, 1);
}

export function isLeapYear(year: number): boolean {
  return daysInMonth(year, 2) === 29;
}
