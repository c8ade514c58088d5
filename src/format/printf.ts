import { type Bytes, charLength, decode, detach } from "../base/bytes.ts";
import {
  type Conversion,
  formatInteger,
  formatString,
  pad,
  resolveConversion,
  scanConversion,
  type WrittenConversion,
} from "./conversion.ts";
import { expandEscapes, readEscape } from "./escapes.ts";
import { formatFloat } from "./float.ts";
import { type LongDouble, scanLongDouble } from "./long-double.ts";
import { backslashStyle, quoteHighBytes, quoteInPieces, quoteWithBackslashes } from "./quoting.ts";
import { strftime } from "./strftime.ts";
import { zoneFor } from "./zone.ts";

/** What printf needs from whoever runs it. */
export interface PrintfHost {
  /** Throws if `size` bytes would not fit in memory. */
  require(size: number): void;
  /** Whether characters are UTF-8, or single bytes. */
  readonly utf8: boolean;
  /** The value of TZ. */
  timeZone(): Bytes | undefined;
  /** When the shell started, which `%(…)T` shows for -2. */
  readonly startedAtMs?: number;
  /** Sets a variable for `%n`. */
  assign?(name: Bytes, value: Bytes): void;
}

/** Some output, and then perhaps a message for stderr, which lacks the `printf: ` and the newline. */
export interface PrintfPiece {
  readonly output: Bytes;
  readonly warning?: Bytes;
}

const PIECE_SIZE = 16 * 1024;
const STEPS_PER_PIECE = 256;
const SPECIAL = /[%\\]/g;
const LONGEST_REMEMBERED = 256;
const MOST_REMEMBERED = 32;
const SMALL_DECIMAL = /^(?:0|-?[1-9]\d{0,14})$/;
const INTEGER = /^[ \t-\r]*([-+]?)(?:0[xX]0*([\da-fA-F]+)|(0[0-7]*)|(\d+))/;
const LARGEST_INT = 2 ** 31 - 1;

/** What bash's printf does. It yields often enough for the caller to tick, and returns the exit status. */
export function* printf(format: Bytes, args: readonly Bytes[], host: PrintfHost): Generator<PrintfPiece, number> {
  const printer = new Printer(format, args, host);
  for (let steps = 1, more = true; more; steps++) {
    more = printer.step();
    // Standard output is line-buffered in bash, so a warning overtakes the line that is being built.
    if (printer.warnings.length > 0) {
      for (const warning of printer.warnings.splice(0)) {
        yield { output: printer.take(printer.output.lastIndexOf("\n") + 1), warning };
      }
    }
    if (!more || steps % STEPS_PER_PIECE === 0 || printer.output.length >= PIECE_SIZE) {
      yield { output: printer.take(printer.output.length) };
    }
  }
  return printer.status;
}

/** All the output, if it is short and comes with no warning, as it mostly is. Otherwise it is for `printf` to make. */
export function printfAtOnce(format: Bytes, args: readonly Bytes[], host: PrintfHost): Bytes | undefined {
  if (args.length > STEPS_PER_PIECE || format.length > PIECE_SIZE) return undefined;
  for (const arg of args) if (arg.length > PIECE_SIZE) return undefined;
  const printer = new Printer(format, args, host);
  for (let steps = 0; steps < STEPS_PER_PIECE && printer.output.length < PIECE_SIZE; steps++) {
    if (!printer.step()) return printer.warnings.length === 0 ? printer.output : undefined;
  }
  return undefined;
}

/** Plain text, and then perhaps an escape or a conversion. */
interface Stretch {
  readonly text: Bytes;
  /** Where the text ends. */
  readonly end: number;
  readonly conversion: WrittenConversion | undefined;
}

/** A loop prints with the same few formats, so their stretches are kept, by where each starts. */
const REMEMBERED = new Map<Bytes, Stretch[]>();

function stretchesOf(format: Bytes): Stretch[] | undefined {
  if (format.length > LONGEST_REMEMBERED) return undefined;
  let stretches = REMEMBERED.get(format);
  if (stretches) return stretches;
  if (REMEMBERED.size >= MOST_REMEMBERED) REMEMBERED.clear();
  stretches = [];
  REMEMBERED.set(detach(format), stretches);
  return stretches;
}

function readStretch(format: Bytes, from: number): Stretch {
  SPECIAL.lastIndex = from;
  const end = SPECIAL.test(format) ? SPECIAL.lastIndex - 1 : format.length;
  const conversion = format[end] === "%" ? scanConversion(format, end + 1) : undefined;
  return { text: detach(format.slice(from, end)), end, conversion };
}

class Printer {
  output: Bytes = "";
  status = 0;
  readonly warnings: Bytes[] = [];
  readonly #format: Bytes;
  readonly #stretches: Stretch[] | undefined;
  readonly #args: readonly Bytes[];
  readonly #host: PrintfHost;
  #at = 0;
  #used = 0;
  #taken = 0;
  #roundStart = 0;
  #stopped = false;
  /** What is left of a long `%q`. */
  #quoted: Iterator<Bytes> | undefined;

  constructor(format: Bytes, args: readonly Bytes[], host: PrintfHost) {
    this.#format = format;
    this.#stretches = stretchesOf(format);
    this.#args = args;
    this.#host = host;
  }

  take(length: number): Bytes {
    const taken = this.output.slice(0, length);
    this.output = this.output.slice(length);
    this.#taken += length;
    return taken;
  }

  /** Prints up to and including the next escape or conversion, and says whether there is more. */
  step(): boolean {
    const piece = this.#quoted?.next();
    if (piece && !piece.done) {
      this.output += piece.value;
      return true;
    }
    this.#quoted = undefined;
    const format = this.#format;
    const stretch = this.#stretches?.[this.#at] ?? readStretch(format, this.#at);
    if (this.#stretches) this.#stretches[this.#at] = stretch;
    const { end: at, conversion } = stretch;
    this.output += stretch.text;
    if (at === format.length) {
      this.#at = 0;
      this.#roundStart = this.#taken + this.output.length;
      return this.#used > 0 && this.#used < this.#args.length;
    }
    const text = conversion ? this.#conversion(at, conversion) : this.#escape(at);
    this.output += text;
    return !this.#stopped;
  }

  #escape(at: number): Bytes {
    const { text, end, warning } = readEscape(this.#format, at, "format", this.#host.utf8);
    if (warning) this.warnings.push(warning);
    this.#at = end;
    return text;
  }

  #conversion(at: number, written: WrittenConversion): Bytes {
    this.#at = written.end;
    if (written.letter === "%" && written.end === at + 2) return "%";
    if (written.letter === "") return this.#abandon(`\`${this.#format.slice(at)}': missing format character`);
    const conversion = isSettled(written) ? written : resolveConversion(written, this.#size.bind(this));
    const { letter, width, precision = 0 } = conversion;
    if (width + precision > PIECE_SIZE) this.#host.require(Math.max(width, "sbqQc(".includes(letter) ? 0 : precision));
    if (letter === "s") return formatString(conversion, this.#next());
    if (letter === "d" || letter === "i") return formatInteger(conversion, this.#integer(true));
    if ("ouxX".includes(letter)) return formatInteger(conversion, this.#integer(false));
    if ("eEfFgGaA".includes(letter)) return formatFloat(conversion, this.#float());
    if (letter === "c") return pad(conversion, this.#next()[0] ?? "\0");
    if (letter === "b") return formatString(conversion, this.#expanded());
    if (letter === "q") return this.#quoteNext(conversion);
    if (letter === "Q") return pad(conversion, this.#quote(this.#next().slice(0, conversion.precision)));
    if (letter === "(") return this.#time(conversion, at);
    return letter === "n" ? this.#storeCount() : this.#abandon(`\`${letter}': invalid format character`);
  }

  #abandon(message: Bytes): Bytes {
    this.warnings.push(message);
    this.status = 1;
    this.#stopped = true;
    return "";
  }

  #next(): Bytes {
    return this.#used < this.#args.length ? this.#args[this.#used++] : "";
  }

  #quoteNext(conversion: Conversion): Bytes {
    const text = this.#next();
    const isAsItComes = conversion.width === 0 && conversion.precision === undefined && this.#host.utf8;
    if (text.length <= PIECE_SIZE || !isAsItComes) return formatString(conversion, this.#quote(text));
    this.#quoted = quoteInPieces(text, backslashStyle(text))[Symbol.iterator]();
    return "";
  }

  #quote(text: Bytes): Bytes {
    return (this.#host.utf8 ? undefined : quoteHighBytes(text)) ?? quoteWithBackslashes(text);
  }

  #expanded(): Bytes {
    const { text, stopped, warnings } = expandEscapes(this.#next(), "argument", this.#host.utf8);
    for (const warning of warnings) this.warnings.push(warning);
    this.#stopped = stopped;
    return text;
  }

  #storeCount(): Bytes {
    const name = this.#next();
    if (name === "") return "";
    if (!/^[A-Za-z_]\w*$/.test(name)) return this.#abandon(`\`${name}': not a valid identifier`);
    this.#host.assign?.(name, String(this.#taken + this.output.length - this.#roundStart));
    return "";
  }

  #time(conversion: Conversion, start: number): Bytes {
    const format = this.#format;
    let end = this.#at;
    for (let depth = 1; depth > 0 && end < format.length; end++) {
      depth += format[end] === "(" ? 1 : format[end] === ")" ? -1 : 0;
    }
    if (format[end] !== "T") {
      this.warnings.push(`warning: \`${format[end] ?? ""}': invalid time format specification`);
      this.#at = start + 1;
      return "%";
    }
    const pattern = format.slice(this.#at, end - 1) || "%X";
    this.#at = end + 1;
    const given = this.#used < this.#args.length ? Number(this.#integer(true)) : -1;
    const now = (given === -2 ? this.#host.startedAtMs : undefined) ?? Date.now();
    const seconds = given === -1 || given === -2 ? Math.floor(now / 1000) : given;
    const instant = { seconds: Number.isSafeInteger(seconds) ? seconds : 0, nanoseconds: 0 };
    return formatString(conversion, strftime(pattern, instant, zoneFor(this.#host.timeZone()), "libc"));
  }

  #size(): number {
    return Math.max(-LARGEST_INT, Math.min(LARGEST_INT, Number(this.#integer(true))));
  }

  #integer(signed: boolean): bigint | number {
    const text = this.#next();
    if (SMALL_DECIMAL.test(text)) return Number(text);
    if (isCharacterConstant(text)) return characterCode(text, this.#host.utf8);
    const [used = "", sign, hex, octal, decimal = "0"] = INTEGER.exec(text) ?? [];
    // Thirty digits are out of range in any base.
    const digits = (hex ?? octal?.replace(/^0+(?=.)/, "") ?? decimal).slice(0, 30);
    const magnitude = BigInt((hex ? "0x" : octal ? "0o" : "") + digits);
    const negative = sign === "-";
    const largest = signed ? 2n ** 63n - (negative ? 0n : 1n) : 2n ** 64n - 1n;
    this.#check(text, used.length, magnitude > largest);
    if (magnitude > largest) return signed && negative ? -largest : largest;
    return negative ? -magnitude : magnitude;
  }

  #float(): LongDouble {
    const given = this.#next();
    const text = isCharacterConstant(given) ? String(characterCode(given, this.#host.utf8)) : given;
    const { value, length, outOfRange } = scanLongDouble(text);
    this.#check(text, length, outOfRange);
    return value;
  }

  #check(text: Bytes, used: number, outOfRange: boolean): void {
    if (used < text.length) {
      const base = /^0\d/.test(text) ? "octal " : text.startsWith("0x") ? "hex " : "";
      this.warnings.push(`${text}: invalid ${base}number`);
      this.status = 1;
    } else if (outOfRange) this.warnings.push(`warning: ${text}: Numerical result out of range`);
  }
}

/** Whether it leaves nothing to an argument. */
function isSettled(written: WrittenConversion): written is WrittenConversion & Conversion {
  return written.width !== "*" && written.precision !== "*" && (written.precision ?? 0) >= 0;
}

function isCharacterConstant(text: Bytes): boolean {
  return text[0] === "'" || text[0] === '"';
}

function characterCode(constant: Bytes, utf8: boolean): number {
  const char = constant.slice(1, 1 + (utf8 ? charLength(constant, 1) : 1));
  return (char.length > 1 ? decode(char) : char).codePointAt(0) ?? 0;
}
