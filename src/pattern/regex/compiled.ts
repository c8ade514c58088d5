import type { Bytes } from "../../kernel/bytes.ts";
import { andThen, type Maybe, repeat } from "../../kernel/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import { CharSet } from "../char-set.ts";
import { type Encoding, widthOf } from "../chars.ts";
import { evaluate, firstChars, isAnchored, requiredText } from "./analyse.ts";
import { runMachine } from "./machine.ts";
import { type Match, OffsetMatch } from "./match.ts";
import { Native } from "./native.ts";
import { Program } from "./program.ts";
import { Subject } from "./subject.ts";
import { contains, expandedSize, lengthRange, type Node, type Parsed } from "./tree.ts";

/** The JavaScript engine cannot be interrupted, so it only gets searches that take at most this many steps. */
const MOST_NATIVE_STEPS = 12_000_000;
/** It is also slow to compile big patterns, and decoding a long subject for it is one more step that cannot pause. */
const LARGEST_NATIVE_PATTERN = 4000;
const LONGEST_DECODED_SUBJECT = 1 << 20;
/** On chunks it finds plain text quicker than `indexOf` does. */
const SHORTEST_FOR_ENGINE = 1024;
const STEPS_PER_WORK = 4096;
const BYTES_PER_MATCH = 128;

/** A compiled regular expression. Each search ticks the process, and gives a promise only if it had to pause. */
export class Regex {
  readonly groupCount: number;
  /** The numbers of named groups. */
  readonly names: ReadonlyMap<string, number>;
  readonly canBeEmpty: boolean;
  readonly #tree: Node;
  readonly #longest: boolean;
  readonly #separator: Bytes | undefined;
  readonly #encoding: Encoding;
  readonly #required: Bytes;
  readonly #isText: boolean;
  readonly #widthMatters: boolean;
  readonly #fitsNative: boolean;
  #narrow: Native | undefined;
  #wide: Native | undefined;
  #machine: { program: Program; first: CharSet | undefined; anchored: boolean } | undefined;
  #subject: Subject | undefined;
  /** The line of that subject which was searched last. */
  #line: Subject | undefined;

  constructor({ tree, groupCount, names }: Parsed, longest: boolean, separator: Bytes | undefined, encoding: Encoding) {
    this.#encoding = encoding;
    this.groupCount = groupCount;
    this.names = names ?? new Map();
    this.canBeEmpty = lengthRange(tree)[0] === 0;
    this.#tree = tree;
    this.#longest = longest;
    this.#separator = separator;
    this.#required = requiredText(tree);
    this.#isText = !contains(
      tree,
      (node) => node.kind !== "sequence" && (node.kind !== "char" || node.code === undefined),
    );
    this.#widthMatters = contains(tree, (node) => "set" in node && node.set.wide !== "");
    this.#fitsNative = expandedSize(tree) <= LARGEST_NATIVE_PATTERN;
  }

  /** Whether a match could hold this ASCII character. */
  canMatch(char: Bytes): boolean {
    return contains(this.#tree, (node) => node.kind === "char" && node.set.has(char.charCodeAt(0)));
  }

  test(process: Process, subject: Bytes): Maybe<boolean> {
    if (this.#isText) return afterTick(process, subject.length, subject.includes(this.#required));
    const view = this.#view(subject);
    const cost = this.#nativeCost(view);
    if (cost <= MOST_NATIVE_STEPS) return afterTick(process, cost, this.#native(view).test(view, 0));
    return andThen(this.locate(process, subject, 0), (match) => match !== undefined);
  }

  /** The first match that starts at `from` or later. Anchors and lookbehind still see what comes before. */
  exec(process: Process, subject: Bytes, from = 0): Maybe<Match | undefined> {
    return this.#search(process, subject, from, true);
  }

  /** Quicker than `exec`, where it only matters in which line the first match lies. */
  locate(process: Process, subject: Bytes, from: number): Maybe<Match | undefined> {
    return this.#search(process, subject, from, false);
  }

  /** Every match from left to right, or the first `limit`. An empty match just after another is passed over. */
  all(process: Process, subject: Bytes, limit = Infinity): Maybe<Match[]> {
    const matches: Match[] = [];
    let from = 0;
    let lastEnd = -1;
    const take = (match: Match | undefined): boolean => {
      if (!match) return false;
      if (match.end > lastEnd && matches.push(match) % 1024 === 0) {
        process.system.memory.require(matches.length * BYTES_PER_MATCH);
      }
      lastEnd = match.end;
      if (match.start === subject.length) return false;
      from = match.end > match.start ? match.end : match.end + widthOf(this.#encoding.codeAt(subject, match.end));
      return matches.length < limit;
    };
    return andThen(
      repeat(() => andThen(this.#search(process, subject, from, true), take)),
      () => matches,
    );
  }

  /**
   * Replaces every match in one step, by a template as `String.replace` takes it.
   * Gives undefined where that would not be both safe and right: use `all` then.
   */
  tryReplaceAll(subject: Bytes, template: Bytes): Bytes | undefined {
    const view = this.#view(subject);
    const native = this.#native(view);
    if (this.canBeEmpty || view.wide || native.mayStopShort || native.mayMisreport) return undefined;
    const cost = this.#nativeCost(view) + subject.length * template.length;
    return cost <= MOST_NATIVE_STEPS ? subject.replace(native.regExp, template) : undefined;
  }

  #view(subject: Bytes): Subject {
    if (this.#subject?.bytes !== subject) {
      this.#subject = new Subject(subject, 0, this.#widthMatters, this.#encoding);
      this.#line = undefined;
    }
    // An equal string may still be another one, which it would take a scan to compare with each time.
    this.#subject.bytes = subject;
    return this.#subject;
  }

  #native({ wide }: Subject): Native {
    const known = wide ? this.#wide : this.#narrow;
    if (known) return known;
    const separator = this.#separator === undefined ? undefined : CharSet.range(this.#separator.charCodeAt(0));
    const native = new Native(this.#tree, wide, this.#longest, separator);
    if (wide) this.#wide = native;
    else this.#narrow = native;
    return native;
  }

  #nativeCost(view: Subject): number {
    const { length } = view.bytes;
    if (!this.#fitsNative || (view.wide && length > LONGEST_DECODED_SUBJECT)) return Infinity;
    const { costOfSearch } = this.#native(view);
    const cost = evaluate(costOfSearch, length);
    if (cost <= MOST_NATIVE_STEPS || this.#separator === undefined) return cost;
    const line = view.longestLine(this.#separator);
    return (length / line) * evaluate(costOfSearch, line);
  }

  #search(process: Process, subject: Bytes, from: number, exact: boolean): Maybe<Match | undefined> {
    if (
      this.#isText &&
      (subject.length < SHORTEST_FOR_ENGINE || subject.length > LONGEST_DECODED_SUBJECT || this.#widthMatters)
    ) {
      const start = subject.indexOf(this.#required, from);
      if (start < from) return afterTick(process, subject.length - from, undefined);
      return afterTick(process, start - from, new OffsetMatch(subject, [start, start + this.#required.length]));
    }
    const view = this.#view(subject);
    const cost = this.#nativeCost(view);
    if (cost <= MOST_NATIVE_STEPS) return this.#searchNatively(process, subject, view, from, exact, cost);
    if (this.#separator !== undefined) return this.#searchByLine(process, subject, from, exact, this.#separator);
    if (!subject.includes(this.#required, from)) return afterTick(process, subject.length, undefined);
    return this.#runMachine(process, subject, from, subject.length, exact);
  }

  #searchNatively(
    process: Process,
    subject: Bytes,
    view: Subject,
    from: number,
    exact: boolean,
    cost: number,
  ): Maybe<Match | undefined> {
    const native = this.#native(view);
    const match = native.exec(view, from);
    if (match && exact) {
      const mayGoOn = native.mayStopShort && match.end < subject.length && subject[match.end] !== this.#separator;
      if (mayGoOn || native.mayMisreport) {
        return andThen(afterTick(process, cost, match.start), (start) =>
          this.#runMachine(process, subject, start, start, true),
        );
      }
    }
    // Each line bears its share of the cost, so that a search for the next match does not pay for the whole chunk.
    const share = match && this.#separator !== undefined ? (match.end - from + 1) / (view.bytes.length + 1) : 1;
    return afterTick(process, cost * share, match);
  }

  /** For a chunk that is too much to search at once. Most of its lines are not. */
  #searchByLine(
    process: Process,
    subject: Bytes,
    from: number,
    exact: boolean,
    separator: Bytes,
  ): Maybe<Match | undefined> {
    let at = from;
    let found: Match | undefined;
    const take = (match: Match | undefined): boolean => {
      found = match;
      return match === undefined;
    };
    const searchLine = (): Maybe<boolean> => {
      const hint = subject.indexOf(this.#required, at);
      if (hint < at) return false;
      const line = this.#lineAt(subject, hint, separator);
      const end = line.base + line.bytes.length;
      const first = Math.max(at, line.base);
      at = end + 1;
      const cost = this.#nativeCost(line);
      if (cost > MOST_NATIVE_STEPS) return andThen(this.#runMachine(process, subject, first, end, exact), take);
      return andThen(this.#searchNatively(process, subject, line, first, exact, cost), take);
    };
    return andThen(repeat(searchLine), () => found);
  }

  #lineAt(subject: Bytes, at: number, separator: Bytes): Subject {
    const { wide } = this.#view(subject);
    if (this.#line && at >= this.#line.base && at <= this.#line.base + this.#line.bytes.length) return this.#line;
    const start = at === 0 ? 0 : subject.lastIndexOf(separator, at - 1) + 1;
    const end = subject.indexOf(separator, at);
    this.#line = new Subject(subject.slice(start, end < 0 ? subject.length : end), start, wide, this.#encoding);
    return this.#line;
  }

  #runMachine(
    process: Process,
    subject: Bytes,
    from: number,
    lastStart: number,
    exact: boolean,
  ): Maybe<Match | undefined> {
    const tree = this.#tree;
    this.#machine ??= {
      program: new Program(tree, this.groupCount, this.#longest),
      first: firstChars(tree),
      anchored: isAnchored(tree),
    };
    const { program, first, anchored } = this.#machine;
    const search = {
      from,
      lastStart: anchored ? 0 : lastStart,
      longest: exact && this.#longest,
      first,
      encoding: this.#encoding,
    };
    return andThen(runMachine(process, program, subject, search), (match) =>
      afterTick(process, 8 * STEPS_PER_WORK, match),
    );
  }
}

function afterTick<T>(process: Process, steps: number, result: T): Maybe<T> {
  const turn = process.tick(1 + steps / STEPS_PER_WORK);
  return turn ? turn.then(() => result) : result;
}
