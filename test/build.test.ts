import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const DIST = new URL("../dist/", import.meta.url);

// One such character makes V8 hold the whole file at two bytes a character, and read it more slowly.
test("the file that every import loads has only ASCII", () => {
  const core = readdirSync(DIST).find((name) => /^core-.*\.js$/.test(name));
  expect(readFileSync(new URL(core, DIST), "utf8").match(/.{0,40}[^\0-\x7f]/gu)).toBeNull();
});
