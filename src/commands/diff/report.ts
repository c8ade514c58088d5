import type { Bytes } from "../../base/bytes.ts";
import type { LineTable } from "../shared/line-table.ts";
import type { Change, Pair, Range } from "./changes.ts";
import { expandTabs, type Settings } from "./options.ts";

const PALETTE = "rs=0:hd=1:ad=32:de=31:ln=36";

/** Header, added, deleted, line numbers. */
export type Color = "hd" | "ad" | "de" | "ln";

/** A format gives its output piece by piece. */
export type Format = (report: Report) => Iterable<Bytes>;

/** Two files and their differences, with the means of printing that all formats share. */
export class Report {
  readonly settings: Settings;
  /** Each line has its newline, unless the file ends without one. */
  readonly files: Pair<LineTable>;
  readonly changes: readonly Change[];
  /** The lines of the old file that -p and -F pick out, in order. */
  readonly headings: number[] = [];
  readonly #palette: ReadonlyMap<string, string> | undefined;

  constructor(settings: Settings, files: Pair<LineTable>, changes: readonly Change[]) {
    this.settings = settings;
    this.files = files;
    this.changes = changes;
    const { color, palette = "" } = settings.options;
    const entries = `${PALETTE}:${palette}`
      .split(":")
      .map((entry): [string, string] => [entry.slice(0, 2), entry.slice(3)]);
    this.#palette = color === "always" ? new Map(entries) : undefined;
  }

  get significant(): Change[] {
    return this.changes.filter((change) => !change.ignorable);
  }

  paint(color: Color | undefined, text: Bytes): Bytes {
    if (!this.#palette || !color) return text;
    return `\x1b[${this.#palette.get(color)}m${text}\x1b[${this.#palette.get("rs")}m`;
  }

  text(line: Bytes): Bytes {
    return this.settings.options.expandTabs ? expandTabs(line, this.settings.tabSize) : line;
  }

  /** Lines behind a mark such as `<`. In the unified format no space follows the mark. */
  *lines(side: number, { start, end }: Range, mark: Bytes, color?: Color): Iterable<Bytes> {
    const { style, options } = this.settings;
    const bare = mark.trim();
    const usual =
      style === "unified" ? (options.initialTab ? `${bare}\t` : mark) : mark + (options.initialTab ? "\t" : " ");
    for (const line of this.files[side].lines(start, end)) {
      const complete = line.endsWith("\n");
      const lead = line === "\n" && options.suppressBlank ? bare : usual;
      const text = this.paint(color, lead + this.text(complete ? line.slice(0, -1) : line));
      yield text + (complete ? "\n" : "\n\\ No newline at end of file\n");
    }
  }

  /** The whole of both files: each change with the common lines before it, and last the common end alone. */
  *stretches(): Iterable<{ common: Pair<Range>; change: Change | undefined }> {
    let from = [0, 0];
    for (const change of [...this.significant, undefined]) {
      const [old, next] = from.map((start, side) => ({
        start,
        end: change?.ranges[side].start ?? this.files[side].length,
      }));
      yield { common: [old, next], change };
      from = change?.ranges.map(({ end }) => end) ?? from;
    }
  }
}

/** As `3` or `3,5`. An empty range goes by the line before it. */
export function numbers({ start, end }: Range, between = ","): string {
  return end > start + 1 ? `${start + 1}${between}${end}` : String(end);
}
