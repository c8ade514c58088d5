import { expect, test } from "vitest";
import { PagedList } from "./paged-list.ts";

test("across pages it acts as an array, and a clone is apart", () => {
  const list = new PagedList();
  const plain = Array.from({ length: 40_000 }, (_, index) => index * 3);
  expect(plain.map((item) => list.add(item))).toEqual([...plain.keys()]);
  const clone = list.clone();
  list.set(16_384, -1);
  list.add(-2);
  expect([list.get(16_383), list.get(16_384), list.get(40_000), list.length]).toEqual([49_149, -1, -2, 40_001]);
  expect(clone.toArray()).toEqual(plain);
});
