import type { Bytes } from "../../base/bytes.ts";
import { expandEscapesInPieces } from "../../format/escapes.ts";
import { printf as convert, type PrintfHost } from "../../format/printf.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { usesBytes } from "../../pattern/regex.ts";
import { quoteValue } from "../shared/options.ts";
import { QUOTING_STYLES } from "../shared/quoting-styles.ts";
import { answersLoneOption } from "./echo.ts";

const HELP = {
  usage: "FORMAT [ARGUMENT]...",
  summary:
    "Print the arguments in a format. The shell has a builtin of this name; env, xargs and find run this program.",
  options: {},
};

/** A directive, or a stretch of text with its escapes. */
const PART = /%[bq%]|%[-+ #0'I]*(?:\*|\d*)(?:\.(?:\*|\d*))?[lLhjtz]*.?|\\.?[^%\\]*|[^%\\]+/gs;
/** Each conversion, and the flags that it does not take. */
const VALID = /^%(?:[^#]*[diu]|[^']*[oxXaAeE]|.*[fFgG]|(?![-+ ]*0)[^#']*s|(?![-+ ]*0)[^#'.]*c)$/s;

/** It shares the conversions of bash's builtin, but has other escapes, `%q` and messages. */
export const printf: Command = async (process) => {
  if (await answersLoneOption(process, HELP)) return 0;
  const [format, ...args] = process.argv.slice(process.argv[1] === "--" ? 2 : 1);
  if (format === undefined) throw new Failure("missing operand\nTry 'printf --help' for more information.");
  const printer = new Printer(process, args);
  do {
    for (const [part] of format.matchAll(PART)) if (!(await printer.print(part))) return 0;
  } while (printer.used > 0 && printer.used < args.length);
  if (printer.used < args.length) {
    await process.warn(`warning: ignoring excess arguments, starting with ${quoteValue(args[printer.used])}`);
  }
  return printer.status;
};

class Printer {
  used = 0;
  status = 0;
  readonly #process: Process;
  readonly #args: readonly Bytes[];
  readonly #host: PrintfHost;

  constructor(process: Process, args: readonly Bytes[]) {
    this.#process = process;
    this.#args = args;
    this.#host = {
      utf8: !usesBytes(process.env),
      require: (size) => process.system.memory.require(size),
      timeZone: () => undefined,
    };
  }

  /** Gives false after `\c`, which ends all output. */
  async print(part: Bytes): Promise<boolean> {
    const { stdout } = this.#process;
    await this.#process.tick();
    if (part[0] !== "%") return this.#expand(part, "coreutils-format");
    if (part === "%b") return this.#expand(this.#take(1)[0] ?? "", "coreutils-argument");
    if (part === "%%") await stdout.write("%");
    else if (part === "%q") await stdout.write(this.#take(1).map(QUOTING_STYLES["shell-escape"]).join(""));
    else if (VALID.test(part)) await this.#convert(part);
    else throw new Failure(`${part}: invalid conversion specification`);
    return true;
  }

  #take(count: number): Bytes[] {
    this.used += count;
    return this.#args.slice(this.used - count, this.used);
  }

  async #expand(source: Bytes, dialect: "coreutils-format" | "coreutils-argument"): Promise<boolean> {
    for (const { text, stopped, warnings } of expandEscapesInPieces(source, dialect, this.#host.utf8)) {
      await this.#process.stdout.write(text);
      if (warnings.length > 0) throw new Failure(warnings[0]);
      if (stopped) return false;
    }
    return true;
  }

  async #convert(directive: Bytes): Promise<void> {
    const args = this.#take(directive.split("*").length);
    for (const { output, warning } of convert(directive.replace("I", ""), args, this.#host)) {
      await this.#process.stdout.write(output);
      if (warning === undefined) continue;
      const text = args.find((arg) => warning.includes(`${arg}: `)) ?? "";
      const fault = /^\s*[-+]?\.?\d/.test(text) ? "value not completely converted" : "expected a numeric value";
      await this.#process.warn(
        `${quoteValue(text)}: ${warning.endsWith("range") ? "Numerical result out of range" : fault}`,
      );
      this.status = 1;
    }
  }
}
