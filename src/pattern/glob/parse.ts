import type { Bytes } from "../../base/bytes.ts";
import { CharSet, NO_CHAR, namedClass } from "../char-set.ts";
import { codeAt, widthOf } from "../chars.ts";

export interface GlobOptions {
  /** `?(…)`, `*(…)`, `+(…)`, `@(…)` and `!(…)`. */
  readonly extglob?: boolean;
  readonly ignoreCase?: boolean;
  /** Only a slash matches a slash. */
  readonly pathname?: boolean;
  /** Only a period matches a period at the start, or with `pathname` after a slash. */
  readonly period?: boolean;
}

export type GlobPart =
  | { readonly kind: "text"; readonly text: Bytes }
  | { readonly kind: "star" }
  | { readonly kind: "set"; readonly set: CharSet; readonly negated: boolean }
  | { readonly kind: "group"; readonly operator: string; readonly branches: GlobPart[][] };

const STAR: GlobPart = { kind: "star" };
const ANY: GlobPart = { kind: "set", set: NO_CHAR, negated: true };

/** No glob is malformed: a bracket or a group that is not closed stands for itself. */
export function parseGlob(pattern: Bytes, options: GlobOptions): GlobPart[] {
  const lastBracket = pattern.lastIndexOf("]");
  const groups = options.extglob && pattern.includes("(") ? findGroups(pattern, lastBracket, options) : undefined;
  return parseRange({ pattern, options, lastBracket, groups }, 0, pattern.length);
}

interface Source {
  readonly pattern: Bytes;
  readonly options: GlobOptions;
  readonly lastBracket: number;
  /** For each `(` that is closed, where each of its branches ends. */
  readonly groups: ReadonlyMap<number, readonly number[]> | undefined;
}

function parseRange(source: Source, start: number, end: number): GlobPart[] {
  const { pattern, options, lastBracket, groups } = source;
  const parts: GlobPart[] = [];
  let text = "";
  for (let at = start; at < end; ) {
    const char = pattern[at];
    const ends = groups?.get(at + 1);
    let found = ends && "?*+@!".includes(char) ? readGroup(source, at, ends) : undefined;
    if (char === "*" || char === "?") found ??= [char === "*" ? STAR : ANY, at + 1];
    else if (char === "[" && at < lastBracket) found = readBracket(pattern, at, options);
    if (!found) {
      if (char === "\\" && at + 1 < end) at++;
      const next = Math.min(end, nextSpecial(pattern, at + 1));
      text += pattern.slice(at, next);
      at = next;
      continue;
    }
    if (text !== "") parts.push({ kind: "text", text });
    text = "";
    if (found[0] !== STAR || parts.at(-1) !== STAR) parts.push(found[0]);
    at = found[1];
  }
  if (text !== "") parts.push({ kind: "text", text });
  return parts;
}

/** Every part of a pattern but text starts at one of these, and every branch ends at one. */
function nextSpecial(pattern: Bytes, from: number): number {
  const distance = pattern.slice(from).search(/[\\*?[+@!|)]/);
  return distance < 0 ? pattern.length : from + distance;
}

/** In one pass, since a search for the end of each group would take time as the square of their depth. */
function findGroups(pattern: Bytes, lastBracket: number, options: GlobOptions): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  const open: { start: number; ends: number[] }[] = [];
  for (let at = 0; at < pattern.length; at++) {
    const char = pattern[at];
    if (char === "\\") at++;
    else if (char === "[" && at < lastBracket) at = (readBracket(pattern, at, options)?.[1] ?? at + 1) - 1;
    else if (char === "(") open.push({ start: at, ends: [] });
    else if (char === "|") open.at(-1)?.ends.push(at);
    else if (char === ")") {
      const group = open.pop();
      if (group) groups.set(group.start, [...group.ends, at]);
    }
  }
  return groups;
}

function readGroup(source: Source, start: number, ends: readonly number[]): [GlobPart, number] {
  const branches = ends.map((end, index) => parseRange(source, index > 0 ? ends[index - 1] + 1 : start + 2, end));
  return [{ kind: "group", operator: source.pattern[start], branches }, ends[ends.length - 1] + 1];
}

function readBracket(pattern: Bytes, start: number, options: GlobOptions): [GlobPart, number] | undefined {
  const negated = pattern[start + 1] === "!" || pattern[start + 1] === "^";
  const first = start + (negated ? 2 : 1);
  let at = first;
  const readChar = (): number => {
    const symbol = pattern[at] === "[" && /^\[([.=])(.[\x80-\xbf]*)\1\]/s.exec(pattern.slice(at, at + 8));
    if (!symbol && pattern[at] === "\\" && at + 1 < pattern.length) at++;
    const code = symbol ? codeAt(symbol[2], 0) : codeAt(pattern, at);
    at += symbol ? symbol[0].length : widthOf(code);
    return code;
  };
  let set = NO_CHAR;
  while (at < pattern.length) {
    if (pattern[at] === "]" && at > first) return [{ kind: "set", set, negated }, at + 1];
    const name = pattern[at] === "[" && /^\[:(\w*):\]/.exec(pattern.slice(at, at + 32));
    if (name) {
      set = set.union(namedClass(name[1]) ?? NO_CHAR);
      at += name[0].length;
      continue;
    }
    const low = readChar();
    let high = low;
    if (pattern[at] === "-" && at + 1 < pattern.length && pattern[at + 1] !== "]") {
      at++;
      high = readChar();
    }
    if (low <= high) set = set.union(options.ignoreCase ? CharSet.foldedRange(low, high) : CharSet.range(low, high));
  }
}
