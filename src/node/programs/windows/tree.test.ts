import { expect, test } from "vitest";
import { descendantsOf, parseListing } from "./tree.ts";

test("a pid that was used before or after brings in no stranger", () => {
  const listing = ["4 0 1", "11 10 1500", "12 11 9000", "20 10 500", "21 10 2500", "22 11 1200", "10 4 2400", ""].join(
    "\r\n",
  );
  expect(descendantsOf({ pid: 10, startedAt: 1000, exitedAt: 2000 }, parseListing(listing))).toEqual([11, 12]);
});
