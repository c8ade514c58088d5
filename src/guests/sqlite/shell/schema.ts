import type { Bytes } from "../../../base/bytes.ts";
import { escapedLiteral, pad, quoted } from "./modes.ts";
import type { Shell } from "./shell.ts";

const SCREEN_WIDTH = 80;

const ifNotExists = (sql: Bytes): Bytes => sql.replace(/^CREATE TABLE (?=["'])/, "CREATE TABLE IF NOT EXISTS ");
const schemas = (shell: Shell): Bytes[] => shell.database.query("PRAGMA database_list").map(([, name]) => name);

/** Prints the names that `condition` picks, in columns. */
export function listNames(shell: Shell, condition: string, pattern = "%"): void {
  const names = schemas(shell)
    .flatMap((schema) =>
      shell.database
        .query(`SELECT name FROM ${quoted(schema, '"')}.sqlite_schema WHERE ${condition} LIKE ?`, pattern)
        .map(([name]) => (schema === "main" ? name : `${schema}.${name}`)),
    )
    .sort();
  const width = names.reduce((most, name) => Math.max(most, name.length), 0);
  const height = Math.ceil(names.length / Math.max(1, Math.floor(SCREEN_WIDTH / (width + 2))));
  for (let row = 0; row < height; row++)
    shell.print(
      `${names
        .filter((_, at) => at % height === row)
        .map((name) => pad(name, width))
        .join("  ")}\n`,
    );
}

export function printSchema(shell: Shell, args: Bytes[]): void {
  const { database } = shell;
  const pattern = args.find((arg) => !arg.startsWith("-")) ?? "%";
  const own = args.some((arg) => arg.endsWith("-nosys")) ? "AND name NOT LIKE 'sqlite_%'" : "";
  const test = `lower(tbl_name) ${/[*?[]/.test(pattern) ? "GLOB" : "LIKE"} lower(?)`;
  for (const schema of schemas(shell)) {
    const from = `${quoted(schema, '"')}.sqlite_schema`;
    for (const [text, name] of database.query(
      `SELECT sql, name FROM ${from} WHERE sql NOT NULL AND ${test} ${own} ORDER BY rowid`,
      pattern,
    )) {
      const sql =
        schema === "main"
          ? text
          : text.replace(/^CREATE (UNIQUE |VIRTUAL )?\w+ /, (start) => `${start}${shell.name(schema)}.`);
      const columns = /^CREATE VI/.test(sql)
        ? database.query("SELECT name FROM pragma_table_info(?, ?)", name, schema)
        : [];
      const note =
        columns.length > 0 ? `\n/* ${shell.name(name)}(${columns.map(([column]) => shell.name(column))}) */` : "";
      shell.print(`${ifNotExists(sql)}${note};\n`);
    }
  }
}

export function printFullSchema(shell: Shell): void {
  const { database } = shell;
  for (const [sql] of database.query(
    "SELECT sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite_%' ORDER BY rowid",
  ))
    shell.print(`${ifNotExists(sql)};\n`);
  if (database.query("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat1'").length === 0) {
    shell.print("/* No STAT tables available */\n");
    return;
  }
  shell.print("ANALYZE sqlite_schema;\n");
  dump(shell, ["--data-only", "sqlite_stat1"]);
  shell.print("ANALYZE sqlite_schema;\n");
}

export function dump(shell: Shell, args: Bytes[]): void {
  const { database } = shell;
  const isDataOnly = args.some((arg) => arg.endsWith("-data-only"));
  const patterns = args.filter((arg) => !arg.startsWith("-"));
  const chosen = `sql NOT NULL AND (${patterns.map(() => "name LIKE ?").join(" OR ") || 1})`;
  const select = (rest: string) =>
    database.query(`SELECT name, sql FROM sqlite_schema WHERE ${chosen} AND ${rest}`, ...patterns);
  const define = (text: Bytes): void => shell.print(isDataOnly ? "" : `${text}\n`);
  let editsSchema = false;
  database.query("SAVEPOINT dump");
  try {
    const tables = select("type = 'table' ORDER BY tbl_name = 'sqlite_sequence', rowid");
    define("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;");
    for (const [name, sql] of tables) {
      if (sql.startsWith("CREATE VIRTUAL TABLE")) {
        if (!editsSchema) define("PRAGMA writable_schema=ON;");
        editsSchema = true;
        define(`INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table',${quoted(name)},${quoted(name)},0,${quoted(sql)});`);
        continue;
      }
      if (name === "sqlite_sequence") define("DELETE FROM sqlite_sequence;");
      else define(name.startsWith("sqlite_stat") ? "ANALYZE sqlite_schema;" : `${ifNotExists(sql)};`);
      const columns = database
        .query("SELECT name FROM pragma_table_info(?)", name)
        .map(([column]) => quoted(column, '"'));
      const table = shell.name(name);
      for (const { rows } of database.statements(`SELECT ${columns} FROM ${table}`))
        for (const row of rows()) shell.print(`INSERT INTO ${table} VALUES(${row.map(escapedLiteral)});\n`);
    }
    for (const [, sql] of select("type IN ('index', 'trigger', 'view')"))
      define(`${sql}${sql.includes("--") ? "\n" : ""};`);
    define(`${editsSchema ? "PRAGMA writable_schema=OFF;\n" : ""}COMMIT;`);
  } finally {
    database.query("RELEASE dump");
  }
}
