import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { complete, type Steps } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import type { CharSet } from "../char-set.ts";
import { casesOf, type Encoding, widthOf } from "../chars.ts";
import { type Match, OffsetMatch } from "./match.ts";
import type { Instruction, Program } from "./program.ts";
import { Trail } from "./trail.ts";
import { type Edge, type Look, lengthRange } from "./tree.ts";

// A backtracking matcher that can pause. It remembers where it has failed, which makes it linear on any pattern
// without backreferences or lookaround; on the rest it may be slow, but it ticks.

const STEPS_PER_TICK = 2048;
/** Most searches end before remembering would pay. */
const FORKS_BEFORE_REMEMBERING = 512;
const MOST_FORKS_REMEMBERED = 4096;
const PAGE_BITS = 8;
const BYTES_PER_CHOICE = 32;
const FAILED = -1;

export interface Search {
  readonly encoding: Encoding;
  readonly from: number;
  /** The last offset at which a match may start. */
  readonly lastStart: number;
  /** Go on after the first match, for the longest from the same start. */
  readonly longest: boolean;
  /** What a match must start with. */
  readonly first: CharSet | undefined;
}

export function runMachine(
  process: Process,
  program: Program,
  subject: Bytes,
  search: Search,
): Maybe<Match | undefined> {
  return complete(process, new Machine(process, program, subject, search.encoding).search(search));
}

class Machine {
  readonly #process: Process;
  readonly #program: Program;
  readonly #subject: Bytes;
  readonly #encoding: Encoding;
  #slots: number[];
  /** For each stretch of the subject, a bit for each fork and position that has been tried. */
  readonly #tried = new Map<number, Uint8Array>();
  #forksUntilRemembering: number;
  #stepsLeft = STEPS_PER_TICK;
  #depth = 0;
  #origin = 0;
  #skipTo = 0;

  constructor(process: Process, program: Program, subject: Bytes, encoding: Encoding) {
    this.#encoding = encoding;
    this.#process = process;
    this.#program = program;
    this.#subject = subject;
    this.#slots = new Array(program.slotCount).fill(-1);
    const remembers = program.isRegular && program.forkCount <= MOST_FORKS_REMEMBERED;
    this.#forksUntilRemembering = remembers ? FORKS_BEFORE_REMEMBERING : Infinity;
  }

  *search({ from, lastStart, longest, first }: Search): Steps<Match | undefined> {
    const subject = this.#subject;
    this.#origin = from;
    for (
      let start = from;
      start <= lastStart;
      start += start < subject.length ? widthOf(this.#encoding.codeAt(subject, start)) : 1
    ) {
      const turn = --this.#stepsLeft < 0 && this.#tick();
      if (turn) yield turn;
      if (start < this.#skipTo) continue;
      if (first && (start === subject.length || !first.has(this.#encoding.codeAt(subject, start)))) continue;
      if (this.#tried.size > 0) this.#tried.delete((start >> PAGE_BITS) - 1);
      this.#slots[0] = start;
      const end = yield* this.#run(this.#program.start, start, longest);
      if (end === FAILED) continue;
      this.#slots[1] = end;
      return new OffsetMatch(subject, this.#slots.slice(0, 2 * (this.#program.groupCount + 1)));
    }
  }

  #tick(choices = 0): Maybe<void> {
    const pageSize = this.#program.forkCount << (PAGE_BITS - 3);
    this.#process.system.memory.require(choices * BYTES_PER_CHOICE + this.#tried.size * pageSize);
    this.#stepsLeft = STEPS_PER_TICK;
    return this.#process.tick(STEPS_PER_TICK >> 5);
  }

  /** Gives where the match ends. On failure the slots are as they were. */
  *#run(entry: Instruction, start: number, longest: boolean): Steps<number> {
    const subject = this.#subject;
    const trail = new Trail();
    const assign = (slot: number, value: number): void => {
      trail.push(slot, this.#slots[slot]);
      this.#slots[slot] = value;
    };
    let best: { end: number; slots: number[] } | undefined;
    let step = entry;
    for (let at = start; ; ) {
      const turn = --this.#stepsLeft < 0 && this.#tick(trail.length);
      if (turn) yield turn;
      let { next } = step;
      switch (step.op) {
        case "char": {
          const code = at < subject.length ? this.#encoding.codeAt(subject, at) : FAILED;
          at = code !== FAILED && step.set.has(code) ? at + widthOf(code) : FAILED;
          break;
        }
        case "fork":
          if (this.#depth === 0 && --this.#forksUntilRemembering < 0 && this.#wasTried(step.index, at)) at = FAILED;
          else trail.push(step.other, at);
          break;
        case "save":
          assign(step.index, at);
          break;
        case "close":
          assign(2 * step.index, this.#slots[2 * (this.#program.groupCount + 1) + step.index]);
          assign(2 * step.index + 1, at);
          break;
        case "progress":
          if (this.#slots[step.index] === at) next = step.other;
          break;
        case "special":
          if (step.node?.kind === "edge")
            at = holds(step.node.edge, step.node.set, subject, at, this.#encoding) ? at : FAILED;
          else if (step.node?.kind === "backreference")
            at = this.#repeatGroup(step.node.index, step.node.ignoreCase, at);
          else if (step.node?.kind === "origin") at = at === this.#origin ? at : FAILED;
          else if (step.node?.kind === "skip") this.#skip(at, trail);
          else at = yield* this.#runWithin(step, at, assign);
          break;
        case "accept":
          if (!longest || at === subject.length) return at;
          if (!best || at > best.end) best = { end: at, slots: this.#slots.slice() };
          at = FAILED;
      }
      while (at === FAILED) {
        const target = trail.pop();
        const { value } = trail;
        if (target === undefined) {
          if (best) this.#slots = best.slots;
          return best?.end ?? FAILED;
        }
        if (typeof target === "number") this.#slots[target] = value;
        else [next, at] = [target, value];
      }
      step = next;
    }
  }

  /** Turns each choice that is left into a failure. */
  #skip(at: number, trail: Trail): void {
    this.#skipTo = at;
    this.#stepsLeft -= trail.length;
    trail.redirectChoices(FAILED);
  }

  #wasTried(fork: number, at: number): boolean {
    let page = this.#tried.get(at >> PAGE_BITS);
    if (!page) {
      page = new Uint8Array(this.#program.forkCount << (PAGE_BITS - 3));
      this.#tried.set(at >> PAGE_BITS, page);
      this.#stepsLeft -= page.length >> 6;
    }
    const bit = (fork << PAGE_BITS) | (at & ((1 << PAGE_BITS) - 1));
    const before = page[bit >> 3];
    page[bit >> 3] |= 1 << (bit & 7);
    return page[bit >> 3] === before;
  }

  /** A lookaround, an atomic group or a call: once it has matched, it is not tried another way. */
  *#runWithin({ node, other }: Instruction, at: number, assign: (slot: number, value: number) => void): Steps<number> {
    const outer = this.#slots;
    this.#slots = outer.slice();
    this.#process.budget.checkDepth(++this.#depth);
    let end: number;
    if (node?.kind === "look") end = (yield* this.#sees(node, other, at)) === node.negated ? FAILED : at;
    else end = yield* this.#run(node?.kind === "call" ? this.#program.callee(node.index) : other, at, false);
    this.#depth--;
    const inner = this.#slots;
    this.#slots = outer;
    if (end === FAILED || node?.kind === "call") return end;
    for (const [slot, value] of inner.entries()) if (value !== outer[slot]) assign(slot, value);
    return end;
  }

  *#sees(look: Look, body: Instruction, at: number): Steps<boolean> {
    if (!look.behind) return (yield* this.#run(body, at, false)) !== FAILED;
    // Each branch has a fixed length, and the forks between them come first.
    const branches = look.body.kind === "choice" ? look.body.items : [look.body];
    let rest = body;
    for (const [index, branch] of branches.entries()) {
      let start = at;
      let left = lengthRange(branch)[0];
      for (; left > 0 && start > 0; left--) start -= widthOf(this.#encoding.codeBefore(this.#subject, start));
      const entry = index === branches.length - 1 ? rest : rest.next;
      if (left === 0 && (yield* this.#run(entry, start, false)) === at) return true;
      rest = rest.other;
    }
    return false;
  }

  #repeatGroup(index: number, ignoreCase: boolean, from: number): number {
    const subject = this.#subject;
    const end = this.#slots[2 * index + 1];
    if (end < 0) return FAILED;
    let at = from;
    for (let original = this.#slots[2 * index]; original < end; this.#stepsLeft--) {
      if (at >= subject.length) return FAILED;
      const wanted = this.#encoding.codeAt(subject, original);
      const code = this.#encoding.codeAt(subject, at);
      if (code !== wanted && !(ignoreCase && casesOf(wanted).includes(code))) return FAILED;
      original += widthOf(wanted);
      at += widthOf(code);
    }
    return at;
  }
}

function holds(edge: Edge, set: CharSet, subject: Bytes, at: number, encoding: Encoding): boolean {
  const before = at > 0 && set.has(encoding.codeBefore(subject, at));
  const after = at < subject.length && set.has(encoding.codeAt(subject, at));
  switch (edge) {
    case "start":
      return at === 0 || before;
    case "end":
      return at === subject.length || after;
    case "boundary":
      return before !== after;
    case "inside":
      return before === after;
    case "wordStart":
      return after && !before;
    case "wordEnd":
      return before && !after;
  }
}
