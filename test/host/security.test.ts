// What docs/security.md says is not protected. What is protected is tested beside the mounts, the network and isolation.
import { existsSync, linkSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { catchWarnings, stubEnv, workspace } from "../support/host.ts";
import { run, session, temporaryDirectory, temporaryRepository } from "../support/run.ts";

const mounted = (backend) => ({ cwd: "/m", filesystem: { mounts: [{ path: "/m", backend }] } });

test("a sandbox has none of the host's files or variables", async () => {
  stubEnv("OF_THE_HOST", "secret");
  const other = temporaryDirectory({ key: "secret" });
  expect((await run(`cat ${other}/key /proc/self/environ; env; set`)).stdout).not.toContain("secret");
});

test("a hard link in a mount is the host's file, and followSymlinks lets a link lead out", async () => {
  const [root, other] = [temporaryDirectory(), temporaryDirectory({ key: "secret\n" })];
  linkSync(join(other, "key"), join(root, "hard"));
  symlinkSync(join(other, "key"), join(root, "soft"));
  expect((await run("cat hard soft", mounted({ kind: "host", root }))).stdout).toBe("secret\n");
  expect((await run("cat soft", mounted({ kind: "host", root, followSymlinks: true }))).stdout).toBe("secret\n");
});

test("a writable mount can be left with a git hook", async () => {
  const root = temporaryRepository();
  await run("echo : > .git/hooks/pre-commit", mounted({ kind: "host", root }));
  expect(existsSync(join(root, ".git/hooks/pre-commit"))).toBe(true);
});

test("masking finds a secret only as it is", async () => {
  const { stdout } = await run('echo $TOKEN; base64 <<< "$TOKEN"', { env: { secrets: { TOKEN: "sk-123456" } } });
  expect(stdout).toBe(`***\n${btoa("sk-123456\n")}\n`);
});

test("a program that is not isolated reaches the host's files", async () => {
  catchWarnings();
  const other = temporaryDirectory({ key: "secret" });
  expect((await run(`sh -c 'cat ${other}/key'`, { commands: ["sh"], isolation: "off" })).stdout).toBe("secret");
});

test("the policy does not look inside what was approved", async () => {
  const directory = temporaryDirectory({ build: "touch made" });
  const bash = await session({ workspace: directory, policy: { deny: ["touch"] }, approve: () => "once" });
  await bash.exec("find . -name build | xargs sh");
  expect(readFileSync(join(directory, "made"), "utf8")).toBe("");
});

test("the safe environment keeps out tokens, and neither the agent's socket nor the user's files", async () => {
  stubEnv("HOME", temporaryDirectory({ notes: "private\n" }));
  for (const name of ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "MISE_GITHUB_TOKEN"]) stubEnv(name, "secret");
  stubEnv("SSH_AUTH_SOCK", "named");
  const { bash } = await workspace();
  const { stdout } = await bash.exec("env | grep -c =secret; printenv SSH_AUTH_SOCK; cat ~/notes");
  expect(stdout).toBe("0\nnamed\nprivate\n");
});

test("a worktree shares the repository's branches, stashes and configuration", async () => {
  stubEnv("XDG_STATE_HOME", temporaryDirectory());
  const repository = temporaryRepository();
  const { bash } = await workspace({ workspace: repository, worktree: true });
  const { stdout } = await bash.exec(`git branch made; echo x >> README.md; git stash -q; git config a.b c
    cd ${repository}; git branch --list made; git stash list | wc -l; git config a.b`);
  expect(stdout).toMatch(/^ {2}made\n *1\nc\n$/);
});
