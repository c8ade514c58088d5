import fc from "fast-check";
import { expect, test } from "vitest";
import { countChars, decodeLossless, encode, encodeLossless, fromBuffer, incompleteTail, splitChars } from "./bytes.ts";

const SEEDED = { seed: 1, numRuns: 300 };

test("any bytes survive lossless decoding", () => {
  const bytes = fc.oneof(fc.uint8Array().map(fromBuffer), fc.string({ unit: "binary" }).map(encode));
  fc.assert(
    fc.property(bytes, bytes, (a, b) => encodeLossless(decodeLossless(a + b)) === a + b),
    SEEDED,
  );
});

test("characters are counted as JavaScript counts code points", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => countChars(encode(text)) === [...text].length),
    SEEDED,
  );
});

test("overlong forms and surrogates are single bytes", () => {
  expect(splitChars("\xc0\xaf\xed\xa0\x80\xc3\xa9")).toEqual(["\xc0", "\xaf", "\xed", "\xa0", "\x80", "\xc3\xa9"]);
});

test("the start of a character at the end of a chunk is found", () => {
  expect(["a", "a\xc3", "a\xc3\xa9", "\xf0\x9f\x98", "\xf0\x9f\x98\x80", "\x80"].map(incompleteTail)).toEqual([
    0, 1, 0, 3, 0, 0,
  ]);
});
