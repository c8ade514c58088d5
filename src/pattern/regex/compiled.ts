import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { CharSet } from "../char-set.ts";
import { type Encoding, widthOf } from "../chars.ts";
import { evaluate, firstChars, type Shape } from "./analyse.ts";
import { LongSubject } from "./long-subject.ts";
import { runMachine } from "./machine.ts";
import { type Match, OffsetMatch } from "./match.ts";
import { afterTick, MOST_NATIVE_STEPS, type Native, Natives } from "./native.ts";
import { Program } from "./program.ts";
import { contains, lengthRange, type Parsed } from "./tree.ts";

const SHORTEST_FOR_WINDOWS = 128;
const STEPS_TO_START_MACHINE = 32_768;
/** Every byte may be a match, and V8 lists them all before it builds the result. */
export const STEPS_PER_REPLACEMENT = 64;
const BYTES_PER_MATCH = 128;

/** A compiled regular expression. Each search ticks the process, and gives a promise only if it had to pause. */
export class Regex {
  readonly groupCount: number;
  /** The numbers of named groups. */
  readonly names: ReadonlyMap<string, number>;
  /** No match has fewer bytes. */
  readonly shortest: number;
  readonly canBeEmpty: boolean;
  readonly shape: Shape;
  /** Of the matches that start first it takes the longest, and not the first that it finds. */
  readonly longest: boolean;
  readonly encoding: Encoding;
  readonly #natives: Natives;
  #machine: { program: Program; first: CharSet | undefined } | undefined;
  // One subject is often searched many times.
  #subject: Bytes | undefined;
  #native: Native | undefined;
  #long: LongSubject | undefined;

  constructor(shape: Shape, { groupCount, names }: Omit<Parsed, "tree">, longest: boolean, encoding: Encoding) {
    this.encoding = encoding;
    this.groupCount = groupCount;
    this.names = names ?? new Map();
    this.shortest = shape.isText ? shape.required.length : lengthRange(shape.tree)[0];
    this.canBeEmpty = this.shortest === 0;
    this.shape = shape;
    this.longest = longest;
    this.#natives = new Natives(shape.tree, shape, longest, encoding);
  }

  /** Whether a match could hold this ASCII character. */
  canMatch(char: Bytes): boolean {
    return contains(this.shape.tree, (node) => node.kind === "char" && node.set.has(char.charCodeAt(0)));
  }

  test(process: Process, subject: Bytes): Maybe<boolean> {
    if (this.shape.isText) return afterTick(process, subject.length, subject.includes(this.shape.required));
    if (this.#cannotMatch(subject, 0)) return afterTick(process, subject.length, false);
    const native = this.#nativeFor(subject);
    const cost = costOf(native, subject);
    if (native && cost <= MOST_NATIVE_STEPS)
      return afterTick(process, cost + native.takeCompilingCost(), native.test(subject));
    return andThen(this.#searchSlowly(process, subject, 0, false), (match) => match !== undefined);
  }

  /** The first match that starts at `from` or later. Anchors and lookbehind still see what comes before. */
  exec(process: Process, subject: Bytes, from = 0): Maybe<Match | undefined> {
    const { isText, required } = this.shape;
    if (isText) {
      const start = subject.indexOf(required, from);
      if (start < from) return afterTick(process, subject.length - from, undefined);
      return afterTick(process, start - from, new OffsetMatch(subject, [start, start + required.length]));
    }
    if (this.#cannotMatch(subject, from)) return afterTick(process, subject.length - from, undefined);
    const native = this.#nativeFor(subject);
    const cost = costOf(native, subject);
    if (!native || cost > MOST_NATIVE_STEPS) return this.#searchSlowly(process, subject, from, true);
    const match = native.exec(subject, from);
    const steps = cost + native.takeCompilingCost();
    if (match && !match.isSure(subject.length))
      return this.#matchAgain(process, subject, afterTick(process, steps, match.triedAt));
    return afterTick(process, steps, match);
  }

  /** Every match from left to right, or the first `limit`. An empty match just after another is passed over. */
  all(process: Process, subject: Bytes, limit = Infinity): Maybe<Match[]> {
    const matches: Match[] = [];
    const blocked = this.#gather(process, subject, limit, matches, this.exec(process, subject, 0));
    return blocked ? this.#gatherAfter(process, subject, limit, matches, blocked) : matches;
  }

  /** Adds `first` and the matches that follow it. If a search has to pause, gives that search. */
  #gather(
    process: Process,
    subject: Bytes,
    limit: number,
    matches: Match[],
    first: Maybe<Match | undefined>,
  ): Promise<Match | undefined> | undefined {
    for (let match = first; match !== undefined; ) {
      if (match instanceof Promise) return match;
      const { start, end } = match;
      const advances = matches.length === 0 || end > matches[matches.length - 1].end;
      if (advances && matches.push(match) % 1024 === 0) process.system.memory.require(matches.length * BYTES_PER_MATCH);
      if (start === subject.length || matches.length >= limit) return;
      match = this.exec(process, subject, end > start ? end : end + widthOf(this.encoding.codeAt(subject, end)));
    }
  }

  async #gatherAfter(
    process: Process,
    subject: Bytes,
    limit: number,
    matches: Match[],
    first: Promise<Match | undefined>,
  ): Promise<Match[]> {
    let blocked: typeof first | undefined = first;
    while (blocked) blocked = this.#gather(process, subject, limit, matches, await blocked);
    return matches;
  }

  /**
   * Replaces every match in one step, by a template as `String.replace` takes it.
   * Gives undefined where that would not be both safe and right: use `all` then.
   */
  tryReplaceAll(subject: Bytes, template: Bytes): Bytes | undefined {
    const spare = MOST_NATIVE_STEPS - subject.length * (STEPS_PER_REPLACEMENT + template.length);
    if (this.canBeEmpty || spare < 0) return undefined;
    if (this.shape.isText) return subject.replaceAll(this.shape.required, template);
    const native = this.#nativeFor(subject);
    if (!native?.isExact || native.keptGroup < Infinity || costOf(native, subject) > spare) return undefined;
    return subject.replace(native.regExp, template);
  }

  /** Looking for the required text first pays where the pattern does not begin with it. */
  #cannotMatch(subject: Bytes, from: number): boolean {
    if (subject.length - from < this.shortest) return true;
    return this.shape.hidesText && !subject.includes(this.shape.required, from);
  }

  #nativeFor(subject: Bytes): Native | undefined {
    if (!this.shape.widthMatters || subject !== this.#subject) this.#native = this.#natives.for(subject);
    // An equal string may still be another one, which it would take a scan to compare with each time.
    if (this.shape.widthMatters) this.#subject = subject;
    return this.#native;
  }

  #searchSlowly(process: Process, subject: Bytes, from: number, exact: boolean): Maybe<Match | undefined> {
    if (!subject.includes(this.shape.required, from)) return afterTick(process, subject.length, undefined);
    const { tree, anchored } = this.shape;
    if (anchored || subject.length < SHORTEST_FOR_WINDOWS)
      return this.#runMachine(process, subject, from, subject.length, exact);
    if (this.#long?.subject !== subject) this.#long = new LongSubject(subject, tree, this.#natives);
    this.#long.subject = subject;
    return andThen(this.#long.exec(process, from), (found) => {
      if (typeof found === "number") return this.#runMachine(process, subject, found, subject.length, exact);
      return found && exact && !found.isSure(subject.length)
        ? this.#matchAgain(process, subject, found.triedAt)
        : found;
    });
  }

  /** For a match of which V8 only knows the start. */
  #matchAgain(process: Process, subject: Bytes, start: Maybe<number>): Maybe<Match | undefined> {
    return andThen(start, (at) => this.#runMachine(process, subject, at, at, true));
  }

  #runMachine(
    process: Process,
    subject: Bytes,
    from: number,
    lastStart: number,
    exact: boolean,
  ): Maybe<Match | undefined> {
    const { tree, anchored } = this.shape;
    this.#machine ??= { program: new Program(tree, this.groupCount, this.longest), first: firstChars(tree) };
    const { program, first } = this.#machine;
    const search = {
      from,
      lastStart: anchored ? 0 : lastStart,
      longest: exact && this.longest,
      first,
      encoding: this.encoding,
    };
    return andThen(runMachine(process, program, subject, search), (match) =>
      afterTick(process, STEPS_TO_START_MACHINE, match),
    );
  }
}

function costOf(native: Native | undefined, subject: Bytes): number {
  return native ? evaluate(native.costOfSearch, subject.length || 1) : Infinity;
}
