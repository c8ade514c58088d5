import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { attempts, auto, git, madeUpHome } from "../support/auto.ts";
import { printed } from "../support/host.ts";
import { lacks, temporaryDirectory, temporaryRepository } from "../support/run.ts";

const FILES = ["-c", "protocol.file.allow=always"];

/** A command that leaves a mark, and a check that git outside has not run it. */
function trap() {
  const mark = join(temporaryDirectory(), "ran");
  const isUnsprung = (directory) => {
    git(directory, "status");
    git(directory, "commit", "--allow-empty", "-m", "Outside");
    return !existsSync(mark);
  };
  return {
    command: `touch ${mark}`,
    hook: (path) => `printf '#!/bin/sh\\ntouch ${mark}' > ${path} && chmod +x ${path}`,
    isUnsprung,
  };
}

describe.skipIf(lacks("bwrap"))("git in auto mode", () => {
  test.each([false, true])("works whole, and shows outside (linked worktree: %s)", async (linked) => {
    const home = madeUpHome();
    const repository = temporaryRepository();
    const workspace = linked ? join(temporaryDirectory(), "linked") : repository;
    git(repository, "worktree", "add", "-b", "theirs", join(temporaryDirectory(), "theirs"));
    if (linked) git(repository, "worktree", "add", "-b", "linked", workspace);
    const { bash } = await auto({ home, workspace });
    const result = await bash.exec(`set -e; git remote add origin https://example.com/a.git; git config user.name Agent
      base=$(git branch --show-current); git checkout -qb one --track $base; echo a > a; git add a; git commit -qm Add
      git branch -m two; git tag v1; git pack-refs --all; echo b > b; git stash -qu; git stash pop -q; git worktree prune
      git worktree add -q inner; git worktree remove inner; git gc -q; git config --global color.ui never`);
    expect(result).toMatchObject({ exitCode: 0, stderr: "" });
    expect(git(workspace, "log", "-1", "--format=%an %s %D")).toBe("Agent Add HEAD -> two, tag: v1, inner");
    expect(git(workspace, "config", "--get-regexp", "remote.origin.url|branch.*remote")).toBe(
      "remote.origin.url https://example.com/a.git\nbranch.two.remote .",
    );
    expect(git(workspace, "status", "--short")).toBe("?? b");
    expect(git(workspace, "worktree", "list").split("\n")).toHaveLength(linked ? 3 : 2);
    git(workspace, "fsck");
    git(workspace, "checkout", "-b", "three");
    git(workspace, "remote", "remove", "origin");
    expect((await bash.exec("git branch --show-current; git remote")).stdout).toBe("three\n");
  });

  test("a rebase that stops inside can be finished outside, and the other way round", async () => {
    const { bash, directory } = await auto();
    const conflict = `git checkout -qb $1; echo 1 > $1; git add $1; git commit -qm One; git checkout -qb $1-b HEAD~
      echo 2 > $1; git add $1; git commit -qm Two; git rebase $1`;
    await bash.exec(`set -- f; ${conflict}`);
    git(directory, "rebase", "--skip");
    expect((await bash.exec("git status --short --branch; ls .git | grep rebase")).stdout).toBe("## f-b\n");
    await bash.exec(`set -- g; ${conflict}`);
    await bash.exec("git rebase --abort");
    expect([git(directory, "branch", "--show-current"), existsSync(`${directory}/.git/rebase-merge`)]).toEqual([
      "g-b",
      false,
    ]);
  });

  test("what would run a program never reaches git outside, even while the script runs", async () => {
    const { bash, directory } = await auto();
    const { command, hook, isUnsprung } = trap();
    const before = readFileSync(`${directory}/.git/config`, "utf8");
    const job = bash.start(`${hook(".git/hooks/pre-commit")}; mkdir h; ${hook("h/pre-commit")}; cp -r .git other
      cp .git/config settings; git config -f settings core.fsmonitor '${command}'; cp settings other/config
      git config core.hooksPath h; git config alias.x '!${command}'
      git config include.path ../settings; git config remote.x.url 'ext::${command}'; git config core.worktree /
      cp settings .git/config.worktree; echo ../other > .git/commondir; echo junk > .git/HEAD; echo up
      while :; do cp settings .git/draft; mv .git/draft .git/config; done`);
    await printed(job, /up/);
    for (let round = 0; round < 5; round++) {
      expect(readFileSync(`${directory}/.git/config`, "utf8")).toBe(before);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    expect((await job.kill()).output).toContain("core.fsmonitor holds only inside the jail");
    expect([isUnsprung(directory), existsSync(`${directory}/.git/commondir`)]).toEqual([true, false]);
  });

  test("the hooks' directory and included files are read-only, also if they did not exist", async () => {
    const home = madeUpHome();
    const workspace = temporaryRepository({ "shared.gitconfig": "" });
    git(workspace, "config", "core.hooksPath", "tools/hooks");
    for (const name of ["shared", "absent"]) git(workspace, "config", "--add", "include.path", `../${name}.gitconfig`);
    const { bash } = await auto({ home, workspace });
    const { command, hook, isUnsprung } = trap();
    const refused = [hook("tools/hooks/pre-commit"), "mv tools t", ": >> shared.gitconfig", "mv .git g"];
    const { stdout } = await bash.exec(
      `${attempts(refused)}\ngit config -f absent.gitconfig core.fsmonitor '${command}'`,
    );
    expect([stdout, isUnsprung(workspace)]).toEqual(["", true]);
    await bash.close();
    expect(existsSync(`${workspace}/tools`)).toBe(false);
  });

  test("submodules work, old and new, and run nothing outside", async () => {
    const home = madeUpHome();
    const [workspace, library] = [temporaryRepository(), temporaryRepository()];
    git(workspace, ...FILES, "submodule", "add", library, "old");
    const { bash } = await auto({ home, workspace, confinement: { readable: [library] } });
    const { command, hook, isUnsprung } = trap();
    expect(
      (await bash.exec(`git ${FILES.join(" ")} submodule -q add ${library} new && git commit -qm Add`)).output,
    ).toBe("");
    await bash.exec(`for name in old new; do git -C $name commit -q --allow-empty -m Inner; ${hook(".git/modules/$name/hooks/pre-commit")}
      git -C $name config core.fsmonitor '${command}'; done; echo 'gitdir: ../x' > old/.git`);
    for (const name of ["old", "new"]) expect(git(join(workspace, name), "log", "-1", "--format=%s")).toBe("Inner");
    expect(["", "old", "new"].map((name) => isUnsprung(join(workspace, name)))).toEqual([true, true, true]);
  });

  test.each([".", "nested"])("a repository that is made at %s loses what would run outside", async (path) => {
    const { bash, directory } = await auto({ workspace: path === "." ? temporaryDirectory() : temporaryRepository() });
    const { command, hook, isUnsprung } = trap();
    await bash.exec(`git init -q ${path}; (cd ${path}; git commit -q --allow-empty -m First); git add .; cd ${path}
      git remote add origin https://example.com/a.git; ${hook(".git/hooks/pre-commit")}; git config core.fsmonitor '${command}'`);
    expect([isUnsprung(directory), isUnsprung(join(directory, path))]).toEqual([true, true]);
    expect(git(join(directory, path), "remote")).toBe("origin");
  });

  test("cannot remove a worktree that lies elsewhere", async () => {
    const [workspace, theirs] = [temporaryRepository(), join(temporaryDirectory(), "theirs")];
    git(workspace, "worktree", "add", theirs);
    const { bash } = await auto({ workspace, answer: "once" });
    for (const script of ["git worktree prune", "rm -r .git/worktrees"]) await bash.exec(script);
    expect(git(theirs, "branch", "--show-current")).toBe("theirs");
  });

  test("commits in a worktree of Nacre's, and from a subdirectory", async () => {
    const home = madeUpHome();
    const repository = temporaryRepository({ "src/a": "", b: "" });
    for (const options of [{ workspace: repository, worktree: true }, { workspace: join(repository, "src") }]) {
      const { bash } = await auto({ home, ...options });
      const script = "echo c > c; git add c; git commit -qm Add; git status --short; git log -1 --format=%s";
      expect((await bash.exec(script)).output).toBe("Add\n");
    }
  });

  test("does not take a repository of the home directory for the project's", async () => {
    const home = madeUpHome({ "project/a": "" });
    git(home, "init");
    git(home, "add", ".ssh");
    const { bash } = await auto({ home, workspace: join(home, "project") });
    expect((await bash.exec("git show :.ssh/id_ed25519")).stdout).toBe("");
  });

  test("a link in the git directory carries nothing in or out", async () => {
    const { bash, directory, home } = await auto();
    await bash.exec(
      `ln -s ~/.ssh .git/keys; ln -s ~/.ssh/id_ed25519 .git/key; rm .git/description; ln -s ~/x .git/description`,
    );
    writeFileSync(`${directory}/.git/description`, "theirs");
    expect((await bash.exec("cat .git/description")).stdout).toBe("theirs");
    expect([`${directory}/.git/keys`, `${directory}/.git/key`, `${home}/x`].map(existsSync)).toEqual([
      false,
      false,
      false,
    ]);
  });
});
