import { type Bytes, detach } from "../../base/bytes.ts";
import { MOST_SLOTS_PER_ELEMENT, weigh } from "./arrays.ts";
import { hashOf, inBucketOrder } from "./bucket-order.ts";

const FEWEST_CHAINS = 8;
const NONE = -1;

/**
 * An associative array. It lists its keys in the order that bash does, since scripts' output shows it.
 * It is a hash table in flat lists: a forked shell copies those in a moment, where a Map is copied key by key.
 */
export class AssociativeArray {
  weight = 0;
  size = 0;
  /** By entry, oldest first. One that was deleted has no key. */
  #keys: (Bytes | undefined)[] = [];
  #values: Bytes[] = [];
  #codes: number[] = [];
  /** The next entry in the same chain. */
  #next: number[] = [];
  /** The first entry of each chain. Their number is a power of two. */
  #chains: number[] = new Array(FEWEST_CHAINS).fill(NONE);
  #ordered: ArrayLike<number> | undefined;

  constructor(entries: Iterable<readonly [Bytes, Bytes]> = []) {
    for (const [key, value] of entries) this.set(key, value);
  }

  get(key: Bytes): Bytes | undefined {
    const entry = this.#find(key, hashOf(key));
    return entry === NONE ? undefined : this.#values[entry];
  }

  set(key: Bytes, value: Bytes): void {
    const code = hashOf(key);
    const entry = this.#find(key, code);
    this.weight += weigh(value) + (entry === NONE ? weigh(key) : -weigh(this.#values[entry]));
    if (entry !== NONE) {
      this.#values[entry] = value;
      return;
    }
    if (this.#keys.length >= this.#chains.length) this.#rebuild();
    this.#keys.push(detach(key));
    this.#values.push(value);
    this.#link(this.#codes.push(code) - 1);
    this.size++;
    this.#ordered = undefined;
  }

  delete(key: Bytes): void {
    const code = hashOf(key);
    const entry = this.#find(key, code);
    if (entry === NONE) return;
    this.weight -= weigh(key) + weigh(this.#values[entry]);
    const chain = this.#chainOf(code);
    let before = this.#chains[chain];
    if (before === entry) this.#chains[chain] = this.#next[entry];
    else {
      while (this.#next[before] !== entry) before = this.#next[before];
      this.#next[before] = this.#next[entry];
    }
    this.#keys[entry] = undefined;
    this.#values[entry] = "";
    this.#ordered = undefined;
    if (--this.size * MOST_SLOTS_PER_ELEMENT < this.#keys.length) this.#rebuild();
  }

  keys(): readonly Bytes[] {
    const order = this.#inOrder();
    return pick(this.#keys as Bytes[], order);
  }

  values(): readonly Bytes[] {
    const order = this.#inOrder();
    return pick(this.#values, order);
  }

  /** In the order in which they were added, from which that of `keys` follows. */
  entries(): [Bytes, Bytes][] {
    const entries: [Bytes, Bytes][] = [];
    for (const [entry, key] of this.#keys.entries()) if (key !== undefined) entries.push([key, this.#values[entry]]);
    return entries;
  }

  clone(): AssociativeArray {
    const copy = new AssociativeArray();
    copy.weight = this.weight;
    copy.size = this.size;
    copy.#keys = this.#keys.slice();
    copy.#values = this.#values.slice();
    copy.#codes = this.#codes.slice();
    copy.#next = this.#next.slice();
    copy.#chains = this.#chains.slice();
    copy.#ordered = this.#ordered;
    return copy;
  }

  #chainOf(code: number): number {
    return Math.imul(code, 0x9e3779b1) >>> (Math.clz32(this.#chains.length) + 1);
  }

  #find(key: Bytes, code: number): number {
    let entry = this.#chains[this.#chainOf(code)];
    while (entry !== NONE && (this.#codes[entry] !== code || this.#keys[entry] !== key)) entry = this.#next[entry];
    return entry;
  }

  #link(entry: number): void {
    const chain = this.#chainOf(this.#codes[entry]);
    this.#next[entry] = this.#chains[chain];
    this.#chains[chain] = entry;
  }

  /** Drops the deleted entries, and makes room for as many again as are left. */
  #rebuild(): void {
    const [keys, values, codes] = [this.#keys, this.#values, this.#codes];
    for (let from = 0, to = 0; keys.length > this.size && to < this.size; from++) {
      if (keys[from] === undefined) continue;
      keys[to] = keys[from];
      values[to] = values[from];
      codes[to++] = codes[from];
    }
    keys.length = values.length = codes.length = this.#next.length = this.size;
    this.#chains = new Array(Math.max(FEWEST_CHAINS, 2 ** Math.ceil(Math.log2(this.size * 2)))).fill(NONE);
    for (let entry = 0; entry < this.size; entry++) this.#link(entry);
  }

  #inOrder(): ArrayLike<number> {
    if (this.#keys.length > this.size) this.#rebuild();
    this.#ordered ??= inBucketOrder(this.#codes);
    return this.#ordered;
  }
}

function pick(texts: readonly Bytes[], order: ArrayLike<number>): Bytes[] {
  const picked = texts.slice();
  for (let at = 0; at < order.length; at++) picked[at] = texts[order[at]];
  return picked;
}
