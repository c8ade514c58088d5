import { type ChildProcess, execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import type { HostPath } from "../../base/path.ts";

/** Where the system's own small tools are found, whatever has become of PATH. */
export function toolPath(): string {
  return `/usr/bin:/bin:${process.env.PATH ?? ""}`;
}

/**
 * A shell with its options: bash where the host has it, since only bash has `exec -a` and every option of `ulimit`.
 * It runs no start-up file, which it otherwise would when its stdin is a socket, and imports no function.
 */
export function helperShell(): readonly string[] {
  return existsSync("/bin/bash") ? ["/bin/bash", "--norc", "-p"] : ["/bin/sh"];
}

interface HelperOptions {
  readonly stdout?: "pipe" | "ignore";
  readonly cwd?: HostPath;
  readonly env?: Readonly<Record<string, string>>;
}

/** Starts a small process that listens on its stdin, survives this one, and does not keep it alive. */
export function startHelper(file: string, args: readonly string[], options: HelperOptions = {}): ChildProcess {
  const { stdout = "ignore", cwd = "/" } = options;
  const env = { PATH: toolPath(), ELECTRON_RUN_AS_NODE: "1", ...options.env };
  const helper = spawn(file, args, { stdio: ["pipe", stdout, "ignore"], detached: true, windowsHide: true, cwd, env });
  helper.on("error", () => undefined).unref();
  // Under Bun these are not sockets, and follow the process's own `unref`.
  for (const stream of [helper.stdin, helper.stdout]) (stream as Socket | null)?.on("error", () => undefined).unref?.();
  return helper;
}

/** Ends a helper before it can act, and waits until it is gone. */
export async function stopHelper(helper: ChildProcess): Promise<void> {
  if (helper.pid !== undefined && helper.exitCode === null && helper.signalCode === null) {
    helper.ref();
    await new Promise((resolve) => helper.once("exit", resolve).kill("SIGKILL"));
  }
  helper.stdin?.destroy();
  helper.stdout?.destroy();
}

/** Runs a program briefly for its answer. Gives undefined if it fails. */
export function ask(file: string, args: readonly string[], env = process.env): Promise<string | undefined> {
  return new Promise((resolve) => {
    const options = { cwd: "/", env, timeout: 10_000, windowsHide: true };
    execFile(file, args, options, (error, stdout) => resolve(error ? undefined : stdout)).stdin?.destroy();
  });
}
