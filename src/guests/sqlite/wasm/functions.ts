import { type Bytes, decode, encode } from "../../../base/bytes.ts";
import { describeThrown, hasCode } from "../../../kernel/errno.ts";
import { chunksOf, Holding, writeFile } from "../shell/files.ts";
import type { Engine } from "./engine.ts";

const UTF8 = 1;
const DIRECT_ONLY = 0x80000;
const NULL = 5;
const COPY = -1;
const CONSTRAINT = 19;
const EQUALS = 2;

/** What the real shell adds to SQL. */
export function addFunctions(engine: Engine, database: number): void {
  const { c, heap, kernel } = engine;
  const define = (
    name: string,
    count: number,
    flags: number,
    compute: (...args: Bytes[]) => number | Bytes | null,
  ): void => {
    const call = (context: number, _: number, list: number): void => {
      const values = Array.from({ length: count }, (_, index) => heap.int(list + 4 * index));
      if (values.some((value) => c.value_type(value) === NULL)) return;
      try {
        const result = compute(...values.map((value) => heap.read(c.value_blob(value), c.value_bytes(value))));
        if (typeof result === "number") c.result_int(context, result);
        if (typeof result !== "string") return;
        const at = heap.newString(result);
        c.result_blob(context, at, result.length, COPY);
        c.free(at);
      } catch (error) {
        c.result_error(context, heap.newString(encode(describeThrown(error))), -1);
      }
    };
    c.create_function(database, heap.newString(name), count, UTF8 | flags, 0, engine.callback(3, call, "v"), 0, 0);
  };

  define("regexp", 2, 0, (pattern, text) => Number(new RegExp(decode(pattern), "s").test(decode(text))));
  define("writefile", 2, DIRECT_ONLY, (path, data) => writeFile(kernel, path, data));
  define("readfile", 1, DIRECT_ONLY, (path) => {
    try {
      const holding = new Holding(kernel);
      let data = "";
      for (const chunk of chunksOf(kernel, path)) {
        holding.add(chunk.length);
        data += chunk;
      }
      return data;
    } catch (error) {
      if (hasCode(error, "ENOENT", "EACCES", "EISDIR")) return null;
      throw error;
    }
  });
  addSeries(engine, database);
}

/** The table `generate_series(start, stop, step)`. The offsets are those of `sqlite3_index_info` in 32 bits. */
function addSeries(engine: Engine, database: number): void {
  const { c, heap } = engine;
  const cursors = new Map<number, bigint[]>();
  const state = (cursor: number): bigint[] => cursors.get(cursor) as bigint[];
  const allocate = (result: number): void => heap.setInts(result, heap.newInts(0, 0, 0));
  const release = engine.callback(1, (at: number) => {
    cursors.delete(at);
    c.free(at);
  });
  const connect = (_: number, __: number, ___: number, ____: number, result: number): number => {
    allocate(result);
    return c.declare_vtab(database, heap.newString("CREATE TABLE x(value, start hidden, stop hidden, step hidden)"));
  };
  const bestIndex = (_: number, info: number): number => {
    const constraints = Array.from({ length: heap.int(info) }, (_, index) => heap.int(info + 4) + 12 * index);
    let given = 0;
    for (let column = 1, place = 1; column <= 3; column++) {
      const index = constraints.findIndex((at) => heap.int(at) === column && heap.bytes[at + 4] === EQUALS);
      if (index < 0) continue;
      if (!heap.bytes[constraints[index] + 5]) return CONSTRAINT;
      heap.setInts(heap.int(info + 16) + 8 * index, place++, 1);
      given |= 1 << column;
    }
    heap.setInts(info + 20, given);
    return 0;
  };
  const filter = (cursor: number, given: number, _: number, __: number, list: number): void => {
    let place = 0;
    const [start, stop, step] = [0n, 0xffffffffn, 1n].map((fallback, index) =>
      given & (2 << index) ? BigInt(c.value_int64(heap.int(list + 4 * place++))) : fallback,
    );
    cursors.set(cursor, [start, start, stop, step || 1n]);
  };
  const next = (cursor: number): void => {
    state(cursor)[0] += state(cursor)[3];
  };
  const isAtEnd = (cursor: number): boolean => {
    const [value, , stop, step] = state(cursor);
    return step > 0 ? value > stop : value < stop;
  };
  const methods = [
    ...[0, 0, engine.callback(6, connect), engine.callback(2, bestIndex), release, 0],
    ...[engine.callback(2, (_: number, result: number) => allocate(result)), release, engine.callback(5, filter)],
    ...[engine.callback(1, next), engine.callback(1, isAtEnd)],
    engine.callback(3, (cursor: number, context: number, column: number) =>
      c.result_int64(context, state(cursor)[column]),
    ),
    engine.callback(2, (cursor: number, result: number) => heap.setLong(result, state(cursor)[0])),
  ];
  c.create_module(database, heap.newString("generate_series"), heap.newInts(...methods, ...Array(12).fill(0)), 0);
}
