import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Signal } from "../../kernel/signals.ts";
import { tryHost } from "../files/errors.ts";
import { MARKER, readSmall } from "../programs/process-info.ts";
import type { Descendants, TreeMarks } from "../programs/tree.ts";

/** A process that is stuck in the kernel is given up on. */
const KILL_TIMEOUT_MS = 3000;

/** A process in the jail, with the numbers that it has there. */
export interface JailedProcess {
  readonly pid: number;
  /** 1 for an orphan. */
  readonly parent: number;
  readonly group: number;
  readonly name: string;
  readonly isStopped: boolean;
  /** Its directory of `/proc`, as this process can open it. */
  readonly directory: string;
}

/** Looks at the processes of a jail from outside. */
export class JailProcesses {
  readonly #proc: string;
  /** Present where the jail shows the host's `/proc`, in which its own processes must be told from the others. */
  readonly #namespace: string | undefined;

  constructor(initPid: number, mountsProc: boolean) {
    this.#proc = mountsProc ? `/proc/${initPid}/root/proc` : "/proc";
    this.#namespace = mountsProc ? undefined : (link(`/proc/${initPid}/ns/pid`) ?? "");
  }

  /** Leaves out the first process, the zombies, and those that it `skips`. */
  list(skips: (pid: number) => boolean): JailedProcess[] {
    const statuses = new Map<string, string>();
    for (const entry of tryHost(() => readdirSync(this.#proc)) ?? []) {
      if (!(Number(entry) > 1) || (this.#namespace === undefined && skips(Number(entry)))) continue;
      if (this.#namespace !== undefined && link(`/proc/${entry}/ns/pid`) !== this.#namespace) continue;
      const status = readSmall(`${this.#proc}/${entry}/status`) ?? "";
      if (status !== "" && !(/^State:\s+[ZX]/m.test(status) && /^Threads:\s+1$/m.test(status)))
        statuses.set(entry, status);
    }
    return [...statuses]
      .map(([entry, status]) => {
        const seen = lastField(status, "PPid");
        const parent = this.#namespace === undefined ? seen : lastField(statuses.get(seen) ?? "", "NSpid");
        return {
          pid: Number(lastField(status, "NSpid")),
          parent: Number(parent),
          group: Number(lastField(status, "NSpgid")),
          name: lastField(status, "Name"),
          isStopped: lastField(status, "State").startsWith("T"),
          directory: `${this.#proc}/${entry}`,
        };
      })
      .filter(({ pid }) => pid > 1 && !skips(pid));
  }
}

export function marksOfJailed({ directory }: JailedProcess): string[] {
  const variables = read(`${directory}/environ`).split("\0");
  return variables.filter((text) => text.startsWith(`${MARKER}=`)).map((text) => text.slice(MARKER.length + 1));
}

export function holdsSocket({ directory }: JailedProcess, inode: number): boolean {
  const fds = tryHost(() => readdirSync(`${directory}/fd`)) ?? [];
  return fds.some((fd) => link(`${directory}/fd/${fd}`) === `socket:[${inode}]`);
}

/** What a tree needs of its jail. */
export interface JailControl {
  list(): JailedProcess[];
  /** Leaves out the jail's own processes: the waiters, their idle children, and the helper that passes sockets. */
  listPrograms(): JailedProcess[];
  /** A waiter's program has ended. If it `isClean`, it has left nothing in the group, and another may use that. */
  release(waiter: number, isClean: boolean): void;
  /** Signals are sent from inside, where a wrong number can hit nothing of the host. */
  kill(signal: Signal, pids: readonly number[]): void;
  /** Whether the process is one that waits for a program. */
  isWaiter(pid: number): boolean;
}

/** A program in the jail and all that descends from it. Its leader is the subshell that waits for it. */
export class JailTree implements Descendants {
  readonly #jail: JailControl;
  readonly #leader: number;
  readonly #marks: TreeMarks;
  #known = new Set<number>();
  #wasSignalled = false;
  #isReleased = false;
  /** Its group may be another program's by now. */
  #isGone = false;

  constructor(jail: JailControl, leader: number, marks: TreeMarks) {
    this.#jail = jail;
    this.#leader = leader;
    this.#marks = marks;
  }

  async survives(): Promise<boolean> {
    const programs = this.#jail.listPrograms();
    const survives = programs.length > 0 && this.#members(programs).length > 0;
    this.#release(!survives && !this.#wasSignalled);
    this.#isGone ||= !survives;
    return survives;
  }

  async signal(signal: Signal): Promise<void> {
    if (this.#isGone) return;
    this.#wasSignalled = true;
    const programs = this.#members().filter((pid) => pid !== this.#leader);
    if (programs.length > 0) this.#jail.kill(signal, programs);
  }

  async destroy(graceMs: number): Promise<void> {
    if (this.#isGone) return;
    const start = performance.now();
    this.#release(false);
    if (graceMs > 0) await this.signal("TERM");
    for (let members = this.#members(); members.length > 0; members = this.#members()) {
      const waited = performance.now() - start;
      if (waited > KILL_TIMEOUT_MS) return;
      if (waited >= graceMs) this.#jail.kill("KILL", [-this.#leader, ...members]);
      await delay(Math.min(2 + waited / 4, 50));
    }
  }

  #release(isClean: boolean): void {
    if (!this.#isReleased) this.#jail.release(this.#leader, isClean);
    this.#isReleased = true;
  }

  #members(all = this.#jail.list()): number[] {
    const members = new Set<number>();
    for (const jailed of all) {
      if (jailed.group === this.#leader || this.#known.has(jailed.pid) || this.#isDaemon(jailed))
        members.add(jailed.pid);
    }
    for (const pid of members) for (const other of all) if (other.parent === pid) members.add(other.pid);
    this.#known = members;
    return [...members];
  }

  /** Whether it is an orphan with our marker or our output. */
  #isDaemon(jailed: JailedProcess): boolean {
    if (jailed.parent !== 1 || this.#jail.isWaiter(jailed.group)) return false;
    if (marksOfJailed(jailed).includes(this.#marks.mark)) return true;
    const outlets = (this.#marks.outlets?.() ?? []).map((inode) => `pipe:[${inode}]`);
    return outlets.length > 0 && [1, 2].some((fd) => outlets.includes(link(`${jailed.directory}/fd/${fd}`) ?? ""));
  }
}

/** Of the numbers that a process has in nested namespaces, the last is the jail's. */
function lastField(status: string, name: string): string {
  const start = name === "Name" ? 0 : status.indexOf(`\n${name}:`) + 1;
  const end = status.indexOf("\n", start);
  return status.slice(status.lastIndexOf("\t", end) + 1, end);
}

function read(path: string): string {
  return tryHost(() => readFileSync(path, "latin1")) ?? "";
}

function link(path: string): string | undefined {
  return tryHost(() => readlinkSync(path));
}
