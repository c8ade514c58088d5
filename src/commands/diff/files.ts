import type { Bytes } from "../../base/bytes.ts";
import { complete, type Steps } from "../../base/steps.ts";
import { instantFromMs, strftime } from "../../format/strftime.ts";
import { zoneFor } from "../../format/zone.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileRegex, type Regex, RegexError, usesBytes } from "../../pattern/regex.ts";
import { explain } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { LineTable } from "../shared/line-table.ts";
import { type Change, findChanges, type Pair } from "./changes.ts";
import { context, unified } from "./context-formats.ts";
import { KeyMaker } from "./keys.ts";
import { lacksLastNewline, readAllLines, release, writeAll } from "./lines.ts";
import { merged } from "./merged.ts";
import { ignoresTrailingBlanks, type Settings, type Style, trimBlanks } from "./options.ts";
import { ed, forwardEd, normal, rcs } from "./plain-formats.ts";
import { type Format, Report } from "./report.ts";
import { sideBySide } from "./side-by-side.ts";

export const SAME = 0;
export const DIFFERENT = 1;
export const TROUBLE = 2;

const FORMATS: Readonly<Record<Style, Format>> = { normal, context, unified, ed, forwardEd, rcs, sideBySide, merged };
/** A NUL within this many bytes makes a file binary. */
const SNIFFED_BYTES = 4096;

export interface Side {
  readonly path: Bytes;
  /** Undefined if it is missing, and counts as empty. */
  readonly stat: Stat | undefined;
}

function compileAny(sources: readonly Bytes[]): Regex | undefined {
  try {
    return sources.length > 0 ? compileRegex(sources, { syntax: "basic" }) : undefined;
  } catch (error) {
    throw error instanceof RegexError ? new Failure(`${sources.at(-1)}: ${error.message}`, TROUBLE) : error;
  }
}

function isBinary({ data }: LineTable): boolean {
  return data.bytes.subarray(0, Math.min(data.length, SNIFFED_BYTES)).includes(0);
}

/** A name as it stands in a header: in C's quotes if patch could misread it. */
export function headerName(name: Bytes): Bytes {
  const escaped = name.replace(/[^ -\x7f]|["\\]/g, (char) =>
    /["\\\t\n]/.test(char) ? JSON.stringify(char).slice(1, -1) : `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped !== name || name.includes(" ") ? `"${escaped}"` : name;
}

/** Compares the contents of two files. */
export class FileComparer {
  readonly #process: Process;
  readonly #settings: Settings;
  readonly #ignored: Regex | undefined;
  readonly #heading: Regex | undefined;

  constructor(process: Process, settings: Settings) {
    const { ignoreMatching, functionLine, showFunction } = settings.options;
    this.#process = process;
    this.#settings = settings;
    this.#ignored = compileAny(ignoreMatching);
    this.#heading = compileAny(showFunction ? [...functionLine, "^[[:alpha:]$_]"] : functionLine);
  }

  /** `banner` goes before any output. */
  async compare(sides: Pair<Side>, banner: Bytes): Promise<number> {
    const process = this.#process;
    const { text, brief, label, reportSame } = this.#settings.options;
    const old = await this.#read(sides[0]);
    const next = sides[0].path === "-" && sides[1].path === "-" ? old : await this.#read(sides[1]);
    const binary = !text && (isBinary(old) || isBinary(next));
    const exactly = binary || (brief && this.#comparesExactly);
    const identical = () => complete(process, old.spells(0, old.length, next, 0, next.length));
    const status = exactly
      ? (await identical())
        ? SAME
        : DIFFERENT
      : await this.#compareLines(sides, [old, next], banner);
    const names = sides.map(({ path }, side) => label[side] ?? path).join(" and ");
    if (status === SAME && reportSame) await process.stdout.write(`Files ${names} are identical\n`);
    if (status === DIFFERENT && (brief || binary))
      await process.stdout.write(`${brief ? "Files" : "Binary files"} ${names} differ\n`);
    for (const lines of new Set([old, next])) release(process, lines);
    return status;
  }

  get #comparesExactly(): boolean {
    const { ignoreBlank, stripReturns } = this.#settings.options;
    return !(this.#usesKeys || ignoreBlank || stripReturns || this.#ignored);
  }

  get #usesKeys(): boolean {
    const { options } = this.#settings;
    return options.ignoreCase || options.ignoreTabs || ignoresTrailingBlanks(options);
  }

  async #read({ path, stat }: Side): Promise<LineTable> {
    if (!stat) return new LineTable();
    return explain(async () => readAllLines(this.#process, await openOperand(this.#process, path)), path, TROUBLE);
  }

  async #compareLines(sides: Pair<Side>, raw: Pair<LineTable>, banner: Bytes): Promise<number> {
    const process = this.#process;
    const settings = this.#settings;
    const { style, horizon, options } = settings;
    const files = [
      await complete(process, this.#prepare(raw[0])),
      await complete(process, this.#prepare(raw[1])),
    ] as const;
    const matching = { keys: this.#usesKeys ? new KeyMaker(settings) : undefined, minimal: options.minimal, horizon };
    const changes = await complete(process, findChanges(files, matching));
    if (options.ignoreBlank || this.#ignored)
      for (const change of changes) change.ignorable = await this.#isIgnorable(files, change);
    const report = new Report(settings, files, changes);
    const status = report.significant.length > 0 ? DIFFERENT : SAME;
    const showsCommon = style === "merged" || (style === "sideBySide" && !options.suppressCommon);
    if (options.brief || (status === SAME && !showsCommon)) return status;
    await this.#findHeadings(report);
    await process.stdout.write(banner + this.#header(report, sides));
    await writeAll(process, process.stdout, FORMATS[style](report));
    const unfinished = sides.filter((_, side) => this.#needsNewlines && lacksLastNewline(raw[side]));
    for (const { path } of unfinished) await process.warn(`${path}: No newline at end of file\n`);
    return unfinished.length > 0 ? TROUBLE : status;
  }

  /** A script for ed cannot say that a last line lacks its newline. */
  get #needsNewlines(): boolean {
    return this.#settings.style === "ed" || this.#settings.style === "forwardEd";
  }

  *#prepare(lines: LineTable): Steps<LineTable> {
    const { stripReturns } = this.#settings.options;
    const completes = this.#needsNewlines && lacksLastNewline(lines);
    if (!stripReturns && !completes) return lines;
    return yield* lines.map((line) => {
      if (stripReturns && line.endsWith("\r\n")) return `${line.slice(0, -2)}\n`;
      return completes && !line.endsWith("\n") ? `${line}\n` : line;
    });
  }

  async #isIgnorable(files: Pair<LineTable>, { ranges }: Change): Promise<boolean> {
    const { options } = this.#settings;
    for (const [side, { start, end }] of ranges.entries()) {
      for (const line of files[side].lines(start, end)) {
        const text = line.replace(/\n$/, "");
        const blank = options.ignoreBlank && (ignoresTrailingBlanks(options) ? trimBlanks(text) : text) === "";
        await this.#process.tick();
        if (!blank && !(await this.#ignored?.test(this.#process, text))) return false;
      }
    }
    return true;
  }

  async #findHeadings({ files: [old], headings }: Report): Promise<void> {
    for (let at = 0; this.#heading && at < old.length; at++) {
      if (await this.#heading.test(this.#process, old.line(at).replace(/\n$/, ""))) headings.push(at);
    }
  }

  #header(report: Report, sides: Pair<Side>): Bytes {
    const { style, options } = this.#settings;
    if (style !== "unified" && style !== "context") return "";
    const { env } = this.#process;
    const format = style === "context" && usesBytes(env) ? "%a %b %e %T %Y" : "%Y-%m-%d %H:%M:%S.%N %z";
    const marks = style === "unified" ? ["---", "+++"] : ["***", "---"];
    const lines = sides.map(({ path, stat }, side) => {
      const time = strftime(format, instantFromMs(stat?.mtimeMs ?? 0), zoneFor(env.get("TZ")));
      return `${report.paint("hd", `${marks[side]} ${options.label[side] ?? `${headerName(path)}\t${time}`}`)}\n`;
    });
    return lines.join("");
  }
}
