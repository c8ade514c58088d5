import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { Unavailable } from "../../guests/bridge/protocol.ts";

/** Python's memory is WebAssembly's. The JavaScript heap holds only messages on their way. */
const HEAP_MIB = 256;
/**
 * Recursion through C, as in a function under `functools.cache`, uses the engine's stack, and several times as much
 * as natively. A main thread has 8 MiB, and only a shell can give a child more.
 */
const USUAL_STACK = "--stack-size=7000";
const WITH_LARGE_STACK = `stack=${USUAL_STACK}; ulimit -s 65000 2>/dev/null && stack=--stack-size=63000; exec "$0" $stack "$@"`;
const SHELL = "/bin/sh";

/**
 * Starts `script` behind the second wall: a Node process with no variables, that may read only `directory`, and may
 * write no file, start no program or thread, load no addon and make no code from strings.
 */
export function spawnConfined(script: string, directory: string, node = process): ChildProcess {
  if (node.versions.bun || node.versions.deno) throw new Unavailable("only Node can confine Python");
  const flags = [
    node.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission",
    `--allow-fs-read=${directory}`,
    "--disallow-code-generation-from-strings",
    "--no-warnings",
    `--max-old-space-size=${HEAP_MIB}`,
  ];
  const [file, ...first] = existsSync(SHELL)
    ? [SHELL, "-c", WITH_LARGE_STACK, node.execPath]
    : [node.execPath, USUAL_STACK];
  try {
    return spawn(file, [...first, ...flags, script, directory], {
      cwd: directory,
      env: node.versions.electron ? { ELECTRON_RUN_AS_NODE: "1" } : {},
      stdio: ["pipe", "pipe", "pipe", "pipe"],
      // Ctrl-C in the app's terminal is for the app.
      detached: node.platform !== "win32",
      windowsHide: true,
    });
  } catch (error) {
    failToStart(error);
  }
}

/** Gives only the error's code, since Node's message names a path of the host. */
export function failToStart(error: unknown): never {
  throw new Unavailable(`its process could not be started (${(error as NodeJS.ErrnoException).code})`);
}
