import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { CLI, session, temporaryDirectory, temporaryRepository } from "../../../test/support/run.ts";
import { stateDirectory } from "../os/state-directory.ts";

beforeEach(() => void vi.stubEnv("XDG_STATE_HOME", temporaryDirectory()));
afterEach(() => vi.unstubAllEnvs());

const sh = (cwd, script) => execFileSync("bash", ["-ec", script], { cwd, encoding: "utf8", stdio: "pipe" });
const cli = (cwd, ...args) => spawnSync(process.execPath, [CLI, ...args], { cwd, encoding: "utf8" });
const open = (workspace, worktree = true) => session({ workspace, worktree, approve: () => "once" });

test("apply brings all the work beside the user's own, and nacre undo takes it back", async () => {
  const repository = temporaryRepository({ a: "a\n", b: "b\n", mine: "" });
  const bash = await open(repository);
  await bash.exec(String.raw`echo 1 >> a; git commit -qam one; rm b; printf '\0\377' > new; chmod +x new`);
  sh(repository, "echo edit > mine; git add mine");
  expect(cli(repository, "worktrees", "apply", bash.worktree.branch).status).toBe(0);
  expect(sh(repository, "test -x new; git status --short")).toBe(" M a\n D b\nM  mine\n?? new\n");
  cli(repository, "undo");
  expect(sh(repository, "git status --short")).toBe("M  mine\n");
});

test("a second apply brings the files that are new since the first", async () => {
  const repository = temporaryRepository({ a: "a\n", b: "b\n" });
  const bash = await open(repository);
  await bash.exec("echo 1 >> a; rm b; touch 'c*'");
  await bash.worktree.apply();
  await bash.worktree.apply();
  await bash.exec("touch cd");
  await bash.worktree.apply();
  expect(sh(repository, "ls; cat a")).toBe("a\nc*\ncd\na\n1\n");
});

test.each([
  ["an edit of the same line", "echo mine > z"],
  ["a file of the same name", "echo mine > new"],
  ["a directory of the same name", "mkdir new; touch new/mine"],
])("with %s in the checkout, nothing is applied", async (_, edit) => {
  const repository = temporaryRepository({ a: "a\n", z: "z\n" });
  const bash = await open(repository);
  await bash.exec("echo agent | tee a new z");
  const state = () => sh(repository, "git status --short; git diff");
  sh(repository, edit);
  const before = state();
  await expect(bash.worktree.apply()).rejects.toThrow(/nothing was applied:\n.*(z|new)/);
  expect(state()).toBe(before);
});

test("copy and setup ready a worktree, and an unchanged copy is neither work nor a conflict", async () => {
  const repository = temporaryRepository({ ".gitignore": ".env\nnode_modules\n" });
  sh(repository, "echo KEY=made-up > .env; echo notes > notes");
  const worktree = { copy: [".env", "notes", "missing"], setup: "mkdir node_modules; cp .env node_modules/seen" };
  const idle = await session({ workspace: repository, worktree });
  expect(sh(idle.worktree.path, "cat node_modules/seen notes")).toBe("KEY=made-up\nnotes\n");
  await idle.close();
  expect(existsSync(idle.worktree.path)).toBe(false);

  const busy = await open(repository, worktree);
  await busy.exec("echo work > file; echo MORE=1 >> .env");
  await busy.worktree.apply();
  expect(sh(repository, "cat file")).toBe("work\n");
  await expect(busy.worktree.remove()).rejects.toThrow('1 ignored file (".env")');
});

test.each([
  [{ setup: "touch made; echo broken; exit 3" }, "exit code 3:\nbroken"],
  [{ copy: ["../outside"] }, 'cannot copy "../outside"'],
  [{ copy: [".git/config"] }, 'cannot copy ".git/config"'],
])("%j fails clearly, and leaves no worktree", async (worktree, message) => {
  await expect(open(temporaryRepository(), worktree)).rejects.toThrow(message);
  expect(readdirSync(stateDirectory("worktrees"))).toEqual([]);
});
