import type { Bytes } from "../../base/bytes.ts";

/** For fewer, a comparing sort is done before the buckets would have been counted. */
const FEW_KEYS = 64;

/** 32-bit FNV-1, over signed bytes. */
export function hashOf(key: Bytes): number {
  let value = 0x811c9dc5 | 0;
  for (let at = 0; at < key.length; at++) value = Math.imul(value, 0x01000193) ^ ((key.charCodeAt(at) << 24) >> 24);
  return value;
}

/**
 * The order of a chained hash table that puts new keys first in their bucket,
 * and has four times the buckets whenever it gets to two keys a bucket. It gives indices into `codes`, the keys' hashes.
 */
export function inBucketOrder(codes: readonly number[], initialBuckets = 1024): ArrayLike<number> {
  if (codes.length < FEW_KEYS) {
    const mask = initialBuckets - 1;
    return codes.map((_, index) => index).sort((a, b) => (codes[a] & mask) - (codes[b] & mask) || b - a);
  }
  let order: Int32Array = new Int32Array(0);
  for (let buckets = initialBuckets; order.length < codes.length; buckets *= 4) {
    order = rehash(order, Math.min(codes.length, buckets * 2), codes, buckets);
  }
  return order;
}

/** Puts the keys of `old`, and then the newer ones up to `count`, each first in its bucket. */
function rehash(old: Int32Array, count: number, codes: readonly number[], buckets: number): Int32Array {
  const mask = buckets - 1;
  const ends = new Int32Array(buckets);
  for (let index = 0; index < count; index++) ends[codes[index] & mask]++;
  for (let bucket = 1; bucket < buckets; bucket++) ends[bucket] += ends[bucket - 1];
  const order = new Int32Array(count);
  for (let at = 0; at < count; at++) {
    const index = at < old.length ? old[at] : at;
    order[--ends[codes[index] & mask]] = index;
  }
  return order;
}
