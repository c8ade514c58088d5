import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { CLI, lacks, session, temporaryDirectory, temporaryRepository } from "../../../test/support/run.ts";
import { stateDirectory } from "../os/state-directory.ts";

let state: string;
beforeEach(() => {
  vi.stubEnv("XDG_STATE_HOME", temporaryDirectory());
  state = stateDirectory("worktrees");
});
afterEach(() => vi.unstubAllEnvs());

const git = (cwd, ...args) => String(execFileSync("git", args, { cwd, stdio: "pipe" }));
const open = (workspace, worktree = true) => session({ workspace, worktree, policy: false });
const cli = (...args) => spawnSync(process.execPath, [CLI, "worktrees", ...args], { encoding: "utf8" });
const stateOf = (repository) =>
  ["status --short --branch", "branch --all", "worktree list"].map((args) => git(repository, ...args.split(" ")));

test("it starts clean on a new branch, and without work leaves nothing behind", async () => {
  const repository = temporaryRepository({
    ".gitignore": "node_modules\n__pycache__/\ntarget\nempty\n",
    "sub/file": "",
  });
  writeFileSync(join(repository, "sub/uncommitted"), "");
  const before = stateOf(repository);
  const bash = await open(join(repository, "sub"));
  const { path, branch } = bash.worktree;
  expect(path.startsWith(state)).toBe(true);
  expect((await bash.exec("pwd; ls; git branch --show-current")).output).toBe(`${path}/sub\nfile\n${branch}\n`);
  await bash.exec(`mkdir -p node_modules/a __pycache__ target/debug empty; touch node_modules/a/b __pycache__/c target/debug/d
    echo 'Signature: 8a477f597d28d172789f06886806bc55' > target/CACHEDIR.TAG; git checkout -q --detach; git checkout -q -`);
  await bash.close();
  expect([stateOf(repository), readdirSync(state)]).toEqual([before, []]);
});

test("diff shows every kind of change, applies to the base, and leaves the index alone", async () => {
  const repository = temporaryRepository({ a: "a\n", b: "b\n", c: "c\n", d: "d\n" });
  const bash = await open(repository);
  await bash.exec(
    String.raw`echo 1 >> a; git commit -qam one; echo 2 >> b; git add b; echo 3 >> c; rm d; printf '\0\377' > 'new *é'`,
  );
  const status = git(bash.worktree.path, "status", "--short");
  execFileSync("git", ["apply"], { cwd: repository, input: await bash.worktree.diff() });
  expect(spawnSync("diff", ["-r", "-x", ".git", repository, bash.worktree.path]).status).toBe(0);
  expect(git(bash.worktree.path, "status", "--short")).toBe(status);
});

/** Works in a worktree, applies its diff to the repository, and expects the same files in both. */
async function expectDiffToApply(repository, script) {
  const bash = await open(repository);
  expect(await bash.exec(`set -e; ${script}`)).toMatchObject({ exitCode: 0 });
  const patch = await bash.worktree.diff();
  execFileSync("git", ["apply"], { cwd: repository, input: patch, stdio: "pipe" });
  const compared = spawnSync("diff", ["-r", "-x", ".git", "-x", "left-out", repository, bash.worktree.path]);
  expect(String(compared.stdout)).toBe("");
  return patch;
}

test.each([
  "sed -i s/3/x/ a; mv dir/b moved; rmdir dir; echo file > dir",
  "rm a; mkdir a; echo inner > a/f; mv dir real; ln -s real dir",
  "git update-index --skip-worktree a; git update-index --assume-unchanged dir/b; echo 1 >> a; echo 2 >> dir/b",
  String.raw`printf 'caf\351\n' >> a; echo text >> dir/b; echo name > $'\351\n'`,
  "git init -q app; echo 1 > app/f; git init -q app/deeper; echo 2 > app/deeper/g",
  "git init -q app; cd app; echo 1 > f; git add f; git -c user.name=T -c user.email=t@example.com commit -qm f; cd ..; git add app",
  "git sparse-checkout set dir; echo 1 >> dir/b; mkdir outside; echo 2 > outside/new",
  "git sparse-checkout set --sparse-index dir; git update-index --split-index || :; echo 1 >> a",
])("the diff applies, whatever the configuration, after %s", async (script) => {
  const settings = "[diff]\ncontext=0\nnoprefix=true\nsubmodule=log\nignoreSubmodules=all\n[color]\nui=always\n";
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(temporaryDirectory({ config: settings }), "config"));
  vi.stubEnv("GIT_DIFF_OPTS", "-u0");
  const repository = temporaryRepository({ a: "1\n2\n3\n4\n5\n", "dir/b": "b\n", "left-out/c": "c\n" });
  expect(await expectDiffToApply(repository, script)).not.toContain("left-out");
});

test("the diff has the changes in a submodule, and runs none of its filters", async () => {
  const [library, repository] = [temporaryRepository({ a: "a\n", b: "b\n", same: "same\n" }), temporaryRepository()];
  git(repository, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib");
  git(repository, "commit", "-m", "Library");
  const patch = await expectDiffToApply(
    repository,
    `git -c protocol.file.allow=always submodule update --init; cd lib
    echo 1 >> a; git -c user.name=T -c user.email=t@example.com commit -qam a; echo 2 >> b; echo 3 > c
    echo '* filter=spy' > .gitattributes; git config filter.spy.clean 'touch ${library}/ran; cat'`,
  );
  expect([patch.includes("same"), existsSync(join(library, "ran"))]).toEqual([false, false]);
});

test.skipIf(lacks("git-lfs"))("the diff has the contents of files in Git LFS", async () => {
  const repository = temporaryRepository();
  git(repository, "lfs", "install", "--local", "--skip-repo");
  git(repository, "lfs", "track", "*.dat");
  for (const name of ["a.dat", "same.dat"]) writeFileSync(join(repository, name), "old\n");
  git(repository, "add", ".");
  git(repository, "commit", "-m", "Data");
  const script = "echo edited > a.dat; echo committed > b.dat; git add b.dat; git commit -qm b; echo new > c.dat";
  const patch = await expectDiffToApply(repository, script);
  expect(patch).toMatch(/\+edited.*\+committed.*\+new/s);
  expect(patch).not.toContain("same.dat");
});

test.each([
  ["touch new", "1 uncommitted change"],
  ["git commit -q --allow-empty -m one", "1 unmerged commit"],
  ["git checkout -q --detach; git commit -q --allow-empty -m one", "1 unmerged commit"],
  ["git commit -q --allow-empty -m one; git checkout -q --detach HEAD~", "1 unmerged commit"],
  ["git checkout -q --detach; git commit -q --allow-empty -m one; git checkout -q -", "1 unmerged commit"],
  ["mkdir out; touch out/results.csv .env", '2 ignored files (".env", "out/results.csv")'],
  ["mkdir out; touch out/CACHEDIR.TAG", "1 ignored file"],
  ["git init -q out/clone", "1 nested checkout"],
  ["git init -q node_modules/fork", "1 nested checkout"],
  ["git init -q src", "1 nested checkout"],
  ["git update-index --skip-worktree src/a; echo edit > src/a", "1 uncommitted change"],
  ["git update-index --assume-unchanged src/a; echo edit > src/a", "1 uncommitted change"],
  ["git worktree lock .", "a lock"],
])("after %s it is removed only by force", async (script, work) => {
  const repository = temporaryRepository({ ".gitignore": "out/\n.env\nnode_modules\n", "src/a": "" });
  git(repository, "config", "core.logAllRefUpdates", "false");
  const before = stateOf(repository);
  const bash = await open(repository);
  await bash.exec(script);
  await bash.close();
  await expect(bash.worktree.remove()).rejects.toThrow(work);
  expect(existsSync(bash.worktree.path)).toBe(true);
  await bash.worktree.remove({ force: true });
  expect([stateOf(repository), readdirSync(state)]).toEqual([before, []]);
});

test("it takes a base and a branch, and merged work is no longer held", async () => {
  const repository = temporaryRepository();
  git(repository, "commit", "--allow-empty", "-m", "Later");
  const bash = await open(repository, { base: "HEAD~", branch: "topic" });
  expect((await bash.exec("git log --format=%s%d; git commit -q --allow-empty -m one")).output).toBe(
    "Start (HEAD -> topic)\n",
  );
  git(repository, "merge", "--no-edit", "topic");
  await bash.worktree.remove();
  expect(readdirSync(state)).toEqual([]);
});

test("what stands in the way is said plainly, and nothing is left or lost", async () => {
  const [empty, repository] = [temporaryDirectory(), temporaryRepository()];
  await expect(open(empty)).rejects.toThrow("it is not a git repository");
  git(empty, "init");
  await expect(open(empty)).rejects.toThrow("no commit yet");
  git(repository, "branch", "taken");
  const before = stateOf(repository);
  await expect(open(repository, { base: "nowhere" })).rejects.toThrow('"nowhere" names no commit');
  await expect(open(repository, { branch: "-f" })).rejects.toThrow("not a valid branch name");
  await expect(open(repository, { branch: "taken" })).rejects.toThrow("already exists");
  expect([stateOf(repository), readdirSync(state)]).toEqual([before, []]);
});

test("it runs no hook, has no ignored file, and tells the model so", async () => {
  const repository = temporaryRepository({ ".gitignore": ".env\n" });
  writeFileSync(join(repository, ".env"), "");
  for (const hook of ["post-checkout", "reference-transaction"])
    writeFileSync(join(repository, ".git/hooks", hook), `#!/bin/sh\n: > '${repository}/ran'`, { mode: 0o755 });
  const bash = await open(repository);
  expect((await bash.exec("ls -A")).stdout).toBe(".git\n.gitignore\n");
  expect(bash.tools[0].description).toContain(".env");
  await bash.close();
  expect(existsSync(join(repository, "ran"))).toBe(false);
});

test("many can be made and closed at once", async () => {
  const repository = temporaryRepository();
  const before = stateOf(repository);
  const sessions = await Promise.all(Array.from({ length: 8 }, () => open(repository)));
  expect(new Set(sessions.map(({ worktree }) => worktree.path)).size).toBe(8);
  await Promise.all(sessions.map((bash) => bash.close()));
  expect([stateOf(repository), readdirSync(state)]).toEqual([before, []]);
});

test("two sessions install, edit, test and commit at once without touching each other", async () => {
  const repository = temporaryRepository({
    ".gitignore": "node_modules\npackage-lock.json\n",
    "package.json": JSON.stringify({
      scripts: { test: "node -p \"require('word')\"" },
      dependencies: { word: "file:word" },
    }),
    "word/package.json": JSON.stringify({ name: "word", version: "1.0.0" }),
    "word/index.js": "module.exports = 'start';\n",
  });
  const npm = {
    npm_config_cache: temporaryDirectory(),
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  };
  const work = async (word) => {
    const bash = await session({ workspace: repository, worktree: { branch: word }, policy: false, env: { set: npm } });
    const script = `npm install -s --no-audit && sed -i s/start/${word}/ word/index.js && npm test -s && git commit -qam ${word}`;
    expect(await bash.exec(script)).toMatchObject({ exitCode: 0, output: `${word}\n` });
    expect(git(repository, "log", "--format=%s", word)).toBe(`${word}\nStart\n`);
  };
  await Promise.all([work("left"), work("right")]);
  expect(git(repository, "status", "--short", "--ignored") + git(repository, "log", "--format=%s")).toBe("Start\n");
});

test("nacre worktrees reads a version 1 record that a crashed session left", () => {
  const repository = temporaryRepository();
  const base = git(repository, "rev-parse", "HEAD").trim();
  const record = {
    version: 1,
    repository,
    commonDirectory: join(repository, ".git"),
    branch: "left",
    base,
    createdAt: "2026-01-01T00:00:00.000Z",
  };
  mkdirSync(state, { recursive: true });
  git(repository, "worktree", "add", "-b", "left", join(state, "app-1"));
  writeFileSync(join(state, "app-1.json"), JSON.stringify({ ...record, addedLater: true }));
  writeFileSync(join(state, "future.json"), JSON.stringify({ version: 2 }));
  writeFileSync(join(state, "app-1/note"), "unsaved\n");

  expect(cli().stdout).toMatch(/^app-1\n.*branch +left\n.*holds +1 uncommitted change\n.*future\n.*later release/s);
  expect(cli("diff", "app-1").stdout).toContain("+unsaved");
  expect(cli("diff", "app1")).toMatchObject({ status: 1, stderr: expect.stringContaining('the nearest is "app-1"') });
  expect(cli("remove", "app-1").status).toBe(1);
  rmSync(repository, { recursive: true });
  expect(cli("remove", "app-1").stderr).toContain("no longer knows");
  expect(cli("remove", "app-1", "--force").status).toBe(0);
  expect(readdirSync(state)).toEqual(["future.json"]);
});

test.each([
  ["linux", {}, "/h", "/h/.local/state/nacre/worktrees"],
  ["linux", { XDG_STATE_HOME: "relative" }, "/h", "/h/.local/state/nacre/worktrees"],
  ["darwin", {}, "/h", "/h/Library/Application Support/nacre/worktrees"],
  ["win32", { LOCALAPPDATA: "C:\\Local" }, "C:\\h", "C:\\Local\\nacre\\worktrees"],
])("the state directory on %s with %j", (os, env, home, expected) => {
  expect(stateDirectory("worktrees", os, env, home)).toBe(expected);
});

test("the command line knows a worktree by its path and its branch too", async () => {
  const bash = await open(temporaryRepository({ a: "" }));
  const { path, branch } = bash.worktree;
  await bash.exec("echo work > a");
  await bash.close();
  expect(cli("diff", branch).stdout).toContain("+work");
  expect(cli("remove", "--force", path).status).toBe(0);
  expect(cli("diff", branch).status).toBe(1);
});
