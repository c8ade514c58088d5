import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { printed, startCli } from "./support/clients.ts";
import { CLI, temporaryDirectory } from "./support/run.ts";

function nacre(args, options = {}) {
  return spawnSync(process.execPath, [CLI, ...args], { encoding: "latin1", cwd: temporaryDirectory(), ...options });
}

describe("nacre run", () => {
  test("passes on stdin, both streams and the exit code, byte for byte", () => {
    const result = nacre(["run", "cat; echo err >&2; exit 7"], { input: Buffer.from([0, 0xff, 0xc3]) });
    expect(result).toMatchObject({ stdout: "\0\xff\xc3", stderr: "err\n", status: 7 });
  });

  test("runs a file, and prints the result as JSON", () => {
    const cwd = temporaryDirectory({ "a.sh": "echo $GREETING $PASSED" });
    const env = { ...process.env, PASSED: "there" };
    const { stdout } = nacre(["run", "-f", "a.sh", "--json", "--env", "GREETING=hi", "--env", "PASSED"], { cwd, env });
    expect(JSON.parse(stdout)).toMatchObject({ stdout: "hi there\n", status: "exited", cwd: "/home/agent" });
  });

  describe.each(["builtin", "system"])("with the engine %s", (engine) => {
    const script =
      '#!/bin/bash\ncd "$(dirname "${BASH_SOURCE[0]}")"\nif [[ $0 == "$BASH_SOURCE" ]]; then\n  cat > out <<E\nmade\nE\nfi\n';
    const run = (cwd, file, workspace = ".") =>
      nacre(["run", "--workspace", workspace, "--engine", engine, "-f", file], { cwd });

    test.each([
      ["a clean file", script],
      ["CRLF", script.replaceAll("\n", "\r\n")],
      ["a byte order mark", `\ufeff${script}`],
    ])("a script finds its own directory, given %s", (_, text) => {
      const cwd = temporaryDirectory({ "tools/gen.sh": text });
      expect(run(cwd, "tools/gen.sh")).toMatchObject({ stderr: "", status: 0 });
      expect(readdirSync(join(cwd, "tools"))).toEqual(["gen.sh", "out"]);
      expect(readFileSync(join(cwd, "tools/out"), "utf8")).toBe("made\n");
    });

    test("$0 and messages name the file as it was typed", () => {
      const cwd = temporaryDirectory({ "a.sh": "echo $0\r\ncd missing\r\n" });
      expect(run(cwd, "./a.sh")).toMatchObject({
        stdout: "./a.sh\n",
        stderr: expect.stringMatching(/^.\/a.sh: line 2: cd/),
      });
    });

    test("$0 still leads to the file from a workspace elsewhere", () => {
      const cwd = temporaryDirectory({ "app/a.sh": 'cat "$0"' });
      expect(run(cwd, "app/a.sh", "app").stdout).toBe('cat "$0"');
    });
  });

  test("keeps a carriage return that is data", () => {
    expect(nacre(["run", "-f", "-"], { input: "cat <<E\na\r\nE\n" }).stdout).toBe("a\r\n");
  });

  test("reads the script from stdin", () => {
    expect(nacre(["run", "-f", "-"], { input: "echo piped; cat; exit 3" })).toMatchObject({
      stdout: "piped\n",
      status: 3,
    });
  });

  test("expands ~ in the paths of flags", () => {
    const env = { ...process.env, HOME: temporaryDirectory({ "in/a": "text\n" }) };
    expect(nacre(["run", "--bind", "~/in:/in", "cat /in/a"], { env }).stdout).toBe("text\n");
    expect(nacre(["run", "--workspace", "~/in", "cat a"], { env }).stdout).toBe("text\n");
  });

  test.skipIf(!existsSync("/dev/full"))("fails if its output cannot be written", () => {
    const full = openSync("/dev/full", "w");
    const result = nacre(["run", "echo lost"], { stdio: ["ignore", full, "pipe"] });
    closeSync(full);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("write error") });
  });

  test("binds directories, read-only too", () => {
    const cwd = temporaryDirectory({ "in/a": "text\n", "out/.keep": "" });
    const { stderr } = nacre(["run", "--bind", "in:/in:ro", "--bind", "out:/out", "cp /in/a /out; rm /in/a"], { cwd });
    expect(stderr).toContain("Read-only file system");
    expect([readdirSync(join(cwd, "in")), readdirSync(join(cwd, "out"))]).toEqual([["a"], [".keep", "a"]]);
  });

  test("needs no approval, and keeps the bans", () => {
    const cwd = temporaryDirectory();
    expect(nacre(["run", "--workspace", ".", "touch made"], { cwd }).status).toBe(0);
    expect(existsSync(join(cwd, "made"))).toBe(true);
    expect(nacre(["run", "--workspace", ".", "sudo --version"], { cwd }).status).toBe(126);
  });

  test("shows output live, and ends at Ctrl-C though stdin stays open", async () => {
    const { child, exited } = startCli(["run", "echo up; cat"]);
    await printed(child.stdout, /up/);
    child.kill("SIGINT");
    expect(await exited).toEqual([130, null]);
  });

  test("ends when its reader does", async () => {
    const { child, exited } = startCli(["run", "yes"]);
    await printed(child.stdout, /y/);
    child.stdout.destroy();
    expect(await exited).toEqual([141, null]);
  });
});

test.each([
  [["git status"], 0, "allow"],
  [["npm test"], 1, "ask"],
  [["--allow", "npm test", "npm test"], 0, "allow"],
  [["--allow-edits", "touch x"], 0, "allow"],
  [["curl localhost"], 2, "deny"],
])("nacre check %j exits with %d", (args, status, verdict) => {
  expect(nacre(["check", ...args])).toMatchObject({
    status,
    stdout: expect.stringMatching(new RegExp(`^${verdict}\n`)),
  });
});

test("nacre check counts on no second check", () => {
  expect(nacre(["check", "c=-delete; find . $c"], { cwd: temporaryDirectory() }).status).toBe(1);
});

test("nacre check holds the current directory to a file that only has a policy", () => {
  const cwd = temporaryDirectory({ "trust.json": '{ "allow": { "bash": ["."] } }' });
  expect(nacre(["check", "--config", "trust.json", "npm test"], { cwd }).status).toBe(0);
});

test("nacre bash answers one request", () => {
  const { stdout } = nacre(["bash"], { input: '{"files":{"hi.txt":"hello"},"command":"cat hi.txt"}' });
  expect(stdout).toBe('{"content":"hello","exit_code":0}\n');
});

test.each([
  [["rum"], "", 'did you mean "run"?'],
  [["run", "--workspce", ".", "ls"], "", "did you mean --workspace?"],
  [["run", "echo", "hi"], "", "put the whole script in quotes"],
  [["run", "--bind", "a", "ls"], "", "HOST:VIRTUAL"],
  [["run", "--engine", "fast", "ls"], "", '"builtin", "system"'],
  [["mcp", "--http", "web"], "", "needs a port number"],
  [["bash"], "{", "stdin must hold JSON"],
  [["bash"], '{"files":{"../x":""},"command":"true"}', "outside"],
])("nacre %j says what is wrong", (args, input, message) => {
  expect(nacre(args, { input })).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});
