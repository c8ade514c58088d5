import type { Bytes } from "../../../base/bytes.ts";
import { SystemError } from "../../../kernel/errno.ts";
import { Database, SqlError, type Value } from "../wasm/database.ts";
import { chunksOf, create, Holding, linesOf, writeFile } from "./files.ts";
import { importFile } from "./import.ts";
import { literal, MODES, pad } from "./modes.ts";
import { dump, listNames, printFullSchema, printSchema } from "./schema.ts";
import { CommandError, Quit, type Shell } from "./shell.ts";

const WORD = /'([^']*)'?|"((?:\\.|[^"])*)"?|([^ \t\r\n]+)/g;
const ESCAPES: Readonly<Record<string, Bytes>> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };
const BLANK = /^(?:[ \t\r\n\f]|--[^\n]*(?:\n|$)|\/\*(?:[^*]|\*(?!\/))*\*\/)*$/;
const DEEPEST_READ = 25;
const DEFAULT_WRAP = 60;
/** The separators of columns and of rows that a mode brings. */
const SEPARATORS: Readonly<Record<string, readonly [Bytes, Bytes]>> = {
  list: ["|", "\n"],
  csv: [",", "\r\n"],
  tabs: ["\t", "\n"],
  quote: [",", "\n"],
  tcl: [" ", "\n"],
  ascii: ["\x1f", "\x1e"],
};

type DotCommand = (shell: Shell, args: Bytes[], depth: number) => unknown;

export function setMode({ style }: Shell, mode: string): void {
  style.mode = mode;
  [style.separator, style.newline] = SEPARATORS[mode] ?? [style.separator, "\n"];
}

function need(value: Bytes | undefined, usage: string): Bytes {
  if (value === undefined) throw new CommandError(`Usage: ${usage}`);
  return value;
}

const isOn = (word: Bytes | undefined, name: string): boolean =>
  /^(on|yes|[1-9]\d*)$/i.test(need(word, `.${name} on|off`));

function opening<T>(path: Bytes, open: () => T): T {
  try {
    return open();
  } catch (error) {
    throw error instanceof SystemError ? new CommandError(`Error: cannot open "${path}"`) : error;
  }
}

function input(shell: Shell, path: Bytes): Iterable<Bytes> {
  const { kernel } = shell.engine;
  if (!path.startsWith("|")) return opening(path, () => chunksOf(kernel, path));
  const [reader, writer] = kernel.call("pipe");
  kernel.call("spawn", ["sh", "-c", path.slice(1)], {
    fds: [
      [0, 0],
      [1, writer],
      [2, 2],
    ],
  });
  kernel.call("close", writer);
  return chunksOf(kernel, reader);
}

function output(uses: number): DotCommand {
  return (shell, args) => {
    const path = args.find((arg) => !arg.startsWith("--")) ?? "stdout";
    if (path.startsWith("|"))
      throw new CommandError("Error: output to a command is not available here: pipe sqlite3's own");
    shell.redirect();
    if (path === "stdout") return;
    shell.redirect(
      path === "stderr" ? 2 : opening(path, () => create(shell.engine.kernel, path === "off" ? "/dev/null" : path)),
      uses,
    );
    if (args.includes("--bom")) shell.print("\xef\xbb\xbf");
  };
}

function copy(usage: string, direct: (own: Database, other: Database) => void, isReadOnly = false): DotCommand {
  return (shell, args) => {
    const other = new Database(shell.engine, need(args.at(-1), usage), isReadOnly);
    try {
      direct(shell.database, other);
    } finally {
      other.close();
    }
  };
}

/** A value is an expression of SQL, or else text. */
function parameter(shell: Shell, [action, name, text]: Bytes[]): void {
  const { database } = shell;
  const { parameters } = database;
  if (action === "clear") parameters.clear();
  else if (action === "unset") parameters.delete(name);
  else if (action === "list") {
    const width = Math.max(...[...parameters.keys()].map((key) => key.length));
    for (const key of [...parameters.keys()].sort())
      shell.print(`${pad(key, width)} ${literal(parameters.get(key) as Value)}\n`);
  } else if (action === "set") {
    parameters.set(name, { type: "text", text: need(text, ".parameter set NAME VALUE") });
    try {
      for (const { rows } of database.statements(`SELECT ${text}`))
        for (const [value] of rows()) parameters.set(name, value);
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
    }
  } else if (action !== "init") throw new CommandError("Usage: .parameter clear|init|list|set|unset");
}

const toggle =
  (name: keyof Shell["switches"]): DotCommand =>
  (shell, [word]) =>
    Object.assign(shell.switches, { [name]: isOn(word, name) });
const indexes: DotCommand = (shell, [pattern]) => listNames(shell, "type = 'index' AND tbl_name", pattern);
const backup = copy(".backup FILE", (own, other) => own.copyTo(other));
const system: DotCommand = (shell, args) => {
  const { kernel } = shell.engine;
  const command = args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ");
  const status = kernel.call("wait", kernel.call("spawn", ["sh", "-c", command], {}), null)?.status;
  if (status) shell.warn(`System command returns ${status << 8}`);
};
const quit: DotCommand = (_, [status = "0"]) => {
  throw new Quit(Number.parseInt(status, 10) || 0);
};

/** A command that gives a number has ended with that status. */
const COMMANDS: Readonly<Record<string, DotCommand>> = {
  backup,
  bail: toggle("bail"),
  changes: toggle("changes"),
  databases(shell) {
    for (const [, name, file] of shell.database.query("PRAGMA database_list"))
      shell.print(`${name}: ${file || '""'} ${shell.isReadOnly ? "r/o" : "r/w"}\n`);
  },
  dump,
  echo: toggle("echo"),
  exit: quit,
  fullschema: printFullSchema,
  headers: ({ style }, [word]) => Object.assign(style, { headers: isOn(word, "headers") }),
  help: (shell) =>
    shell.print(
      Object.keys(COMMANDS)
        .map((name) => `.${name}\n`)
        .join(""),
    ),
  import: (shell, args) => importFile(shell, args, (path) => input(shell, path)),
  indexes,
  indices: indexes,
  mode(shell, [name, ...rest]) {
    if (name === undefined) return shell.print(`current output mode: ${shell.style.mode}\n`);
    const mode =
      name === "lines"
        ? "line"
        : name === "columns"
          ? "column"
          : ["tabs", ...MODES].find((mode) => mode.startsWith(name));
    if (!mode) throw new CommandError(`Error: mode should be one of: ${MODES.join(" ")}`);
    setMode(shell, mode);
    if (mode === "column") shell.style.headers ??= true;
    const wrap = rest.findIndex((arg) => /^--?wrap$/.test(arg));
    return Object.assign(shell.style, {
      table: rest[0] ?? "table",
      wrap: wrap < 0 ? DEFAULT_WRAP : Number(rest[wrap + 1]) || 0,
    });
  },
  nullvalue: ({ style }, [text]) => Object.assign(style, { nullValue: need(text, ".nullvalue STRING") }),
  open(shell, args) {
    shell.closeDatabase();
    shell.path = args.find((arg) => !arg.startsWith("-")) ?? ":memory:";
    shell.isReadOnly = args.some((arg) => /^--?readonly$/.test(arg));
    if (args.some((arg) => /^--?new$/.test(arg)) && shell.path !== ":memory:")
      writeFile(shell.engine.kernel, shell.path, "");
    return shell.database;
  },
  output: output(Infinity),
  // It lasts for itself and for the next command.
  once: output(2),
  parameter,
  print: (shell, args) => shell.print(`${args.join(" ")}\n`),
  quit: (shell, _, depth) => quit(shell, [], depth),
  read(shell, [path], depth) {
    if (depth >= DEEPEST_READ)
      throw new CommandError(`Input nesting limit (${DEEPEST_READ}) reached. Check recursion.`);
    return Number(!runScript(shell, input(shell, need(path, ".read FILE")), depth + 1));
  },
  restore: copy(".restore FILE", (own, other) => other.copyTo(own), true),
  save: backup,
  schema: printSchema,
  separator: ({ style }, [column, newline = style.newline]) =>
    Object.assign(style, { separator: need(column, ".separator COL ?ROW?"), newline }),
  shell: system,
  system,
  tables: (shell, [pattern]) =>
    listNames(shell, "type IN ('table', 'view') AND name NOT LIKE 'sqlite_%' AND name", pattern),
  timeout: (shell, [ms]) => shell.database.setTimeout(Number(ms) || 0),
  timer: toggle("timer"),
  width: ({ style }, args) => Object.assign(style, { widths: args.map((arg) => Number.parseInt(arg, 10) || 0) }),
};

/** Gives the command's status. A name may be cut short. */
export function runDotCommand(shell: Shell, line: Bytes, depth = 0): number {
  const unescaped = (text: Bytes): Bytes =>
    text.replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal, char) =>
      octal ? String.fromCharCode(Number.parseInt(octal, 8) & 0xff) : (ESCAPES[char] ?? char),
    );
  const [word, ...args] = Array.from(
    line.slice(1).matchAll(WORD),
    ([, single, double, bare]) => single ?? unescaped(double ?? bare),
  );
  if (word === undefined) return 0;
  try {
    const name = Object.keys(COMMANDS).find((name) => name.startsWith(word));
    if (!name)
      throw new CommandError(`Error: unknown command or invalid arguments:  "${word}". Enter ".help" for help`);
    const status = COMMANDS[name](shell, args, depth);
    return typeof status === "number" ? status : 0;
  } catch (error) {
    if (error instanceof CommandError) shell.warn(error.message);
    else if (error instanceof SqlError || error instanceof SystemError) shell.warn(`Error: ${error.message}`);
    else throw error;
    return 1;
  } finally {
    shell.endCommand();
  }
}

/** Runs lines of SQL and dot commands, and says whether all succeeded. */
export function runScript(shell: Shell, chunks: Iterable<Bytes>, depth = 0, prompts = false): boolean {
  const { switches, engine } = shell;
  const holding = new Holding(engine.kernel);
  let [sql, number, first, isSound] = ["", 0, 0, true];
  const finish = (): void => {
    if (switches.echo) shell.print(`${sql}\n`);
    const started = performance.now();
    if (shell.runSql(sql, first) !== 0) isSound = false;
    else if (switches.changes)
      shell.print(
        `${shell.database.query("SELECT 'changes: ' || changes() || '   total_changes: ' || total_changes()")}\n`,
      );
    if (switches.timer) shell.print(`Run Time: real ${((performance.now() - started) / 1000).toFixed(3)}\n`);
    shell.endCommand();
    sql = "";
    holding.clear();
  };
  if (prompts) shell.engine.kernel.print("sqlite> ");
  for (const line of linesOf(chunks)) {
    number++;
    if (sql === "" && (line[0] === "." || line[0] === "#" || BLANK.test(line))) {
      if (switches.echo) shell.print(`${line}\n`);
      if (line[0] === "." && runDotCommand(shell, line, depth) !== 0) isSound = false;
    } else {
      if (sql === "") first = number;
      sql += sql === "" ? line : `\n${line}`;
      holding.add(line.length + 1);
      if (line.includes(";") && shell.withString(sql, engine.c.complete)) finish();
      else if (line.includes("*/") && BLANK.test(sql)) sql = "";
    }
    if (prompts) shell.engine.kernel.print(sql === "" ? "sqlite> " : "   ...> ");
    else if (!isSound && switches.bail) return false;
  }
  if (sql !== "") finish();
  return isSound;
}
