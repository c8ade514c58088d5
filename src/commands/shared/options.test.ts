import { expect, test } from "vitest";
import { count, flag, list, OptionParser, value } from "./options.ts";

const parser = new OptionParser({
  all: flag("-a, --all", ""),
  almost: flag("--almost-all", ""),
  lines: value("-n, --lines=NUM, -NUM", ""),
  classify: value("-F, --classify[=WHEN]", ""),
  inPlace: value("-i[SUFFIX]", ""),
  patterns: list("-e PATTERN", ""),
  verbose: count("-v", ""),
});
const parse = (line, stop) => parser.parse(line.split(" "), stop);

test.each([
  ["-avvn3", { all: true, verbose: 2, lines: "3" }],
  ["-n -3", { lines: "-3" }],
  ["--li 3", { lines: "3" }],
  ["--lines=", { lines: "" }],
  ["-12a", { lines: "12", all: true }],
  ["-Fa", { classify: "", all: true }],
  ["--classify=never", { classify: "never" }],
  ["-i.bak -e a -eb", { inPlace: ".bak", patterns: ["a", "b"] }],
])("reads %s", (line, options) => {
  expect(parse(line)).toMatchObject({ options, operands: [] });
});

test("options may follow operands, up to --", () => {
  expect(parse("x -a - -- -v")).toMatchObject({ options: { all: true, verbose: 0 }, operands: ["x", "-", "-v"] });
  expect(parse("-a x -v", true)).toMatchObject({ options: { verbose: 0 }, operands: ["x", "-v"] });
  expect(parse("-a --almost-all -v").last("all", "almost")).toBe("almost");
});

test.each([
  ["-z", "invalid option -- 'z'"],
  ["-n", "option requires an argument -- 'n'"],
  ["--nope=1", "unrecognized option '--nope=1'"],
  ["--al", "option '--al' is ambiguous; possibilities: '--all' '--almost-all'"],
  ["--all=1", "option '--all' doesn't allow an argument"],
])("refuses %s", (line, message) => {
  expect(() => parse(line)).toThrow(expect.objectContaining({ message }));
});
