type Key = string | number | bigint;

/** The engine rebuilds a Map in one step each time that it doubles. Up to this size, the step is short. */
const FIRST_SIZE = 2 ** 18;
const SHARDS = 256;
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
    const link = this.#overflow?.find(key);
    if (link) link.value = value;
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
    for (let link = this.#overflow?.oldest; link; link = link.newer) keys.push(link.key);
    return keys;
  }

  values(): V[] {
    const values = [...this.#first.values()];
    for (let link = this.#overflow?.oldest; link; link = link.newer) values.push(link.value);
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
    for (let link = this.#overflow?.oldest; link; link = link.newer) yield [link.key, link.value];
  }
}

interface Link<K, V> {
  readonly key: K;
  value: V;
  older: Link<K, V> | undefined;
  newer: Link<K, V> | undefined;
}

/** Entries spread over many small Maps, and chained in their order. */
class Overflow<K extends Key, V> {
  size = 0;
  oldest: Link<K, V> | undefined;
  #newest: Link<K, V> | undefined;
  readonly #shards = Array.from({ length: SHARDS }, () => new Map<K, Link<K, V>>());

  find(key: K): Link<K, V> | undefined {
    return this.#shardOf(key).get(key);
  }

  add(key: K, value: V): void {
    const link = { key, value, older: this.#newest, newer: undefined };
    if (this.#newest) this.#newest.newer = link;
    else this.oldest = link;
    this.#newest = link;
    this.#shardOf(key).set(key, link);
    this.size++;
  }

  delete(key: K): boolean {
    const link = this.find(key);
    if (!link) return false;
    if (link.older) link.older.newer = link.newer;
    else this.oldest = link.newer;
    if (link.newer) link.newer.older = link.older;
    else this.#newest = link.older;
    this.size--;
    return this.#shardOf(key).delete(key);
  }

  #shardOf(key: K): Map<K, Link<K, V>> {
    const even = (Math.imul(hash(key), 0x9e3779b1) >>> 0) / 2 ** 32;
    // The first fills twice as fast as the last, so that they do not all double at the same moment.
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
