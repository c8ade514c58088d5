import type { Maybe } from "../base/maybe.ts";
import type { HostProcesses, PidProxy } from "./host-processes.ts";
import type { Process } from "./process.ts";

/** Above every pid that Linux or macOS hands out, so that one of ours never names a process of the host. */
const FIRST_PID = 5_000_000;
/** The pid of a workspace's shared shell, which keeps one from call to call. */
export const SHARED_SHELL_PID = FIRST_PID - 1;
/** How many host pids are remembered, so that `wait` knows them after their processes have ended. */
const REMEMBERED_PIDS = 32_768;

/**
 * The live processes of a session, by pid. Where scripts see the host's processes, each pid that a script is shown is
 * the host's: a program's own, or that of a proxy, which is started for a shell when its pid is first asked for.
 */
export class ProcessTable {
  /** Present only where scripts may reach the host's processes. */
  readonly host: HostProcesses | undefined;
  /** The pid of the process that `SHARED_SHELL_PID` stands for in the current call. */
  sharedShell: number | undefined;
  /** Oldest first. A Map that lives long keeps its outgrown tables, and so ended processes, until a full collection. */
  readonly #processes: Process[] = [];
  readonly #shownPids = new Map<number, number>();
  readonly #ownPids = new Map<number, number>();
  readonly #proxies = new Map<number, PidProxy>();
  nextPid = FIRST_PID;

  constructor(host?: HostProcesses) {
    this.host = host;
  }

  add(process: Process): number {
    this.#processes.push(process);
    return this.nextPid++;
  }

  remove(process: Process): void {
    const index = this.#processes.lastIndexOf(process);
    if (index >= 0) this.#processes.splice(index, 1);
    if (this.host) void this.endProxy(process.pid);
  }

  /** Takes a pid of ours, or one that a script was shown. */
  find(pid: number): Process | undefined {
    const own = this.ownPid(pid);
    const wanted = own === SHARED_SHELL_PID ? this.sharedShell : own;
    return this.#processes.find((process) => process.pid === wanted);
  }

  all(): Process[] {
    return [...this.#processes];
  }

  /** The process and its live descendants, which stand for its process group. */
  groupOf(leader: Process): Process[] {
    return this.#processes.filter((process) => {
      // Leave out a process whose parent forwards signals to it, or it would get each signal twice.
      if (process.parent?.forwardSignal) return false;
      let ancestor: Process | undefined = process;
      while (ancestor && ancestor !== leader) ancestor = ancestor.parent;
      return ancestor !== undefined;
    });
  }

  /** The pid that scripts know a process by. It never changes. `program` is one that has replaced the process. */
  shownPid(pid: number, program?: Process): number {
    if (!this.host) return pid;
    const own = this.#lasting(pid);
    const known = this.#shownPids.get(own);
    if (known !== undefined) return known;
    const process = this.find(own);
    const shown = (program ?? process)?.hostPid ?? (process && this.#startProxy(own, process)) ?? own;
    this.#shownPids.set(own, shown);
    this.#ownPids.set(shown, own);
    if (this.#shownPids.size > REMEMBERED_PIDS) this.#forgetOldest();
    return shown;
  }

  /** The reverse of `shownPid`. Any other number stays as it is. */
  ownPid(shown: number): number {
    return this.#ownPids.get(shown) ?? shown;
  }

  hasProxy(shown: number): boolean {
    return this.#proxies.has(this.ownPid(shown));
  }

  /** Settles once the signals that programs have sent to the shells above `process` have arrived. */
  async flushSignals(process: Process): Promise<void> {
    for (let shell = process.parent; shell && this.#proxies.size > 0; shell = shell.parent) {
      if (!shell.ended) await this.#proxies.get(this.#lasting(shell.pid))?.flush();
    }
  }

  /** Ends the proxy of a process that has ended, if it has one. Settles once the host no longer lists it. */
  endProxy(pid: number): Maybe<void> {
    return this.#proxies
      .get(pid)
      ?.end()
      .then(() => void this.#proxies.delete(pid));
  }

  #lasting(pid: number): number {
    return pid === this.sharedShell ? SHARED_SHELL_PID : pid;
  }

  #startProxy(pid: number, { cwd }: Process): number | undefined {
    const proxy = this.host?.startProxy(cwd, (signal) => {
      this.find(pid)?.kill(signal);
      // KILL has ended the proxy too, so the next call needs a new one.
      if (pid === SHARED_SHELL_PID && signal === "KILL") this.#shownPids.delete(pid);
    });
    if (proxy) this.#proxies.set(pid, proxy);
    return proxy?.pid;
  }

  #forgetOldest(): void {
    for (const [own, shown] of this.#shownPids) {
      if (own === SHARED_SHELL_PID || this.find(own)) continue;
      this.#shownPids.delete(own);
      if (this.#ownPids.get(shown) === own) this.#ownPids.delete(shown);
      return;
    }
  }
}
