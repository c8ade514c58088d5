import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatFloat } from "./float.ts";
import { fromDouble } from "./long-double.ts";
import { printf } from "./printf.ts";
import { quoteAnsiC } from "./quoting.ts";

const SEED = 20240229;
const environment = { PATH: process.env.PATH, LC_ALL: "C.UTF-8", TZ: "UTC" };
// Other versions differ in details, and other processors in what a long double is.
const hasOracle =
  process.platform === "linux" &&
  process.arch === "x64" &&
  spawnSync("bash", ["-c", "echo $BASH_VERSION"], { encoding: "utf8" }).stdout?.startsWith("5.2.");

function ours(format, args, require = () => {}) {
  const pieces = printf(format, args, { require, utf8: true, timeZone: () => undefined });
  let text = "";
  for (let piece = pieces.next(); ; piece = pieces.next()) {
    if (piece.done) return `${text}=${piece.value}`;
    text += piece.value.output + (piece.value.warning ? `printf: ${piece.value.warning}\n` : "");
  }
}

function bashes(calls) {
  const script = calls.map((words) => `printf -- ${words.map(quoteAnsiC).join(" ")} 2>&1; echo "=$?<end>"\n`).join("");
  const { stdout } = spawnSync("bash", { input: Buffer.from(script, "latin1"), env: environment });
  return stdout
    .toString("latin1")
    .replace(/bash: line \d+: /g, "")
    .split("<end>\n");
}

const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(""));
const pieces = (...choices) => fc.array(fc.constantFrom(...choices), { maxLength: 5 }).map((all) => all.join(""));
const conversion = (letters) =>
  joined(
    fc.constant("%"),
    fc.subarray([..."-+ #0"]).map((flags) => flags.join("")),
    fc.constantFrom("", "", "1", "7", "24"),
    fc.constantFrom("", "", ".", ".0", ".1", ".2", ".5", ".17", ".30"),
    fc.constantFrom(...letters),
  );
const integer = fc.oneof(
  fc.integer({ min: -300, max: 300 }).map(String),
  fc.bigInt({ min: -(2n ** 65n), max: 2n ** 65n }).map(String),
  pieces("0", "x", "7", "9", "f", "-", "+", " ", "'"),
);
const float = fc.oneof(
  fc.double().map(String),
  fc.integer({ min: -4000, max: 4000 }).chain((n) => fc.constantFrom(`${n / 8}`, `${n / 1000}`, `${n}e${n % 40}`)),
  pieces("0", "x", "1", "5", ".", "e", "p", "-", "inf", "a"),
);
const text = pieces(..."a ~#=:,'\"\\\\\\0178xuce\n\t*", "\xc3\xa9", "\xff");

test.skipIf(!hasOracle).each([
  ["integers", fc.tuple(conversion("diouxX"), integer, integer)],
  ["floats", fc.tuple(conversion("eEfFgGaA"), float)],
  // With a bare point, bash cuts the result of %Q where it should cut the argument.
  [
    "strings",
    fc.tuple(
      conversion("sbqQc").filter((format) => !format.endsWith(".Q")),
      text,
      text,
    ),
  ],
  ["escapes in the format", fc.tuple(text)],
  [
    "widths from arguments",
    fc.tuple(
      fc.constantFrom("%*.*d|", "%*.*s|", "%-*.*f|"),
      ...Array(3).fill(fc.integer({ min: -9, max: 9 }).map(String)),
    ),
  ],
  [
    "times",
    fc.tuple(
      fc.constantFrom(..."aAbBcCdDeFgGHIjklmMpPrRsSTuUVwWxXyYzZ").map((letter) => `%(%${letter})T`),
      fc.nat().map(String),
    ),
  ],
])("agrees with bash on %s", (_, arbitrary) => {
  const calls = fc.sample(arbitrary, { seed: SEED, numRuns: 1500 });
  const answers = bashes(calls);
  const differences = calls
    .map(([format, ...args], index) => ({ format, args, bash: answers[index], ours: ours(format, args) }))
    .filter((result) => result.bash !== result.ours);
  expect(differences.slice(0, 5)).toEqual([]);
});

test("a double's shortcuts round as its exact value does", () => {
  const value = fc.oneof(
    fc.double({ noNaN: true }),
    fc.integer().map((n) => n / 64),
    fc.nat(999).map((n) => n * 50),
  );
  fc.assert(
    fc.property(value, fc.constantFrom(..."efg"), fc.nat(8), (number, letter, precision) => {
      const shape = { flags: "", width: 0, precision, letter };
      return formatFloat(shape, number) === formatFloat(shape, fromDouble(number));
    }),
    { seed: SEED, numRuns: 2000 },
  );
});

test("asks for memory before it pads", () => {
  const refuse = (size) => {
    throw new Error(`no room for ${size}`);
  };
  expect(() => ours("%2000000000d", ["1"], refuse)).toThrow("no room for 2000000000");
});
