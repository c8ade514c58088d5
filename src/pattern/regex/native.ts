import { type Bytes, encodeLossless } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { CharSet } from "../char-set.ts";
import { analyse, atEachPosition, type Cost, firstIsLongest, isAnchored } from "./analyse.ts";
import type { Match } from "./match.ts";
import type { Subject } from "./subject.ts";
import { childrenOf, contains, type Edge, lengthRange, type Node, type Span, sequence, WORD } from "./tree.ts";

/** V8 cannot be interrupted, so it only gets searches that take at most this many steps. */
export const MOST_NATIVE_STEPS = 12_000_000;
const STEPS_PER_WORK = 4096;

/** Gives the result of a search, once its steps have been counted. */
export function afterTick<T>(process: Process, steps: number, result: T): Maybe<T> {
  const turn = process.tick(0.25 + steps / STEPS_PER_WORK);
  return turn ? after(turn, result) : result;
}

async function after<T>(turn: Promise<void>, result: T): Promise<T> {
  await turn;
  return result;
}

/** A pattern as V8 runs it: on ASCII bytes, or if `wide` on decoded text. */
export class Native {
  /** The most steps that a search takes. Infinite if V8 cannot run it. */
  readonly costOfSearch: Cost;
  /** V8 finds where a match starts, but may stop short of the longest. */
  readonly mayStopShort: boolean;
  /** V8 finds where a match starts, but may be wrong about its groups or `\K`. */
  readonly mayMisreport: boolean;
  /** The number of the group that V8 is given for what follows `\K`. Infinite if there is none. */
  readonly keptGroup: number;
  readonly #tree: Node;
  readonly #wide: boolean;
  #regExp: RegExp | undefined;
  #withIndices: RegExp | undefined;

  constructor(tree: Node, wide: boolean, longest: boolean) {
    const { cost, ambiguous } = analyse(tree, wide);
    [this.#tree, this.keptGroup] = groupAfterKeep(tree);
    this.#wide = wide;
    this.costOfSearch = isAnchored(tree) ? [cost[0], (cost[1] ?? 0) + 1, ...cost.slice(2)] : atEachPosition(cost);
    this.mayStopShort = longest && !firstIsLongest(tree, ambiguous);
    this.mayMisreport = contains(this.#tree, (node) => node.kind === "keep" || repeatsUnlikeOthers(node));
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

  exec(subject: Subject, from: number): NativeMatch | undefined {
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
    const end = found.index + found[0].length;
    this.start = subject.offsetAt(native.keptGroup < Infinity ? end - found[native.keptGroup].length : found.index);
    this.end = subject.offsetAt(end);
  }

  /** Where V8 began this match, which lies before `start` if it passed a `\K`. */
  get triedAt(): number {
    return this.#subject.offsetAt(this.#found.index);
  }

  group(index: number): Bytes | undefined {
    const text = this.#found[this.#numberOf(index)];
    return text && this.#subject.wide ? encodeLossless(text) : text;
  }

  span(index: number): Span | undefined {
    if (index === 0) return [this.start, this.end];
    const indices = this.#native.indicesAt(this.#subject.text, this.#found.index)?.[this.#numberOf(index)];
    return indices && [this.#subject.offsetAt(indices[0]), this.#subject.offsetAt(indices[1])];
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
