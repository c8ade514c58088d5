import type { Bytes } from "../../../base/bytes.ts";
import { SqlError } from "../wasm/database.ts";
import { Holding } from "./files.ts";
import { quoted } from "./modes.ts";
import { CommandError, type Shell } from "./shell.ts";

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
const FIELD_SIZE = 32;

interface Row {
  readonly fields: Bytes[];
  readonly line: number;
}

/** Where the first of two characters comes, or else the end of the text. */
function endOfRun(text: Bytes, from: number, one: Bytes, other: Bytes): number {
  const first = one.charCodeAt(0);
  const second = other.charCodeAt(0);
  let at = from;
  while (at < text.length && text.charCodeAt(at) !== first && text.charCodeAt(at) !== second) at++;
  return at;
}

/** Reads CSV as the real shell does: a quote is special only at the start of a field. */
function* rowsOf(
  chunks: Iterable<Bytes>,
  separator: Bytes,
  newline: Bytes,
  hasQuotes: boolean,
  holding: Holding,
): Generator<Row> {
  let state: "start" | "bare" | "quoted" | "closed" = "start";
  let [fields, field, line, first] = [[] as Bytes[], "", 1, 1];
  let isAtStart = true;
  for (const chunk of chunks) {
    holding.add(chunk.length * FIELD_SIZE);
    const text = isAtStart ? chunk.replace(BYTE_ORDER_MARK, "") : chunk;
    for (let at = 0; at < text.length; at++) {
      const char = text[at];
      if (char === newline) line++;
      if (state === "quoted") {
        if (char === '"') state = "closed";
        else {
          const end = endOfRun(text, at + 1, '"', newline);
          field += text.slice(at, end);
          at = end - 1;
        }
      } else if (char === separator || char === newline) {
        fields.push(char === newline && state === "bare" && field.endsWith("\r") ? field.slice(0, -1) : field);
        field = "";
        state = "start";
        if (char === separator) continue;
        yield { fields, line: first };
        [fields, first] = [[], line];
        holding.clear();
      } else if (state === "closed") {
        if (char !== "\r") [field, state] = [field + (char === '"' ? char : `"${char}`), "quoted"];
      } else if (state === "start" && char === '"' && hasQuotes) state = "quoted";
      else {
        const end = endOfRun(text, at + 1, separator, newline);
        field += text.slice(at, end);
        state = "bare";
        at = end - 1;
      }
    }
    isAtStart = false;
  }
  if (state !== "start" || fields.length > 0) yield { fields: [...fields, field], line: first };
}

function columnNames(fields: Bytes[]): Bytes[] {
  const names = fields.map((field) => field || "?");
  const isRepeated = (name: Bytes): boolean =>
    names.filter((other) => other.toLowerCase() === name.toLowerCase()).length > 1;
  return names.map((name, at) => (isRepeated(name) ? `${name}_${at + 1}` : name));
}

/** Gives the error code of the last row, as the real shell does. */
export function importFile(shell: Shell, args: Bytes[], open: (path: Bytes) => Iterable<Bytes>): number {
  const { database, style } = shell;
  let { separator, newline, mode } = style;
  let [skip, schema] = [0, ""];
  const operands: Bytes[] = [];
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    const option = /^--?(.*)/.exec(arg)?.[1];
    if (option === undefined) operands.push(arg);
    else if (option === "csv") [separator, newline, mode] = [",", "\n", option];
    else if (option === "ascii") [separator, newline, mode] = ["\x1f", "\x1e", option];
    else if (option === "skip") skip = Number(args.shift());
    else if (option === "schema") schema = `${quoted(args.shift() ?? "", '"')}.`;
    else if (option !== "v") throw new CommandError(`ERROR: unknown option: "${arg}".`);
  }
  const [path, name] = operands;
  if (name === undefined) throw new CommandError(`ERROR: missing ${path === undefined ? "FILE" : "TABLE"} argument.`);
  if (separator.length !== 1) throw new CommandError("Error: multi-character column separators not allowed for import");
  // The real shell keeps this change, so later output has no carriage returns.
  if (style.mode === "csv" && newline === "\r\n") style.newline = newline = "\n";

  const rows = rowsOf(open(path), separator, newline, mode !== "ascii", new Holding(shell.engine.kernel));
  while (skip-- > 0 && !rows.next().done);
  const table = schema + quoted(name, '"');
  let count = database.query(`PRAGMA ${schema}table_info(${quoted(name)})`).length;
  if (count === 0) {
    const head = rows.next();
    if (head.done) throw new CommandError(`${path}: empty file`);
    const columns = columnNames(head.value.fields).map((column) => `${quoted(column, '"')} TEXT`);
    const lines = columns.map((column, at) => (at === 0 ? "\n" : at % 4 === 0 ? ",\n " : ", ") + column);
    database.query(`CREATE TABLE ${table}(${lines.join("")})`);
    count = columns.length;
  }

  let status = 0;
  const commits = !database.isInTransaction;
  for (const insert of database.statements(`INSERT INTO ${table} VALUES(${Array(count).fill("?")})`)) {
    if (commits) database.query("BEGIN");
    for (const { fields, line } of rows) {
      const remedy = fields.length < count ? "filling the rest with NULL" : "extras ignored";
      if (fields.length !== count)
        shell.warn(`${path}:${line}: expected ${count} columns but found ${fields.length} - ${remedy}`);
      try {
        insert.rows(fields).next();
        status = 0;
      } catch (error) {
        if (!(error instanceof SqlError)) throw error;
        status = error.code;
        shell.warn(`${path}:${line}: INSERT failed: ${error.message}`);
      }
    }
  }
  if (commits) database.query("COMMIT");
  return status;
}
