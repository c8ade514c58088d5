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
    expect(await bash.exec("f=.env; cat $f")).toMatchObject({ status: "denied", stdout: "" });
    expect((await bash.exec("head .env")).stdout).toBe(FILES[".env"]);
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
