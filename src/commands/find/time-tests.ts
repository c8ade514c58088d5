import { Failure } from "../../kernel/unwind.ts";
import { parseTime, type TimeField } from "../attributes/times.ts";
import { quoteValue } from "../shared/options.ts";
import { DAY_MS, type Primary, type Words } from "./search.ts";
import { onStat } from "./tests.ts";

const TIME_FIELDS: Readonly<Record<string, TimeField>> = { a: "atimeMs", c: "ctimeMs", m: "mtimeMs" };

const MINUTE_MS = 60_000;

export const TIME_TESTS: Readonly<Record<string, Primary>> = {
  ...Object.fromEntries(
    Object.entries(TIME_FIELDS).flatMap(([letter, field]) => [
      [`${letter}time`, daysTest(field)],
      [`${letter}min`, minutesTest(field)],
      ...["a", "c", "m", "t"].map((other) => [`newer${letter}${other}`, newerTest(field, TIME_FIELDS[other])]),
    ]),
  ),
  newer: newerTest("mtimeMs", "mtimeMs"),
  anewer: newerTest("atimeMs", "mtimeMs"),
  cnewer: newerTest("ctimeMs", "mtimeMs"),
  used(words) {
    const { sign, amount } = readAge(words);
    return onStat(
      ({ atimeMs, ctimeMs }) => atimeMs >= ctimeMs && isAbout(atimeMs - ctimeMs, sign, amount * DAY_MS, DAY_MS),
    );
  },
};

function readAge(words: Words): { sign: string; amount: number } {
  const text = words.take();
  const [, sign, number] = /^([-+]?) *([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)$/.exec(text) ?? [];
  if (number === undefined) throw words.invalid(text);
  return { sign, amount: Number(number) };
}

/** Without a sign, an age matches in the unit that leads up to the limit. */
function isAbout(age: number, sign: string, limit: number, unit: number): boolean {
  return sign === "+" ? age > limit : age < limit && (sign === "-" || age >= limit - unit);
}

/** Days are rounded down: `+1` means at least two days ago. */
function daysTest(field: TimeField): Primary {
  return (words, { originMs }) => {
    const { sign, amount } = readAge(words);
    const limit = amount * DAY_MS + (sign === "-" ? 1000 : DAY_MS);
    return onStat((stat) => isAbout(originMs - stat[field], sign, limit, DAY_MS));
  };
}

function minutesTest(field: TimeField): Primary {
  return (words, { originMs }) => {
    const { sign, amount } = readAge(words);
    return onStat((stat) => isAbout(originMs - stat[field], sign, amount * MINUTE_MS, MINUTE_MS));
  };
}

/** Without `referenceField`, the argument is a date in place of a file. */
function newerTest(field: TimeField, referenceField: TimeField | undefined): Primary {
  return async (words, search) => {
    const text = words.take();
    const limit = referenceField ? (await search.statReference(text))[referenceField] : parseTime(search.process, text);
    if (limit === undefined)
      throw new Failure(`I cannot figure out how to interpret ${quoteValue(text)} as a date or time`);
    return onStat((stat) => stat[field] > limit);
  };
}
