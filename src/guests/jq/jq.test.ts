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

test("every builtin compiles in a run that names no other", async () => {
  const signatures = JSON.parse((await run("jq -nc builtins")).stdout);
  expect(signatures.length).toBeGreaterThan(200);
  const calls = signatures.map((signature) => {
    const [name, arity] = signature.split("/");
    return `jq -n 'empty | ${name}${arity > 0 ? `(${Array(Number(arity)).fill(".").join(";")})` : ""}'`;
  });
  expect((await run(calls.join("\n"))).output).toBe("");
});

test.each([
  [`jq -nc '[[1] | ..]'`, "[[1],1]\n"],
  [`jq -nc '.a=1'; jq -nc '.a+=1'; jq -nc '.a//=2'; jq -nc '.a|=3'`, '{"a":1}\n{"a":1}\n{"a":2}\n{"a":3}\n'],
  [`echo '[1,2] | add' > f; jq -n -f f`, "3\n"],
  [`echo 'def total: add;' > m.jq; jq -n -L . 'include "m"; [1,2] | total'`, "3\n"],
  [`echo 'def total: add;' > .jq; HOME=$PWD jq -n '[1,2] | total'`, "3\n"],
  [`printf 'add\\n[1,2]\\n3\\n' | jq --run-tests | grep -c '^1 of 1 tests passed'`, "1\n"],
])("builtins that the command line does not name: %s", async (script, output) => {
  expect((await run(script)).output).toBe(output);
});

test("a run finds nothing of the one before, however that ended", async () => {
  const script = `
    echo '1 2' | SECRET=made-up TZ=Asia/Tokyo jq -n 'input | halt_error' 2>/dev/null
    jq -nc '[$ENV.SECRET, [inputs], (0 | localtime | .[3])]' </dev/null
    jq -n 'reduce range(3000) as $i (0; [.]) | . == .'
    jq -n '"a" | test("A"; "i")'`;
  expect((await run(script)).output).toBe("[null,[],0]\ntrue\ntrue\n");
});

test("jq reads more files than it could keep open, and a pipe that fills slowly", async () => {
  const files = Object.fromEntries(Array.from({ length: 1100 }, (_, i) => [`${i}.json`, "1\n"]));
  expect((await run("jq -s add *.json; { echo 1; sleep 0.05; echo 2; } | jq -s add", { files })).output).toBe(
    "1100\n3\n",
  );
});
