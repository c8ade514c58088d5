import { type Bytes, countOccurrences } from "../../base/bytes.ts";
import { EarliestFinder, type Finder, LineFinder, type Regex, startOfLine } from "../../pattern/regex.ts";
import type { Range } from "./addresses.ts";
import type { Editor } from "./editor.ts";
import type { Statement } from "./script.ts";
import { asTemplate } from "./substitute.ts";

/** Substitutions take pieces of this size, so that even a long replacement leaves the result small. */
const PIECE_SIZE = 8192;
/** With less input at hand, running the script on each line is as quick. */
const LEAST_INPUT = 512;
const LONGEST_REST = 1024;

/** What a command outside any block needs before it acts on a line. */
interface Trigger {
  /** How many of the coming lines it is sure to leave alone, whatever they hold. */
  idleLines(): number;
  /** If set, it also acts on each line that this finds. */
  readonly finder?: LineFinder;
  /** If set, all that it does is to substitute this. */
  readonly rewrite?: { readonly template: Bytes; readonly global: boolean } | undefined;
}

/**
 * Handles many lines at once, where the script would leave them as they are or only substitute in them.
 * The editor's cycle runs on the others, and always on the last line that has been read, which may be `$`.
 */
export class Bulk {
  /** How many cycles to run before the next try. It grows while tries gain nothing. */
  rest = 0;
  #nextRest = 0;
  readonly #editor: Editor;
  readonly #triggers: readonly Trigger[];
  readonly #finder: Finder;
  /** Whether every command that looks at the text is a plain substitution. */
  readonly #rewrites: boolean;

  private constructor(editor: Editor, triggers: readonly Trigger[]) {
    this.#editor = editor;
    this.#triggers = triggers;
    const finders = triggers.flatMap(({ finder }) => finder ?? []);
    this.#finder = new EarliestFinder(finders);
    this.#rewrites = finders.length > 0 && triggers.every(({ finder, rewrite }) => !finder || rewrite);
  }

  /** Undefined if the script may act on any line. */
  static of(editor: Editor, statements: readonly Statement[], ranges: ReadonlyMap<Statement, Range>): Bulk | undefined {
    if (statements.some(needsEarlierRegex)) return undefined;
    const triggers: Trigger[] = [];
    for (let index = 0; index < statements.length; ) {
      const statement = statements[index];
      const trigger = triggerOf(editor, statement, ranges.get(statement));
      if (!trigger) return undefined;
      triggers.push(trigger);
      index = statement.name === "{" ? statement.target : index + 1;
    }
    return new Bulk(editor, triggers);
  }

  /** Takes as many of the lines at hand as it can. */
  async run(): Promise<void> {
    const { input, output, settings, process } = this.#editor;
    const { chunk, position } = input.reader;
    let lines = chunk.length < LEAST_INPUT ? "" : this.#idleLines(chunk, position);
    let result = this.#rewrites && lines !== "" ? await this.#rewrite(lines) : undefined;
    if (result === undefined) {
      const finding = lines === "" ? -1 : this.#finder.find(process, chunk, position);
      const start = typeof finding === "number" ? finding : await finding;
      result = lines = start < 0 ? lines : lines.slice(0, start - position);
    }
    const count = countOccurrences(lines, settings.separator);
    input.reader.skipTo(position + lines.length);
    input.number += count;
    this.#nextRest = count > 2 ? 0 : Math.min(LONGEST_REST, 2 * this.#nextRest + 1);
    this.rest = this.#nextRest;
    const writing = settings.quiet || count === 0 ? undefined : output.write(result);
    const turn = writing ?? process.tick(1 + (count >> 2));
    if (turn) await turn;
  }

  /** The coming lines that no address selects by their number or a range. */
  #idleLines(chunk: Bytes, from: number): Bytes {
    const { separator } = this.#editor.settings;
    const count = this.#triggers.reduce((least, trigger) => Math.min(least, trigger.idleLines()), Infinity);
    const last = Math.min(chunk.length - 1, this.#rewrites ? from + PIECE_SIZE : Infinity);
    const end = startOfLine(chunk, separator, from, last);
    if (count >= end - from) return chunk.slice(from, end);
    let at = from;
    for (let left = count; left > 0 && at < end; left--) at = chunk.indexOf(separator, at) + 1;
    return chunk.slice(from, at);
  }

  async #rewrite(lines: Bytes): Promise<Bytes | undefined> {
    let text: Bytes | undefined = lines;
    for (const { finder, rewrite } of this.#triggers) {
      if (finder && rewrite)
        text = await finder.tryReplace(this.#editor.process, text, rewrite.template, rewrite.global);
      if (text === undefined) break;
    }
    return text;
  }
}

/** An empty regex stands for the one used last, which may be one that was tried on an earlier line. */
function needsEarlierRegex({ from, to, substitution }: Statement): boolean {
  if ([from, to].some((address) => address?.kind === "regex" && !address.regex)) return true;
  return substitution !== undefined && !substitution.regex && (from?.kind !== "regex" || to !== undefined);
}

function triggerOf(editor: Editor, statement: Statement, range: Range | undefined): Trigger | undefined {
  const { from, negated, substitution } = statement;
  const { separator } = editor.settings;
  const unlessInRange = (): number => (range?.active ? 0 : Infinity);
  const matching = (regex: Regex | undefined): Trigger | undefined =>
    regex && { idleLines: unlessInRange, finder: new LineFinder(regex, separator) };
  if (negated) return undefined;
  if (from?.kind === "regex") return matching(from.regex);
  if (from?.kind === "last") return { idleLines: unlessInRange };
  if (from?.kind === "line" && (from.number > 0 || range)) {
    const idleLines = (): number => {
      const ahead = from.number - editor.input.number - 1;
      return range?.active ? 0 : ahead >= 0 ? ahead : !range || range.spent ? Infinity : 0;
    };
    return { idleLines };
  }
  const trigger = from ? undefined : matching(substitution?.regex);
  if (!trigger || !substitution?.regex) return undefined;
  const { regex, replacement, global, occurrence, print, evaluate, file } = substitution;
  const template = asTemplate(replacement, regex.groupCount);
  const isPlain = occurrence === 1 && !print && !evaluate && file === undefined;
  // A separator that is put in would end a line for the next substitution.
  const keepsLines = template !== undefined && !template.includes(separator);
  return isPlain && keepsLines ? { ...trigger, rewrite: { template, global } } : trigger;
}
