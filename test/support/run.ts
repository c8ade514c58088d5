import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { createBash } from "../../src/index.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** Runs one script in a session of its own. */
export async function run(script, options = {}, execOptions = {}) {
  const bash = await createBash(options);
  try {
    return await bash.exec(script, execOptions);
  } finally {
    await bash.close();
  }
}

/** A session that is closed when the test ends. */
export async function session(options = {}) {
  const bash = await createBash(options);
  onTestFinished(() => bash.close());
  return bash;
}

/** A host directory that holds `files`, and is removed when the test ends. */
export function temporaryDirectory(files = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "nacre-test-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), data);
  }
  return directory;
}

/** The same, as a git repository with `files` in its first commit. */
export function temporaryRepository(files = { "README.md": "hello\n" }) {
  const directory = temporaryDirectory(files);
  const git = (...args) => execFileSync("git", args, { cwd: directory, stdio: "pipe" });
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  git("add", ".");
  git("commit", "--quiet", "--message=Start");
  return directory;
}

/** For `test.skipIf(lacks("bwrap"))`. CI installs every program, so there a test fails rather than skips. */
export function lacks(program) {
  return !process.env.CI && spawnSync("sh", ["-c", 'command -v "$0"', program]).status !== 0;
}
