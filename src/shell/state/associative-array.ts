import { type Bytes, detach } from "../../base/bytes.ts";
import { PagedList } from "../../base/paged-list.ts";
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
  #keys = new PagedList<Bytes | undefined>();
  #values = new PagedList<Bytes>();
  #codes = new PagedList<number>();
  /** The next entry in the same chain. */
  #next = new PagedList<number>();
  /** The first entry of each chain. They grow one at a time, by linear hashing, so no step relinks all entries. */
  #chains = emptyChains(0);
  #ordered: ArrayLike<number> | undefined;

  constructor(entries: Iterable<readonly [Bytes, Bytes]> = []) {
    for (const [key, value] of entries) this.set(key, value);
  }

  get(key: Bytes): Bytes | undefined {
    const entry = this.#find(key, hashOf(key));
    return entry === NONE ? undefined : this.#values.get(entry);
  }

  set(key: Bytes, value: Bytes): void {
    const code = hashOf(key);
    const entry = this.#find(key, code);
    this.weight += weigh(value) + (entry === NONE ? weigh(key) : -weigh(this.#values.get(entry)));
    if (entry !== NONE) {
      this.#values.set(entry, value);
      return;
    }
    if (this.#keys.length >= this.#chains.length) this.#addChain();
    this.#append(detach(key), value, code);
    this.size++;
    this.#ordered = undefined;
  }

  delete(key: Bytes): void {
    const code = hashOf(key);
    const entry = this.#find(key, code);
    if (entry === NONE) return;
    this.weight -= weigh(key) + weigh(this.#values.get(entry));
    const chain = this.#chainOf(code);
    let before = this.#chains.get(chain);
    if (before === entry) this.#chains.set(chain, this.#next.get(entry));
    else {
      while (this.#next.get(before) !== entry) before = this.#next.get(before);
      this.#next.set(before, this.#next.get(entry));
    }
    this.#keys.set(entry, undefined);
    this.#values.set(entry, "");
    this.#ordered = undefined;
    if (--this.size * MOST_SLOTS_PER_ELEMENT < this.#keys.length) this.#rebuild();
  }

  keys(): readonly Bytes[] {
    const order = this.#inOrder();
    return pick(this.#keys as PagedList<Bytes>, order);
  }

  values(): readonly Bytes[] {
    const order = this.#inOrder();
    return pick(this.#values, order);
  }

  /** In the order in which they were added, from which that of `keys` follows. */
  entries(): [Bytes, Bytes][] {
    const entries: [Bytes, Bytes][] = [];
    for (const [entry, key] of this.#keys.toArray().entries())
      if (key !== undefined) entries.push([key, this.#values.get(entry)]);
    return entries;
  }

  clone(): AssociativeArray {
    const copy = new AssociativeArray();
    copy.weight = this.weight;
    copy.size = this.size;
    copy.#keys = this.#keys.clone();
    copy.#values = this.#values.clone();
    copy.#codes = this.#codes.clone();
    copy.#next = this.#next.clone();
    copy.#chains = this.#chains.clone();
    copy.#ordered = this.#ordered;
    return copy;
  }

  #chainOf(code: number): number {
    const mixed = Math.imul(code, 0x9e3779b1);
    const mask = -1 >>> Math.clz32(this.#chains.length - 1);
    const chain = (mixed ^ (mixed >>> 16)) & mask;
    return chain < this.#chains.length ? chain : chain & (mask >>> 1);
  }

  /** The new chain takes its share of the one whose number differs in the highest bit. */
  #addChain(): void {
    const added = this.#chains.add(NONE);
    const shared = added ^ (1 << (31 - Math.clz32(added)));
    let entry = this.#chains.get(shared);
    this.#chains.set(shared, NONE);
    while (entry !== NONE) {
      const next = this.#next.get(entry);
      this.#link(entry);
      entry = next;
    }
  }

  #find(key: Bytes, code: number): number {
    let entry = this.#chains.get(this.#chainOf(code));
    while (entry !== NONE && (this.#codes.get(entry) !== code || this.#keys.get(entry) !== key))
      entry = this.#next.get(entry);
    return entry;
  }

  #link(entry: number): void {
    const chain = this.#chainOf(this.#codes.get(entry));
    this.#next.set(entry, this.#chains.get(chain));
    this.#chains.set(chain, entry);
  }

  /** Drops the deleted entries. */
  #rebuild(): void {
    const [keys, values, codes] = [this.#keys, this.#values, this.#codes];
    this.#keys = new PagedList();
    this.#values = new PagedList();
    this.#codes = new PagedList();
    this.#next = new PagedList();
    this.#chains = emptyChains(this.size);
    for (let entry = 0; entry < keys.length; entry++) {
      const key = keys.get(entry);
      if (key !== undefined) this.#append(key, values.get(entry), codes.get(entry));
    }
  }

  #append(key: Bytes, value: Bytes, code: number): void {
    this.#keys.add(key);
    this.#values.add(value);
    this.#next.add(NONE);
    this.#link(this.#codes.add(code));
  }

  #inOrder(): ArrayLike<number> {
    if (this.#keys.length > this.size) this.#rebuild();
    this.#ordered ??= inBucketOrder(this.#codes.toArray());
    return this.#ordered;
  }
}

function pick(texts: PagedList<Bytes>, order: ArrayLike<number>): Bytes[] {
  const picked = texts.toArray();
  for (let at = 0; at < order.length; at++) picked[at] = texts.get(order[at]);
  return picked;
}

function emptyChains(count: number): PagedList<number> {
  const chains = new PagedList<number>();
  while (chains.length < Math.max(FEWEST_CHAINS, count)) chains.add(NONE);
  return chains;
}
