import { expect, test } from "vitest";
import { run } from "../../../test/support/run.ts";

/** Follows `f`, doing each step once the output holds the text that the step before should bring. */
async function follow(options, steps) {
  const script = steps.map(([command, awaited]) => `${command}; until grep -q '${awaited}' log; do sleep 0.01; done`);
  return (await run(`echo start > f; tail ${options} > log 2>&1 & ${script.join("\n")}; kill $!; cat log`)).stdout;
}

test("-f notices truncation", async () => {
  const output = await follow("-f f", [
    [":", "start"],
    ["echo a > f", "^a"],
  ]);
  expect(output).toBe("start\ntail: f: file truncated\na\n");
});

test("-f stays with a file that is renamed", async () => {
  expect(
    await follow("-f f", [
      [":", "start"],
      ["mv f g; echo more >> g", "more"],
    ]),
  ).toBe("start\nmore\n");
});

test("-F follows the name through a rotation", async () => {
  const output = await follow("-F f", [
    [":", "start"],
    ["mv f g", "inaccessible"],
    ["echo fresh > f", "fresh"],
  ]);
  expect(output).toBe(
    "start\ntail: 'f' has become inaccessible: No such file or directory\ntail: 'f' has appeared;  following new file\nfresh\n",
  );
});

test("-f heads the output whenever the file changes", async () => {
  const output = await follow("-f f /dev/null", [
    [":", "null"],
    ["echo more >> f", "more"],
  ]);
  expect(output).toBe("==> f <==\nstart\n\n==> /dev/null <==\n\n==> f <==\nmore\n");
});
