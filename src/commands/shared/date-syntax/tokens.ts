import type { Bytes } from "../../../base/bytes.ts";
import { MONTH_NAMES, WEEKDAY_NAMES } from "../../../format/calendar.ts";

export type Unit = "year" | "month" | "day" | "second";

/**
 * A piece of a date. Its kind is one character, so that the grammar can be written as patterns over kinds:
 * `u` unsigned integer, `s` signed integer, `f` number with a fraction, `M` month, `W` weekday, `O` ordinal,
 * `U` unit, `S` tomorrow and its kin, `A` ago or hence, `P` am or pm, `Z` zone, `L` the local zone's own name,
 * `D` the word DST, `T` the letter T, `?` an unknown word, and punctuation as itself.
 */
export interface Token {
  readonly kind: string;
  readonly value: number;
  readonly unit?: Unit;
  /** Of a number: its digits before the point, its sign, and its fraction. */
  readonly digits?: number;
  readonly negative?: boolean;
  readonly nanoseconds?: number;
}

const UNITS: readonly (readonly [string, Unit, number])[] = [
  ["year", "year", 1],
  ["month", "month", 1],
  ["fortnight", "day", 14],
  ["week", "day", 7],
  ["day", "day", 1],
  ["hour", "second", 3600],
  ["minute", "second", 60],
  ["min", "second", 60],
  ["second", "second", 1],
  ["sec", "second", 1],
];

// "second" is a unit, and so no ordinal.
const ORDINALS = "last this first - third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split(" ");

// biome-ignore format: a table
const ZONE_HOURS = {
  gmt: 0, ut: 0, utc: 0, z: 0, wet: 0, west: 1, bst: 1, art: -3, brt: -3, brst: -2, nst: -3.5, ndt: -2.5,
  ast: -4, adt: -3, clt: -4, clst: -3, est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7,
  akst: -9, akdt: -8, hst: -10, hast: -10, hadt: -9, sst: -12, wat: 1, cet: 1, cest: 2, met: 1, mez: 1, mest: 2,
  mesz: 2, eet: 2, eest: 3, cat: 2, sast: 2, eat: 3, msk: 3, msd: 4, ist: 5.5, sgt: 8, kst: 9, jst: 9, gst: 10,
  nzst: 12, nzdt: 13,
};

type Entry = [string, Token];

const named = (kind: string, values: Record<string, number>, scale = 1): Entry[] =>
  Object.entries(values).map(([word, value]) => [word, { kind, value: value * scale }]);

const calendarWords = (kind: string, names: readonly string[], first: number): Entry[] =>
  names.flatMap((name, index) =>
    [name, name.slice(0, 3)].map((word): Entry => [word.toLowerCase(), { kind, value: first + index }]),
  );

const militaryZones = (letters: string, step: number): Entry[] =>
  [...letters].map((letter, index) => [letter, { kind: letter === "t" ? "T" : "Z", value: (index + 1) * step }]);

const WORDS: ReadonlyMap<string, Token> = new Map([
  ...calendarWords("M", MONTH_NAMES, 1),
  ...calendarWords("W", WEEKDAY_NAMES, 0),
  ...named("M", { sept: 9 }),
  ...named("W", { tues: 2, wednes: 3, thur: 4, thurs: 4 }),
  ...named("P", { am: 0, pm: 12 }),
  ...named("S", { tomorrow: 1, yesterday: -1, today: 0, now: 0 }),
  ...named("A", { ago: -1, hence: 1 }),
  ...named("O", { next: 1 }),
  ...named("D", { dst: 3600 }),
  ...named("Z", ZONE_HOURS, 3600),
  ...militaryZones("abcdefghiklm", 3600),
  ...militaryZones("nopqrstuvwxy", -3600),
  ...ORDINALS.map((word, index): Entry => [word, { kind: "O", value: index - 1 }]),
  ...UNITS.flatMap(([word, unit, value]) =>
    [word, `${word}s`].map((form): Entry => [form, { kind: "U", value, unit }]),
  ),
]);

const TOKEN = /(?:([-+])[ \t-\r]*)?(\d+)(?:[.,](\d+))?|([a-z][a-z.]*)|[^-+ \t-\r]/g;

/** `localZones` gives the offset of each name that the local zone goes by, in lower case. */
export function tokenize(text: Bytes, localZones: ReadonlyMap<string, number>): Token[] {
  return [...withoutComments(text).toLowerCase().matchAll(TOKEN)].map(([whole, sign, digits, fraction, word]) => {
    if (word) {
      const bare = word.replaceAll(".", "");
      const local = /^(?:gmt|utc?)$/.test(bare) ? undefined : localZones.get(bare);
      return local === undefined ? (WORDS.get(bare) ?? { kind: "?", value: 0 }) : { kind: "L", value: local };
    }
    if (!digits) return { kind: whole, value: 0 };
    const negative = sign === "-";
    const direction = negative ? -1 : 1;
    return {
      kind: fraction ? "f" : sign ? "s" : "u",
      value: direction * Number(digits),
      digits: digits.length,
      negative,
      nanoseconds: direction * Number((fraction ?? "").slice(0, 9).padEnd(9, "0")),
    };
  });
}

function withoutComments(text: Bytes): Bytes {
  let depth = 0;
  return text.replace(/[()]|[^()]+/g, (part) => {
    if (part === "(") depth++;
    else if (depth === 0) return part;
    else if (part === ")") depth--;
    return " ";
  });
}
