import { type Bytes, encodeLossless } from "../../kernel/bytes.ts";
import type { CharSet } from "../char-set.ts";
import { analyse, atEachPosition, type Cost, firstIsLongest, isAnchored } from "./analyse.ts";
import type { Match } from "./match.ts";
import type { Subject } from "./subject.ts";
import { childrenOf, contains, type Edge, lengthRange, type Node, type Span, WORD } from "./tree.ts";

/** A pattern as the JavaScript engine runs it: on ASCII bytes, or if `wide` on decoded text. */
export class Native {
  /** The most steps for a try at one position, and for a whole search. Infinite if the engine cannot run it. */
  readonly costOfTry: Cost;
  readonly costOfSearch: Cost;
  /** The engine finds where a match starts, but may stop short of the longest. */
  readonly mayStopShort: boolean;
  /** The engine finds where a match starts, but may be wrong about its groups or `\K`. */
  readonly mayMisreport: boolean;
  readonly #tree: Node;
  readonly #wide: boolean;
  #regExp: RegExp | undefined;
  #withIndices: RegExp | undefined;

  constructor(tree: Node, wide: boolean, longest: boolean, separator: CharSet | undefined) {
    const { cost, ambiguous } = analyse(tree, wide);
    this.#tree = tree;
    this.#wide = wide;
    this.costOfTry = cost;
    this.costOfSearch = isAnchored(tree, separator)
      ? [cost[0], (cost[1] ?? 0) + 1, ...cost.slice(2)]
      : atEachPosition(cost);
    this.mayStopShort = longest && !firstIsLongest(tree, ambiguous);
    this.mayMisreport = contains(tree, (node) => node.kind === "keep" || repeatsUnlikeOthers(node));
  }

  get regExp(): RegExp {
    this.#regExp ??= new RegExp(translate(this.#tree, this.#wide), this.#wide ? "gv" : "g");
    return this.#regExp;
  }

  test(subject: Subject, from: number): boolean {
    const { regExp } = this;
    regExp.lastIndex = subject.indexAt(from);
    return regExp.test(subject.text);
  }

  exec(subject: Subject, from: number): Match | undefined {
    const { regExp } = this;
    regExp.lastIndex = subject.indexAt(from);
    let found = regExp.exec(subject.text);
    // An empty match can be found between the halves of a surrogate pair.
    while (found && this.#wide && (subject.text.codePointAt(found.index - 1) ?? 0) > 0xffff) {
      regExp.lastIndex = found.index + 1;
      found = regExp.exec(subject.text);
    }
    return found ? new NativeMatch(this, subject, found) : undefined;
  }

  /** Recording where groups lie slows every match, so the few that are asked are made again. */
  indicesAt(text: string, index: number): RegExpIndicesArray | undefined {
    this.#withIndices ??= new RegExp(this.regExp, this.#wide ? "dyv" : "dy");
    this.#withIndices.lastIndex = index;
    return this.#withIndices.exec(text)?.indices;
  }
}

class NativeMatch implements Match {
  readonly start: number;
  readonly end: number;
  readonly #native: Native;
  readonly #subject: Subject;
  readonly #found: RegExpExecArray;

  constructor(native: Native, subject: Subject, found: RegExpExecArray) {
    this.#native = native;
    this.#subject = subject;
    this.#found = found;
    this.start = subject.offsetAt(found.index);
    this.end = subject.offsetAt(found.index + found[0].length);
  }

  group(index: number): Bytes | undefined {
    const text = this.#found[index];
    return text && this.#subject.wide ? encodeLossless(text) : text;
  }

  span(index: number): Span | undefined {
    if (index === 0) return [this.start, this.end];
    const indices = this.#native.indicesAt(this.#subject.text, this.#found.index)?.[index];
    return indices && [this.#subject.offsetAt(indices[0]), this.#subject.offsetAt(indices[1])];
  }
}

/** JavaScript forgets the groups in a repeat at each turn, and refuses a turn that matches nothing. */
function repeatsUnlikeOthers(node: Node): boolean {
  if (node.kind !== "repeat") return false;
  const inner = node.body.kind === "group" ? node.body.body : node.body;
  return lengthRange(inner)[0] === 0 || (node.max > 1 && contains(inner, ({ kind }) => kind === "group"));
}

function translate(node: Node, wide: boolean): string {
  const parts = childrenOf(node).map((child) => translate(child, wide));
  switch (node.kind) {
    case "char":
      return node.code !== undefined && node.code < 0x80 ? hex(node.code) : classOf(node.set, wide);
    case "edge":
      return translateEdge(node.edge, node.set, wide);
    case "choice":
      return parts.length > 0 ? `(?:${parts.join("|")})` : "[]";
    case "repeat":
      return `(?:${parts[0]}){${node.min},${node.max === Infinity ? "" : node.max}}${node.lazy ? "?" : ""}`;
    case "group":
      return `(${parts[0]})`;
    case "look":
      return `(?${node.behind ? "<" : ""}${node.negated ? "!" : "="}${parts[0]})`;
    default:
      return parts.join("");
  }
}

function translateEdge(edge: Edge, set: CharSet, wide: boolean): string {
  const members = classOf(set, wide);
  if (edge === "start") return set.ascii === 0n ? "^" : `(?<=^|${members})`;
  if (edge === "end") return set.ascii === 0n ? "$" : `(?=${members}|$)`;
  const start = `(?<!${members})(?=${members})`;
  const end = `(?<=${members})(?!${members})`;
  if (edge === "wordStart" || edge === "wordEnd") return edge === "wordStart" ? start : end;
  if (set.ascii === WORD.ascii && !(wide && set.wide)) return edge === "boundary" ? "\\b" : "\\B";
  return `(?${edge === "boundary" ? ":" : "!"}${start}|${end})`;
}

function classOf(set: CharSet, wide: boolean): string {
  const { table } = set;
  let members = "";
  for (let low = table.indexOf(1); low >= 0; ) {
    const gap = table.indexOf(0, low);
    members += `${hex(low)}-${hex(gap < 0 ? 0x7f : gap - 1)}`;
    low = gap < 0 ? -1 : table.indexOf(1, gap);
  }
  return `[${members}${wide ? set.wide : ""}]`;
}

function hex(code: number): string {
  return `\\x${code.toString(16).padStart(2, "0")}`;
}
