import { spawnSync } from "node:child_process";
import { uptime } from "node:os";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import type { Platform } from "../../kernel/platform.ts";
import { isFatal, type Signal } from "../../kernel/signals.ts";
import { tryHost } from "../files/errors.ts";
import { type Census, RESIDENTS_PER_TURN, takeCensus } from "./census.ts";
import { isStillThere, lastPid, type Resident } from "./residents.ts";

/** For this long the pids cannot have come full circle, so only those after the leader's need a look. */
const YOUNG_MS = 2000;
/** A member may seem this much older than its leader: the two clocks differ. */
const BIRTH_SLACK_SECS = 60;
/** A process that is stuck in the kernel, or belongs to another user, is given up on. */
const KILL_PATIENCE_MS = 3000;

export interface Kinship {
  /** The value of the marker in the program's environment. */
  readonly mark: string;
  /** The inodes of pipes that nobody but the tree writes to. */
  readonly outlets?: () => readonly number[];
}

/** A program that leads a session of its own, with all that descends from it, wherever that has moved. */
export class ProcessTree {
  readonly leader: number;
  readonly #platform: Platform;
  readonly #kinship: Kinship;
  readonly #bornAt = performance.now();
  #earliestBirth: number | undefined;
  #known: Resident[] = [];

  constructor(leader: number, platform: Platform, kinship: Kinship) {
    this.leader = leader;
    this.#platform = platform;
    this.#kinship = kinship;
  }

  /** Once the leader has exited: whether anything else is left. It costs next to nothing for most programs. */
  async survives(): Promise<boolean> {
    const { procfs, posix } = this.#platform;
    if (procfs && this.#known.some((member) => isStillThere(member, this.#platform))) return true;
    if (procfs ? this.#young && lastPid() === this.leader : !posix) return false;
    if (!procfs && this.#known.length === 0 && !send(-this.leader, 0)) return false;
    return (await this.members()).length > 0;
  }

  async members(): Promise<Resident[]> {
    if (!this.#platform.posix) return [];
    const since = this.#young ? this.leader : undefined;
    return this.#select(await takeCensus(this.#platform, since), since);
  }

  /** Signals every member. `spareLeader` is for a leader that only waits for the real program, and would not pass it on. */
  async signal(signal: Signal, spareLeader = false): Promise<void> {
    // Descendants are looked for first: once their parents have died, they are harder to tell.
    const members = await this.members();
    const inner = members.filter(({ pid, parent }) => pid !== this.leader && parent !== this.leader);
    if (!spareLeader) this.#signalAll(members, signal);
    else if (inner.length === 0 && isFatal(signal)) this.#signalAll(members, "KILL");
    else for (const { pid } of inner) send(pid, `SIG${signal}`);
  }

  /** Kills every member, and settles when none is left. They get TERM first, if there is time for them to act on it. */
  async destroy(graceMs: number, spareLeader: boolean): Promise<void> {
    const start = performance.now();
    if (graceMs > 0 || !this.#platform.posix) await this.signal("TERM", spareLeader);
    for (let members = await this.members(); this.#hasAny(members); members = await this.members()) {
      const waited = performance.now() - start;
      if (waited > KILL_PATIENCE_MS) return;
      if (waited >= graceMs && members.length > 0) this.#signalAll(members, "KILL");
      await delay(Math.min(2 + waited / 4, 50));
    }
  }

  /** Windows lists no members, but the leader's end shows that its killer has done its work. */
  #hasAny(members: readonly Resident[]): boolean {
    return this.#platform.posix ? members.length > 0 : send(this.leader, 0);
  }

  get #young(): boolean {
    return performance.now() - this.#bornAt < YOUNG_MS;
  }

  #signalAll(members: readonly Resident[], signal: Signal): void {
    const killer = this.#platform.treeKiller(this.leader);
    if (killer) {
      if (spawnSync(killer.file, killer.args, { stdio: "ignore", windowsHide: true }).error)
        send(this.leader, "SIGKILL");
      return;
    }
    send(-this.leader, `SIG${signal}`);
    for (const { pid, group } of members) if (group !== this.leader) send(pid, `SIG${signal}`);
  }

  async #select(census: Census, since: number | undefined): Promise<Resident[]> {
    const births = new Map(this.#known.map(({ pid, birth }) => [pid, birth]));
    const outlets = this.#kinship.outlets?.() ?? [];
    const members = new Set<Resident>();
    let looks = 0;
    for (const resident of census.residentsSince(since)) {
      const { pid, session, group, birth } = resident;
      const isKin = session === this.leader || group === this.leader || births.get(pid) === birth;
      if (isKin || this.#isStray(resident, census, outlets)) members.add(resident);
      if (++looks % RESIDENTS_PER_TURN === 0) await nextTurn();
    }
    for (const { pid } of members) for (const child of census.childrenOf(pid)) members.add(child);
    this.#known = [...members];
    return this.#known;
  }

  /** Whether it is a daemon of ours. The programs of one run share a mark, so one that has its parent is not. */
  #isStray({ pid, parent, birth }: Resident, census: Census, outlets: readonly number[]): boolean {
    const { mark } = this.#kinship;
    if (!this.#platform.procfs || parent === process.pid || pid === process.pid) return false;
    // In the hundredths of a second that `/proc` counts.
    this.#earliestBirth ??= (uptime() - BIRTH_SLACK_SECS) * 100 - (performance.now() - this.#bornAt) / 10;
    if (Number(birth) < this.#earliestBirth) return false;
    return (census.carriesMark(pid, mark) && !census.carriesMark(parent, mark)) || census.writesTo(pid, outlets);
  }
}

export function send(pid: number, signal: string | 0): boolean {
  return tryHost(() => process.kill(pid, signal)) ?? false;
}
