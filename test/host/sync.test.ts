import { execFileSync } from "node:child_process";
import { readdirSync, readlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Tools } from "../../dist/sync.js";
import { tryHost } from "../../src/node/files/errors.ts";
import { isRunning, pidsIn, stubEnv } from "../support/host.ts";
import { CLI, temporaryDirectory } from "../support/run.ts";

test("gives stdout, then stderr, untrimmed", () => {
  const result = new Tools(temporaryDirectory()).bash("echo e > /dev/stderr; echo ' o '; exit 3");
  expect(result).toEqual({ content: " o \ne\n", is_error: true, exit_code: 3 });
});

test("pins the directory, and passes no secret", () => {
  stubEnv("SOME_TOKEN", "secret");
  const directory = temporaryDirectory();
  const tools = new Tools(directory);
  tools.bash("cd /");
  expect(tools.bash('echo "$PWD$SOME_TOKEN"')).toEqual({ content: `${directory}\n`, is_error: false, exit_code: 0 });
});

test("kills what is left when the shell exits", () => {
  const { content, exit_code } = new Tools(temporaryDirectory()).bash("sleep 60 & echo $!");
  expect([exit_code, pidsIn(content).map(isRunning)]).toEqual([0, [false]]);
});

test("kills everything at the deadline, and keeps the output", () => {
  const { content, ...rest } = new Tools(temporaryDirectory()).bash("sh -c 'echo $$; exec sleep 30' | cat", 1000);
  expect(rest).toEqual({ is_error: true, exit_code: 124 });
  expect(content).toContain("timed out");
  expect(pidsIn(content).map(isRunning)).toEqual([false]);
});

test.skipIf(process.platform !== "linux")("a pipeline that is late gives 124, and leaves no process", () => {
  const directory = temporaryDirectory();
  expect(new Tools(directory).bash("sleep 30 | cat", 300)).toMatchObject({ exit_code: 124, is_error: true });
  const directories = readdirSync("/proc").map((pid) => tryHost(() => readlinkSync(`/proc/${pid}/cwd`)));
  expect(directories).not.toContain(directory);
});

test("has no policy", () => {
  expect(new Tools(temporaryDirectory({ "d/f": "" })).bash("rm -r d; ls")).toMatchObject({ content: "", exit_code: 0 });
});

test("uses the built-in shell where the host has no bash", () => {
  const tools = new Tools(temporaryDirectory());
  stubEnv("PATH", temporaryDirectory());
  expect(tools.bash("echo ab | rev").content).toBe("ba\n");
});

test("reports bad input", () => {
  const directory = temporaryDirectory();
  for (const result of [new Tools(`${directory}/missing`).bash("ls"), new Tools(directory).bash("ls", -1)]) {
    expect(result).toMatchObject({ is_error: true, content: expect.stringMatching(/^nacre: /) });
  }
});

test("nacre bash prints exactly the content and the code", () => {
  const input = '{"files":{"hi.txt":"hello"},"command":"cat hi.txt"}';
  expect(execFileSync(process.execPath, [CLI, "bash"], { input, encoding: "utf8" }).trim()).toBe(
    '{"content":"hello","exit_code":0}',
  );
});
