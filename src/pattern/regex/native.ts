import { type Bytes, isAscii } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { CharSet } from "../char-set.ts";
import { type Encoding, UTF8 } from "../chars.ts";
import { analyse, atEachPosition, type Cost, firstIsLongest, isAnchored, type Shape } from "./analyse.ts";
import { type Alphabet, ASCII_ALPHABET, BYTE_ALPHABET, hasProperty, otherPages, utf8Alphabet } from "./byte-forms.ts";
import type { Match } from "./match.ts";
import { skipOfRuns, translate } from "./translate.ts";
import { childrenOf, contains, lengthRange, type Node, type Span, sequence } from "./tree.ts";

/** V8 cannot be interrupted, so it only gets searches that take at most this many steps. */
export const MOST_NATIVE_STEPS = 12_000_000;
const STEPS_PER_WORK = 4096;
/** Where ASCII has one class to test, UTF-8 has a choice of byte sequences. */
const STEPS_PER_UTF8_CHOICE = 2;
/** For each character of the source. */
const STEPS_TO_COMPILE = 256;
// Writing and compiling a RegExp cannot pause either. Past these sizes the work goes to the matcher that can.
const LONGEST_WIDE_SUBJECT = 1 << 20;
const LONGEST_SETS = 8000;
const LONGEST_SOURCE = 30_000;
const MOST_PROPERTY_PAGES = 96;

/** Gives the result of a search, once its steps have been counted. */
export function afterTick<T>(process: Process, steps: number, result: T): Maybe<T> {
  const turn = process.tick(0.25 + steps / STEPS_PER_WORK);
  return turn ? after(turn, result) : result;
}

async function after<T>(turn: Promise<void>, result: T): Promise<T> {
  await turn;
  return result;
}

/** Picks the RegExp for each subject: a plain one for ASCII, or one that also knows the subject's other characters. */
export class Natives {
  readonly #tree: Node;
  readonly #longest: boolean;
  readonly #encoding: Encoding;
  readonly #fits: boolean;
  readonly #widthMatters: boolean;
  #narrow: Native | undefined;
  #wide: Native | undefined;
  #pages: Bytes[] = [];
  #otherPages: RegExp | undefined;
  /** How many pages the pattern's Unicode properties may cover. Infinite if it has none, and negative if it is too big. */
  #mostPages: number | undefined;

  constructor(tree: Node, { fitsNative, widthMatters }: Shape, longest: boolean, encoding: Encoding) {
    this.#tree = tree;
    this.#fits = fitsNative;
    this.#widthMatters = widthMatters;
    this.#longest = longest;
    this.#encoding = encoding;
  }

  /** Undefined if the RegExp would take too long to compile. */
  for(subject: Bytes): Native | undefined {
    if (!this.#fits) return undefined;
    if (!this.#widthMatters || isAscii(subject)) {
      this.#narrow ??= new Native(this.#tree, this.#longest, ASCII_ALPHABET, false);
      return this.#narrow;
    }
    this.#mostPages ??= mostPages(this.#tree);
    const isUtf8 = this.#encoding === UTF8;
    if (this.#mostPages < 0 || subject.length > LONGEST_WIDE_SUBJECT) return undefined;
    if (isUtf8 && this.#mostPages < Infinity && !this.#cover(subject, this.#mostPages)) return undefined;
    this.#wide ??= new Native(this.#tree, this.#longest, isUtf8 ? utf8Alphabet(this.#pages) : BYTE_ALPHABET, isUtf8);
    return this.#wide.source.length <= LONGEST_SOURCE ? this.#wide : undefined;
  }

  /** Adds the pages of a subject's characters, unless that makes too many. */
  #cover(subject: Bytes, most: number): boolean {
    this.#otherPages ??= otherPages(this.#pages);
    const others = this.#otherPages;
    others.lastIndex = 0;
    let found = others.exec(subject);
    if (!found) return true;
    const pages = new Set(this.#pages);
    for (; found; found = others.exec(subject)) if (pages.add(found[0]).size > most) return false;
    this.#pages = [...pages].sort();
    this.#wide = this.#otherPages = undefined;
    return true;
  }
}

function mostPages(tree: Node): number {
  const sets = new Map<string, CharSet>();
  contains(tree, (node) => {
    if ("set" in node && !("code" in node)) sets.set(node.set.wide, node.set);
    return false;
  });
  if ([...sets.keys()].join("").length > LONGEST_SETS) return -1;
  return MOST_PROPERTY_PAGES / [...sets.values()].filter(hasProperty).length;
}

/** A pattern as V8 runs it, on bytes. */
export class Native {
  /** The most steps that a search takes. Infinite if V8 cannot run it. */
  readonly costOfSearch: Cost;
  /** The same, from one position. */
  readonly costOfAttempt: Cost;
  /** V8 finds where a match starts, but may stop short of the longest. */
  readonly mayStopShort: boolean;
  /** V8 finds where a match starts, but may be wrong about its groups or `\K`. */
  readonly mayMisreport: boolean;
  /** The number of the group that V8 is given for what follows `\K`. Infinite if there is none. */
  readonly keptGroup: number;
  readonly source: string;
  /** Goes before the source, for a search from the start of a line. */
  readonly skip: string;
  #regExp: RegExp | undefined;
  #fromStart: RegExp | undefined;
  #isPaidFor = false;
  #sticky: RegExp | undefined;
  #withIndices: RegExp | undefined;

  constructor(given: Node, longest: boolean, alphabet: Alphabet, isUtf8: boolean) {
    const { cost, ambiguous } = analyse(given, alphabet !== ASCII_ALPHABET);
    const refers = contains(given, ({ kind }) => kind === "backreference");
    // One more group would change what the references stand for.
    const [tree, keptGroup] = refers ? [given, Infinity] : groupAfterKeep(given);
    const steps = isUtf8 ? cost.map((factor) => factor * STEPS_PER_UTF8_CHOICE) : cost;
    this.keptGroup = keptGroup;
    this.costOfAttempt = steps;
    this.costOfSearch = isAnchored(given) ? [steps[0], (steps[1] ?? 0) + 1, ...steps.slice(2)] : atEachPosition(steps);
    this.mayStopShort = longest && !firstIsLongest(given, ambiguous);
    this.mayMisreport = contains(tree, (node) => node.kind === "keep" || repeatsUnlikeOthers(node)) || refers;
    this.source = translate(tree, alphabet, isUtf8);
    this.skip = refers ? "" : skipOfRuns(tree, alphabet);
  }

  /** Whether `String.replace` and `String.match` give the right matches and groups. */
  get isExact(): boolean {
    return !this.mayStopShort && !this.mayMisreport;
  }

  /** The first call gives the steps that compiling takes, and later ones 0. */
  takeCompilingCost(): number {
    const steps = this.#isPaidFor ? 0 : this.source.length * STEPS_TO_COMPILE;
    this.#isPaidFor = true;
    return steps;
  }

  get regExp(): RegExp {
    this.#regExp ??= new RegExp(this.source, "g");
    return this.#regExp;
  }

  /** For a search that begins at the start of the subject, or of a line that no match can leave. */
  get fromStart(): RegExp {
    this.#fromStart ??= this.skip === "" ? this.regExp : new RegExp(this.skip + this.source, "g");
    return this.#fromStart;
  }

  test(subject: Bytes): boolean {
    const regExp = this.fromStart;
    regExp.lastIndex = 0;
    return regExp.test(subject);
  }

  matchesAt(subject: Bytes, start: number): boolean {
    this.#sticky ??= new RegExp(this.source, "y");
    this.#sticky.lastIndex = start;
    return this.#sticky.test(subject);
  }

  /** `base` is the offset of `subject` in a longer one, by which the match is then placed. */
  exec(subject: Bytes, from: number, base = 0): NativeMatch | undefined {
    const regExp = from === 0 ? this.fromStart : this.regExp;
    regExp.lastIndex = from;
    const found = regExp.exec(subject);
    return found ? new NativeMatch(this, found, base) : undefined;
  }

  /** Recording where groups lie slows every match, so the few that are asked are made again. */
  indicesAt(subject: Bytes, start: number): RegExpIndicesArray | undefined {
    this.#withIndices ??= new RegExp(this.source, "dy");
    this.#withIndices.lastIndex = start;
    return this.#withIndices.exec(subject)?.indices;
  }
}

export class NativeMatch implements Match {
  readonly start: number;
  readonly end: number;
  readonly #native: Native;
  readonly #found: RegExpExecArray;
  readonly #base: number;

  constructor(native: Native, found: RegExpExecArray, base: number) {
    this.#base = base;
    this.#native = native;
    this.#found = found;
    this.end = base + found.index + found[0].length;
    this.start = native.keptGroup < Infinity ? this.end - found[native.keptGroup].length : base + found.index;
  }

  /** Where V8 began this match, which lies before `start` if it passed a `\K`. */
  get triedAt(): number {
    return this.#base + this.#found.index;
  }

  /** Whether it is surely the right match, with the right groups, in a subject of this length. */
  isSure(length: number): boolean {
    return !this.#native.mayMisreport && !(this.#native.mayStopShort && this.end < length);
  }

  group(index: number): Bytes | undefined {
    return this.#found[this.#numberOf(index)];
  }

  span(index: number): Span | undefined {
    if (index === 0) return [this.start, this.end];
    const indices = this.#native.indicesAt(this.#found.input, this.#found.index)?.[this.#numberOf(index)];
    return indices && [this.#base + indices[0], this.#base + indices[1]];
  }

  #numberOf(index: number): number {
    const { keptGroup } = this.#native;
    return index >= keptGroup ? index + 1 : index === 0 && keptGroup < Infinity ? keptGroup : index;
  }
}

/** V8 has no `\K`, but where every match passes it once, a group around the rest tells as much. */
function groupAfterKeep(tree: Node): [Node, number] {
  const at = tree.kind === "sequence" ? tree.items.findIndex(({ kind }) => kind === "keep") : -1;
  if (at < 0) return [tree, Infinity];
  const before = childrenOf(tree).slice(0, at);
  const index = countGroups(sequence(before)) + 1;
  return [sequence([...before, { kind: "group", index, body: sequence(childrenOf(tree).slice(at + 1)) }]), index];
}

function countGroups(node: Node): number {
  return childrenOf(node).reduce((sum, child) => sum + countGroups(child), Number(node.kind === "group"));
}

/** JavaScript forgets the groups in a repeat at each turn, and refuses a turn that matches nothing. */
function repeatsUnlikeOthers(node: Node): boolean {
  if (node.kind !== "repeat") return false;
  const inner = node.body.kind === "group" ? node.body.body : node.body;
  return lengthRange(inner)[0] === 0 || (node.max > 1 && contains(inner, ({ kind }) => kind === "group"));
}
