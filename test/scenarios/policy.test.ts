// Prompts that come when they should, and only then: through the model's tool, on both engines of a workspace.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { ENGINES } from "../support/host.ts";
import { session, temporaryDirectory, temporaryRepository } from "../support/run.ts";

async function open(engine, answer, options = {}) {
  const workspace = temporaryRepository({ "src/a.ts": "a\n", "keep.txt": "kept\n", x: "" });
  const asked = [];
  const approve = ({ script }) => {
    asked.push(script);
    return answer;
  };
  const bash = await session({ workspace, engine, approve, ...options });
  const git = (...args) => execFileSync("git", ["-C", workspace, ...args], { encoding: "utf8" });
  return { workspace, asked, git, call: (command) => bash.tools[0].call({ command }) };
}

describe.each(ENGINES)("the %s engine", (engine) => {
  test.each([
    ["cd src && git status -s | wc -l", "0\n"],
    ["git log --format=%s -1 2>&1 | head -5; ls src 2>/dev/null", "Start\na.ts\n"],
    ["(cd src; grep -c a *.ts) && echo $(git diff --stat)", "1\n\n"],
    [`git commit -q --allow-empty -m "$(cat <<'M'\nDon't rm -r\nM\n)" && git log -1 --format=%s`, "Don't rm -r\n"],
  ])("runs %j unasked", async (script, stdout) => {
    const { call, asked } = await open(engine, "deny", { policy: { allow: ["git commit"] } });
    expect([(await call(script)).result.stdout, asked]).toEqual([stdout, []]);
  });

  test("asks before anything but a read inside, and a refusal changes nothing", async () => {
    const { call, asked, git, workspace } = await open(engine, "deny");
    const key = relative(workspace, join(temporaryDirectory({ key: "secret" }), "key"));
    const scripts = [
      "ls && touch n",
      "ls\nrm x",
      "echo hi >> n",
      "A=1 git tag t",
      "env rm x",
      `cat ${key}`,
      "ls || mkdir n; ls & rm x",
      "echo $(rm x)",
      "cat <(rm x)",
      "echo x | xargs rm",
      "find . -name x -delete",
    ];
    for (const script of scripts) {
      expect((await call(script)).result, script).toMatchObject({ status: "denied", exitCode: 126, stdout: "" });
    }
    expect([asked, git("status", "--porcelain"), git("tag")]).toEqual([scripts, "", ""]);
  });
});

test("a ban that only the gate can see ends the run before its redirect opens", async () => {
  const { call, workspace } = await open("builtin", "once");
  const { result, text } = await call("c=mount; $c --version > keep.txt");
  expect([result.status, readFileSync(join(workspace, "keep.txt"), "utf8")]).toEqual(["denied", "kept\n"]);
  expect(text).toContain("`mount` is banned");
});
