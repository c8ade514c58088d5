import { describe, expect, test } from "vitest";
import { run, session } from "../../test/support/run.ts";

const MIB = 1024 * 1024;

describe("endless work stops at the deadline, and the next call works", () => {
  test.each([
    "awk 'BEGIN { while (1); }'",
    "awk 'function f(n) { return n ? f(n - 1) + f(n - 1) : 0 } BEGIN { f(90) }'",
    "awk 'BEGIN { ARGC = 1e15 } 1'",
    'awk \'BEGIN { s = sprintf("%2000000s", 1); while (1) n += s "a" == s "b" }\'',
    "yes | awk '{ n += NF }'",
    "jq -n 'last(repeat(1))'",
    "sleep 100 | jq .",
    "echo 'while (1) {}' | bc",
    "echo 'scale = 50000; a(1)' | bc -l",
    "seq inf > /dev/null",
  ])("%s", async (script) => {
    const bash = await session();
    expect((await bash.exec(script, { timeoutMs: 100 })).status).toBe("timeout");
    expect((await bash.exec("echo 2 | jq . | awk '{ print $1 \"+1\" }' | bc")).stdout).toBe("3\n");
  });
});

describe("limits are named", () => {
  test.each([
    ["awk 'function f() { f() } BEGIN { f() }'", "maxDepth"],
    ["echo 'define f() { return f() }; f()' | bc", "maxDepth"],
    ["awk 'BEGIN { s = \"x\"; while (1) s = s s }'", "maxMemorySize"],
    ["awk 'BEGIN { while (1) a[i++] }'", "maxMemorySize"],
    ["awk 'BEGIN { $1e9 = 1 }'", "maxMemorySize"],
    ["awk 'BEGIN { printf \"%2000000000d\", 1 }'", "maxMemorySize"],
    ["awk 1 /dev/zero", "maxMemorySize"],
    ["jq -n '[range(1e9)]'", "maxMemorySize"],
    ["echo 'while (1) a[i++] = 1' | bc", "maxMemorySize"],
  ])("%s", async (script, limit) => {
    const { status, stderr } = await run(script, { limits: { maxMemorySize: 4 * MIB } });
    expect([status, stderr]).toEqual(["limit", expect.stringContaining(limit)]);
  });
});

test("awk gives back the memory of what it deletes, and of its functions' variables", async () => {
  const program = `function f(s,  parts) { return split(s, parts) }
    BEGIN { for (i = 0; i < 30000; i++) { a[i] = sprintf("%200d", i); n += f(a[i]); delete a[i] }; print n }`;
  expect((await run(`awk '${program}'`, { limits: { maxMemorySize: MIB } })).stdout).toBe("30000\n");
});

test("awk's commands pass the gate", async () => {
  const { status } = await run("awk 'BEGIN { while (1) system(\"rev /dev/null\") }'", {
    limits: { maxCommandCount: 20 },
  });
  expect(status).toBe("limit");
});

test("awk -i inplace leaves a file whole when it is stopped", async () => {
  const bash = await session({ files: { "/tmp/f": "a\nb\n" } });
  await bash.exec("awk -i inplace '{ print 1 } NR == 2 { while (1); }' /tmp/f", { timeoutMs: 100 });
  expect((await bash.exec("cat /tmp/f")).stdout).toBe("a\nb\n");
});

test("bc refuses a number that is too long to work on", async () => {
  const { stdout, stderr } = await run("echo $'9^9^9\\n1' | bc");
  expect([stdout, stderr]).toEqual(["1\n", expect.stringContaining("more than 100000 digits")]);
});

test("jq sees only the files and variables of its own session", async () => {
  const names = Array.from({ length: 20 }, (_, index) => `s${index}`);
  const results = await Promise.all(
    names.map((name) =>
      run(`NAME=${name} jq -j '., $ENV.NAME' /tmp/a.json`, { files: { "/tmp/a.json": `"${name}"` } }),
    ),
  );
  expect(results.map(({ stdout }) => stdout)).toEqual(names.map((name) => name + name));
  expect((await run(`jq -R . '${import.meta.filename}'`)).stderr).toContain("No such file or directory");
});

test("a pipeline of jq processes may be longer than the pool of threads", async () => {
  expect((await run(`seq 30000 ${"| jq . ".repeat(6)}| tail -1`)).stdout).toBe("30000\n");
});
