import { uptime } from "node:os";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import type { Platform } from "../../kernel/platform.ts";
import type { Signal } from "../../kernel/signals.ts";
import { tryHost } from "../files/errors.ts";
import { isAlive, lastPid, type ProcessInfo } from "./process-info.ts";
import { PROCESSES_PER_TURN, type ProcessSnapshot, takeSnapshot } from "./process-snapshot.ts";

/** Pids cannot wrap around in this time, so until then only those above the leader's are scanned. */
const NO_PID_WRAP_MS = 2000;
/** A descendant may seem this much older than the program, since their start times come from different clocks. */
const START_SLACK_SECS = 60;
/** A process that is stuck in the kernel, or belongs to another user, is given up on. */
const KILL_TIMEOUT_MS = 3000;

export interface TreeMarks {
  /** The value of the marker in the program's environment. */
  readonly mark: string;
  /** The inodes of pipes that nobody but the tree writes to. */
  readonly outlets?: () => readonly number[];
}

/** A program with all that descends from it. */
export interface Descendants {
  /** Once the program has exited: whether anything else is left. */
  survives(): Promise<boolean>;
  signal(signal: Signal): Promise<void>;
  /** Kills them all, and settles when none is left. They get TERM first, if there is time for them to act on it. */
  destroy(graceMs: number): Promise<void>;
}

/** A program that leads a session of its own, with all that descends from it, wherever that has moved. */
export class ProcessTree implements Descendants {
  readonly leader: number;
  readonly #platform: Platform;
  readonly #marks: TreeMarks;
  readonly #startedAt = performance.now();
  #earliestStart: number | undefined;
  #known: ProcessInfo[] = [];

  constructor(leader: number, platform: Platform, marks: TreeMarks) {
    this.leader = leader;
    this.#platform = platform;
    this.#marks = marks;
  }

  /** Whether any descendant is still alive. For most programs the check is very cheap. */
  async survives(): Promise<boolean> {
    const { procfs } = this.#platform;
    if (procfs && this.#known.some((member) => isAlive(member, this.#platform))) return true;
    if (procfs && this.#isRecent && lastPid() === this.leader) return false;
    if (!procfs && this.#known.length === 0 && !send(-this.leader, 0)) return false;
    return (await this.members()).length > 0;
  }

  async members(): Promise<ProcessInfo[]> {
    const since = this.#isRecent ? this.leader : undefined;
    return this.#select(await takeSnapshot(this.#platform, since), since);
  }

  async signal(signal: Signal): Promise<void> {
    // Descendants are looked for first: once their parents have died, they are harder to tell.
    this.#signalAll(await this.members(), signal);
  }

  async destroy(graceMs: number): Promise<void> {
    const start = performance.now();
    if (graceMs > 0) await this.signal("TERM");
    for (let members = await this.members(); members.length > 0; members = await this.members()) {
      const waited = performance.now() - start;
      if (waited > KILL_TIMEOUT_MS) return;
      if (waited >= graceMs) this.#signalAll(members, "KILL");
      await delay(Math.min(2 + waited / 4, 50));
    }
  }

  get #isRecent(): boolean {
    return performance.now() - this.#startedAt < NO_PID_WRAP_MS;
  }

  #signalAll(members: readonly ProcessInfo[], signal: Signal): void {
    send(-this.leader, `SIG${signal}`);
    for (const { pid, group } of members) if (group !== this.leader) send(pid, `SIG${signal}`);
  }

  async #select(snapshot: ProcessSnapshot, since: number | undefined): Promise<ProcessInfo[]> {
    const startTimes = new Map(this.#known.map(({ pid, startTime }) => [pid, startTime]));
    const outlets = this.#marks.outlets?.() ?? [];
    const members = new Set<ProcessInfo>();
    let looks = 0;
    for (const info of snapshot.startedSince(since)) {
      const { pid, parent, session, group, startTime } = info;
      // `setsid` has no session of its own in its first moments.
      const isLeader = pid === this.leader && parent === process.pid;
      const isMember =
        isLeader || session === this.leader || group === this.leader || startTimes.get(pid) === startTime;
      if (isMember || this.#isDaemon(info, snapshot, outlets)) members.add(info);
      if (++looks % PROCESSES_PER_TURN === 0) await nextTurn();
    }
    for (const { pid } of members) for (const child of snapshot.childrenOf(pid)) members.add(child);
    this.#known = [...members];
    return this.#known;
  }

  /** Whether it is an orphan with our marker or our output. One whose parent has the marker too belongs to that parent's tree. */
  #isDaemon({ pid, parent, startTime }: ProcessInfo, snapshot: ProcessSnapshot, outlets: readonly number[]): boolean {
    const { mark } = this.#marks;
    if (!this.#platform.procfs || parent === process.pid || pid === process.pid) return false;
    // In the hundredths of a second that `/proc` counts.
    this.#earliestStart ??= (uptime() - START_SLACK_SECS) * 100 - (performance.now() - this.#startedAt) / 10;
    if (Number(startTime) < this.#earliestStart) return false;
    return (snapshot.carriesMark(pid, mark) && !snapshot.carriesMark(parent, mark)) || snapshot.writesTo(pid, outlets);
  }
}

export function send(pid: number, signal: string | 0): boolean {
  return tryHost(() => process.kill(pid, signal)) ?? false;
}
