import fc from "fast-check";
import { expect, test } from "vitest";
import { ByteBuffer, compareSpans, spanOf } from "./byte-buffer.ts";
import { compareBytes } from "./bytes.ts";

const bytes = fc.string({ unit: fc.constantFrom(..."\0\x01 !a\x7f\x80\xa0\xff"), maxLength: 12 });
const long = fc.tuple(fc.constantFrom("", "x".repeat(600)), bytes).map((parts) => parts.join(""));
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });
/** A span with other bytes on both sides, which taking four at a time must not count. */
const amid = (text, around) => ({
  ...spanOf(around + text + around),
  start: around.length,
  end: (around + text).length,
});

test("spans compare as their bytes do", () =>
  check(long, long, bytes, bytes, (a, b, left, right) => {
    expect(Math.sign(compareSpans(amid(a, left), amid(b, right)))).toBe(compareBytes(a, b));
  }));

test("a search gives the first place, or the end", () =>
  check(bytes, bytes, (text, around) => {
    const { source, start, end } = amid(text, around);
    expect(source.find(start, end, 0x80, 0x01) - start).toBe(text.search(/[\x80\x01]|$/));
    expect(source.findBelow(start, end, 0x21) - start).toBe(text.search(/[\0- ]|$/));
  }));

test("it keeps what was added as it grows", () =>
  check(fc.array(fc.tuple(long, fc.nat(9), fc.maxSafeInteger(), fc.nat())), (pieces) => {
    const buffer = new ByteBuffer(0);
    let expected = "";
    for (const [text, count, large, small] of pieces) {
      buffer.add(text);
      buffer.addSpan(amid(text, "?"));
      buffer.addRepeated(0xe9, count);
      buffer.addInteger(large);
      buffer.addInteger(small, count);
      expected += text + text + "\xe9".repeat(count) + large + String(small).padStart(count);
    }
    expect(buffer.take()).toBe(expected);
  }));
