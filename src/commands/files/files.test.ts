import { existsSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { run, session, temporaryDirectory } from "../../../test/support/run.ts";

// What recorded cases cannot show: mounts, limits and being stopped.

const mounting = (path, backend) => ({ filesystem: { mounts: [{ path, backend }] } });

describe("across mounts", () => {
  test("mv keeps modes, times, symbolic links and hard links", async () => {
    const root = temporaryDirectory();
    const { stdout, stderr } = await run(
      `mkdir -p d/sub; echo hi > d/sub/a; ln d/sub/a d/b; ln -s sub/a d/link
       chmod 640 d/sub/a; chmod 750 d/sub; touch -d @1000000000 d/sub/a d/sub
       mv d /host; ls`,
      mounting("/host", { kind: "host", root }),
    );
    expect({ stdout, stderr }).toEqual({ stdout: "", stderr: "" });
    expect(statSync(join(root, "d/sub/a"))).toMatchObject({ mode: 0o100640, nlink: 2, mtimeMs: 1e12 });
    expect(statSync(join(root, "d/sub"))).toMatchObject({ mode: 0o40750, mtimeMs: 1e12 });
    expect(readlinkSync(join(root, "d/link"))).toBe("sub/a");
    expect(readFileSync(join(root, "d/b"), "utf8")).toBe("hi\n");
  });

  test("mv keeps its source if the copy fails", async () => {
    const root = temporaryDirectory();
    const { stdout, stderr } = await run(
      "echo hi > a; mv a /ro; echo $?; cat a",
      mounting("/ro", { kind: "read_only", inner: { kind: "host", root } }),
    );
    expect(stdout).toBe("1\nhi\n");
    expect(stderr).toContain("Read-only file system");
    expect(existsSync(join(root, "a"))).toBe(false);
  });

  test("walks can stay on one mount", async () => {
    const { stdout } = await run(
      "cd /top; touch a inner/b; find . -xdev; du -ax . | cut -f2; tree -xi --noreport; stat -c %m inner/b; rm -r --one-file-system /top 2>/dev/null; find .",
      mounting("/top/inner", { kind: "memory" }),
    );
    expect(stdout.split("\n").join(" ")).toBe(". ./a ./inner ./a . . a inner /top/inner . ./inner ./inner/b ");
  });

  test("rm refuses the root", async () => {
    const { stdout, stderr } = await run("touch a; rm -rf / //; ls");
    expect(stdout).toBe("a\n");
    expect(stderr).toContain("it is dangerous to operate recursively on '//' (same as '/')");
  });
});

describe("at the limits", () => {
  test("a tree 120 deep is walked, copied and removed", async () => {
    const { stdout, stderr } = await run(
      'mkdir -p "$(printf "d/%.0s" {1..120})"; cp -r d e; find e | wc -l; du -s --inodes e; ls -R e | grep -c :; rm -r d e; ls',
    );
    expect({ stdout, stderr }).toEqual({ stdout: "120\n120\te\n120\n", stderr: "" });
  });

  test.each([
    "mkdir {0..30}; for i in {0..29}; do ln -s ../$((i+1)) $i/a; ln -s ../$((i+1)) $i/b; done; find -L 0 -name x",
    "dd if=/dev/zero of=/dev/null bs=1",
    "cp /dev/zero /dev/null",
    "yes | xargs -P4 -I{} sleep 10",
  ])("%s stops at the deadline", async (script) => {
    const bash = await session();
    expect((await bash.exec(script, { timeoutMs: 150 })).status).toBe("timeout");
    expect((await bash.exec("echo next")).stdout).toBe("next\n");
  });

  test.each([
    "cp /dev/zero big",
    "dd if=/dev/zero of=big bs=1G",
    "echo | dd cbs=1G conv=block",
    "find . -printf %999999999p",
    "stat -c %999999999n .",
  ])("%s meets the memory limit", async (script) => {
    expect((await run(script, { limits: { maxMemorySize: 1_000_000 } })).status).toBe("limit");
  });

  test("commands that find and xargs run are counted", async () => {
    const limits = { maxCommandCount: 20 };
    expect((await run("seq 100 | xargs -n1 true", { limits })).status).toBe("limit");
    expect((await run("touch {1..100}; find . -exec true {} ';'", { limits })).status).toBe("limit");
  });

  test("parentheses nested without end meet the depth limit", async () => {
    expect((await run("find . $(printf '( %.0s' {1..5000}) -true")).status).toBe("limit");
  });
});

describe("xargs", () => {
  test("runs a command before its input has ended", async () => {
    const { stdout } = await run(
      "mkfifo go; { echo go; cat go >/dev/null; echo b; } | xargs -n1 sh -c 'echo $0; : > $0'",
    );
    expect(stdout).toBe("go\nb\n");
  });

  test("-P runs commands at the same time", async () => {
    const { stdout } = await run("mkfifo p; printf '%s\\n' 'cat p' 'echo met > p' | xargs -P2 -I{} sh -c {}");
    expect(stdout).toBe("met\n");
  });
});
