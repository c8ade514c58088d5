import type { Bytes } from "../../base/bytes.ts";

/** For fewer, a comparing sort is done before the buckets would have been counted. */
const FEW_KEYS = 64;

export interface Hashed {
  readonly key: Bytes;
  /** The key's `hashOf`. */
  readonly code: number;
}

/** 32-bit FNV-1, over signed bytes. */
export function hashOf(key: Bytes): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) value = Math.imul(value, 0x01000193) ^ ((key.charCodeAt(at) << 24) >> 24);
  return value;
}

/**
 * The order of a chained hash table that puts new keys first in their bucket,
 * and has four times the buckets whenever it gets to two keys a bucket.
 */
export function inBucketOrder<T extends Hashed>(keys: readonly T[], initialBuckets = 1024): T[] {
  const codes = keys.map(({ code }) => code);
  let order: number[] = [];
  for (let buckets = initialBuckets; order.length < keys.length; buckets *= 4) {
    while (order.length < Math.min(keys.length, buckets * 2)) order.push(order.length);
    order = sortByBucket(order.reverse(), codes, buckets);
  }
  return order.map((index) => keys[index]);
}

function sortByBucket(order: number[], codes: readonly number[], buckets: number): number[] {
  const mask = buckets - 1;
  if (order.length < FEW_KEYS) return order.sort((a, b) => (codes[a] & mask) - (codes[b] & mask));
  const starts = new Int32Array(buckets + 1);
  for (const index of order) starts[(codes[index] & mask) + 1]++;
  for (let bucket = 1; bucket < buckets; bucket++) starts[bucket] += starts[bucket - 1];
  const sorted = order.slice();
  for (const index of order) sorted[starts[codes[index] & mask]++] = index;
  return sorted;
}
