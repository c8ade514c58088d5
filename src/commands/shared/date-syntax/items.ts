import type { Token, Unit } from "./tokens.ts";

/** What the items of a date string say, taken together. */
export interface Items {
  date?: { year?: Token | undefined; month: number; day: number };
  time?: { hour: number; minute: number; second: number; nanoseconds: number };
  weekday?: { day: number; ordinal: number };
  /** Seconds east of UTC. */
  zone?: number;
  relative?: Record<Unit | "nanoseconds", number>;
}

/** Takes the tokens that its pattern matched, and gives false if they make no sense. */
type Action = (items: Items, tokens: readonly Token[], kinds: string) => boolean;

const CLOCK = "u(?::u(?::[uf])?)?";
const OFFSET = "s(?::u)?";
const NO_TOKEN: Token = { kind: "", value: 0 };

const rule = (pattern: string, action: Action): [RegExp, Action] => [new RegExp(pattern, "y"), action];

/** The first rule that fits is taken. The patterns are over the kinds of the tokens. */
const GRAMMAR = [
  rule(
    `ussT(?:u${OFFSET}|u:u(?::[uf])?(?:${OFFSET})?)`,
    (items, tokens, kinds) => isoDate(items, tokens) && time(items, tokens.slice(4), kinds.slice(4)),
  ),
  rule("ussT", () => false),
  rule("uss", isoDate),
  rule("u/u/u", (items, [a, , b, , c]) =>
    (a.digits ?? 0) >= 4 ? date(items, b.value, c.value, a) : date(items, a.value, b.value, c),
  ),
  rule("u/u", (items, [month, , day]) => date(items, month.value, day.value)),
  rule("uM[su]?", (items, [day, month, year]) => date(items, month.value, day.value, year)),
  rule("Mss", (items, [month, day, year]) => date(items, month.value, -day.value, year)),
  rule("Mu(?:,u)?", (items, [month, day, , year]) => date(items, month.value, day.value, year)),
  rule("[usfO]?UA?", relative),
  rule("S", (items, [{ value }]) => shift(items, "day", value)),
  rule("usU", (items, [number, ...rest]) => bareNumber(items, number) && relative(items, rest, "sU")),
  rule(`${CLOCK}(?:P|${OFFSET})|u:u(?::[uf])?`, time),
  rule("[uO]W", (items, [ordinal, day]) => once(items, "weekday", { day: day.value, ordinal: ordinal.value })),
  rule("W,?", (items, [day]) => once(items, "weekday", { day: day.value, ordinal: 0 })),
  rule("[ZT]sU", (items, [zone, ...rest]) => once(items, "zone", zone.value) && relative(items, rest, "sU")),
  rule(`Z${OFFSET}`, (items, [zone, ...rest]) => offset(items, rest, zone.value)),
  rule("[ZL]D?|T", (items, [zone, summer = NO_TOKEN]) => once(items, "zone", zone.value + summer.value)),
  rule("u", (items, [number]) => bareNumber(items, number)),
];

export function readItems(tokens: readonly Token[]): Items | undefined {
  const kinds = tokens.map(({ kind }) => kind).join("");
  const items: Items = {};
  for (let at = 0; at < kinds.length; ) {
    const found = GRAMMAR.find(([pattern]) => {
      pattern.lastIndex = at;
      return pattern.test(kinds);
    });
    if (!found) return undefined;
    const [{ lastIndex: end }, action] = found;
    if (!action(items, tokens.slice(at, end), kinds.slice(at, end))) return undefined;
    at = end;
  }
  return items;
}

function once<Key extends keyof Items>(items: Items, key: Key, value: Items[Key]): boolean {
  if (key in items) return false;
  items[key] = value;
  return true;
}

function date(items: Items, month: number, day: number, year?: Token): boolean {
  return once(items, "date", { year, month, day });
}

function isoDate(items: Items, [year, month, day]: readonly Token[]): boolean {
  return date(items, -month.value, -day.value, year);
}

function time(items: Items, tokens: readonly Token[], kinds: string): boolean {
  const end = kinds.search(/[Ps]|$/);
  const [{ value }, , minute = NO_TOKEN, , second = NO_TOKEN] = tokens.slice(0, end);
  const twelveHour = kinds[end] === "P";
  if (twelveHour && (value < 1 || value > 12)) return false;
  if (kinds[end] === "s" && !offset(items, tokens.slice(end), 0)) return false;
  const hour = twelveHour ? (value % 12) + tokens[end].value : value;
  return once(items, "time", {
    hour,
    minute: minute.value,
    second: second.value,
    nanoseconds: second.nanoseconds ?? 0,
  });
}

/** `+5`, `+0530` or `+05:30` */
function offset(items: Items, [{ value, digits = 0, negative }, , extra]: readonly Token[], base: number): boolean {
  const size = Math.abs(value);
  const minutes = extra || digits <= 2 ? size * 60 + (extra?.value ?? 0) : Math.floor(size / 100) * 60 + (size % 100);
  return minutes <= 24 * 60 && once(items, "zone", base + (negative ? -60 : 60) * minutes);
}

function relative(items: Items, tokens: readonly Token[], kinds: string): boolean {
  const at = kinds.indexOf("U");
  const { unit = "second", value: size } = tokens[at];
  if (kinds[0] === "f" && (unit !== "second" || size !== 1)) return false;
  const direction = tokens[at + 1]?.value ?? 1;
  const { value, nanoseconds = 0 } = at > 0 ? tokens[0] : { value: 1 };
  return shift(items, unit, direction * value * size) && shift(items, "nanoseconds", direction * nanoseconds);
}

function shift(items: Items, unit: Unit | "nanoseconds", amount: number): true {
  items.relative ??= { year: 0, month: 0, day: 0, second: 0, nanoseconds: 0 };
  items.relative[unit] += amount;
  return true;
}

/** A number by itself is a year, a YYYYMMDD date or an HHMM time, by its length and what came before. */
function bareNumber(items: Items, number: Token): boolean {
  const { value, digits = 0 } = number;
  if (items.date && !items.date.year && !items.relative && (items.time || digits > 2)) {
    items.date.year = number;
    return true;
  }
  const hundreds = Math.floor(value / 100);
  if (digits > 4) {
    return date(items, hundreds % 100, value % 100, {
      ...number,
      value: Math.floor(value / 10000),
      digits: digits - 4,
    });
  }
  const [hour, minute] = digits <= 2 ? [value, 0] : [hundreds, value % 100];
  return once(items, "time", { hour, minute, second: 0, nanoseconds: 0 });
}
