import type { Bytes } from "../../../base/bytes.ts";
import {
  type CivilTime,
  civilFromDays,
  civilFromSeconds,
  daysFromCivil,
  MONTH_NAMES,
  WEEKDAY_NAMES,
} from "../../../format/calendar.ts";
import { COMPOSITES } from "../../../format/strftime.ts";
import type { Zone } from "../../../format/zone.ts";

/** The least and the greatest value of each directive that reads a number. */
// biome-ignore format: a table
const RANGES: Readonly<Record<string, readonly [number, number]>> = {
  C: [0, 99], d: [1, 31], g: [0, 99], G: [0, 9999], H: [0, 23], I: [1, 12], j: [1, 366], m: [1, 12], M: [0, 59],
  S: [0, 61], u: [1, 7], U: [0, 53], V: [0, 53], w: [0, 6], W: [0, 53], y: [0, 99], Y: [0, 9999],
};
const SYNONYMS: Readonly<Record<string, string>> = { A: "a", B: "b", h: "b", e: "d", k: "H", l: "I", P: "p", t: "n" };
const NAMES: Readonly<Record<string, readonly string[]>> = { a: WEEKDAY_NAMES, b: MONTH_NAMES, p: ["AM", "PM"] };
const PATTERNS: Readonly<Record<string, RegExp>> = {
  n: /^\s*/,
  s: /^\d{1,15}/,
  z: /^\s*(?:Z|[-+]\d\d(?::?[0-5]\d)?)/,
  Z: /^\s*\S*/,
  "%": /^%/,
};

/** glibc's strptime. What the text leaves out is taken from `base`. */
export function strptime(
  text: Bytes,
  format: Bytes,
  base: CivilTime,
  zone: Zone,
): { time: CivilTime; length: number } | undefined {
  const values: Record<string, number | undefined> = {};
  const plain = format.replace(/%[-_0^#]*\d*[EO]?(.)/gs, (_, letter: string) => COMPOSITES[letter] ?? `%${letter}`);
  let at = 0;
  for (const [part, letter] of plain.matchAll(/%(.)|./gs)) {
    const directive = /\s/.test(part) ? "n" : (SYNONYMS[letter] ?? letter);
    const found = directive ? readDirective(directive, text.slice(at)) : text[at] === part && [1];
    if (!found) return undefined;
    at += found[0];
    values[directive] = found[1];
  }
  return { time: assemble(values, base, zone), length: at };
}

/** Gives the length that was read, and its value. */
function readDirective(letter: string, text: Bytes): [number, number] | undefined {
  if (letter in NAMES) {
    for (const [index, name] of NAMES[letter].entries()) {
      const starts = (form: string): boolean => text.slice(0, form.length).toLowerCase() === form.toLowerCase();
      const form = [name, name.slice(0, 3)].find(starts);
      if (form) return [form.length, index + 1];
    }
    return undefined;
  }
  if (letter in RANGES) {
    const [least, greatest] = RANGES[letter];
    const [, spaces, digits = ""] = /^(\s*)(\d+)/.exec(text) ?? [];
    let length = 1;
    while (
      length < Math.min(digits.length, String(greatest).length) &&
      Number(digits.slice(0, length)) * 10 <= greatest
    )
      length++;
    const value = Number.parseInt(digits.slice(0, length), 10);
    return value >= least && value <= greatest ? [spaces.length + length, value] : undefined;
  }
  const match = PATTERNS[letter]?.exec(text)?.[0];
  return match === undefined ? undefined : [match.length, Number(match)];
}

function assemble(values: Record<string, number | undefined>, base: CivilTime, zone: Zone): CivilTime {
  const { s, Y, y, C, m, b, d, j, H, I, p, M, S } = values;
  if (s !== undefined) return civilFromSeconds(s + zone(s).offset);
  const century = C ?? (y === undefined ? undefined : y < 69 ? 20 : 19);
  const year = Y ?? (century === undefined ? base.year : century * 100 + (y ?? 0));
  const date = j === undefined ? base : civilFromDays(daysFromCivil(year, 1, j));
  const hour = I === undefined ? (H ?? base.hour) : (I % 12) + (p === 2 ? 12 : 0);
  return {
    year,
    month: m ?? b ?? date.month,
    day: d ?? date.day,
    hour,
    minute: M ?? base.minute,
    second: S ?? base.second,
  };
}
