import fc from "fast-check";
import { test } from "vitest";
import { agreeWithHost } from "../../../test/support/oracle.ts";
import { lacks } from "../../../test/support/run.ts";

// Few kinds of line make many scripts equally short, which is where implementations part ways.
const line = fc.oneof(fc.constantFrom("a", "b", "c", "", ""), fc.nat(500).map(String));
const lines = (maxLength) => fc.array(line, { maxLength, size: "max" });
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(6), lines(12)), { maxLength: 4 });

function edited(original, changes) {
  return changes.reduce(
    (text, [at, count, added]) => text.toSpliced(at % (text.length + 1), count, ...added),
    original,
  );
}

function write(name, text) {
  return `printf '${text.map((each) => `${each}\\n`).join("")}' > ${name}`;
}

test.skipIf(lacks("diff"))("diff finds the hunks that GNU's does", async () => {
  const flags = fc.constantFrom("", "-u", "-c", "-U1", "-d", "-B", "-uB", "-e", "-y -W 20");
  await agreeWithHost(
    fc
      .tuple(lines(70), edits, flags)
      .map(
        ([old, changes, flag]) => `${write("a", old)}; ${write("b", edited(old, changes))}; diff -L a -L b ${flag} a b`,
      ),
  );
});

test.skipIf(lacks("patch"))("patch puts hunks where GNU's does, in a file that has moved on", async () => {
  await agreeWithHost(
    fc.tuple(lines(40), edits, edits, fc.constantFrom("-u", "-c", "-U1", "")).map(([old, changes, drift, flag]) => {
      const files = [write("a", old), write("b", edited(old, changes)), write("c", edited(old, drift))];
      return `${files.join("; ")}; : > c.rej; diff -L c -L c ${flag} a b | patch -f c; cat c c.rej`;
    }),
  );
});
