import fc from "fast-check";
import { test } from "vitest";
import { agreeWithHost } from "../../../test/support/oracle.ts";
import { lacks } from "../../../test/support/run.ts";

const pick = (...choices) => fc.constantFrom(...choices);
const joined = (parts, separator = "") => parts.map((texts) => texts.join(separator));

const atom = pick("a", "b", "c", " ", ".", "[ab]", "[^a]", "\\w", "[[:upper:]]");
const piece = (body) => joined(fc.tuple(body, pick("", "", "", "*", "+", "?", "{2}", "{1,2}")));
const word = joined(fc.array(pick("a", "b", "c"), { minLength: 1, maxLength: 3 }));
const group = joined(fc.array(word, { minLength: 1, maxLength: 3 }), "|").map((inner) => `(${inner})`);
const branch = joined(fc.array(piece(fc.oneof(atom, atom, group)), { minLength: 1, maxLength: 4 }));
const extended = joined(fc.tuple(pick("", "", "", "^", "\\<"), branch, pick("", "", "", "$", "\\b", "|ab")));
const basic = extended.map((pattern) => pattern.replace(/[(){}|+?]/g, "\\$&"));
const line = joined(fc.array(pick("a", "a", "b", "c", "A", " "), { maxLength: 7 }));
const text = fc.tuple(joined(fc.array(line, { minLength: 1, maxLength: 8 }), "\n"), pick("\n", "\n", ""));
const input = joined(text).map((lines) => `printf '${lines}'`);

test.skipIf(lacks("grep"))("grep answers as GNU's does", async () => {
  const flags = joined(fc.subarray(["-i", "-v", "-o", "-n", "-b", "-m2", "-A1", "-B2"]), " ");
  const pattern = fc.oneof(
    extended.map((source) => `-E '${source}'`),
    extended.map((source) => `-P '${source.replace("\\<", "\\b")}'`),
    basic.map((source) => `'${source}'`),
    word.map((source) => `-Fw ${source}`),
  );
  await agreeWithHost(fc.tuple(input, flags, pattern).map(([feed, ...args]) => `${feed} | grep ${args.join(" ")}`));
});

test.skipIf(lacks("sed"))("sed answers as GNU's does", async () => {
  const substitution = fc
    .tuple(extended, pick("", "X", "[&]", "\\U&", "\\n"), pick("", "g", "2", "gp", "I"))
    .map((parts) => `s/${parts.join("/")}`);
  const address = pick("", "", "", "2", "$", "/a/", "2,4", "/b/,/c/", "2,+1", "1~2", "0,/a/", "$!", "/a/,3", "3,1!");
  const action = fc.oneof(substitution, pick(..."pPdDnNgGhHxlz=qtT", "y/ab/ba/", "a A", "i I", "c C"));
  const script = joined(fc.array(joined(fc.tuple(address, action)), { minLength: 1, maxLength: 4 }), "\n");
  // D starts the cycle again, which need never end once a command before it adds a line.
  const ending = script.filter((commands) => !/D/.test(commands) || !/[GHgx]|\\n/.test(commands));
  await agreeWithHost(
    fc.tuple(input, pick("-E", "-nE"), ending).map(([feed, flags, commands]) => `${feed} | sed ${flags} '${commands}'`),
  );
});
