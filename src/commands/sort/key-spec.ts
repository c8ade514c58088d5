import type { Bytes } from "../../base/bytes.ts";
import { Failure } from "../../kernel/unwind.ts";
import { quoteValue } from "../shared/options.ts";

export const SORT_FAILURE = 2;

/** One `-k`. Fields count from 0. */
export interface KeySpec {
  readonly startField: number;
  /** Bytes to skip in the first field. */
  readonly startOffset: number;
  readonly startSkipsBlanks: boolean;
  /** Undefined for the end of the line. */
  readonly endField: number | undefined;
  /** Bytes to take of the last field; 0 for all. */
  readonly endLength: number;
  readonly endSkipsBlanks: boolean;
  /** The letters of its ordering options, such as `nr`. */
  readonly letters: string;
}

/** The keys to sort by: none where whole lines are simply compared. `global` is for keys with no letters of their own. */
export function parseKeys(specs: readonly Bytes[], global: string): KeySpec[] {
  if (specs.length === 0 && /^r*$/.test(global)) return [];
  return (specs.length > 0 ? specs : ["1"]).map((spec) => parseKey(spec, global));
}

function parseKey(spec: Bytes, global: string): KeySpec {
  let rest = spec;
  const take = (pattern: RegExp): string => {
    const text = pattern.exec(rest)?.[0] ?? "";
    rest = rest.slice(text.length);
    return text;
  };
  const invalid = (reason: string): Failure =>
    new Failure(`${reason}: invalid field specification ${quoteValue(spec)}`, SORT_FAILURE);
  const count = (place: string): number => {
    const digits = take(/^\+?\d+/);
    if (digits !== "") return Math.min(Number(digits), 2 ** 30 - 1);
    throw new Failure(`invalid number ${place}: invalid count at start of ${quoteValue(rest)}`, SORT_FAILURE);
  };
  const position = (place: string): { field: number; byte: number | undefined; letters: string } => {
    const field = count(place) - 1;
    if (field < 0) throw invalid("field number is zero");
    return { field, byte: take(/^\./) ? count("after '.'") : undefined, letters: take(/^[bdfghiMnRrV]*/) };
  };

  const start = position("at field start");
  if (start.byte === 0) throw invalid("character offset is zero");
  const end = take(/^,/) ? position("after ','") : undefined;
  if (rest !== "") throw invalid("stray character in field spec");
  const own = start.letters + (end?.letters ?? "");
  checkCompatible(own || global);
  return {
    startField: start.field,
    startOffset: (start.byte ?? 1) - 1,
    startSkipsBlanks: (own ? start.letters : global).includes("b"),
    endField: end?.field,
    endLength: end?.byte ?? 0,
    endSkipsBlanks: (own ? (end?.letters ?? "") : global).includes("b"),
    letters: own || global,
  };
}

function checkCompatible(letters: string): void {
  if ([/n/, /g/, /h/, /M/, /[VRdi]/].filter((kind) => kind.test(letters)).length <= 1) return;
  const shown = [..."dfghiMnRV"].filter((letter) => letters.includes(letter)).join("");
  throw new Failure(`options '-${shown.replace(/(?<=d.*)i/, "")}' are incompatible`, SORT_FAILURE);
}

/** Turns `+1 -2`, which counts from 0, into `-k 2,2`. */
export function rewriteTraditional(args: readonly Bytes[]): readonly Bytes[] {
  const result: Bytes[] = [];
  for (let i = 0; i < args.length; i++) {
    if (args[i] === "--") return result.concat(args.slice(i));
    const start = /^\+(\d+)(?:\.(\d+))?([a-zA-Z]*)$/.exec(args[i]);
    if (!start || /^-[a-z]*[koSTt]$/.test(args[i - 1] ?? "")) {
      result.push(args[i]);
      continue;
    }
    let key = `-k${Number(start[1]) + 1}.${Number(start[2] ?? 0) + 1}${start[3]}`;
    const end = /^-(\d+)(?:\.(\d+))?([a-zA-Z]*)$/.exec(args[i + 1] ?? "");
    if (end) {
      key += `,${Number(end[2]) ? `${Number(end[1]) + 1}.${end[2]}` : Math.max(1, Number(end[1]))}${end[3]}`;
      i++;
    }
    result.push(key);
  }
  return result;
}
