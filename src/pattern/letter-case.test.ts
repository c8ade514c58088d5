import { expect, test } from "vitest";
import { encode } from "../base/bytes.ts";
import { toCase } from "./letter-case.ts";

test.each([
  ["aé Я漢😀\0z", "AÉ Я漢😀\0Z", "aé я漢😀\0z"],
  ["ßŉ", "ßŉ", "ßŉ"],
  ["ΟΔΟΣ", "ΟΔΟΣ", "οδοσ"],
  ["ȺȺȺ", "ȺȺȺ", "ⱥⱥⱥ"],
  ["ıſ𐐨", "IS𐐀", "ıſ𐐨"],
])("%s changes one character at a time", (text, upper, lower) => {
  expect([toCase(encode(text), "upper"), toCase(encode(text), "lower")]).toEqual([encode(upper), encode(lower)]);
});

test("bytes that are not UTF-8 stay", () => {
  expect(toCase("a\xff\xc3b\xed\xb2\x80\xc3", "upper")).toBe("A\xff\xc3B\xed\xb2\x80\xc3");
});
