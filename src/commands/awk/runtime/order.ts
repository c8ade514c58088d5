import { type Bytes, compareBytes } from "../../../base/bytes.ts";
import { andThen, type Maybe } from "../../../base/maybe.ts";
import { sortGradually } from "../../../kernel/gradual-sort.ts";
import type { Process } from "../../../kernel/process.ts";
import type { Runtime } from "./runtime.ts";
import { countedLoop } from "./slices.ts";
import { AwkArray, type Cell, type Key } from "./storage.ts";
import { AwkError, isNumeric, toNumber } from "./values.ts";

// The order in which an array's elements are visited. People print `for (k in a)` unsorted, so it follows gawk's.

const TABLE_SIZES = [13, 127, 1021, 8191, 131071, 1048573, 8388593];
const MOST_UNUSED = 2048;

/**
 * The first subscript decides how gawk keeps an array: in blocks of neighbouring integers, in a hash table of
 * integers, or in one of strings. The subscripts that do not fit go in a second array, which is visited first.
 */
async function naturalOrder(process: Process, keys: Key[], inBlocks = true): Promise<Key[]> {
  const [first] = keys;
  if (first === undefined) return keys;
  if (typeof first === "string") return tableOrder(process, keys, hashText, 1);
  const hashed = first < 0 || !inBlocks;
  const fits = hashed ? () => true : blockAdmission();
  const kept: number[] = [];
  const others: Key[] = [];
  await countedLoop(process, keys.length, (index) => {
    const key = keys[index];
    if (typeof key === "number" && fits(key)) kept.push(key);
    else others.push(key);
  });
  const ordered = await (hashed ? tableOrder(process, kept, hashInteger, 2) : ascending(process, kept));
  return others.length === 0 ? ordered : (await naturalOrder(process, others, false)).concat(ordered);
}

/** Says of each new integer whether it goes in a block. It does not if that might leave too much room unused. */
function blockAdmission(): (key: number) => boolean {
  const blocks = new Set<number>();
  let unused = 0;
  const halved = (bits: number, most: number): number => (bits > most ? halved((bits + 1) >> 1, most) : bits);
  return (key) => {
    const bits = Math.max(10, 31 - Math.clz32(key));
    if (key < 0 || unused + (1 << halved(bits, 9)) > MOST_UNUSED) return false;
    const size = 1 << halved((bits + 1) >> 1, 10);
    const { size: before } = blocks;
    unused += (blocks.add(key - (key % size)).size - before) * size - 1;
    return true;
  };
}

function ascending(process: Process, keys: number[]): Maybe<number[]> {
  const sorted = keys.every((key, index) => index === 0 || keys[index - 1] < key);
  return sorted ? keys : sortGradually(process, keys, (a, b) => a - b);
}

function hashText(key: Key): number {
  const text = String(key);
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 65599) + ((text.charCodeAt(at) << 24) >> 24)) | 0;
  return hash >>> 0;
}

function hashInteger(key: Key): number {
  let hash = Number(key);
  hash ^= hash << 3;
  hash += hash >>> 5;
  hash ^= hash << 4;
  hash += hash >>> 17;
  hash ^= hash << 25;
  return (hash + (hash >>> 6)) >>> 0;
}

/** Replays the insertions into a chained table that grows. The newest link of a chain, of `linkSize` keys, is first. */
async function tableOrder(process: Process, keys: Key[], hash: (key: Key) => number, linkSize: number): Promise<Key[]> {
  let order: Key[] = [];
  for (const size of TABLE_SIZES) {
    const inserted = order.concat(keys.slice(order.length, size === TABLE_SIZES.at(-1) ? Infinity : 3 * size - 1));
    const chains: (Key[] | undefined)[] = new Array(size);
    await countedLoop(process, inserted.length, (index) => {
      const at = hash(inserted[index]) % size;
      chains[at] ??= [];
      chains[at].push(inserted[index]);
    });
    order = [];
    await countedLoop(process, size, (at) => {
      const chain = chains[at];
      while (chain?.length) order.push(...chain.splice(-(chain.length % linkSize || linkSize)));
    });
    if (order.length === keys.length) break;
  }
  return order;
}

type Entry = readonly [Key, Cell];
type Comparison = (a: Entry, b: Entry) => Maybe<number>;

/** Visits the elements in the order in which they were made. */
function eachEntry(process: Process, { cells }: AwkArray, visit: (entry: Entry) => void): Maybe<void> {
  const entries = cells[Symbol.iterator]();
  return countedLoop(process, cells.size, () => visit(entries.next().value));
}

/** The subscripts, ordered by one of gawk's `@ind_num_asc` names or by a function of the program. */
export async function orderedKeys(runtime: Runtime, array: AwkArray, how: Bytes): Promise<Key[]> {
  const { process } = runtime;
  const keys: Key[] = [];
  if (how === "" || how === "@unsorted") {
    await eachEntry(process, array, ([key]) => keys.push(key));
    return naturalOrder(process, keys);
  }
  const entries: Entry[] = [];
  if (how[0] === "@") await eachEntry(process, array, (entry) => entries.push(entry));
  else {
    const natural = await orderedKeys(runtime, array, "");
    await countedLoop(process, natural.length, (at) => entries.push([natural[at], array.cell(natural[at])]));
  }
  const sorted = await sortGradually(process, entries, comparison(runtime, how));
  await countedLoop(process, sorted.length, (at) => keys.push(sorted[at][0]));
  return keys;
}

function comparison(runtime: Runtime, how: Bytes): Comparison {
  const [, by, direction] = /^@(ind_str|ind_num|val_str|val_num|val_type)_(asc|desc)$/.exec(how) ?? [];
  if (by) {
    const compare = builtInComparison(runtime, by);
    return direction === "asc" ? compare : (a, b) => compare(b, a);
  }
  const call = runtime.functions.get(how);
  if (!call) throw new AwkError(`sort comparison function \`${how}' is not defined`);
  return (a, b) => andThen(call([String(a[0]), a[1], String(b[0]), b[1]]), toNumber);
}

function builtInComparison(runtime: Runtime, by: string): (a: Entry, b: Entry) => number {
  const byText = (a: Bytes, b: Bytes): number => compareBytes(runtime.fold(a), runtime.fold(b));
  const byIndex = ([a]: Entry, [b]: Entry): number => byText(String(a), String(b));
  if (by === "ind_str") return byIndex;
  if (by === "ind_num") return (a, b) => toNumber(a[0]) - toNumber(b[0]) || byIndex(a, b);
  const rank = (cell: Cell): number =>
    cell.value instanceof AwkArray ? 2 : Number(by === "val_str" || (by === "val_type" && !isNumeric(cell.get())));
  return (a, b) => {
    const kind = rank(a[1]);
    if (kind !== rank(b[1])) return kind - rank(b[1]);
    if (kind === 2) return byIndex(a, b);
    const [x, y] = [a[1].get(), b[1].get()];
    return (kind === 0 && toNumber(x) - toNumber(y)) || byText(runtime.text(x), runtime.text(y)) || byIndex(a, b);
  };
}
