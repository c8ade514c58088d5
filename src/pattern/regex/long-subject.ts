import { type Bytes, charLength } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { CharSet } from "../char-set.ts";
import { evaluate } from "./analyse.ts";
import { afterTick, MOST_NATIVE_STEPS, type Native, type NativeMatch, type Natives } from "./native.ts";
import { childrenOf, type Node } from "./tree.ts";

const WINDOW_SIZE = 32 * 1024;
const LONGEST_CHARACTER = 4;
/** A match may depend on this much of the text before its start. */
const CONTEXT = 1024;
/** Measuring the runs of a set takes a pass over the window, which cannot pause. */
const MOST_RUNS = 32;

interface Window {
  /** The offset of `text` in the subject. */
  readonly base: number;
  readonly text: Bytes;
  readonly native: Native;
  /** An attempt that starts from `start` up to `end` sees nothing outside `text`. */
  readonly start: number;
  readonly end: number;
  readonly stepsPerByte: number;
}

/** Where a search must go on by other means. */
export type Stuck = number;

/**
 * Lets V8 search a subject that is too long for one step, such as minified JSON, a window at a time. A repeat like
 * `[^"]*` cannot run further than the longest run of such characters in the window, which bounds each attempt.
 */
export class LongSubject {
  subject: Bytes;
  readonly #tree: Node;
  readonly #natives: Natives;
  #window: Window | undefined;
  /** No window is tried again before this offset. */
  #stuckUntil = 0;

  constructor(subject: Bytes, tree: Node, natives: Natives) {
    this.subject = subject;
    this.#tree = tree;
    this.#natives = natives;
  }

  exec(process: Process, from: number): Maybe<NativeMatch | Stuck | undefined> {
    for (let at = from; at <= this.subject.length; ) {
      const last = this.#window;
      const window = last && at >= last.start && at < last.end ? last : this.#open(at);
      if (!window) return at;
      const { base, text, native, end, stepsPerByte } = window;
      const found = native.exec(text, at - base, base);
      const match = found && found.triedAt < end ? found : undefined;
      const result = afterTick(process, ((match?.end ?? end) - at) * stepsPerByte, match);
      if (match) return result;
      if (result) return Promise.resolve(result).then(() => this.exec(process, end));
      at = end;
    }
  }

  #open(start: number): Window | undefined {
    const { subject } = this;
    if (start < this.#stuckUntil) return undefined;
    const base = Math.max(0, start - CONTEXT);
    const wide = subject.slice(base, start + WINDOW_SIZE);
    const native = this.#natives.for(wide);
    const reach = native ? reachOf(this.#tree, new Map(), wide) + LONGEST_CHARACTER : Infinity;
    const stepsPerByte = native && reach <= CONTEXT ? evaluate(native.costOfAttempt, reach) : Infinity;
    const size = Math.min(WINDOW_SIZE, Math.floor(MOST_NATIVE_STEPS / stepsPerByte));
    if (!native || size < 4 * reach) {
      this.#stuckUntil = start + WINDOW_SIZE;
      return undefined;
    }
    const end = start + size >= subject.length ? subject.length + 1 : startOfCharacter(subject, start + size - reach);
    this.#window = { base, text: subject.slice(base, start + size), native, start, end, stepsPerByte };
    return this.#window;
  }
}

/** The start of the UTF-8 character that holds `at`. */
function startOfCharacter(text: Bytes, at: number): number {
  for (let back = 1; back < LONGEST_CHARACTER; back++) if (charLength(text, at - back) > back) return at - back;
  return at;
}

/** How many bytes of `text` a node can look at. */
function reachOf(node: Node, runs: Map<CharSet, number>, text: Bytes): number {
  if (node.kind === "char") return node.set.wide === "" ? 1 : LONGEST_CHARACTER;
  if (node.kind === "backreference") return Infinity;
  if (node.kind === "repeat" && node.max === Infinity && node.body.kind === "char") {
    const { set } = node.body;
    const run = runs.get(set) ?? (runs.size < MOST_RUNS ? longestRun(set, text) : Infinity);
    runs.set(set, run);
    return run;
  }
  const parts = childrenOf(node).map((child) => reachOf(child, runs, text));
  const reach = parts.reduce((a, b) => (node.kind === "choice" ? Math.max(a, b) : a + b), 0);
  return node.kind === "repeat" && reach > 0 && node.max > 0 ? reach * node.max : reach;
}

/** Every byte past ASCII counts, if the set has any such member. */
function longestRun({ table, wide }: CharSet, text: Bytes): number {
  const isMember = (at: number): boolean => (table[text.charCodeAt(at)] ?? Number(wide !== "")) === 1;
  let longest = 0;
  // A longer run from `start` must hold the byte at `start + longest`, so most bytes are never looked at.
  for (let start = 0; start + longest < text.length; ) {
    let at = start + longest;
    while (at >= start && isMember(at)) at--;
    if (at < start) {
      for (at = start + longest; at < text.length && isMember(at); ) at++;
      longest = at - start;
    }
    start = at + 1;
  }
  return longest;
}
