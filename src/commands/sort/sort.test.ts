import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { run, session } from "../../../test/support/run.ts";

const realSort = (args, input) =>
  spawnSync("sort", args, { input, encoding: "utf8", env: { ...process.env, LC_ALL: "C" } });
const lacksGnuSort = !realSort(["--version"], "").stdout?.includes("GNU coreutils");

const PIECES = "a b B z 0 00 1 2 9 10 - . , : ~ e E K M k jan Feb DEC .tar .gz 1e2 0x1f é _ \x01".split(" ");
const line = fc
  .array(fc.constantFrom(...PIECES, " ", " ", "  ", "\t"), { maxLength: 7 })
  .map((parts) => parts.join(""));
const letters = fc
  .tuple(fc.constantFrom("", "", "n", "g", "h", "V", "M", "d", "i"), fc.subarray(["b", "f", "r"]))
  .map(([ordering, others]) => ordering + others.join(""));
const position = (leastByte) =>
  fc
    .tuple(fc.integer({ min: 1, max: 3 }), fc.option(fc.integer({ min: leastByte, max: 3 }), { freq: 2 }))
    .map(([field, byte]) => (byte === null ? `${field}` : `${field}.${byte}`));
const key = fc
  .tuple(position(1), letters, fc.option(position(0)), fc.constantFrom("", "", "b"))
  .map(([start, own, end, blanks]) => `-k${start}${own}${end === null ? "" : `,${end}${blanks}`}`);
const options = fc
  .tuple(letters, fc.subarray(["-u", "-s"]), fc.constantFrom([], ["-t,"], ["-t", " "]), fc.array(key, { maxLength: 2 }))
  .map(([global, ...rest]) => [...(global ? [`-${global}`] : []), ...rest.flat()]);

test.skipIf(lacksGnuSort)("orders lines as GNU sort does", { timeout: 60_000 }, async () => {
  const bash = await session();
  const agrees = fc.asyncProperty(options, fc.array(line, { maxLength: 60, size: "max" }), async (args, lines) => {
    const input = lines.join("\n");
    const { stdout, exitCode } = await bash.exec(`sort ${args.map((arg) => `'${arg}'`).join(" ")}`, { stdin: input });
    const real = realSort(args, input);
    expect({ stdout, exitCode }).toEqual({ stdout: real.stdout, exitCode: real.status });
  });
  await fc.assert(agrees, { seed: 4, numRuns: 200 });
});

test("sorts many lines, and long lines that share a start", async () => {
  const lines = Array.from({ length: 30_000 }, (_, i) => `${"x".repeat(i % 1000 ? 70 : 900)}${(i * 7919) % 10_007}`);
  const { stdout } = await run("sort", {}, { stdin: lines.join("\n") });
  expect(stdout === `${lines.sort().join("\n")}\n`).toBe(true);
});

test("endless input meets the memory limit", async () => {
  const { status, stderr } = await run("yes | sort", { limits: { maxMemorySize: 1 << 22 } });
  expect(status).toBe("limit");
  expect(stderr).toContain("maxMemorySize");
});
