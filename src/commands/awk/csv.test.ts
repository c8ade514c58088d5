import { expect, test } from "vitest";
import { run } from "../../../test/support/run.ts";

// The answers are those of gawk 5.4. Debian's is older, and has no --csv to record from.
const files = { "t.csv": 'a,"b,c","d ""e"" f",\r\n"x\r\ny",,"z,q"\r\n\r\n' };

test.each([
  [
    `{ printf "%d", NF; for (i = 1; i <= NF; i++) printf "<%s>", $i; print "" }`,
    '4<a><b,c><d "e" f><>\n3<x\ny><><z,q>\n0\n',
  ],
  [`NR == 1 { print; OFS = "|"; $1 = $1; print }`, 'a,"b,c","d ""e"" f",\na|b,c|d "e" f|\n'],
  [`BEGIN { print split("p,\\"q,r\\"", a), a[2], split("p;q", a, ";"), ("CSV" in PROCINFO) }`, "2 q,r 2 1\n"],
])("awk --csv '%s'", async (program, expected) => {
  expect((await run(`awk --csv '${program}' t.csv`, { files })).output).toBe(expected);
});
