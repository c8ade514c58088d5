import type { Bytes } from "../../kernel/bytes.ts";
import { add, type Int } from "../arithmetic/integer.ts";

/** What an element, a field or a variable is taken to cost, beyond its text. */
export const ENTRY_OVERHEAD = 32;

export function weigh(value: Bytes | undefined): number {
  return value === undefined ? 0 : value.length + ENTRY_OVERHEAD;
}

export function weighAll(values: readonly Bytes[]): number {
  let weight = 0;
  for (const value of values) weight += weigh(value);
  return weight;
}

/** An indexed array: a plain list until it gets a gap. */
export class IndexedArray {
  /** Roughly the memory that it takes. */
  weight = 0;
  #list: Bytes[];
  #sparse: Map<Int, Bytes> | undefined;
  #sortedKeys: Int[] | undefined;
  #lastKey: Int = -1;

  /** Takes over `values`. */
  constructor(values: Bytes[] = []) {
    this.#list = values;
    this.weight = weighAll(values);
  }

  get size(): number {
    return this.#sparse ? this.#sparse.size : this.#list.length;
  }

  /** One past the highest index. */
  get end(): Int {
    return this.#sparse ? add(this.#lastKey, 1) : this.#list.length;
  }

  get(index: Int): Bytes | undefined {
    return this.#sparse ? this.#sparse.get(index) : this.#list[Number(index)];
  }

  set(index: Int, value: Bytes): void {
    const old = this.get(index);
    this.weight += weigh(value) - weigh(old);
    if (!this.#sparse && index <= this.#list.length) {
      this.#list[Number(index)] = value;
      return;
    }
    this.#spread().set(index, value);
    if (index > this.#lastKey) {
      this.#lastKey = index;
      this.#sortedKeys?.push(index);
    } else if (old === undefined) this.#sortedKeys = undefined;
  }

  delete(index: Int): void {
    const old = this.get(index);
    if (old === undefined) return;
    this.weight -= weigh(old);
    if (!this.#sparse && index === this.#list.length - 1) {
      this.#list.pop();
      return;
    }
    this.#spread().delete(index);
    if (index === this.#lastKey) {
      this.#sortedKeys?.pop();
      this.#lastKey = this.keys().at(-1) ?? -1;
    } else this.#sortedKeys = undefined;
  }

  /** In order. Like `values`, it holds only until the array changes. */
  keys(): readonly Int[] {
    if (!this.#sparse) return this.#list.map((_, index) => index);
    this.#sortedKeys ??= [...this.#sparse.keys()].sort((a, b) => (a < b ? -1 : 1));
    return this.#sortedKeys;
  }

  values(): readonly Bytes[] {
    return this.#sparse ? this.keys().map((index) => this.get(index) ?? "") : this.#list;
  }

  /** Up to `count` values, from the first whose index is at least `from`. */
  slice(from: Int, count: number): Bytes[] {
    const start = this.#sparse ? this.keys().findIndex((index) => index >= from) : Number(from);
    return start < 0 ? [] : this.values().slice(start, start + count);
  }

  clone(): IndexedArray {
    const copy = new IndexedArray();
    copy.weight = this.weight;
    copy.#list = this.#list.slice();
    copy.#sparse = this.#sparse && new Map(this.#sparse);
    copy.#lastKey = this.#lastKey;
    return copy;
  }

  #spread(): Map<Int, Bytes> {
    if (!this.#sparse) {
      this.#sparse = new Map(this.#list.entries());
      this.#lastKey = this.#list.length - 1;
      this.#list = [];
    }
    return this.#sparse;
  }
}

/** An associative array. It lists its keys in the order that bash does, since scripts' output shows it. */
export class AssociativeArray {
  weight = 0;
  readonly #entries = new Map<Bytes, Bytes>();
  #orderedKeys: Bytes[] | undefined;

  constructor(entries: Iterable<readonly [Bytes, Bytes]> = []) {
    for (const [key, value] of entries) this.set(key, value);
  }

  get size(): number {
    return this.#entries.size;
  }

  get(key: Bytes): Bytes | undefined {
    return this.#entries.get(key);
  }

  set(key: Bytes, value: Bytes): void {
    const old = this.#entries.get(key);
    if (old === undefined) this.#orderedKeys = undefined;
    this.weight += weigh(value) + (old === undefined ? weigh(key) : -weigh(old));
    this.#entries.set(key, value);
  }

  delete(key: Bytes): void {
    const old = this.#entries.get(key);
    if (old === undefined) return;
    this.weight -= weigh(key) + weigh(old);
    this.#entries.delete(key);
    this.#orderedKeys = undefined;
  }

  keys(): readonly Bytes[] {
    this.#orderedKeys ??= inBucketOrder([...this.#entries.keys()]);
    return this.#orderedKeys;
  }

  values(): readonly Bytes[] {
    return this.keys().map((key) => this.get(key) ?? "");
  }

  clone(): AssociativeArray {
    return new AssociativeArray(this.#entries);
  }
}

/** 32-bit FNV-1, over signed bytes. */
function hash(key: Bytes): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) value = Math.imul(value, 0x01000193) ^ ((key.charCodeAt(at) << 24) >> 24);
  return value;
}

/**
 * The order of a chained hash table that puts new keys first in their bucket,
 * and has four times the buckets whenever it gets to two keys a bucket.
 */
export function inBucketOrder(keys: readonly Bytes[], initialBuckets = 1024): Bytes[] {
  let order: { key: Bytes; code: number }[] = [];
  for (let buckets = initialBuckets; order.length < keys.length; buckets *= 4) {
    const added = keys.slice(order.length, buckets * 2).map((key) => ({ key, code: hash(key) }));
    const mask = buckets - 1;
    order = order.concat(added).reverse();
    order.sort((a, b) => (a.code & mask) - (b.code & mask));
  }
  return order.map(({ key }) => key);
}
