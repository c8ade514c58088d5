import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { startHelper, stopHelper } from "../os/helper.ts";
import { MARKER } from "./process-info.ts";

/** Most programs end sooner than this, so the watchdog is told only of the others. It finds the rest by their marker. */
const SHORT_LIFE_MS = 25;

// Its input ends when this process dies, however it dies.
const SCRIPT = `groups=' '
while read -r verb pid; do
  case $verb in
    add) groups="$groups$pid " ;;
    drop) groups="\${groups%% $pid *} \${groups#* $pid }" ;;
  esac
done
for pid in $groups; do kill -s KILL -- "-$pid"; done
for pass in 1 2 3; do
  for file in $(grep -ls "${MARKER}=$1" /proc/[0-9]*/environ); do
    file=\${file#/proc/}
    kill -s KILL "\${file%/*}"
  done
done`;

/** One `sh` that kills a session's programs if this process dies. */
export class Watchdog {
  /** What the marker of each of the session's programs begins with. */
  readonly mark = randomUUID().slice(0, 13);
  readonly #groups = new Set<number>();
  readonly #delayed = new Map<number, NodeJS.Timeout>();
  readonly #findsMarks: boolean;
  #shell: ChildProcess | undefined;

  constructor(findsMarks: boolean) {
    this.#findsMarks = findsMarks;
  }

  /** Starts it unless it is running. A script may have killed it. */
  start(): void {
    if (this.#shell?.exitCode === null && this.#shell.signalCode === null) return;
    this.#shell = startHelper("/bin/sh", ["-c", SCRIPT, "nacre-watchdog", this.mark]);
    for (const group of this.#groups) this.#tell(`add ${group}`);
  }

  watch(group: number): void {
    const add = (): void => {
      this.#delayed.delete(group);
      this.#groups.add(group);
      this.#tell(`add ${group}`);
    };
    if (this.#findsMarks) this.#delayed.set(group, setTimeout(add, SHORT_LIFE_MS));
    else add();
  }

  forget(group: number): void {
    clearTimeout(this.#delayed.get(group));
    this.#delayed.delete(group);
    if (this.#groups.delete(group)) this.#tell(`drop ${group}`);
  }

  async stop(): Promise<void> {
    const shell = this.#shell;
    this.#shell = undefined;
    if (shell) await stopHelper(shell);
  }

  #tell(line: string): void {
    this.#shell?.stdin?.write(`${line}\n`);
  }
}
