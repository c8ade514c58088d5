import { type Bytes, compareBytes } from "../../../base/bytes.ts";
import type { Maybe } from "../../../base/maybe.ts";
import { type Zone, zoneFor } from "../../../format/zone.ts";
import type { Process } from "../../../kernel/process.ts";
import { PatternCache } from "../../../pattern/cache.ts";
import { compileRegex, type Regex, RegexError } from "../../../pattern/regex.ts";
import { Ropes } from "../../grep/ropes.ts";
import { byCsv } from "./csv.ts";
import { MainInput } from "./main-input.ts";
import { Random } from "./random.ts";
import { CurrentRecord } from "./record.ts";
import { Redirections } from "./redirections.ts";
import { byBlanks, byContent, bySeparator, byWidths, type Splitter } from "./splitters.ts";
import { parseFormat, sprintf } from "./sprintf.ts";
import { Cell, isIntegerKey, type Key, keyOfText, type Owner, WatchedCell } from "./storage.ts";
import { BYTE_CHARACTERS, type Characters, utf8Characters } from "./text.ts";
import {
  AwkError,
  fromAnyBase,
  isNumeric,
  isTrue,
  plainNumberText,
  plainValue,
  StrNum,
  toNumber,
  UNSET,
  type Value,
} from "./values.ts";

export type AwkFunction = (args: readonly (Cell | Value)[]) => Maybe<Value>;

/** Memory is reported to the kernel in steps of this size. */
const CHARGE_STEP = 64 * 1024;
const DEFAULT_FORMAT = "%.6g";
const INITIAL_VALUES = { NR: 0, FNR: 0, ARGIND: 0, RSTART: 0, RLENGTH: 0, RT: "", FILENAME: "", ERRNO: "" };

/** What the command line chose. */
export interface Modes {
  /** Each byte is a character. */
  readonly bytes: boolean;
  /** No redirections and no commands. */
  readonly sandbox: boolean;
  /** Text that is used as a number may be in hexadecimal or octal. */
  readonly anyBase: boolean;
}

/** The state of a running program. */
export class Runtime {
  readonly process: Process;
  readonly modes: Modes;
  readonly characters: Characters;
  readonly record: CurrentRecord;
  readonly input: MainInput;
  readonly redirections: Redirections;
  readonly functions = new Map<Bytes, AwkFunction>();
  readonly formats = new PatternCache(parseFormat);
  readonly random = new Random();
  /** The variables of the function that is running, and the value that it returns. */
  locals: readonly Cell[] = [];
  returned: Value = UNSET;
  depth = 0;
  /** The place of the statement that is running. */
  where: Bytes = "";

  // What the special variables hold, in the form in which it is used.
  splitter: Splitter = byBlanks;
  /** With `--csv`, RS and the variables that choose the splitter have no effect. */
  isCsv = false;
  recordSeparator: Bytes = "\n";
  outputSeparator: Bytes = " ";
  outputTerminator: Bytes = "\n";
  subscriptSeparator: Bytes = "\x1c";
  conversionFormat: Bytes = DEFAULT_FORMAT;
  outputFormat: Bytes = DEFAULT_FORMAT;
  ignoreCase = false;

  readonly #globals = new Map<Bytes, Cell>();
  readonly #regexes = [false, true].map(
    (ignoreCase) => new PatternCache((source) => compile(source, ignoreCase, this.modes.bytes)),
  );
  readonly #zones = new PatternCache(zoneFor);
  readonly #terminator: Cell;
  readonly #ropes: Ropes;
  #splitBy: Bytes = "FS";
  #uncharged = 0;
  #scanned = 0;

  constructor(process: Process, modes: Modes) {
    this.process = process;
    this.modes = modes;
    this.#ropes = new Ropes(process.system.memory);
    this.characters = modes.bytes ? BYTE_CHARACTERS : utf8Characters();
    this.record = new CurrentRecord(this);
    for (const [name, value] of Object.entries(INITIAL_VALUES)) this.global(name).set(value);
    this.#terminator = this.global("RT");
    this.#watchSpecialVariables();
    this.input = new MainInput(this);
    this.redirections = new Redirections(this);
    const environment = this.global("ENVIRON").array();
    for (const [name, value] of process.env) environment.cell(keyOfText(name)).set(new StrNum(value));
    const { uid, gid } = process.system.identity;
    const facts = { version: "5.2.1", FS: "FS", strftime: "%a %b %e %H:%M:%S %Z %Y", platform: "posix" };
    const ids = { pid: process.pid, ppid: process.parent?.pid ?? 0, uid, euid: uid, gid, egid: gid };
    for (const [key, value] of Object.entries({ ...facts, ...ids }))
      this.global("PROCINFO").array().cell(key).set(value);
  }

  #watchSpecialVariables(): void {
    const watch = (name: Bytes, initial: Value, changed: () => void): void => {
      this.#globals.set(name, new WatchedCell(this.owner(name), initial, changed));
    };
    const texts = [
      ["OFS", "outputSeparator"],
      ["ORS", "outputTerminator"],
      ["RS", "recordSeparator"],
      ["SUBSEP", "subscriptSeparator"],
      ["CONVFMT", "conversionFormat"],
      ["OFMT", "outputFormat"],
    ] as const;
    for (const [name, property] of texts) {
      watch(name, this[property], () => {
        if (name === "OFS") this.record.textNow();
        this[property] = this.globalText(name);
        if (name === "RS") this.#chooseSplitter(this.#splitBy);
      });
    }
    for (const [name, initial] of Object.entries({ FS: " ", FPAT: "[^[:space:]]+", FIELDWIDTHS: "" })) {
      watch(name, initial, () => this.#chooseSplitter(name));
    }
    watch("IGNORECASE", 0, () => {
      this.ignoreCase = isTrue(this.global("IGNORECASE").get());
      this.#chooseSplitter(this.#splitBy);
    });
  }

  useCsv(): void {
    this.global("PROCINFO").array().cell("CSV").set(1);
    this.splitter = byCsv;
    this.isCsv = true;
  }

  /** Of FS, FPAT and FIELDWIDTHS, the one assigned last decides. */
  #chooseSplitter(name: Bytes): void {
    if (this.isCsv) return;
    const text = this.globalText(name);
    this.#splitBy = name;
    this.global("PROCINFO").array().cell("FS").set(name);
    if (name === "FS") this.splitter = bySeparator(this, text, this.recordSeparator === "");
    else this.splitter = name === "FPAT" ? byContent(this, text) : byWidths(this, text);
  }

  // Variables

  global(name: Bytes): Cell {
    let cell = this.#globals.get(name);
    if (!cell) {
      cell = new Cell(this.owner(name));
      this.#globals.set(name, cell);
    }
    return cell;
  }

  hasGlobal(name: Bytes): boolean {
    return this.#globals.has(name);
  }

  globalText(name: Bytes): Bytes {
    return this.text(this.global(name).get());
  }

  /** An element of ENVIRON or PROCINFO, or "". */
  setting(array: Bytes, key: Bytes): Bytes {
    return this.text(this.global(array).array().cells.get(key)?.get() ?? "");
  }

  setTerminator(terminator: Bytes): void {
    if (this.#terminator.value !== terminator) this.#terminator.set(terminator);
  }

  get zone(): Zone {
    return this.#zones.get(this.setting("ENVIRON", "TZ"));
  }

  // Messages

  /** What a message begins with: the place in the program and in the input. */
  get location(): Bytes {
    const line = toNumber(this.global("FNR").get());
    const input = line > 0 ? `(FILENAME=${this.globalText("FILENAME")} FNR=${line}) ` : "";
    return (this.where && `${this.where}: `) + input;
  }

  warn(message: Bytes): Maybe<void> {
    return this.process.warn(`${this.location}warning: ${message}`);
  }

  // The budget

  owner(name: Bytes): Owner {
    return { name, copier: this.process.system.memory.copier, charge: this.#charge };
  }

  readonly #charge = (size: number): void => {
    this.#uncharged += size;
    if (this.#uncharged < CHARGE_STEP && this.#uncharged > -CHARGE_STEP) return;
    this.process.hold(this.#uncharged);
    this.#uncharged = 0;
  };

  /** Halts the run if a string that is being built has outgrown the memory limit. */
  checked(text: Bytes): Bytes {
    return this.scanned(this.#ropes.grown(text));
  }

  /** Notes that a string is about to be scanned, so that the next tick counts the work. */
  scanned(text: Bytes): Bytes {
    this.#scanned += text.length;
    return text;
  }

  /** Comes before making something of `size` bytes: it must fit, and the next tick counts the work. */
  reserve(size: number): void {
    this.process.system.memory.require(size);
    this.#scanned += size;
  }

  tick(): Maybe<void> {
    const work = 0.25 + this.#scanned / 256;
    this.#scanned = 0;
    return this.process.tick(work);
  }

  // Conversions

  text(value: Value, format: Bytes = this.conversionFormat): Bytes {
    if (typeof value === "string") return value;
    if (typeof value !== "number") return value.text;
    return plainNumberText(value) ?? sprintf(this, this.formats.get(format), [value], 0);
  }

  number(value: Value): number {
    if (typeof value === "number") return value;
    return this.modes.anyBase ? fromAnyBase(this.text(value)) : toNumber(value);
  }

  key(value: Value): Key {
    return typeof value === "number" && isIntegerKey(value) ? value : keyOfText(this.scanned(this.text(value)));
  }

  fold(text: Bytes): Bytes {
    return this.scanned(this.ignoreCase ? this.characters.lower(text) : text);
  }

  /** Below, at or above zero; NaN if the two have no order. */
  compare(a: Value, b: Value): number {
    const difference = typeof b === "string" || this.modes.anyBase ? Number.NaN : plainValue(a) - plainValue(b);
    if (!Number.isNaN(difference)) return difference;
    if (typeof b === "string" || !isNumeric(a) || !isNumeric(b)) {
      return compareBytes(this.fold(this.text(a)), this.fold(this.text(b)));
    }
    const x = this.number(a);
    const y = this.number(b);
    return x === y ? 0 : x - y;
  }

  regex(source: Bytes): Regex {
    return this.#regexes[Number(this.ignoreCase)].get(source);
  }
}

function compile(source: Bytes, ignoreCase: boolean, bytes: boolean): Regex {
  try {
    return compileRegex(source, { syntax: "awk", ignoreCase, bytes });
  } catch (error) {
    throw error instanceof RegexError ? new AwkError(`invalid regexp: ${error.message}: /${source}/`) : error;
  }
}
