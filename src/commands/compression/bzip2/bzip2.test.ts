import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lacks, run, session } from "../../../../test/support/run.ts";
import { sortRotations } from "./rotations.ts";

const SEED = 7;
const real = (option, input) => spawnSync("bzip2", [option], { input }).stdout;
const runs = fc.array(fc.tuple(fc.nat(255), fc.constantFrom(1, 1, 1, 3, 4, 5, 255, 256, 259, 600)), { size: "medium" });
const SAMPLES = [
  ...fc
    .sample(runs, { seed: SEED, numRuns: 12 })
    .map((all) => Buffer.concat(all.map(([byte, count]) => Buffer.alloc(count, byte)))),
  Buffer.alloc(0),
  Buffer.from("a"),
  Buffer.from("ab".repeat(500)),
  Buffer.from(Array.from({ length: 30_000 }, (_, i) => (i * i) % 99_991).join("\n")),
];

test.skipIf(lacks("bzip2"))("reads what bzip2 writes, and writes what it reads", { timeout: 60_000 }, async () => {
  for (const plain of SAMPLES) {
    const files = { "/tmp/plain": plain, "/tmp/packed": real("-1", plain) };
    const { stdout, exitCode } = await run("bzcat /tmp/packed | cmp - /tmp/plain && bzip2 -1 < /tmp/plain | base64", {
      files,
    });
    expect(exitCode).toBe(0);
    expect(real("-d", Buffer.from(stdout, "base64")).equals(plain)).toBe(true);
  }
});

test("rotations come in order, also where the block repeats itself", () => {
  const blocks = fc.tuple(
    fc.array(fc.nat(2), { minLength: 1, maxLength: 80, size: "max" }),
    fc.integer({ min: 1, max: 4 }),
  );
  for (const [unit, times] of fc.sample(blocks, { seed: SEED, numRuns: 1500 })) {
    const text = unit.join("").repeat(times);
    const steps = sortRotations(Buffer.from(text));
    let step = steps.next();
    while (!step.done) step = steps.next();
    const rotation = (at) => text.slice(at) + text.slice(0, at);
    expect(new Set(step.value).size).toBe(text.length);
    expect(Array.from(step.value, rotation)).toEqual(Array.from(text, (_, at) => rotation(at)).sort());
  }
});

test("damage to any byte is an error, or does no harm", async () => {
  const bash = await session();
  const { stdout } = await bash.exec(`cd /tmp; seq 30 > n; bzip2 -1k n
    for ((at = 0; at < $(wc -c < n.bz2); at++)); do
      { head -c $at n.bz2; printf '\\xa5'; tail -c +$((at + 2)) n.bz2; } | bzcat > out 2> /dev/null
      (($? == 2)) || cmp n out
    done; echo $at`);
  expect(stdout).toMatch(/^\d\d+\n$/);
});
