import { type Bytes, countChars, encode, splitChars, toBuffer } from "../../../base/bytes.ts";
import type { Value } from "../wasm/database.ts";
import { exactReal } from "./digits.ts";
import type { Holding } from "./files.ts";

export const MODES = "ascii box column csv html insert json line list markdown qbox quote table tabs tcl".split(" ");

export interface Style {
  mode: string;
  headers: boolean | undefined;
  separator: Bytes;
  newline: Bytes;
  nullValue: Bytes;
  widths: number[];
  /** The width at which aligned columns wrap, or 0. */
  wrap: number;
  /** The table that the mode "insert" names. */
  table: Bytes;
}

type Rows = Iterable<Value[]>;

/** What a row's cell costs while it waits for the widths to be known, beside its text. */
const CELL_SIZE = 96;
const ENTITIES: Readonly<Record<string, string>> = {
  "<": "&lt;",
  ">": "&gt;",
  "&": "&amp;",
  '"': "&quot;",
  "'": "&#39;",
};
/** For each ruled mode: the bar, the dash, and the corners of the top, middle and bottom rules, in UTF-8. */
const RULES: Readonly<Record<string, readonly [Bytes, Bytes, Bytes[] | null, Bytes[], Bytes[] | null]>> = {
  box: [encode("│"), encode("─"), [..."┌┬┐"].map(encode), [..."├┼┤"].map(encode), [..."└┴┘"].map(encode)],
  table: ["|", "-", [..."+++"], [..."+++"], [..."+++"]],
  markdown: ["|", "-", null, [..."|||"], null],
};

export const quoted = (text: Bytes, mark = "'"): Bytes => mark + text.replaceAll(mark, mark + mark) + mark;

export function literal({ type, text, number = 0 }: Value): Bytes {
  if (type === "null") return "NULL";
  if (type === "text") return quoted(text);
  if (type === "blob") return `X'${toBuffer(text).toString("hex")}'`;
  return type === "integer" ? text : exactReal(number);
}

/** A literal that stays on one line. */
export function escapedLiteral(value: Value): Bytes {
  let result = literal(value);
  for (const [char, plain, code] of [
    ["\n", "\\n", 10],
    ["\r", "\\r", 13],
  ] as const) {
    if (value.type !== "text" || !result.includes(char)) continue;
    let mark: string = plain;
    for (let count = 0; value.text.includes(mark); count++) mark = `(${plain}${count})`;
    result = `replace(${result.replaceAll(char, mark)},'${mark}',char(${code}))`;
  }
  return result;
}

/** The text of a result, piece by piece. `name` quotes an identifier where it must be. */
export function* render(
  style: Style,
  names: Bytes[],
  rows: Rows,
  holding: Holding,
  name: (name: Bytes) => Bytes,
): Generator<Bytes> {
  const { mode, separator, newline, headers } = style;
  const plain = ({ type, text }: Value): Bytes =>
    type === "null" ? style.nullValue : text.includes("\0") ? text.slice(0, text.indexOf("\0")) : text;
  if (mode === "column" || mode === "qbox" || mode in RULES)
    return yield* aligned(style, names, rows, mode === "qbox" ? literal : plain, holding);
  const html = (text: Bytes): Bytes => text.replace(/[<>&"']/g, (char) => ENTITIES[char]);
  const cell = (value: Value): Bytes => {
    const text = plain(value);
    if (mode === "quote") return literal(value);
    if (mode === "tcl") return JSON.stringify(text);
    const needsQuotes =
      mode === "csv" && value.type !== "null" && (/^$|[^!#-&(-~]/.test(text) || text.includes(separator));
    return needsQuotes ? quoted(text, '"') : text;
  };
  const json = (value: Value): Bytes =>
    value.type === "null"
      ? "null"
      : value.type === "text" || value.type === "blob"
        ? JSON.stringify(value.text)
        : literal(value);
  const nameWidth = Math.max(5, ...names.map(countChars));
  let count = 0;
  try {
    for (const row of rows) {
      const isFirst = count++ === 0;
      if (mode === "json") {
        yield `${isFirst ? "[" : ",\n"}{${row.map((value, at) => `${JSON.stringify(names[at])}:${json(value)}`)}}`;
      } else if (mode === "line") {
        yield (isFirst ? "" : newline) +
          row.map((value, at) => `${pad(names[at], -nameWidth)} = ${plain(value)}${newline}`).join("");
      } else if (mode === "insert") {
        yield `INSERT INTO ${name(style.table)}${headers ? `(${names.map(name)})` : ""} VALUES(${row.map(escapedLiteral)});\n`;
      } else if (mode === "html") {
        if (isFirst && headers) yield `<TR>${names.map((text) => `<TH>${html(text)}</TH>\n`).join("")}</TR>\n`;
        yield `<TR>${row.map((value) => `<TD>${html(plain(value))}</TD>\n`).join("")}</TR>\n`;
      } else {
        if (isFirst && headers) yield names.map((text) => cell({ type: "text", text })).join(separator) + newline;
        yield row.map(cell).join(separator) + newline;
      }
    }
  } finally {
    if (mode === "json" && count > 0) yield "]\n";
  }
}

/** A negative width aligns to the right. */
export function pad(text: Bytes, width: number): Bytes {
  const space = " ".repeat(Math.max(0, Math.abs(width) - countChars(text)));
  return width < 0 ? space + text : text + space;
}

function displayLines(text: Bytes, width: number): Bytes[] {
  if (!/[\0-\x1f]/.test(text) && (width === 0 || text.length <= width)) return [text];
  return text
    .replace(/\r?\n$/, "")
    .split(/\r\n|[\0-\x08\n-\x1f]/)
    .flatMap((line) => {
      const chars: Bytes[] = [];
      for (const char of splitChars(line)) chars.push(...(char === "\t" ? " ".repeat(8 - (chars.length % 8)) : [char]));
      const size = width || chars.length || 1;
      return Array.from({ length: Math.ceil(chars.length / size) || 1 }, (_, at) =>
        chars.slice(at * size, (at + 1) * size).join(""),
      );
    });
}

function* aligned(
  style: Style,
  names: Bytes[],
  rows: Rows,
  show: (value: Value) => Bytes,
  holding: Holding,
): Generator<Bytes> {
  const widths = names.map((_, at) => Math.abs(style.widths[at] ?? 0));
  const split = (text: Bytes, at: number): Bytes[] => displayLines(text, Math.abs(style.widths[at] || style.wrap));
  const measured = (lines: Bytes[], at: number): Bytes[] => {
    for (const line of lines) {
      holding.add(line.length + CELL_SIZE);
      widths[at] = Math.max(widths[at], countChars(line));
    }
    return lines;
  };
  const heads = names.map((name, at) => measured(split(name, at).slice(0, 1), at)[0]);
  const body = Array.from(rows, (row) => row.map((value, at) => measured(split(show(value), at), at)));
  if (body.length === 0) return;
  holding.add(widths.reduce((sum, width) => sum + 3 * width, 0));

  const rules = RULES[style.mode === "qbox" ? "box" : style.mode];
  const line = (cells: Bytes[]): Bytes => {
    const padded = cells.map((text, at) => pad(text, style.widths[at] < 0 ? -widths[at] : widths[at]));
    return rules ? `${rules[0]} ${padded.join(` ${rules[0]} `)} ${rules[0]}\n` : `${padded.join("  ")}\n`;
  };
  const rule = (corners: Bytes[] | null): Bytes =>
    corners ? `${corners[0]}${widths.map((width) => rules[1].repeat(width + 2)).join(corners[1])}${corners[2]}\n` : "";
  const centred = (text: Bytes, at: number): Bytes =>
    pad(" ".repeat((widths[at] - countChars(text)) >> 1) + text, widths[at]);

  if (rules) yield rule(rules[2]) + line(heads.map(centred)) + rule(rules[3]);
  else if (style.headers) yield line(heads) + line(widths.map((width) => "-".repeat(width)));
  const isTall = style.mode !== "markdown" && body.some((row) => row.some((lines) => lines.length > 1));
  for (const [index, row] of body.entries()) {
    if (isTall && index > 0) yield rules ? rule(rules[3]) : "\n";
    for (let at = 0; row.some((lines) => at < lines.length); at++) yield line(row.map((lines) => lines[at] ?? ""));
  }
  if (rules) yield rule(rules[4]);
}

/** The tree of EXPLAIN QUERY PLAN. */
export function renderPlan(rows: Value[][], parent = "0", indent = ""): Bytes {
  const steps = rows.filter((row) => row[1].text === parent);
  const lines = steps.map(([id, , , detail], at) => {
    const isLast = at === steps.length - 1;
    return `${indent}${isLast ? "`--" : "|--"}${detail.text}\n${renderPlan(rows, id.text, indent + (isLast ? "   " : "|  "))}`;
  });
  return (indent === "" && rows.length > 0 ? "QUERY PLAN\n" : "") + lines.join("");
}
