import type { Bytes } from "../../base/bytes.ts";
import { singleQuote } from "../../base/quoting.ts";
import { choose, flag, list, UsageError, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

type Takes = "nothing" | "value" | "optional";

/** An option, a value or an operand. Only what is `quoted` came from the user as free text. */
interface Word {
  readonly text: Bytes;
  readonly quoted: boolean;
}

const TAKES: readonly Takes[] = ["nothing", "value", "optional"];
const ENHANCED_STATUS = 4;

export const getopt = utility({
  usage: "OPTSTRING ARG... | [OPTION]... -o OPTSTRING -- ARG...",
  summary: "Put a script's arguments in a standard order and form, for `eval set --`.",
  notes: "Differences:\nIt quotes for sh and bash only.",
  follows: "util-linux 2.38",
  usageStatus: 2,
  stopAtOperand: true,
  errorStatus: 3,
  options: {
    alternative: flag("-a, --alternative", "long options may begin with one dash"),
    long: list("-l, --longoptions=LIST", "the long options; : follows one with a value, :: one with an optional value"),
    name: value("-n, --name=NAME", "the program to name in errors"),
    short: value("-o, --options=OPTSTRING", "the short options, marked in the same way"),
    quiet: flag("-q, --quiet", "report no errors"),
    noOutput: flag("-Q, --quiet-output", "print nothing else"),
    shell: value("-s, --shell=SHELL", "quote for sh or bash"),
    test: flag("-T, --test", "exit with 4, as the enhanced getopt does"),
    unquoted: flag("-u, --unquoted", "do not quote"),
  },
  // The traditional form, which begins with OPTSTRING, does not quote.
  rewrite: (args) =>
    /^[^-]|^$/.test(args[0] ?? "-") ? ["-u", "-o", args[0].replace(/^[-+]+/, ""), "--", ...args.slice(1)] : args,
  async run(process, { options, operands }) {
    if (options.test) return ENHANCED_STATUS;
    if (options.shell !== undefined) choose("--shell", options.shell, ["sh", "bash"]);
    const short = options.short ?? operands.shift();
    if (short === undefined) throw new UsageError("missing optstring argument");
    const mode = process.env.has("POSIXLY_CORRECT") ? "+" : "";
    const scanner = new ArgumentParser(mode + short, options.long, options.alternative, operands);
    scanner.scan();
    for (const problem of options.quiet || /^[-+]?:/.test(short) ? [] : scanner.problems) {
      await process.printError(`${options.name ?? process.name}: ${problem}\n`);
    }
    const shown = scanner.words.map(({ text, quoted }) =>
      quoted && !options.unquoted ? ` ${singleQuote(text)}` : ` ${text}`,
    );
    if (!options.noOutput) await process.stdout.write(`${shown.join("")}\n`);
    return scanner.problems.length > 0 ? 1 : 0;
  },
});

/** Unlike the utilities' own parser, it goes on after an error, and keeps each option's spelling. */
class ArgumentParser {
  readonly words: Word[] = [];
  readonly problems: Bytes[] = [];
  readonly #short: Map<Bytes, Takes>;
  readonly #long: Map<Bytes, Takes>;
  /** `+` stops at the first operand; `-` leaves operands where they stand. */
  readonly #mode: Bytes;
  readonly #oneDash: boolean;
  readonly #args: readonly Bytes[];
  #at = 0;

  constructor(short: Bytes, long: readonly Bytes[], oneDash: boolean, args: readonly Bytes[]) {
    this.#short = declarations(short.replace(/^[-+]+/, ""), /([^:])(:{0,2})/g);
    this.#long = declarations(long.join(), /([^:,\s]+)(:{0,2})/g);
    this.#mode = short.charAt(0);
    this.#oneDash = oneDash;
    this.#args = args;
  }

  scan(): void {
    const operands: Bytes[] = [];
    for (let arg = this.#next(); arg !== undefined && arg !== "--"; arg = this.#next()) {
      if (arg.startsWith("--")) this.#readLong("--", arg.slice(2));
      else if (this.#isLongWithOneDash(arg)) this.#readLong("-", arg.slice(1));
      else if (/^-./s.test(arg)) this.#readBundle(arg);
      else if (this.#mode === "-") this.words.push({ text: arg, quoted: true });
      else if (operands.push(arg) && this.#mode === "+") break;
    }
    this.#accept("--");
    for (const text of operands.concat(this.#args.slice(this.#at))) this.words.push({ text, quoted: true });
  }

  #next(): Bytes | undefined {
    return this.#args[this.#at++];
  }

  #accept(option: Bytes, text?: Bytes): void {
    this.words.push({ text: option, quoted: false });
    if (text !== undefined) this.words.push({ text, quoted: true });
  }

  #isLongWithOneDash(arg: Bytes): boolean {
    if (!this.#oneDash || !/^-./s.test(arg)) return false;
    return !this.#short.has(arg[1]) || (arg.length > 2 && this.#longNames(arg.slice(1)).length > 0);
  }

  #longNames(word: Bytes): Bytes[] {
    const [prefix] = word.split("=", 1);
    return this.#long.has(prefix) ? [prefix] : [...this.#long.keys()].filter((name) => name.startsWith(prefix));
  }

  #readLong(dashes: Bytes, word: Bytes): void {
    const names = this.#longNames(word);
    const [name] = names;
    const takes = this.#long.get(name);
    const attached = /=(.*)/s.exec(word)?.[1];
    if (names.length === 0) this.problems.push(`unrecognized option '${dashes}${word}'`);
    else if (names.length > 1) {
      const possibilities = names.map((each) => `'${dashes}${each}'`).join(" ");
      this.problems.push(`option '${dashes}${word}' is ambiguous; possibilities: ${possibilities}`);
    } else if (takes === "nothing") {
      if (attached === undefined) this.#accept(`--${name}`);
      else this.problems.push(`option '${dashes}${name}' doesn't allow an argument`);
    } else {
      const text = attached ?? (takes === "optional" ? "" : this.#next());
      if (text === undefined) this.problems.push(`option '${dashes}${name}' requires an argument`);
      else this.#accept(`--${name}`, text);
    }
  }

  #readBundle(arg: Bytes): void {
    for (let at = 1; at < arg.length; at++) {
      const letter = arg[at];
      const takes = this.#short.get(letter);
      if (!takes) this.problems.push(`invalid option -- '${letter}'`);
      else if (takes === "nothing") this.#accept(`-${letter}`);
      else {
        const text = arg.slice(at + 1) || (takes === "optional" ? "" : this.#next());
        if (text === undefined) this.problems.push(`option requires an argument -- '${letter}'`);
        else this.#accept(`-${letter}`, text);
        return;
      }
    }
  }
}

function declarations(text: Bytes, declaration: RegExp): Map<Bytes, Takes> {
  return new Map([...text.matchAll(declaration)].map(([, name, colons]) => [name, TAKES[colons.length]]));
}
