import type { Bytes } from "../../base/bytes.ts";
import { ANY_CHAR, type CharSet, NO_CHAR } from "../char-set.ts";
import { bytesOf } from "../chars.ts";
import {
  childrenOf,
  contains,
  expandedSize,
  flatten,
  lengthRange,
  literal,
  type Node,
  type Repeat,
  STRAY_BYTES,
  sequence,
} from "./tree.ts";

/** The coefficients of a polynomial in the length of the subject, lowest power first. */
export type Cost = readonly number[];

/** What is known of the rest of a pattern, from some point on. */
interface Rest {
  /** It gives up, or succeeds, at once unless the next character is one of these. */
  readonly first: CharSet;
  /** The most steps that a backtracking matcher takes over it from one position. */
  readonly cost: Cost;
  /** Somewhere in it, the next character does not settle which way to go. */
  readonly ambiguous: boolean;
  /** It cannot fail, and the search ends with it. */
  readonly isFinal?: boolean;
}

const ACCEPT: Rest = { first: NO_CHAR, cost: [1], ambiguous: false };
const HOPELESS: Rest = { first: ANY_CHAR.union(STRAY_BYTES), cost: [Infinity], ambiguous: true };
const HIGHEST_DEGREE = 12;
/** A repeat with more turns than this is reckoned as endless. */
const FEW_TURNS = 16;
/** V8 is slow to compile bigger ones, and cannot pause while it does. */
const LARGEST_NATIVE_PATTERN = 4000;

/** Bounds the work of a backtracking matcher. Without `wide`, the subject is taken to be ASCII. */
export function analyse(tree: Node, wide: boolean): Omit<Rest, "first"> {
  if (!referencesAreSet(tree, new Set())) return HOPELESS;
  return new Analysis(wide).before(tree, { ...ACCEPT, isFinal: true });
}

/** In JavaScript a reference to a group that took no part matches nothing, where elsewhere it fails. */
function referencesAreSet(node: Node, set: Set<number>): boolean {
  if (node.kind !== "sequence" && node.kind !== "group") {
    return !contains(node, (inner) => inner.kind === "backreference" && (inner.ignoreCase || !set.has(inner.index)));
  }
  const areSet = childrenOf(node).every((child) => referencesAreSet(child, set));
  if (node.kind === "group") set.add(node.index);
  return areSet;
}

export function evaluate(cost: Cost, length: number): number {
  let total = 0;
  for (let power = cost.length - 1; power >= 0; power--) total = total * length + cost[power];
  return total;
}

/** The cost of trying at every position. */
export function atEachPosition(cost: Cost): Cost {
  if (cost.length > HIGHEST_DEGREE) return HOPELESS.cost;
  return combine(cost, [0, ...cost.map((factor, power) => factor / (power + 1))], sum);
}

const sum = (a: number, b: number): number => a + b;

function combine(a: Cost, b: Cost, join: (a: number, b: number) => number): Cost {
  return (a.length > b.length ? a : b).map((_, power) => join(a[power] ?? 0, b[power] ?? 0));
}

class Analysis {
  readonly #wide: boolean;
  /** Nested repeats are looked at several times each, so the analysis has a budget of its own. */
  #visitsLeft = 50_000;

  constructor(wide: boolean) {
    this.#wide = wide;
  }

  before(node: Node, rest: Rest): Rest {
    if (this.#visitsLeft-- < 0) return HOPELESS;
    switch (node.kind) {
      case "char":
        return { first: node.set, cost: combine(rest.cost, [1], sum), ambiguous: rest.ambiguous };
      case "edge":
        return rest.isFinal ? { ...rest, isFinal: false } : rest;
      case "keep":
        return rest;
      case "backreference":
        return { ...HOPELESS, cost: combine(rest.cost, [1, 1], sum) };
      case "sequence":
        return node.items.reduceRight((after, item) => this.before(item, after), rest);
      case "choice":
        return this.#either(node.items.map((item) => this.before(item, rest)));
      case "group":
        return this.before(node.body, rest);
      case "look": {
        const inside = this.before(node.body, ACCEPT);
        const cost = combine(rest.cost, inside.cost, sum);
        return { first: rest.first.union(inside.first), cost, ambiguous: rest.ambiguous };
      }
      case "repeat":
        return this.#repeat(node, rest);
      default:
        return HOPELESS;
    }
  }

  #overlap(a: CharSet, b: CharSet): boolean {
    return (a.ascii & b.ascii) !== 0n || (this.#wide && a.wide !== "" && b.wide !== "");
  }

  #either(ways: readonly Rest[]): Rest {
    if (ways.length === 0) return ACCEPT;
    return ways.reduce((a, b) => {
      const overlap = this.#overlap(a.first, b.first);
      return {
        first: a.first.union(b.first),
        cost: combine(combine(a.cost, b.cost, overlap ? sum : Math.max), [1], sum),
        ambiguous: overlap || a.ambiguous || b.ambiguous,
      };
    });
  }

  #repeat({ body, min, max }: Repeat, rest: Rest): Rest {
    let result = rest;
    if (max - min > FEW_TURNS) result = this.#loop(body, rest);
    else for (let turn = min; turn < max; turn++) result = this.#either([this.before(body, result), rest]);
    for (let turn = 0; turn < min && result !== HOPELESS; turn++) result = this.before(body, result);
    return result;
  }

  #loop(body: Node, rest: Rest): Rest {
    const { first } = this.before(body, ACCEPT);
    const either = first.union(rest.first);
    const turn = this.before(body, { ...ACCEPT, first: either });
    const looksFar = contains(body, (node) => node.kind === "look" && lengthRange(node.body)[1] > FEW_TURNS);
    if (turn.ambiguous || lengthRange(body)[0] === 0) return HOPELESS;
    // A last run of characters is passed once, by the match that ends the search.
    if (rest.isFinal && body.kind === "char") {
      return {
        ...rest,
        first: either,
        cost: combine(rest.cost, [2], sum),
        ambiguous: this.#overlap(first, rest.first) || rest.ambiguous,
      };
    }
    const turns = looksFar ? atEachPosition(turn.cost) : [0, evaluate(turn.cost, 1)];
    const overlap = this.#overlap(first, rest.first);
    const cost = combine(overlap ? atEachPosition(rest.cost) : rest.cost, turns, sum);
    return { first: either, cost, ambiguous: overlap || rest.ambiguous };
  }
}

/**
 * Whether the first match that backtracking finds is sure to be the longest. That is so if it never has a real choice,
 * or if it only chooses how often single characters repeat: then a path that falls behind cannot overtake.
 */
export function firstIsLongest(tree: Node, ambiguous: boolean): boolean {
  if (contains(tree, (node) => node.kind === "repeat" && node.lazy === true)) return false;
  const mayStopShort = (node: Node): boolean => node.kind === "choice" && lengthRange(node)[0] === 0;
  if (!ambiguous && !contains(tree, mayStopShort)) return true;
  return flatten(tree).every((node) => {
    const [fewest, most] = lengthRange(node);
    return fewest === most || (node.kind === "repeat" && node.body.kind === "char");
  });
}

/** The characters that a match can start with, or undefined if it can be empty or start with anything. */
export function firstChars(tree: Node): CharSet | undefined {
  const { first } = new Analysis(true).before(tree, ACCEPT);
  return first === HOPELESS.first || lengthRange(tree)[0] === 0 ? undefined : first;
}

/** The texts that every match holds, longest first. */
function requiredTexts(tree: Node): Bytes[] {
  const runs = [""];
  for (const node of flatten(tree)) {
    if (node.kind === "char" && node.code !== undefined) runs[runs.length - 1] += bytesOf(node.code);
    else if (runs[runs.length - 1] !== "") runs.push("");
  }
  return runs.sort((a, b) => b.length - a.length);
}

/** Whether a match can only start at the start of the subject. */
export function isAnchored(tree: Node): boolean {
  let head = tree;
  while (head.kind === "group" || (head.kind === "sequence" && head.items.length > 0)) [head] = childrenOf(head);
  return head.kind === "edge" && head.edge === "start" && head.set.ascii === 0n;
}

/** What decides how a pattern is best searched for. */
export interface Shape {
  readonly tree: Node;
  /** The texts that every match holds, and the longest of them. With `isText`, that is all of the match. */
  readonly texts: readonly Bytes[];
  readonly required: Bytes;
  readonly isText: boolean;
  /** The required text comes after a repeat, so V8 cannot skip to it. */
  readonly hidesText: boolean;
  readonly anchored: boolean;
  /** It can tell characters past ASCII from their bytes. */
  readonly widthMatters: boolean;
  readonly fitsNative: boolean;
}

/** For a pattern that is just ASCII `text`, as most are. */
export function shapeOfText(text: Bytes): Shape {
  const tree = sequence(Array.from(text, (char) => literal(char.charCodeAt(0))));
  const traits = { isText: true, hidesText: false, anchored: false, widthMatters: false, fitsNative: true };
  return { tree, texts: [text], required: text, ...traits };
}

export function shapeOf(tree: Node): Shape {
  const texts = requiredTexts(tree);
  return {
    tree,
    texts,
    required: texts[0],
    isText: !contains(tree, (node) => node.kind !== "sequence" && (node.kind !== "char" || node.code === undefined)),
    hidesText: texts[0].length > 1 && flatten(tree)[0].kind === "repeat",
    anchored: isAnchored(tree),
    widthMatters: contains(tree, (node) => "set" in node && node.set.wide !== ""),
    fitsNative: expandedSize(tree) <= LARGEST_NATIVE_PATTERN,
  };
}
