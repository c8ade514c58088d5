import type { Bytes } from "../../kernel/bytes.ts";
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
  const parts: GlobPart[] = [];
  const lastBracket = pattern.lastIndexOf("]");
  const lastParenthesis = options.extglob ? pattern.lastIndexOf(")") : -1;
  let text = "";
  for (let at = 0; at < pattern.length; ) {
    const char = pattern[at];
    let found: [GlobPart, number] | undefined;
    if (at < lastParenthesis && pattern[at + 1] === "(" && "?*+@!".includes(char)) {
      found = readGroup(pattern, at, options);
    }
    if (char === "*" || char === "?") found ??= [char === "*" ? STAR : ANY, at + 1];
    else if (char === "[" && at < lastBracket) found = readBracket(pattern, at, options);
    if (!found) {
      if (char === "\\" && at + 1 < pattern.length) at++;
      text += pattern[at++];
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

function readGroup(pattern: Bytes, start: number, options: GlobOptions): [GlobPart, number] | undefined {
  const sources: Bytes[] = [];
  let from = start + 2;
  for (let at = from, depth = 0; at < pattern.length; at++) {
    const char = pattern[at];
    if (char === "\\") at++;
    else if (char === "[") at = (readBracket(pattern, at, options)?.[1] ?? at + 1) - 1;
    else if (char === "(") depth++;
    else if (char === ")" && depth > 0) depth--;
    else if (char === ")" || (char === "|" && depth === 0)) {
      sources.push(pattern.slice(from, at));
      from = at + 1;
      if (char === "|") continue;
      const branches = sources.map((source) => parseGlob(source, options));
      return [{ kind: "group", operator: pattern[start], branches }, from];
    }
  }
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
