import type { Bytes } from "../../base/bytes.ts";
import { abridged, backslashed } from "./quote.ts";

/** One row of a utility's option table. */
export interface Option<Kind extends OptionKind = OptionKind> {
  readonly kind: Kind;
  /** As a manual page has it: `-n, --lines=NUM`, `-e SCRIPT`, `--color[=WHEN]`, `-i[SUFFIX]`, or `-NUM` for bare digits. */
  readonly spelling: string;
  readonly help: string;
}

type OptionKind = keyof Parsed;
export type OptionTable = Readonly<Record<string, Option>>;

interface Parsed {
  flag: boolean;
  count: number;
  /** The last one given; "" where an optional value was left out. */
  value: Bytes | undefined;
  list: Bytes[];
}

export type OptionValues<Table extends OptionTable> = { [Key in keyof Table]: Parsed[Table[Key]["kind"]] };

export interface Arguments<Table extends OptionTable> {
  readonly options: OptionValues<Table>;
  readonly operands: Bytes[];
  /** Each option in the order given, with the number of operands that came before it. */
  readonly given: readonly { readonly key: keyof Table; readonly value: Bytes; readonly position: number }[];
  /** Of options that override each other, the one given last. */
  last<Key extends keyof Table>(...keys: Key[]): Key | undefined;
}

export const flag = (spelling: string, help: string): Option<"flag"> => ({ kind: "flag", spelling, help });
export const count = (spelling: string, help: string): Option<"count"> => ({ kind: "count", spelling, help });
export const value = (spelling: string, help: string): Option<"value"> => ({ kind: "value", spelling, help });
export const list = (spelling: string, help: string): Option<"list"> => ({ kind: "list", spelling, help });

/** A wrong command line. It is reported with a pointer to `--help`. */
export class UsageError {
  readonly message: Bytes;

  constructor(message: Bytes) {
    this.message = message;
  }
}

interface Name {
  readonly key: string;
  readonly takes: "nothing" | "value" | "optional";
}

const DIGITS = "-NUM";

/** GNU's getopt_long: bundles, attached values, abbreviated long names, options after operands, and `--`. */
export class OptionParser<Table extends OptionTable> {
  readonly #table: Table;
  readonly #names = new Map<string, Name>();
  readonly #defaults: Record<string, unknown> = {};
  readonly #lists: string[] = [];

  constructor(table: Table) {
    this.#table = table;
    for (const [key, { kind, spelling }] of Object.entries(table)) {
      if (kind === "list") this.#lists.push(key);
      this.#defaults[key] = kind === "flag" ? false : kind === "count" ? 0 : undefined;
      const forms = spelling.split(", ").map((form) => /^(-[^-]|-NUM|--[^=[ ]+)(?:([=[ ]).*)?$/.exec(form));
      for (const form of forms) {
        if (!form) throw new Error(`malformed option spelling: ${spelling}`);
        this.#names.set(form[1], { key, takes: whatFormTakes(kind, form[2], spelling) });
      }
    }
  }

  /** With `stopAtOperand`, the first operand ends the options, as for a utility that runs another command. */
  parse(args: readonly Bytes[], stopAtOperand = false): Arguments<Table> {
    const options = { ...this.#defaults };
    for (const key of this.#lists) options[key] = [];
    let operands: Bytes[] = [];
    const given: { key: string; value: Bytes; position: number }[] = [];
    let at = 0;
    const reader: Reader = {
      next: () => args[at++],
      accept: (key, text) => {
        given.push({ key, value: text, position: operands.length });
        const { kind } = this.#table[key];
        if (kind === "list") (options[key] as Bytes[]).push(text);
        else options[key] = kind === "flag" ? true : kind === "count" ? Number(options[key]) + 1 : text;
      },
    };
    // What follows the last option may be a million names, which are quicker to copy than to go through.
    const end = args.findLastIndex(looksLikeOption) + 1;
    while (at < end) {
      const arg = args[at++];
      if (arg === "--") break;
      if (arg.startsWith("--")) this.#readLong(arg, reader);
      else if (looksLikeOption(arg)) this.#readBundle(arg, reader);
      else if (operands.push(arg) && stopAtOperand) break;
    }
    operands = operands.length === 0 ? args.slice(at) : operands.concat(args.slice(at));
    return {
      options: options as OptionValues<Table>,
      operands,
      given,
      last: <Key extends keyof Table>(...keys: Key[]) =>
        given.findLast(({ key }) => keys.includes(key as Key))?.key as Key | undefined,
    };
  }

  #readLong(arg: Bytes, reader: Reader): void {
    const equals = arg.indexOf("=");
    const [spelt, { key, takes }] = this.#findLong(equals < 0 ? arg : arg.slice(0, equals), arg);
    if (equals >= 0 && takes === "nothing") throw new UsageError(`option '${spelt}' doesn't allow an argument`);
    const text = equals >= 0 ? arg.slice(equals + 1) : takes === "value" ? reader.next() : "";
    if (text === undefined) throw new UsageError(`option '${spelt}' requires an argument`);
    reader.accept(key, text);
  }

  #findLong(prefix: Bytes, arg: Bytes): [string, Name] {
    const exact = this.#names.get(prefix);
    if (exact) return [prefix, exact];
    const matches = [...this.#names].filter(([name]) => name.startsWith(prefix));
    if (matches.length === 0) throw new UsageError(`unrecognized option '${arg}'`);
    if (matches.every(([, { key }]) => key === matches[0][1].key)) return matches[0];
    const possibilities = matches.map(([name]) => `'${name}'`).join(" ");
    throw new UsageError(`option '${arg}' is ambiguous; possibilities: ${possibilities}`);
  }

  #readBundle(arg: Bytes, reader: Reader): void {
    for (let at = 1; at < arg.length; at++) {
      const letter = arg[at];
      const name = this.#names.get(`-${letter}`);
      if (!name) {
        const digits = /^\d+/.exec(arg.slice(at))?.[0];
        const numeric = this.#names.get(DIGITS);
        if (!digits || !numeric) throw new UsageError(`invalid option -- '${letter}'`);
        reader.accept(numeric.key, digits);
        at += digits.length - 1;
      } else if (name.takes === "nothing") {
        reader.accept(name.key, "");
      } else {
        const text = at + 1 < arg.length || name.takes === "optional" ? arg.slice(at + 1) : reader.next();
        if (text === undefined) throw new UsageError(`option requires an argument -- '${letter}'`);
        reader.accept(name.key, text);
        return;
      }
    }
  }
}

function looksLikeOption(arg: Bytes): boolean {
  return arg.length > 1 && arg[0] === "-";
}

interface Reader {
  next(): Bytes | undefined;
  accept(key: string, text: Bytes): void;
}

/** A bare form takes a value if its fellows must (`-n, --lines=NUM`), and none if theirs is optional (`-F, --classify[=WHEN]`). */
function whatFormTakes(kind: OptionKind, marker: string | undefined, spelling: string): Name["takes"] {
  if (kind === "flag" || kind === "count") return "nothing";
  if (marker === "[") return "optional";
  return marker === undefined && /\w\[/.test(spelling) && !/\w[= ]/.test(spelling) ? "nothing" : "value";
}

/** Picks the choice that `text` names or begins, as GNU does for `--sort=WORD`. */
export function choose<Choice extends string>(option: string, text: Bytes, choices: readonly Choice[]): Choice {
  const matches = choices.filter((choice) => choice.startsWith(text));
  const match = matches.length === 1 ? matches[0] : matches.find((choice) => choice === text);
  if (match !== undefined) return match;
  const problem = `${matches.length > 1 ? "ambiguous" : "invalid"} argument ${quoteValue(text)} for ${quoteValue(option)}`;
  const valid = choices.map((choice) => `\n  - ${quoteValue(choice)}`).join("");
  throw new UsageError(`${problem}\nValid arguments are:${valid}`);
}

/** The curly quotes that GNU puts around a value in a message, in UTF-8. */
export function quoteValue(text: Bytes): Bytes {
  return `\xe2\x80\x98${backslashed(abridged(text), "")}\xe2\x80\x99`;
}
