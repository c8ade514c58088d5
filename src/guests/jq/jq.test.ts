import { expect, test } from "vitest";
import { run } from "../../../test/support/run.ts";

const records = (count) =>
  JSON.stringify(
    Array.from({ length: count }, (_, id) => ({ id, name: `user${id}`, email: `u${id}@example.com`, tags: ["a"] })),
  );

test("jq takes 50 MB of JSON by default", async () => {
  const json = records(700_000);
  expect(json.length).toBeGreaterThan(50e6);
  expect((await run("jq length big.json", { files: { "big.json": json } })).output).toBe("700000\n");
});

test("jq follows the session's limit, and names it", async () => {
  const options = { files: { "big.json": records(100_000) }, limits: { maxMemorySize: 32 * 2 ** 20 } };
  const { status, stderr } = await run("jq length big.json", options);
  expect([status, stderr]).toEqual(["limit", expect.stringContaining("limits.maxMemorySize")]);
});

test("what jq printed before it began to spin is kept", async () => {
  const { status, stdout } = await run("jq -n 0; jq -n '1, (def f: f; f)'", {}, { timeoutMs: 3000 });
  expect([status, stdout]).toEqual(["timeout", "0\n1\n"]);
});
