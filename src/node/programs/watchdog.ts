import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { dismiss, startHelper } from "../os/helper.ts";
import { MARKER } from "./residents.ts";

/** The descriptors at which the watchdog holds fresh pipes: all that every `sh` can name. */
const PIPE_FDS = [3, 4, 5, 6, 7, 8, 9];

/** Most programs end sooner than this, and are not worth waking the watchdog for. Until then, their mark covers them. */
const SHORT_LIFE_MS = 25;

// Its input ends when this process dies, however it dies. A here-document is a pipe that costs no fork.
const SCRIPT = `trap '' PIPE
groups=' '
while read -r verb pid; do
  case $verb in
    add) groups="$groups$pid " ;;
    drop) groups="\${groups%% $pid *} \${groups#* $pid }" ;;
    taken) exec ${PIPE_FDS.map((fd) => `${fd}<&-`).join(" ")} ;;
    pipes) exec ${PIPE_FDS.map((fd) => `${fd}<<E`).join(" ")}
${PIPE_FDS.map(() => "\nE\n").join("")}      echo ;;
  esac
done
for pid in $groups; do kill -s KILL -- "-$pid"; done
for pass in 1 2 3; do
  for file in $(grep -ls "${MARKER}=$1" /proc/[0-9]*/environ); do
    file=\${file#/proc/}
    kill -s KILL "\${file%/*}"
  done
done`;

/** One `sh` that kills a session's programs if this process dies. It also makes pipes, which Node cannot. */
export class Watchdog {
  /** What the marker of each of the session's programs begins with. */
  readonly mark = randomUUID().slice(0, 13);
  readonly #groups = new Set<number>();
  readonly #untold = new Map<number, NodeJS.Timeout>();
  readonly #findsMarks: boolean;
  #shell: ChildProcess | undefined;

  constructor(findsMarks: boolean) {
    this.#findsMarks = findsMarks;
  }

  watch(group: number): void {
    const add = (): void => {
      this.#untold.delete(group);
      this.#tell(`add ${group}`);
      this.#groups.add(group);
    };
    if (this.#findsMarks && this.#shell) this.#untold.set(group, setTimeout(add, SHORT_LIFE_MS));
    else add();
  }

  forget(group: number): void {
    clearTimeout(this.#untold.get(group));
    this.#untold.delete(group);
    if (this.#groups.delete(group)) this.#shell?.stdin?.write(`drop ${group}\n`);
  }

  /** Paths under `/proc` that may open as new pipes, each holding one byte, until `releasePipes`. None if it has died. */
  makePipes(): Promise<string[]> {
    const { stdout, pid } = this.#tell("pipes");
    return new Promise((resolve) => {
      const answer = (reply: unknown): void => {
        (stdout as Socket | null)?.off("data", answer).off("close", answer).unref();
        resolve(Buffer.isBuffer(reply) ? PIPE_FDS.map((fd) => `/proc/${pid}/fd/${fd}`) : []);
      };
      if (pid === undefined || !stdout?.readable) resolve([]);
      else (stdout as Socket).on("data", answer).on("close", answer).ref();
    });
  }

  /** While it holds a pipe, the writer gets no SIGPIPE. */
  releasePipes(): void {
    this.#shell?.stdin?.write("taken\n");
  }

  /** It starts again when it is next needed. */
  async stop(): Promise<void> {
    const shell = this.#shell;
    this.#shell = undefined;
    if (shell) await dismiss(shell);
  }

  #tell(line: string): ChildProcess {
    if (!this.#shell?.stdin?.writable) {
      this.#shell = startHelper("/bin/sh", ["-c", SCRIPT, "nacre-watchdog", this.mark], "pipe");
      for (const group of this.#groups) this.#shell.stdin?.write(`add ${group}\n`);
    }
    this.#shell.stdin?.write(`${line}\n`);
    return this.#shell;
  }
}
