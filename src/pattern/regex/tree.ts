import type { Bytes } from "../../base/bytes.ts";
import { CharSet, NO_CHAR, namedClass } from "../char-set.ts";
import { codeOfByte } from "../chars.ts";

/** A pattern that cannot be compiled. The message is that of the library whose syntax it is in. */
export class RegexError extends Error {
  /** Where in the pattern the fault lies, if that is known. */
  readonly span: Span | undefined;

  constructor(message: Bytes, span?: Span) {
    super(message);
    this.span = span;
  }
}

export type Span = readonly [start: number, end: number];

/** `start` and `end` hold at the ends of the subject and beside a member of the set; for the others it makes words. */
export type Edge = "start" | "end" | "boundary" | "inside" | "wordStart" | "wordEnd";

export type Node =
  | { readonly kind: "char"; readonly set: CharSet /** Its only member. */; readonly code?: number }
  | { readonly kind: "edge"; readonly edge: Edge; readonly set: CharSet }
  | { readonly kind: "sequence" | "choice"; readonly items: readonly Node[] }
  | Repeat
  | { readonly kind: "group"; readonly body: Node; readonly index: number }
  | { readonly kind: "atomic"; readonly body: Node }
  | Look
  | { readonly kind: "backreference"; readonly index: number; readonly ignoreCase: boolean }
  /** `(?1)`: the pattern of a group, again. */
  | { readonly kind: "call"; readonly index: number }
  /** `\K`: the match is said to start here. */
  | { readonly kind: "keep" }
  /** `\G`: where the search began. */
  | { readonly kind: "origin" }
  /** `(*SKIP)`: if what follows fails, the search starts afresh from here. */
  | { readonly kind: "skip" };

export interface Repeat {
  readonly kind: "repeat";
  readonly body: Node;
  readonly min: number;
  readonly max: number;
  readonly lazy?: boolean;
}

export interface Look {
  readonly kind: "look";
  readonly body: Node;
  readonly behind: boolean;
  readonly negated: boolean;
}

export interface Parsed {
  readonly tree: Node;
  readonly groupCount: number;
  readonly names?: ReadonlyMap<string, number>;
}

export const NEWLINE = CharSet.range(0x0a);
/** The bytes past ASCII that are no part of a character. */
export const STRAY_BYTES = CharSet.range(codeOfByte(0x80), codeOfByte(0xff));
export const WORD = namedClass("word") ?? NO_CHAR;
export const SPACE = namedClass("space") ?? NO_CHAR;
export const DEEPEST_NESTING = 250;

/** Shared, since making a set for each character is most of the cost of parsing. The second table ignores case. */
const LITERALS: readonly [Node[], Node[]] = [[], []];
/** Up to here lie the alphabets that have two cases and are in common use. */
const SHARED_LITERALS = 0x600;

export function literal(code: number, ignoreCase = false): Node {
  if (code >= SHARED_LITERALS) return makeLiteral(code, ignoreCase);
  const known = LITERALS[Number(ignoreCase)];
  known[code] ??= makeLiteral(code, ignoreCase);
  return known[code];
}

function makeLiteral(code: number, ignoreCase: boolean): Node {
  const alone = CharSet.range(code);
  const set = ignoreCase ? CharSet.foldedRange(code) : alone;
  return set.ascii === alone.ascii && set.wide === alone.wide ? { kind: "char", set, code } : { kind: "char", set };
}

export function edge(which: Edge, set: CharSet = NO_CHAR): Node {
  return { kind: "edge", edge: which, set };
}

export function sequence(items: readonly Node[]): Node {
  return items.length === 1 ? items[0] : { kind: "sequence", items };
}

export function choice(items: readonly Node[]): Node {
  return items.length === 1 ? items[0] : { kind: "choice", items };
}

export function childrenOf(node: Node): readonly Node[] {
  return "items" in node ? node.items : "body" in node ? [node.body] : [];
}

export function contains(node: Node, test: (node: Node) => boolean): boolean {
  return test(node) || childrenOf(node).some((child) => contains(child, test));
}

/** Rebuilds a tree from its leaves up. */
export function rewrite(node: Node, change: (node: Node) => Node): Node {
  if ("items" in node) return change({ ...node, items: node.items.map((item) => rewrite(item, change)) });
  return change("body" in node ? { ...node, body: rewrite(node.body, change) } : node);
}

/** The fewest and the most characters that a node can match. */
export function lengthRange(node: Node): readonly [number, number] {
  switch (node.kind) {
    case "char":
      return [1, 1];
    case "sequence":
      return node.items.map(lengthRange).reduce((a, b) => [a[0] + b[0], a[1] + b[1]], [0, 0]);
    case "choice":
      return node.items.map(lengthRange).reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])], [Infinity, 0]);
    case "repeat": {
      const [fewest, most] = lengthRange(node.body);
      return [node.min && fewest * node.min, most && node.max && most * node.max];
    }
    case "group":
    case "atomic":
      return lengthRange(node.body);
    case "backreference":
    case "call":
      return [0, Infinity];
    default:
      return [0, 0];
  }
}

/** How many nodes there are once counted repeats are written out. */
export function expandedSize(node: Node): number {
  const inner = childrenOf(node).reduce((sum, child) => sum + expandedSize(child), 0);
  return 1 + inner * (node.kind === "repeat" ? (node.max === Infinity ? node.min + 1 : node.max) : 1);
}

/** The steps of a match in order, seen through groups. */
export function flatten(node: Node): Node[] {
  return node.kind === "sequence" || node.kind === "group" ? childrenOf(node).flatMap(flatten) : [node];
}
