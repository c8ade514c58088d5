import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { type Bytes, fromBuffer, toBuffer } from "../../base/bytes.ts";

/** These would point git at another repository, as they do inside a hook, or change what it prints. */
const REDIRECTING =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|DIFF_OPTS|PREFIX|NAMESPACE|\w+_PATHSPECS)$/;
/** Looking after a worktree runs none of the repository's programs. */
const SETTINGS = ["-c", `core.hooksPath=${devNull}`, "-c", "core.fsmonitor=false", "--no-optional-locks"];
/** What git says when it meets another git that is halfway through a change. */
const CONTENTION = /\.lock'|commondir|could not lock|Invalid path/i;
const TRIES = 6;

export interface GitOptions {
  readonly input?: Buffer;
  readonly env?: Readonly<Record<string, string>>;
  readonly timeoutMs?: number;
}

/** git ran, and failed. */
export class GitError extends Error {}

/** Gives the output without its last newline. */
export async function git(args: readonly string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString().replace(/\n$/, "");
}

export async function gitBytes(args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
  for (let tries = 1; ; tries++) {
    try {
      return await runGit(args, options);
    } catch (error) {
      if (tries === TRIES || !(error instanceof GitError && CONTENTION.test(error.message))) throw error;
      await delay(Math.random() * 25 * 2 ** tries);
    }
  }
}

/** The records of a command that was given `-z`. */
export async function gitList(args: readonly string[], options?: GitOptions): Promise<Bytes[]> {
  return fromBuffer(await gitBytes(args, options))
    .split("\0")
    .slice(0, -1);
}

/** Feeds records to a command that was given `-z`, if there are any. */
export async function gitFeed(args: readonly string[], records: readonly Bytes[], options?: GitOptions): Promise<void> {
  if (records.length > 0) await git(args, { ...options, input: toBuffer(`${records.join("\0")}\0`) });
}

/** Gives undefined where git fails, which is how it says no. */
export function askGit(args: readonly string[]): Promise<string | undefined> {
  return git(args).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    return undefined;
  });
}

function runGit(args: readonly string[], { input, env, timeoutMs: timeout }: GitOptions): Promise<Buffer> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name)));
  const variables = { ...inherited, GIT_TERMINAL_PROMPT: "0", LC_ALL: "C", ...env };
  return new Promise((resolve, reject) => {
    const options = { env: variables, encoding: "buffer", maxBuffer: Infinity, windowsHide: true, timeout } as const;
    const child = execFile("git", [...SETTINGS, ...args], options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === "ENOENT") reject(new Error("worktrees need git, which is not on PATH"));
      else
        reject(
          new GitError(
            stderr
              .toString()
              .trim()
              .replace(/^fatal: /, "") || error.message,
          ),
        );
    });
    child.stdin?.on("error", () => undefined).end(input);
  });
}
