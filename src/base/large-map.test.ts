import { expect, test } from "vitest";
import { LargeMap } from "./large-map.ts";

test("past the size at which it overflows, it still behaves as a Map, order included", () => {
  const [large, plain] = [new LargeMap(), new Map()];
  const keyOf = (n) => [n, `k${n}`, 2n ** 60n + BigInt(n)][n % 3];
  const both = (act) => [act(large), act(plain)];
  const differences = [];
  for (let n = 0; n < 300_000; n++) both((map) => map.set(keyOf(n), n));
  // Some of the keys that go come back, and are then last.
  for (let n = 250_000; n < 300_010; n++)
    if (new Set(both((map) => map.delete(keyOf(n)))).size > 1) differences.push(n);
  for (let n = 0; n < 300_000; n += 7) both((map) => map.set(keyOf(n), -n));
  for (let n = 0; n < 300_010; n++) if (large.get(keyOf(n)) !== plain.get(keyOf(n))) differences.push(n);
  expect(differences).toEqual([]);
  expect([large.size, large.has(0), large.has(keyOf(299_998))]).toEqual([plain.size, true, false]);
  expect(large.keys().join() === [...plain.keys()].join()).toBe(true);
  expect(large.values().join() === [...plain.values()].join()).toBe(true);
  expect([...new LargeMap(large)].join() === [...plain].join()).toBe(true);
  large.clear();
  expect([large.size, large.keys(), large.get(keyOf(299_999))]).toEqual([0, [], undefined]);
});
