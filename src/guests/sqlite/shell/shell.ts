import type { Bytes } from "../../../base/bytes.ts";
import { Database, SqlError } from "../wasm/database.ts";
import type { Engine } from "../wasm/engine.ts";
import { Holding } from "./files.ts";
import { quoted, render, renderPlan, type Style } from "./modes.ts";

const OUTPUT_BATCH = 64 * 1024;

/** Ends the program. */
export class Quit {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

/** A dot command has failed. The message is printed as it is. */
export class CommandError extends Error {}

/** The settings, the database and the output of one run. */
export class Shell {
  readonly engine: Engine;
  readonly style: Style = {
    mode: "list",
    headers: undefined,
    separator: "|",
    newline: "\n",
    nullValue: "",
    widths: [],
    wrap: 0,
    table: "table",
  };
  readonly switches = { bail: false, echo: false, changes: false, timer: false };
  path: Bytes = ":memory:";
  isReadOnly = false;
  #database: Database | undefined;
  /** `uses` counts down the commands that it is left for. */
  #output: { fd: number; text: Bytes; uses: number } | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
  }

  get database(): Database {
    try {
      this.#database ??= new Database(this.engine, this.path, this.isReadOnly);
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      this.warn(`Error: unable to open database "${this.path}": ${error.message}`);
      throw new Quit(1);
    }
    return this.#database;
  }

  closeDatabase(): void {
    this.#database?.close();
    this.#database = undefined;
  }

  print(text: Bytes): void {
    if (!this.#output) this.engine.kernel.print(text);
    else {
      this.#output.text += text;
      if (this.#output.text.length >= OUTPUT_BATCH) this.#flush();
    }
  }

  warn(line: Bytes): void {
    this.engine.kernel.call("write", 2, `${line}\n`);
  }

  /** Sends the output to a descriptor, or back to stdout. */
  redirect(fd?: number, uses = Infinity): void {
    this.#flush();
    if (this.#output && this.#output.fd > 2) this.engine.kernel.call("close", this.#output.fd);
    this.#output = fd === undefined ? undefined : { fd, text: "", uses };
  }

  endCommand(): void {
    this.#flush();
    if (this.#output && --this.#output.uses === 0) this.redirect();
  }

  /** An identifier, quoted only where it must be. */
  name(name: Bytes): Bytes {
    const isPlain =
      /^[a-z_]\w*$/i.test(name) && !this.withString(name, (at) => this.engine.c.keyword_check(at, name.length));
    return isPlain ? name : quoted(name, '"');
  }

  withString(text: Bytes, use: (at: number) => number): number {
    const at = this.engine.heap.newString(text);
    const result = use(at);
    this.engine.c.free(at);
    return result;
  }

  /** Runs SQL and prints its results. It gives the code of the error that stopped it, or 0. */
  runSql(sql: Bytes, line?: number): number {
    try {
      for (const { names, isPlan, rows } of this.database.statements(sql)) {
        const holding = new Holding(this.engine.kernel);
        if (isPlan) this.print(renderPlan([...rows()]));
        else for (const text of render(this.style, names, rows(), holding, (name) => this.name(name))) this.print(text);
      }
      return 0;
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      const { place, message, code } = error;
      const phase =
        line === undefined
          ? `Error: ${place ? "in prepare" : "stepping"},`
          : `${place ? "Parse" : "Runtime"} error near line ${line}:`;
      this.warn(`${phase} ${message}${code > 1 ? ` (${code})` : ""}${place ? pointer(place.sql, place.offset) : ""}`);
      return code;
    } finally {
      this.#flush();
    }
  }

  #flush(): void {
    if (!this.#output?.text) return;
    const { fd, text } = this.#output;
    this.#output.text = "";
    this.engine.kernel.call("write", fd, text);
  }
}

/** Two lines that show where in the SQL an error lies. */
function pointer(sql: Bytes, offset: number): Bytes {
  if (offset < 0) return "";
  const start = Math.max(0, offset - 50);
  const column = offset - start;
  const mark = column < 25 ? `${" ".repeat(column)}^--- error here` : `${" ".repeat(column - 14)}error here ---^`;
  return `\n  ${sql.slice(start, start + 78).replace(/[\t-\r]/g, " ")}\n  ${mark}`;
}
