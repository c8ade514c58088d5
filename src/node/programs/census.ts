import { setImmediate as nextTurn } from "node:timers/promises";
import type { Platform } from "../../kernel/platform.ts";
import { lastPid, marksOf, outputsOf, type Resident, residents } from "./residents.ts";

export const RESIDENTS_PER_TURN = 128;
const ANSWERS_PER_TURN = 16;

/** The processes of the host at one time. What else is asked about one of them is read once. */
export class Census {
  readonly #all: readonly Resident[];
  readonly #lastPid: number | undefined;
  readonly #children = new Map<number, Resident[]>();
  readonly #marks = new Map<number, readonly string[]>();
  readonly #outputs = new Map<number, readonly number[]>();

  constructor(all: readonly Resident[], last: number | undefined) {
    this.#all = all;
    this.#lastPid = last;
    for (const resident of all) recall(this.#children, resident.parent, () => []).push(resident);
  }

  /** The same, whoever else shares the census. */
  residentsSince(since: number | undefined): Resident[] {
    const first = firstPid(since, this.#lastPid);
    return this.#all.filter(({ pid }) => pid >= first);
  }

  childrenOf(pid: number): readonly Resident[] {
    return this.#children.get(pid) ?? [];
  }

  carriesMark(pid: number, mark: string): boolean {
    return recall(this.#marks, pid, marksOf).includes(mark);
  }

  writesTo(pid: number, pipes: readonly number[]): boolean {
    return pipes.some((inode) => recall(this.#outputs, pid, outputsOf).includes(inode));
  }
}

/** Where the pids have wrapped around, or the last is not known, a low one may be new too. */
function firstPid(since: number | undefined, last: number | undefined): number {
  return since !== undefined && last !== undefined && last >= since ? since : 1;
}

function recall<T>(known: Map<number, T>, pid: number, find: (pid: number) => T): T {
  const value = known.get(pid) ?? find(pid);
  known.set(pid, value);
  return value;
}

interface Request {
  readonly platform: Platform;
  readonly since: number | undefined;
  answer(census: Promise<Census>): void;
}

/** Those who wait, in all sessions. If each counted alone, stopping many programs would take the square of their number. */
let requests: Request[] = [];
let isServing = false;

/** Gives a census that begins after this call. With `since`, a pid handed out moments ago, older ones may be left out. */
export function takeCensus(platform: Platform, since: number | undefined): Promise<Census> {
  return new Promise((answer) => {
    requests.push({ platform, since, answer });
    if (!isServing) void serve();
  });
}

async function serve(): Promise<void> {
  isServing = true;
  while (requests.length > 0) {
    await nextTurn();
    const [{ platform }] = requests;
    const isDue = (request: Request): boolean => request.platform.procfs === platform.procfs;
    const due = requests.filter(isDue);
    requests = requests.filter((request) => !isDue(request));
    const census = count(platform, due);
    await census.catch(() => undefined);
    for (const [index, { answer }] of due.entries()) {
      if (index % ANSWERS_PER_TURN === ANSWERS_PER_TURN - 1) await nextTurn();
      answer(census);
    }
  }
  isServing = false;
}

async function count(platform: Platform, due: readonly Request[]): Promise<Census> {
  const all: Resident[] = [];
  const last = platform.procfs ? lastPid() : undefined;
  const first = Math.min(...due.map(({ since }) => firstPid(since, last)));
  for (const resident of residents(platform, first, last)) {
    if (all.push(resident) % RESIDENTS_PER_TURN === 0) await nextTurn();
  }
  return new Census(all, last);
}
