import { expect, test } from "vitest";
import { encode } from "../base/bytes.ts";
import { compileGlob, escapeGlob, hasGlob, unescapeGlob } from "./glob.ts";

const extglob = { extglob: true };

test.each([
  ["*.ts", "a.ts", {}, true],
  ["*.ts", ".ts", { period: true }, false],
  [".*s", ".ts", { period: true }, true],
  ["a/*", "a/.b", { period: true, pathname: true }, false],
  ["a*c", "a/c", { pathname: true }, false],
  ["?", "é", {}, true],
  ["[[:upper:]]x", "Éx", {}, true],
  ["[!a-c]", "b", {}, false],
  ["[]a]", "]", {}, true],
  ["[a", "[a", {}, true],
  ["é[a-c]", "ÉB", { ignoreCase: true }, true],
  ["\\*", "a", {}, false],
  ["!(*.c|*.h)", "a.h", extglob, false],
  ["!(*.c|*.h)", "a.o", extglob, true],
  ["+(ab|c)?(d)", "abcab", extglob, true],
  ["@(a|b)", "@(a|b)", {}, true],
  ["*a*a*a*a*a*a*a*a*b", "a".repeat(50_000), {}, false],
  ["*(*(*(a)))!(!(b))", "a".repeat(50_000), extglob, false],
])("glob %#: %s", (pattern, subject, options, expected) => {
  expect(compileGlob(encode(pattern), options).matches(encode(subject))).toBe(expected);
});

test.each(["*/", "*[/]"])("%s finds prefixes", (pattern) => {
  const glob = compileGlob(pattern);
  expect([glob.prefix("a/b/c", false), glob.prefix("a/b/c", true), glob.prefix("a", true)]).toEqual([2, 4, -1]);
});

test.each([".*", "[.]*"])("%s finds suffixes", (pattern) => {
  const glob = compileGlob(pattern);
  expect([glob.suffix("a.b.c", false), glob.suffix("a.b.c", true), glob.suffix("a", true)]).toEqual([3, 1, -1]);
});

test.each([0, 2047, 2048, 2049, 4096, 10_000])("a match is found past %d idle bytes", (count) => {
  const idle = "-".repeat(count);
  const subject = encode(`${idle}x${idle}é${idle}y${idle}`);
  const [x, y] = [count, 3 * count + 3];
  const [upTo, from] = [compileGlob("*[xy]"), compileGlob("[xy]*")];
  expect([upTo.prefix(subject, false), upTo.prefix(subject, true)]).toEqual([x + 1, y + 1]);
  expect([from.suffix(subject, false), from.suffix(subject, true)]).toEqual([y, x]);
  expect([compileGlob("*[y]*").matches(subject), compileGlob("*[z]*").matches(subject)]).toEqual([true, false]);
  expect(compileGlob("*/*[b]", { period: true, pathname: true }).matches(`${idle}/.b`)).toBe(false);
});

test("a search gives the leftmost-longest matches", () => {
  expect([...compileGlob("+([0-9])", extglob).search("a12b3")].join(" ")).toBe("1,3 4,5");
  expect([...compileGlob("*b").search("abcbd")].join(" ")).toBe("0,4");
});

test("escaping makes any text literal", () => {
  const text = "a*[b]\\+(c)";
  expect(hasGlob(text)).toBe(true);
  expect(hasGlob(escapeGlob(text), true)).toBe(false);
  expect(unescapeGlob(escapeGlob(text))).toBe(text);
});
