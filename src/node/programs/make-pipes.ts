import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { constants, openSync } from "node:fs";
import { join } from "node:path";
import type { Platform } from "../../kernel/platform.ts";
import type { TemporaryDirectory } from "../../session/host.ts";
import { tryHost } from "../files/errors.ts";
import { toolPath } from "../os/helper.ts";

/** The reading end of a new pipe, open and non-blocking, and a path that opens either end. */
export interface NewPipe {
  readonly fd: number;
  readonly path: string;
  /** Whether the path is a FIFO, to be removed with the pipe. */
  readonly named: boolean;
  /** For a pipe whose reading end is held elsewhere too. Until that is closed, the writer would get no SIGPIPE. */
  readonly onReaderClosed?: (hasWriter: boolean) => void;
}

// Each script prints a path for each of its arguments, and keeps them all valid until its input ends.
/** Every stage of a pipeline has a pipe for its stdin, which `/proc` opens. */
const UNNAMED = `exec 3<&0 4>&1
stage() { exec >&4 5<&0; read -r pid _ </proc/self/stat; echo "/proc/$pid/fd/5"; read -r _ <&3; }
pipeline=:; for _; do pipeline="$pipeline | stage"; done; eval "$pipeline"`;
const NAMED = `mkfifo -m 600 "$@" && printf '%s\\n' "$@"`;

/**
 * Node cannot call pipe(2), so a short-lived `sh` makes a batch. It may give fewer than `count`.
 * Linux gets unnamed pipes, since opening `/dev/stdin` there would block on a FIFO whose writer has finished.
 */
export function makePipes(count: number, platform: Platform, temporary: TemporaryDirectory): Promise<NewPipe[]> {
  const named = !platform.procfs;
  const names = Array.from({ length: count }, () => (named ? join(temporary.subdirectory("pipes"), randomUUID()) : ""));
  const shell = spawn("/bin/sh", ["-c", named ? NAMED : UNNAMED, "nacre-pipes", ...names], {
    stdio: ["pipe", "pipe", "ignore"],
    cwd: "/",
    env: { PATH: toolPath() },
  });
  const pipes: NewPipe[] = [];
  let listing = "";
  shell.stdin?.on("error", () => undefined);
  shell.stdout?.setEncoding("utf8").on("data", (text: string) => {
    listing += text;
    const paths = listing.split("\n").slice(0, -1);
    if (paths.length < count) return;
    for (const path of paths) {
      const fd = tryHost(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
      if (fd !== undefined) pipes.push({ fd, path: named ? path : `/proc/self/fd/${fd}`, named });
    }
    shell.stdin?.end();
  });
  // While the shell holds a pipe, its writer would get no SIGPIPE.
  return new Promise((resolve) => shell.on("error", () => resolve(pipes)).on("close", () => resolve(pipes)));
}
