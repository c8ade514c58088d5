import { expect, test } from "vitest";
import { run, session } from "../../../test/support/run.ts";

const LAUGHS = [
  "a0: &a0 [x, x]",
  ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`),
].join("\n");

const COPIES = `yq -n '"x" * 1000000 | [.] ${"| . + . ".repeat(7)}'`;

test.each([
  `yq -o json laughs.yml`,
  `yq -n '"x" * 400000000'`,
  `yq -n '.[999999999] = 1'`,
  "yes 'a: 1' | yq",
  `${COPIES} > /dev/null`,
  `${COPIES} -o json > /dev/null`,
])("%s meets the memory limit", async (script) => {
  const options = { files: { "laughs.yml": LAUGHS }, limits: { maxMemorySize: 32 * 2 ** 20 } };
  expect((await run(script, options)).stderr).toContain("limits.maxMemorySize");
});

test("a deadline stops it, and -i leaves the file as it was", async () => {
  const bash = await session({ files: { "f.yml": `a: ${"x".repeat(60)}!\n` } });
  const { status } = await bash.exec(`yq -i '.a |= test("^(x+)+$")' f.yml`, { timeoutMs: 500 });
  expect([status, (await bash.exec("yq '.a | length' f.yml")).output]).toEqual(["timeout", "61\n"]);
});

test("deep nesting and an alias inside its own anchor are errors", async () => {
  const { stdout } = await run(`printf '[%.0s' {1..100000} | yq -p json; echo $?; echo '&a [*a]' | yq; echo $?`);
  expect(stdout).toBe("1\n1\n");
});

test("it sees only the session's variables and files", async () => {
  const { stdout, stderr } = await run(`yq -n 'strenv(HOME)'; yq -n 'load_str("${import.meta.filename}")'`);
  expect([stdout, stderr]).toEqual(["/home/agent\n", expect.stringContaining("no such file or directory")]);
});

test("a file that it can read but not write is left as it was", async () => {
  const { stdout, stderr } = await run("echo 'a = 1 # one' > f.toml; yq -i '.a = 2' f.toml; echo $?; cat f.toml");
  expect([stdout, stderr]).toEqual(["1\na = 1 # one\n", expect.stringContaining("use -o yaml")]);
});
