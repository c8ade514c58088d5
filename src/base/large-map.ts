type Key = string | number | bigint;

/** V8 rebuilds a Map in one step each time that it doubles. Up to this size, the step is short. */
const FIRST_SIZE = 2 ** 18;
const SHARDS = 256;
const PAGE_SIZE = 1024;
const HASHED_LENGTH = 128;

/** A Map that can grow to millions of entries without holding the event loop. It keeps their order too. */
export class LargeMap<K extends Key, V extends NonNullable<unknown>> {
  readonly #first = new Map<K, V>();
  #overflow: Overflow<K, V> | undefined;

  constructor(entries?: LargeMap<K, V>) {
    if (entries) for (const [key, value] of entries) this.add(key, value);
  }

  get size(): number {
    return this.#first.size + (this.#overflow?.size ?? 0);
  }

  get(key: K): V | undefined {
    return this.#first.get(key) ?? this.#overflow?.find(key)?.value;
  }

  has(key: K): boolean {
    return this.get(key) !== undefined;
  }

  set(key: K, value: V): void {
    const entry = this.#overflow?.find(key);
    if (entry) entry.value = value;
    else if (this.#isFull && !this.#first.has(key)) this.add(key, value);
    else this.#first.set(key, value);
  }

  /** Quicker than `set`, for a key that is known to be new. */
  add(key: K, value: V): void {
    if (this.#isFull) this.#overflow ??= new Overflow();
    if (this.#overflow) this.#overflow.add(key, value);
    else this.#first.set(key, value);
  }

  delete(key: K): boolean {
    return this.#first.delete(key) || (this.#overflow?.delete(key) ?? false);
  }

  clear(): void {
    this.#first.clear();
    this.#overflow = undefined;
  }

  keys(): K[] {
    const keys = [...this.#first.keys()];
    if (this.#overflow) for (const { key } of this.#overflow) keys.push(key);
    return keys;
  }

  values(): V[] {
    const values = [...this.#first.values()];
    if (this.#overflow) for (const { value } of this.#overflow) values.push(value);
    return values;
  }

  [Symbol.iterator](): Iterator<[K, V]> {
    return this.#overflow ? this.#allEntries() : this.#first.entries();
  }

  get #isFull(): boolean {
    return this.#overflow !== undefined || this.#first.size >= FIRST_SIZE;
  }

  *#allEntries(): Generator<[K, V]> {
    yield* this.#first;
    for (const { key, value } of this.#overflow ?? []) yield [key, value];
  }
}

interface Entry<K, V> {
  readonly key: K;
  value: V;
  readonly page: Set<Entry<K, V>>;
}

/** Entries spread over many small Maps. Pages keep their order: the collector can stall on one long chain of links. */
class Overflow<K extends Key, V> {
  size = 0;
  readonly #shards = Array.from({ length: SHARDS }, () => new Map<K, Entry<K, V>>());
  readonly #pages = new Set<Set<Entry<K, V>>>();
  #lastPage = new Set<Entry<K, V>>();

  find(key: K): Entry<K, V> | undefined {
    return this.#shardOf(key).get(key);
  }

  add(key: K, value: V): void {
    if (this.#lastPage.size === PAGE_SIZE) this.#lastPage = new Set();
    const page = this.#lastPage;
    const entry = { key, value, page };
    if (page.add(entry).size === 1) this.#pages.add(page);
    this.#shardOf(key).set(key, entry);
    this.size++;
  }

  delete(key: K): boolean {
    const entry = this.find(key);
    if (!entry) return false;
    entry.page.delete(entry);
    if (entry.page.size === 0) this.#pages.delete(entry.page);
    this.size--;
    return this.#shardOf(key).delete(key);
  }

  *[Symbol.iterator](): Generator<Entry<K, V>> {
    for (const page of this.#pages) yield* page;
  }

  #shardOf(key: K): Map<K, Entry<K, V>> {
    const even = (Math.imul(hash(key), 0x9e3779b1) >>> 0) / 2 ** 32;
    // Keys are spread unevenly, twice as many to the first shard as to the last, so that shards do not all grow at
    // once.
    return this.#shards[Math.floor((SHARDS * even * (2 + even)) / 3)];
  }
}

function hash(key: Key): number {
  if (typeof key !== "string") return Number(key) | 0;
  let code = 0;
  for (let at = Math.max(0, key.length - HASHED_LENGTH); at < key.length; at++) {
    code = (Math.imul(code, 31) + key.charCodeAt(at)) | 0;
  }
  return code;
}
