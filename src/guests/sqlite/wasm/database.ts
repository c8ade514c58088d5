import type { Bytes } from "../../../base/bytes.ts";
import type { Engine } from "./engine.ts";
import { addFunctions } from "./functions.ts";

const [ROW, DONE] = [100, 101];
const OPEN = { readOnly: 1, readWrite: 2, create: 4, uri: 0x40 };
const CONFIG = { doubleQuotesInQueries: 1013, doubleQuotesInSchemas: 1014 };
/** Tells SQLite to copy a value that is bound. */
const TRANSIENT = -1;
const STATE_OPEN = 0x76;
const TYPES = ["", "integer", "real", "text", "blob", "null"] as const;
const INSTRUCTIONS_BETWEEN_CHECKS = 1000;
/** Commands take longer here than in a process of their own, so by default one waits for another's lock. */
const BUSY_TIMEOUT_MS = 5000;

export interface Value {
  readonly type: (typeof TYPES)[number];
  readonly text: Bytes;
  /** For a real, all of its digits. */
  readonly number?: number;
}

export class SqlError extends Error {
  readonly code: number;
  /** For an error of syntax or of names: the SQL from its statement on, and where in that it lies, or -1. */
  readonly place: { sql: Bytes; offset: number } | undefined;

  constructor(message: Bytes, code: number, place?: SqlError["place"]) {
    super(message);
    this.code = code;
    this.place = place;
  }
}

export interface Statement {
  readonly names: Bytes[];
  readonly isPlan: boolean;
  /** Runs it, with text or NULL for its parameters. */
  rows(parameters?: readonly (Bytes | null)[]): Generator<Value[]>;
}

export class Database {
  readonly #engine: Engine;
  /** The values of named parameters, which `.parameter` sets. */
  readonly parameters = new Map<Bytes, Value>();
  readonly #handle: number;
  /** Room for what C gives back through pointers. */
  readonly #results: number;

  constructor(engine: Engine, path: Bytes, isReadOnly = false) {
    const { c, heap, kernel } = engine;
    this.#engine = engine;
    this.#results = heap.newInts(0, 0);
    const flags = OPEN.uri | (isReadOnly ? OPEN.readOnly : OPEN.readWrite | OPEN.create);
    const code = c.open_v2(heap.newString(path), this.#results, flags, 0);
    this.#handle = heap.int(this.#results);
    if (code !== 0) throw this.#error(code);
    c._wasm_db_config_ip(this.#handle, CONFIG.doubleQuotesInQueries, 1, 0);
    c._wasm_db_config_ip(this.#handle, CONFIG.doubleQuotesInSchemas, 1, 0);
    this.#showFifteenDigits();
    c.progress_handler(
      this.#handle,
      INSTRUCTIONS_BETWEEN_CHECKS,
      engine.callback(1, () => kernel.checkIn()),
      0,
    );
    this.setTimeout(BUSY_TIMEOUT_MS);
    addFunctions(engine, this.#handle);
    // The build's own default is twice that of SQLite's others. It applies only to a new database.
    this.query("PRAGMA page_size = 4096");
  }

  get isInTransaction(): boolean {
    return this.#engine.c.get_autocommit(this.#handle) === 0;
  }

  setTimeout(ms: number): void {
    this.#engine.c.busy_timeout(this.#handle, ms);
  }

  /** Each statement lasts until the next is asked for. */
  *statements(sql: Bytes): Generator<Statement> {
    const { c, heap } = this.#engine;
    const start = heap.newString(sql);
    try {
      for (let at = start; heap.bytes[at] !== 0; ) {
        while (heap.bytes[at] > 0 && heap.bytes[at] <= 32) at++;
        const code = c.prepare_v2(this.#handle, at, -1, this.#results, this.#results + 4);
        if (code !== 0) throw this.#error(code, { sql: sql.slice(at - start), offset: c.error_offset(this.#handle) });
        const handle = heap.int(this.#results);
        at = heap.int(this.#results + 4);
        if (handle === 0) continue;
        try {
          const names = Array.from({ length: c.column_count(handle) }, (_, index) =>
            heap.string(c.column_name(handle, index)),
          );
          const places = Array.from({ length: c.bind_parameter_count(handle) }, (_, index) => {
            const name = c.bind_parameter_name(handle, index + 1);
            return name === 0 ? undefined : this.parameters.get(heap.string(name));
          });
          yield {
            names,
            isPlan: c.stmt_isexplain(handle) === 2,
            rows: (parameters = []) => this.#rows(handle, places, parameters),
          };
        } finally {
          c.finalize(handle);
        }
      }
    } finally {
      c.free(start);
    }
  }

  /** All the rows, as text. */
  query(sql: Bytes, ...parameters: Bytes[]): Bytes[][] {
    const rows: Bytes[][] = [];
    for (const statement of this.statements(sql))
      for (const row of statement.rows(parameters)) rows.push(row.map(({ text }) => text));
    return rows;
  }

  copyTo(target: Database): void {
    const { c, heap } = this.#engine;
    const name = heap.newString("main");
    const backup = c.backup_init(target.#handle, name, this.#handle, name);
    if (backup === 0) throw target.#error(1);
    let code = 0;
    while (code === 0) code = c.backup_step(backup, 100);
    c.backup_finish(backup);
    if (code !== DONE) throw new SqlError(heap.string(c.errstr(code)), code);
  }

  close(): void {
    this.#engine.c.close_v2(this.#handle);
  }

  /**
   * The shell writes a real with 15 digits, so that 0.1 + 0.2 is 0.3. The build has no way to call
   * SQLITE_DBCONFIG_FP_DIGITS, so its field, `nFpDigit`, is found by its default and by the `eOpenState` before it.
   */
  #showFifteenDigits(): void {
    const fields = this.#engine.heap.bytes.subarray(this.#handle, this.#handle + 256);
    const at = fields.lastIndexOf(Uint8Array.of(STATE_OPEN, 17), 128);
    if (at < 0) throw new Error("SQLite is another version");
    fields[at + 1] = 15;
  }

  /** `named` has a place for each parameter, with its value if `.parameter` gave it one. */
  #bind(handle: number, named: readonly (Value | undefined)[], parameters: readonly (Bytes | null)[]): void {
    const { c, heap } = this.#engine;
    const texts = named.map((value, at) => (value && value.type !== "null" ? value.text : (parameters[at] ?? null)));
    // All the texts go into C's memory at once, as each crossing costs more than the copy.
    const start = heap.newString(texts.join(""));
    for (let index = 0, at = start; index < named.length; index++) {
      const value = named[index];
      const text = texts[index];
      if (text === null) c.bind_null(handle, index + 1);
      else if (value?.type === "integer") c.bind_int64(handle, index + 1, BigInt(text));
      else if (value?.type === "real") c.bind_double(handle, index + 1, value.number ?? 0);
      else if (value?.type === "blob") c.bind_blob(handle, index + 1, at, text.length, TRANSIENT);
      else c.bind_text(handle, index + 1, at, text.length, TRANSIENT);
      at += text?.length ?? 0;
    }
    c.free(start);
  }

  *#rows(
    handle: number,
    named: readonly (Value | undefined)[],
    parameters: readonly (Bytes | null)[],
  ): Generator<Value[]> {
    const { c, heap } = this.#engine;
    c.reset(handle);
    if (named.length > 0) this.#bind(handle, named, parameters);
    for (let code = c.step(handle); code !== DONE; code = c.step(handle)) {
      if (code !== ROW) throw this.#error(code);
      const row: Value[] = [];
      for (let index = 0, count = c.column_count(handle); index < count; index++) {
        const type = TYPES[c.column_type(handle, index)];
        const number = type === "real" ? c.column_double(handle, index) : 0;
        row.push({ type, number, text: heap.read(c.column_text(handle, index), c.column_bytes(handle, index)) });
      }
      yield row;
    }
  }

  #error(code: number, place?: SqlError["place"]): SqlError {
    return new SqlError(this.#engine.heap.string(this.#engine.c.errmsg(this.#handle)), code, place);
  }
}
