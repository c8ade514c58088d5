// Where the shell's own code stands in for the system's.
import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { run, temporaryDirectory } from "../support/run.ts";

function pretendWindows() {
  const real = Object.getOwnPropertyDescriptor(process, "platform");
  Object.defineProperty(process, "platform", { value: "win32" });
  onTestFinished(() => Object.defineProperty(process, "platform", real));
}

test("on Windows, nul is the null device in a workspace", async () => {
  pretendWindows();
  // The list of drives, which is all of Windows that can be had on another system, and in which no file can be made.
  const result = await run("echo a > nul; echo b 2> NUL >&2; cat < nul; test -c nul && echo device", {
    workspace: "/",
  });
  expect(result).toMatchObject({ output: "device\n", exitCode: 0 });
});

test("on Windows, nul makes no file in a sandbox", async () => {
  pretendWindows();
  expect((await run("echo a > nul; ls nothing 2> NUL; ls -A")).output).toBe("");
});

test("elsewhere, nul is a file", async () => {
  const workspace = temporaryDirectory();
  await run("echo a > nul", { workspace, policy: false });
  expect(readdirSync(workspace)).toEqual(["nul"]);
});

test.each(["ls", "grep a", "sed p", "sort", "tar c", "cp a", "diff a", "rg a", "xargs", "jq .", "curl", "awk"])(
  "%s names a flag that it lacks",
  async (command) => {
    const result = await run(`${command} --no-such-flag f`, { files: { f: "a\n" } });
    expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining("no-such-flag") });
    expect(result.exitCode).not.toBe(0);
  },
);

test("a script whose interpreter is missing fails as in bash, with advice", async () => {
  const { stderr, exitCode } = await run("echo '#!/usr/bin/ruby' > s; chmod +x s; ./s");
  expect(stderr).toMatch(/^bash: .\/s: cannot execute: required file not found\nnacre: .*ruby/);
  expect(exitCode).toBe(127);
});
