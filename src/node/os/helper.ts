import { type ChildProcess, execFile, spawn } from "node:child_process";
import type { Socket } from "node:net";

/** Where the system's own small tools are found, whatever has become of PATH. */
export function toolPath(): string {
  return `/usr/bin:/bin:${process.env.PATH ?? ""}`;
}

/** Starts a small process that listens on its stdin, survives this one, and does not keep it alive. */
export function startHelper(file: string, args: readonly string[], stdout: "pipe" | "ignore"): ChildProcess {
  const env = { PATH: toolPath(), ELECTRON_RUN_AS_NODE: "1" };
  const helper = spawn(file, args, {
    stdio: ["pipe", stdout, "ignore"],
    detached: true,
    windowsHide: true,
    cwd: "/",
    env,
  });
  helper.on("error", () => undefined).unref();
  for (const stream of [helper.stdin, helper.stdout]) (stream as Socket | null)?.on("error", () => undefined).unref();
  return helper;
}

/** Ends a helper before it can act, and waits until it is gone. */
export async function dismiss(helper: ChildProcess): Promise<void> {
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
