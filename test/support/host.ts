import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { session, temporaryDirectory } from "./run.ts";

export const ENGINES = ["builtin", "system"];

/** A session with no policy in a new directory that holds `files`. */
export async function workspace(options = {}, files = {}) {
  const directory = options.workspace ?? temporaryDirectory(files);
  return { directory, bash: await session({ workspace: directory, policy: false, ...options }) };
}

/** A new directory that holds `files`, all of them executable. */
export function programDirectory(files) {
  const directory = temporaryDirectory(files);
  for (const name of Object.keys(files)) chmodSync(join(directory, name), 0o755);
  return directory;
}

export function stubEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

export function catchWarnings() {
  const spy = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** A zombie counts as gone: a container may have nobody to reap it. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "latin1"));
  } catch {
    return false;
  }
}

/** The pids that a script printed, one to a line. */
export function pidsIn(output) {
  const pids = (output.match(/^\d+$/gm) ?? []).map(Number);
  expect(pids).not.toEqual([]);
  return pids;
}

export function eventually(check) {
  return vi.waitFor(check, { timeout: 20_000, interval: 10 });
}

/** Waits until a job has printed a match. */
export function printed(job, pattern) {
  return eventually(() => {
    expect(job.read().output).toMatch(pattern);
    return job.read().output;
  });
}
