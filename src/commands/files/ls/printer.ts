import type { Bytes } from "../../../kernel/bytes.ts";
import type { FileKind, Stat } from "../../../kernel/filesystem.ts";
import type { Process } from "../../../kernel/process.ts";
import { indicator } from "../../shared/kinds.ts";
import { modeString } from "../../shared/modes.ts";
import { groupName, userName } from "../../shared/owners.ts";
import { complete } from "../../shared/steps.ts";
import { displayWidth } from "../../shared/width.ts";
import { BLOCK } from "../block-size.ts";
import { paint } from "../colors.ts";
import { hideUnprintable, QUOTING_STYLES } from "../quoting-styles.ts";
import type { Item } from "./item.ts";
import { type Cell, layOut } from "./layout.ts";
import type { Settings } from "./settings.ts";

/** What is shown before each name. */
interface Column {
  readonly align: "left" | "right" | "none";
  show(item: Item): Bytes;
}

const RESET = "\x1b[0m";

/** Turns items into the lines of a listing. */
export class Printer {
  readonly #process: Process;
  readonly #settings: Settings;
  readonly #columns: Column[];
  #painted = false;

  constructor(process: Process, settings: Settings) {
    this.#process = process;
    this.#settings = settings;
    this.#columns = chooseColumns(process, settings);
  }

  quote(name: Bytes): Bytes {
    const quoted = QUOTING_STYLES[this.#settings.quoting](name);
    return this.#settings.hideControls ? hideUnprintable(quoted) : quoted;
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
    const cells: Cell[] = [];
    for (const [index, item] of items.entries()) {
      const fields = rows[index].map((text, at) => `${aligned(text, this.#columns[at], widths[at])} `);
      cells.push(this.#cell(item, fields.join("") + (alignsQuotes && !isQuoted(item) ? " " : "")));
      await this.#process.tick();
    }
    for (const line of await complete(this.#process, layOut(cells, this.#settings)))
      await this.#process.stdout.write(line + lineEnd);
  }

  #cell(item: Item, prefix: Bytes): Cell {
    const { name, kind, stat, target, targetStat } = item;
    const quoted = this.quote(name);
    const shown = prefix + this.#paint(quoted, this.#nameColor(item));
    if (this.#settings.format === "long" && target !== undefined) {
      const mark =
        targetStat && this.#settings.indicators !== "slash" ? this.#mark(targetStat.kind, targetStat.mode) : "";
      return { text: `${shown} -> ${this.#paint(this.quote(target), this.#targetColor(item))}${mark}`, width: 0 };
    }
    const mark = this.#mark(kind, stat?.mode ?? 0);
    return { text: shown + mark, width: prefix.length + displayWidth(quoted) + mark.length };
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
