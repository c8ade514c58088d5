import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { session, temporaryDirectory, temporaryRepository } from "../../test/support/run.ts";

const git = (workspace, ...args) => execFileSync("git", ["-C", workspace, ...args]);
const verdicts = (bash, scripts) => Promise.all(scripts.map(async (script) => (await bash.check(script)).verdict));
const open = (workspace, options = {}) =>
  session({ workspace, env: { set: { HOME: temporaryDirectory() } }, ...options });

describe("what runs unasked runs nothing from the repository", () => {
  const MARK = "touch ran; false";

  it.each([
    ["core.fsmonitor", "git status"],
    ["diff.external", "git diff"],
    ["diff.x.command", "git diff HEAD"],
    ["diff.x.textconv", "git log -p"],
    ["filter.x.clean", "git diff"],
  ])("%s makes %j ask", async (key, script) => {
    const workspace = temporaryRepository({ a: "1\n", ".gitattributes": "a diff=x filter=x\n" });
    writeFileSync(join(workspace, "a"), "2\n");
    git(workspace, "config", "-f", "shared.ini", key, MARK);
    git(workspace, "config", "include.path", "../shared.ini");
    const bash = await open(workspace);
    expect((await bash.exec(script)).stderr).toContain(key);
    expect((await bash.exec("git log --oneline -3; git branch")).exitCode).toBe(0);
    expect(existsSync(join(workspace, "ran"))).toBe(false);
    await bash.exec(script, { approve: () => "always" });
    expect([existsSync(join(workspace, "ran")), await verdicts(bash, [script])]).toEqual([true, ["allow"]]);
  });

  it.each([".git/hooks", "hooks"])("a hook in %s makes git status ask", async (directory) => {
    const workspace = temporaryRepository({ "hooks/pre-commit": "" });
    if (directory === "hooks") git(workspace, "config", "core.hooksPath", directory);
    const bash = await open(workspace);
    expect(await verdicts(bash, ["git status"])).toEqual(["allow"]);
    await bash.fs.writeFile(`${directory}/post-index-change`, MARK);
    expect(await verdicts(bash, ["git status", "cd hooks; git diff"])).toEqual(["ask", "ask"]);
  });

  it("reads a submodule's configuration", async () => {
    const workspace = temporaryRepository({ ".gitmodules": '[submodule "s"]\n\tpath = s\n', "s/a": "" });
    git(workspace, "init", "-q", "s");
    git(join(workspace, "s"), "config", "core.fsmonitor", MARK);
    expect(await verdicts(await open(workspace), ["git status"])).toEqual(["ask"]);
  });

  it.each([
    ["--index-version 2", "sha1"],
    ["--index-version 4", "sha1"],
    ["--split-index", "sha1"],
    ["--index-version 2", "sha256"],
  ])("reads that of a nested repository which only the index names (%s, %s)", async (form, format) => {
    const workspace = temporaryDirectory({ "lib/a": "", "lib/inner/a": "", z: "" });
    const inner = join(workspace, "lib/inner");
    for (const directory of [workspace, inner]) git(directory, "init", "-q", `--object-format=${format}`);
    git(inner, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "a", "--allow-empty");
    const bash = await open(workspace);
    git(workspace, "add", "-N", "lib/a");
    git(workspace, "add", "--no-warn-embedded-repo", "lib/inner", "z");
    git(workspace, "update-index", ...form.split(" "));
    expect(await verdicts(bash, ["git status"])).toEqual(["allow"]);
    git(inner, "config", "core.fsmonitor", MARK);
    expect(await verdicts(bash, ["git status"])).toEqual(["ask"]);
  });

  it("does not take the workspace for HOME", async () => {
    const workspace = temporaryRepository({ ".gitconfig": `[core]\nfsmonitor = "${MARK}"\n` });
    const bash = await open(workspace, { env: { kind: "allow", vars: ["PATH"] } });
    expect((await bash.exec("git status -s")).exitCode).toBe(0);
    expect(existsSync(join(workspace, "ran"))).toBe(false);
    expect(await verdicts(await open(workspace, { env: { set: { HOME: workspace } } }), ["git status"])).toEqual([
      "ask",
    ]);
  });

  it.each([
    ["bin/ls", "", "ls"],
    ["pip.py", "", "python3 -m pip list"],
    [".yarnrc.yml", "yarnPath: x.js", "yarn --version"],
    ["rust-toolchain.toml", '[toolchain]\npath = "x"', "cargo --version"],
  ])("%s makes a query ask", async (name, text, script) => {
    const bash = await open(temporaryDirectory({ [name]: text }), { env: { set: { PATH: "/usr/bin:bin" } } });
    expect(await verdicts(bash, [script, "pwd"])).toEqual(["ask", "allow"]);
  });
});

describe("secrets", () => {
  const FILES = {
    ".env": "API_KEY=made-up\n",
    ".env.example": "API_KEY=\n",
    ".npmrc": "save-exact=true\n",
    "app/.npmrc": "//registry.test/:_authToken=made-up\n",
    "app/ca.pem": "-----BEGIN CERTIFICATE-----\n",
    ".ssh/work": "made-up\n",
    ".ssh/work.pub": "public\n",
    "src/secrets.ts": "// TODO API_KEY\n",
  };

  it.each([
    ...[
      "cat .env",
      "head .e*v",
      "cat < .env",
      "sed -n p .env",
      "cat app/.npmrc",
      "cat .ssh/work",
      "cat prod.env",
      "cat tls.key",
    ],
    ...["cat .aws/credentials", "jq . terraform.tfstate", "cp .env notes", "mv .env notes", "git show HEAD:.env"],
    ...[
      "grep -r API_KEY .",
      "grep -rn 'x\\|api.*key'",
      "grep -rv zzz .",
      "grep -rE 'AB?PI' .",
      "rg --hidden API",
      "diff -rN . src",
    ],
    ...["find . -type f -exec cat {} +", "find . -name '.e*' | xargs grep KEY"],
  ])("%j asks", async (script) => {
    const bash = await open(temporaryDirectory(FILES), { policy: { allowEdits: true } });
    expect(await bash.check(script)).toMatchObject({ verdict: "ask", reasons: [expect.stringContaining("secrets")] });
  });

  it.each([
    ...["cat .env.example .npmrc app/ca.pem .ssh/work.pub src/secrets.ts", "ls -l .env; wc -l .env; test -f .env"],
    ...[
      "grep -rn TODO .",
      "grep -rl API_KEY .",
      "grep -r API_KEY src",
      "grep -r API_KEY --include='*.ts' .",
      "rg API_KEY",
    ],
    ...[
      "grep -r API_KEY --exclude=.env .",
      "find . -name '*.ts' | xargs cat",
      "find . -type f | xargs grep TODO",
      "git grep API",
    ],
  ])("%j does not", async (script) => {
    expect(await (await open(temporaryDirectory(FILES))).exec(script)).toMatchObject({
      status: "exited",
      stdout: expect.not.stringContaining("made-up"),
    });
  });

  it("stops one that only the second check sees, and lets a rule name one", async () => {
    const bash = await open(temporaryDirectory(FILES), { policy: { allow: ["head .env", "cat"] } });
    expect(await bash.exec("f=$(echo .env); cat $f")).toMatchObject({ status: "denied", stdout: "" });
    expect((await bash.exec("head .env")).stdout).toBe(FILES[".env"]);
  });

  it.each([
    ...["f=/etc/passwd; cat $f", 'd=..; ls "${d}/"', 'f=.env; head "$f"', "f=.env; cat < $f", "d=/etc; cd $d"],
    ...["for d in src /etc; do wc -l $d/hosts; done", "d=/etc; for n in a b; do cat $d/$n; done"],
  ])("%j is asked about, not stopped", async (script) => {
    const bash = await open(temporaryDirectory(FILES));
    expect(await verdicts(bash, [script, "f=/etc/passwd; f=a; cat $f", "f=/etc; echo $f"])).toEqual([
      "ask",
      "allow",
      "allow",
    ]);
  });

  it("asks before git prints a tracked secret that the command does not name", async () => {
    const workspace = temporaryRepository({ "app/prod.env": "KEY=made-up\n", "src/a": "1\n", ".npmrc": "a=b\n" });
    const bash = await open(workspace);
    const expectAll = async (verdict, scripts) => {
      for (const script of scripts) expect([script, ...(await verdicts(bash, [script]))]).toEqual([script, verdict]);
    };
    writeFileSync(join(workspace, "src/a"), "2\n");
    await expectAll("ask", [
      ...["git show", "git log -p", "git log -U1 -- app", "git log -p -- '*.env'", "git -C src show HEAD"],
      ...["git diff --cached", "git diff main", "git grep KEY HEAD", "git stash show -p", "git status -v"],
      ...[
        "git show --stat -p",
        "git log -p --full-diff src",
        "git log -L1,1:app/prod.env",
        "git diff-tree --root -p HEAD",
        "git log -p src :/app",
        "git cat-file -p 1a2b3c",
      ],
    ]);
    await expectAll("allow", [
      ...[
        "git diff",
        "git log",
        "git log --stat",
        "git show --stat",
        "git show -s",
        "git show HEAD:src/a",
        "git status -uno",
      ],
      ...[
        "git log -p src",
        "git show -- . ':!app'",
        "git grep TODO HEAD",
        "git -C src grep KEY",
        "git diff HEAD -- '*.ts'",
      ],
    ]);
    writeFileSync(join(workspace, "app/prod.env"), "KEY=made-up-too\n");
    await expectAll("ask", ["git diff", "git diff app", "cd src; git diff"]);
    await expectAll("allow", ["git diff src", "git diff --numstat"]);
  });

  it("asks before git shows a token, or searches a tracked secret", async () => {
    const workspace = temporaryRepository({ ".env": "KEY=made-up\n" });
    const bash = await open(workspace);
    const scripts = [
      "git remote -v",
      "git remote get-url o",
      "git config -l",
      "git config remote.o.url",
      "cat .git/config",
    ];
    git(workspace, "remote", "add", "o", "git@host.test:a/b.git");
    expect(await verdicts(bash, scripts)).toEqual(scripts.map(() => "allow"));
    git(workspace, "remote", "set-url", "o", "https://made-up@host.test/a/b.git");
    expect(await verdicts(bash, scripts)).toEqual(scripts.map(() => "ask"));
    expect(await verdicts(bash, ["git remote", "git config user.name", "git grep KEY"])).toEqual([
      "allow",
      "allow",
      "ask",
    ]);
  });
});
