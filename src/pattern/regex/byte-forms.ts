import type { Bytes } from "../../base/bytes.ts";
import { PatternCache } from "../cache.ts";
import { CharSet } from "../char-set.ts";
import { codeAt, codeOfByte } from "../chars.ts";

// Sets of characters as RegExp source that matches their bytes, so that no subject has to be decoded.

/** The members of a set: a class of those that are one byte long, and a choice of the others, which may be empty. */
export interface ByteForm {
  readonly single: string;
  readonly multiple: string;
}

export type Alphabet = (set: CharSet) => ByteForm;

type Range = readonly [low: number, high: number];

const NEXT = "[\\x80-\\xbf]";
/** The characters of two, three and four bytes, and the first byte of each length. */
const LENGTHS = [
  { lead: 0xc0, ranges: [[0x80, 0x7ff]] },
  {
    lead: 0xe0,
    ranges: [
      [0x800, 0xd7ff],
      [0xe000, 0xffff],
    ],
  },
  { lead: 0xf0, ranges: [[0x10000, 0x10ffff]] },
] as const;
const [TWO, THREE, FOUR] = LENGTHS.map(({ ranges }) => spellRanges(ranges));

/** Holds except between the bytes of one character. */
export const BETWEEN_CHARACTERS = `(?<!(?=${TWO}|${THREE}|${FOUR})[^]|(?=${THREE}|${FOUR})[^]{2}|(?=${FOUR})[^]{3})`;

/** For subjects that are ASCII. */
export const ASCII_ALPHABET: Alphabet = (set) => ({ single: classOf(asciiMembers(set)), multiple: "" });

const highBytes = new PatternCache((wide) => strayBytes(new CharSet(0n, wide)));

/** For the C locale. */
export const BYTE_ALPHABET: Alphabet = (set) => ({
  single: classOf([...asciiMembers(set), ...highBytes.get(set.wide)]),
  multiple: "",
});

const pageMembers = new PatternCache(() => new Map<Bytes, Range[]>());

const multibyteForms = new PatternCache((key) => {
  const [wide, ...pages] = key.split("\n");
  const set = new CharSet(0n, wide);
  const known = pageMembers.get(wide);
  for (const page of pages) if (!known.has(page)) known.set(page, membersInPage(set, page));
  const ranges = hasProperty(set) ? pages.flatMap((page) => known.get(page) ?? []) : listedMembers(set);
  const strays = strayBytes(set);
  const stray = strays.length > 0 ? `(?!${TWO}|${THREE}|${FOUR})${BETWEEN_CHARACTERS}${classOf(strays)}` : "";
  return [spellRanges(ranges), stray].filter(Boolean).join("|");
});

/**
 * For UTF-8. A Unicode property such as "letter" has too many ranges to write out, so it covers only `pages`.
 * A page is the characters that share their first byte, or their first two if they have four.
 */
export function utf8Alphabet(pages: readonly Bytes[]): Alphabet {
  return (set) => ({
    single: classOf(asciiMembers(set)),
    multiple: set.wide && multibyteForms.get(hasProperty(set) ? [set.wide, ...pages].join("\n") : set.wide),
  });
}

export function hasProperty({ wide }: CharSet): boolean {
  return /\\p/i.test(wide);
}

/** Finds the characters that lie outside `pages`, and gives their pages. */
export function otherPages(pages: readonly Bytes[]): RegExp {
  const others = (prefix: Bytes, low: number, high: number): string =>
    classOf(bytesFrom(low, high).filter((byte) => !pages.includes(prefix + String.fromCharCode(byte))));
  const long = bytesFrom(0xf0, 0xf4).map((lead) => {
    const second = others(String.fromCharCode(lead), lead === 0xf0 ? 0x90 : 0x80, lead === 0xf4 ? 0x8f : 0xbf);
    return hex(lead) + second;
  });
  return new RegExp(`(?:${[others("", 0xc2, 0xef), ...long].join("|")})(?=${NEXT})`, "g");
}

function membersInPage(set: CharSet, page: Bytes): Range[] {
  const first = codeAt(`${page}${page === "\xe0" ? "\xa0" : "\x80"}\x80\x80`, 0);
  const size = page < "\xe0" ? 0x40 : page === "\xe0" || page === "\xed" ? 0x800 : 0x1000;
  const text = String.fromCodePoint(...Array.from({ length: size }, (_, index) => first + index));
  const units = text.length / size;
  return Array.from(text.matchAll(new RegExp(`[${set.wide}]+`, "gv")), ({ 0: run, index }) => [
    first + index / units,
    first + (index + run.length) / units - 1,
  ]);
}

/** Without a property, membership can change only at a code point that the set names. */
function listedMembers(set: CharSet): Range[] {
  const named = Array.from(set.wide.matchAll(/\\[ux]\{?([\da-f]+)/g), ([, digits]) => Number.parseInt(digits, 16));
  const cuts = [...new Set([0x80, 0x110000, ...named, ...named.map((code) => code + 1)])].sort((a, b) => a - b);
  const ranges: [number, number][] = [];
  for (const [index, low] of cuts.entries()) {
    if (low < 0x80 || low > 0x10ffff || !set.has(low)) continue;
    const start = ranges.at(-1)?.[1] === low - 1 ? (ranges.pop()?.[0] ?? low) : low;
    ranges.push([start, cuts[index + 1] - 1]);
  }
  return ranges;
}

/** The members that are bytes past ASCII, and no part of a character. */
function strayBytes(set: CharSet): number[] {
  return bytesFrom(0x80, 0xff).filter((byte) => set.has(codeOfByte(byte)));
}

function spellRanges(ranges: readonly Range[]): string {
  return LENGTHS.flatMap(({ lead, ranges: valid }, index) => {
    const inside = valid.flatMap((limits) => clip(ranges, limits));
    return spellBlock(inside, 0, lead, index + 1);
  }).join("|");
}

/** Each value of one byte stands for a block of code points, which the `following` bytes divide further. */
function spellBlock(ranges: readonly Range[], base: number, firstByte: number, following: number): string[] {
  if (ranges.length === 0) return [];
  const size = 64 ** following;
  const bytesByTail = new Map<string, number[]>();
  for (let index = 0; index < 64; index++) {
    const low = base + index * size;
    const inside = clip(ranges, [low, low + size - 1]);
    if (inside.length === 0) continue;
    const isFull = inside[0][1] - inside[0][0] === size - 1;
    const tail = isFull ? NEXT.repeat(following) : `(?:${spellBlock(inside, low, 0x80, following - 1).join("|")})`;
    bytesByTail.set(tail, [...(bytesByTail.get(tail) ?? []), firstByte + index]);
  }
  return Array.from(bytesByTail, ([tail, bytes]) => classOf(bytes) + tail);
}

function clip(ranges: readonly Range[], [low, high]: Range): Range[] {
  return ranges
    .filter((range) => range[0] <= high && range[1] >= low)
    .map((range) => [Math.max(range[0], low), Math.min(range[1], high)]);
}

function asciiMembers({ table }: CharSet): number[] {
  const members: number[] = [];
  for (let code = table.indexOf(1); code >= 0; code = table.indexOf(1, code + 1)) members.push(code);
  return members;
}

function bytesFrom(low: number, high: number): number[] {
  return Array.from({ length: high - low + 1 }, (_, index) => low + index);
}

/** `bytes` are in rising order. */
function classOf(bytes: readonly number[]): string {
  let members = "";
  for (let first = 0, last = 0; first < bytes.length; first = ++last) {
    while (bytes[last + 1] === bytes[last] + 1) last++;
    members += first === last ? hex(bytes[first]) : `${hex(bytes[first])}-${hex(bytes[last])}`;
  }
  return `[${members}]`;
}

export function hex(byte: number): string {
  return `\\x${byte.toString(16).padStart(2, "0")}`;
}
