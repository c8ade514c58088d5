import type { ChildProcess } from "node:child_process";
import type { Bytes } from "../../base/bytes.ts";
import { singleQuote } from "../../base/quoting.ts";
import { startHelper, stopHelper } from "../os/helper.ts";
import { ASIDE_SUFFIX } from "./set-aside.ts";

// Its input ends when this process dies, and the last line counts. The jail takes a moment to die, so it looks again.
// Where a link has appeared on the way to a path, it is the link that is renamed.
const SCRIPT = `newline='
'
while IFS= read -r line; do last=$line; done
for pause in 0 0.05 0.2; do
  eval "set -- $last"
  [ $# = 0 ] && exit
  sleep $pause
  while [ $# -gt 1 ]; do
    found=; [ -e "$2" ] && found=$2
    at=$2
    while [ \${#at} -gt \${#1} ]; do [ -L "$at" ] && found=$at; at=\${at%/*}; done
    [ -n "$found" ] && chmod u+w "\${found%/*}" && mv -- "$found" "$found${ASIDE_SUFFIX}-$$-$pause"
    shift 2
  done
done`;

/** A guarded path that does not exist, and the writable directory that it lies in. */
export interface MissingPath {
  readonly root: Bytes;
  readonly path: Bytes;
}

/** One `sh` that sets aside the guarded files which have appeared, if this process dies before it can. */
export class GuardWatchdog {
  #shell: ChildProcess | undefined;
  #told = "";

  /** Replaces the list. */
  watch(paths: readonly MissingPath[]): void {
    const words = paths.flatMap(({ root, path }) => [singleQuote(root), singleQuote(path)]);
    const line = words.join(" ").replaceAll("\n", () => `'"$newline"'`);
    if (line === this.#told) return;
    this.#told = line;
    this.#shell ??= startHelper("/bin/sh", ["-c", SCRIPT, "nacre-guard"]);
    this.#shell.stdin?.write(`${line}\n`, "latin1");
  }

  async stop(): Promise<void> {
    if (this.#shell) await stopHelper(this.#shell);
  }
}
