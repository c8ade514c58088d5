import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { complete } from "../../base/steps.ts";
import type { FileKind, Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { BLOCK } from "../shared/block-size.ts";
import { paint } from "../shared/colors.ts";
import { indicator } from "../shared/kinds.ts";
import { modeString } from "../shared/modes.ts";
import { groupName, userName } from "../shared/owners.ts";
import { octalEscapes } from "../shared/quote.ts";
import { escapeUrlPath, hideUnprintable, QUOTING_STYLES } from "../shared/quoting-styles.ts";
import { displayWidth } from "../shared/width.ts";
import { DiredIndex } from "./dired.ts";
import type { Item } from "./item.ts";
import { type Cell, layOut } from "./layout.ts";
import type { Settings } from "./settings.ts";

/** What is shown before each name. */
interface Column {
  readonly align: "left" | "right" | "none";
  show(item: Item): Bytes;
}

interface NameCell extends Cell {
  readonly name: readonly [start: number, length: number];
}

const RESET = "\x1b[0m";
const NOT_ASCII = /[\x80-\xff]/g;

/** Turns items into the lines of a listing. */
export class Printer {
  readonly #process: Process;
  readonly #settings: Settings;
  readonly #columns: Column[];
  readonly #index = new DiredIndex();
  /** What begins each line. */
  readonly #margin: Bytes;
  #painted = false;
  #headed = false;

  constructor(process: Process, settings: Settings) {
    this.#process = process;
    this.#settings = settings;
    this.#columns = chooseColumns(process, settings);
    this.#margin = settings.dired ? "  " : "";
  }

  write(text: Bytes): Maybe<void> {
    this.#index.advance(text.length);
    return this.#process.stdout.write(text);
  }

  async printHeading(directory: Item): Promise<void> {
    const start = (this.#headed ? "\n" : "") + this.#margin;
    const name = this.#quote(directory.path);
    this.#headed = true;
    if (this.#settings.dired) this.#index.mark("SUBDIRED", start.length, name.length);
    await this.write(`${start}${this.#link(name, directory)}:\n`);
  }

  printTotal(blocks: number): Maybe<void> {
    const { showBlocks, lineEnd } = this.#settings;
    return this.write(`${this.#margin}total ${showBlocks(blocks * BLOCK)}${lineEnd}`);
  }

  finish(): Maybe<void> {
    if (this.#settings.dired) return this.write(this.#index.report(this.#settings.quoting));
  }

  /** `others` are not printed, but the columns are wide enough for them too. */
  async print(items: readonly Item[], others: readonly Item[] = []): Promise<void> {
    const { format, quoting, lineEnd } = this.#settings;
    const all = items.concat(others);
    const widths = this.#columns.map(() => 0);
    const rows: Bytes[][] = [];
    for (const item of all) {
      const row = this.#columns.map((column) => column.show(item));
      if (format !== "commas") for (const [at, text] of row.entries()) widths[at] = Math.max(widths[at], text.length);
      rows.push(row);
      await this.#process.tick();
    }
    const isQuoted = ({ name }: Item): boolean => QUOTING_STYLES[quoting](name) !== name;
    const alignsQuotes =
      format !== "commas" &&
      format !== "single" &&
      /^(shell|shell-escape|c-maybe)$/.test(quoting) &&
      all.some(isQuoted);
    const cells: NameCell[] = [];
    for (const [index, item] of items.entries()) {
      const fields = rows[index].map((text, at) => `${aligned(text, this.#columns[at], widths[at])} `);
      cells.push(this.#cell(item, this.#margin + fields.join("") + (alignsQuotes && !isQuoted(item) ? " " : "")));
      await this.#process.tick();
    }
    for (const [at, line] of (await complete(this.#process, layOut(cells, this.#settings))).entries()) {
      if (this.#settings.dired) this.#index.mark("DIRED", ...cells[at].name);
      await this.write(line + lineEnd);
    }
  }

  #quote(name: Bytes): Bytes {
    const { quoting, hideControls, asciiLocale } = this.#settings;
    const quoted = QUOTING_STYLES[quoting](name);
    if (asciiLocale && (quoting === "c" || quoting === "escape")) return quoted.replace(NOT_ASCII, octalEscapes);
    return hideControls ? hideUnprintable(asciiLocale ? quoted.replace(NOT_ASCII, "?") : quoted) : quoted;
  }

  #link(text: Bytes, { realPath }: Item): Bytes {
    if (realPath === undefined) return text;
    return `\x1b]8;;file://${this.#process.system.identity.hostname}${escapeUrlPath(realPath)}\x07${text}\x1b]8;;\x07`;
  }

  #cell(item: Item, prefix: Bytes): NameCell {
    const { name, kind, stat, target, targetStat } = item;
    const quoted = this.#quote(name);
    const shown = prefix + this.#paint(this.#link(quoted, item), this.#nameColor(item));
    const span = [prefix.length, quoted.length] as const;
    if (this.#settings.format === "long" && target !== undefined) {
      const mark =
        targetStat && this.#settings.indicators !== "slash" ? this.#mark(targetStat.kind, targetStat.mode) : "";
      const shownTarget = this.#paint(this.#link(this.#quote(target), item), this.#targetColor(item));
      return { text: `${shown} -> ${shownTarget}${mark}`, width: 0, name: span };
    }
    const mark = this.#mark(kind, stat?.mode ?? 0);
    return { text: shown + mark, width: prefix.length + displayWidth(quoted) + mark.length, name: span };
  }

  #mark(kind: FileKind, mode: number): string {
    const { indicators } = this.#settings;
    if (indicators === "none" || (indicators === "slash" && kind !== "directory")) return "";
    return indicator(kind, indicators === "classify" ? mode : 0);
  }

  #nameColor({ name, kind, stat, targetStat }: Item): Bytes | undefined {
    const { palette } = this.#settings;
    if (kind === "symlink" && !targetStat && palette?.code("or")) return palette.code("or");
    if (kind === "symlink" && palette?.code("ln") === "target") return targetStat && palette.codeFor(name, targetStat);
    return palette?.codeFor(name, stat ?? { kind, mode: 0 });
  }

  #targetColor({ target = "", targetStat }: Item): Bytes | undefined {
    const { palette, indicators } = this.#settings;
    const broken = palette?.code("mi") ?? palette?.code("or");
    if (!targetStat) return broken;
    return broken || indicators === "classify" ? palette?.codeFor(target, targetStat) : undefined;
  }

  #paint(text: Bytes, code: Bytes | undefined): Bytes {
    if (code === undefined) return text;
    const reset = this.#painted ? "" : RESET;
    this.#painted = true;
    return reset + paint(code, text);
  }
}

function aligned(text: Bytes, { align }: Column, width: number): Bytes {
  return align === "none" ? text : align === "left" ? text.padEnd(width) : text.padStart(width);
}

function chooseColumns({ system: { identity } }: Process, settings: Settings): Column[] {
  const { options, showSize, showBlocks, showTime, timeField } = settings;
  const column = (align: Column["align"], show: (stat: Stat) => Bytes | number, unknown = "?"): Column => ({
    align,
    show: ({ stat }) => (stat ? String(show(stat)) : unknown),
  });
  const owner = (lookUp: typeof userName, field: "uid" | "gid"): Column =>
    options.numeric
      ? column("right", (stat) => stat[field])
      : column("left", (stat) => lookUp(identity, stat[field]) ?? stat[field]);
  const long = settings.format === "long";
  const mode: Column = {
    align: "none",
    show: ({ kind, stat }) => (stat ? modeString(stat) : modeString({ kind, mode: 0 })[0].padEnd(10, "?")),
  };
  return [
    options.inode && column("right", ({ ino }) => ino),
    options.blocks && column("right", ({ blocks }) => showBlocks(blocks * BLOCK)),
    long && mode,
    long && column("right", ({ nlink }) => nlink),
    long && !options.noOwner && owner(userName, "uid"),
    long && !options.noGroup && !options.longNoGroup && owner(groupName, "gid"),
    long && options.author && owner(userName, "uid"),
    options.context && column("left", () => "?"),
    long && column("right", ({ size }) => showSize(size)),
    long && column("none", (stat) => showTime(stat[timeField]), "?".padStart(showTime(0).length)),
  ].filter((chosen) => chosen !== false);
}
