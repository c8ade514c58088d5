import { type ChildProcess, execFile } from "node:child_process";
import { promisify } from "node:util";
import { within } from "../../../base/timers.ts";
import { windowsDirectory } from "../../os/platform.ts";
import { type Descendants, send } from "../tree.ts";

/** Each helper program, and the leader's exit, get this long. */
const PATIENCE_MS = 4000;
/** The clock of process times is coarse. */
const CLOCK_SLACK_MS = 50;
const LISTING = `Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object {
  '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds() }`;

export interface ListedProcess {
  readonly pid: number;
  /** Windows keeps this after the parent has gone, and its pid may since have been given to another. */
  readonly parent: number;
  readonly startedAt: number;
}

/** A program on Windows, with all that descends from it. There are no signals, so every one ends it. */
export class WindowsTree implements Descendants {
  readonly #leader: ChildProcess;
  readonly #startedAt: number;
  readonly #exited: Promise<unknown>;
  readonly #warn: (message: string) => void;
  #exitedAt = Infinity;
  #ending: Promise<void> | undefined;

  /** `startedAt` is taken just before the program is started. `warn` hears of what could not be ended. */
  constructor(leader: ChildProcess, startedAt: number, warn: (message: string) => void) {
    this.#leader = leader;
    this.#startedAt = startedAt;
    this.#warn = warn;
    this.#exited = new Promise((resolve) => leader.once("exit", resolve)).then(() => (this.#exitedAt = Date.now()));
  }

  /** A listing takes a second, which is too long after every program. One that keeps the output open is noticed by that. */
  async survives(): Promise<boolean> {
    await this.#ending;
    return false;
  }

  signal(): Promise<void> {
    return this.destroy();
  }

  destroy(): Promise<void> {
    this.#ending ??= this.#end();
    return this.#ending;
  }

  async #end(): Promise<void> {
    const { pid = 0 } = this.#leader;
    // Node holds a handle on a child until it has seen it exit, so until then the pid can name no other process.
    const isEnded =
      this.#exitedAt === Infinity &&
      (await runSystemProgram("taskkill.exe", "/pid", `${pid}`, "/t", "/f")) !== undefined;
    if (isEnded && (await within(PATIENCE_MS, this.#exited))) return;
    this.#leader.kill("SIGKILL");
    if (!(await within(PATIENCE_MS, this.#exited)))
      return this.#warn(`process ${pid} could not be ended, and still runs`);
    const listing = await runSystemProgram(
      "WindowsPowerShell\\v1.0\\powershell.exe",
      "-NoProfile",
      "-NonInteractive",
      "-Command",
      LISTING,
    );
    const listed = parseListing(listing ?? "");
    if (listed.length === 0) return this.#warn(`process ${pid} has ended, but what it started may still run`);
    for (const member of descendantsOf({ pid, startedAt: this.#startedAt, exitedAt: this.#exitedAt }, listed)) {
      if (!send(member, "SIGKILL") && send(member, 0))
        this.#warn(`process ${member} could not be ended, and still runs`);
    }
  }
}

export function parseListing(text: string): ListedProcess[] {
  return [...text.matchAll(/^(\d+) (\d+) (\d+)\r?$/gm)].map(([, pid, parent, startedAt]) => ({
    pid: Number(pid),
    parent: Number(parent),
    startedAt: Number(startedAt),
  }));
}

/** A process is a child only if it started while its parent lived. Any other is the child of an earlier or later holder of the pid. */
export function descendantsOf(
  root: { pid: number; startedAt: number; exitedAt: number },
  listed: readonly ListedProcess[],
): number[] {
  const lives = new Map([[root.pid, { from: root.startedAt - CLOCK_SLACK_MS, to: root.exitedAt }]]);
  for (const [pid, { from, to }] of lives) {
    for (const { pid: child, parent, startedAt } of listed) {
      if (parent === pid && startedAt >= from && startedAt <= to && !lives.has(child))
        lives.set(child, { from: startedAt, to: Infinity });
    }
  }
  return [...lives.keys()].slice(1);
}

/** Gives its output, or undefined if it failed. */
function runSystemProgram(name: string, ...args: string[]): Promise<string | undefined> {
  const options = { timeout: PATIENCE_MS, windowsHide: true, maxBuffer: Infinity };
  return promisify(execFile)(`${windowsDirectory()}\\System32\\${name}`, args, options).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}
