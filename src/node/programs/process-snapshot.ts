import { setImmediate as nextTurn } from "node:timers/promises";
import type { Platform } from "../../kernel/platform.ts";
import { lastPid, listProcesses, marksOf, outputsOf, type ProcessInfo } from "./process-info.ts";

export const PROCESSES_PER_TURN = 128;
const ANSWERS_PER_TURN = 16;

/** The processes of the host at one time. Their markers and outputs are read on first use. */
export class ProcessSnapshot {
  readonly #all: readonly ProcessInfo[];
  readonly #lastPid: number | undefined;
  readonly #children = new Map<number, ProcessInfo[]>();
  readonly #marks = new Map<number, readonly string[]>();
  readonly #outputs = new Map<number, readonly number[]>();

  constructor(all: readonly ProcessInfo[], last: number | undefined) {
    this.#all = all;
    this.#lastPid = last;
    for (const info of all) cached(this.#children, info.parent, () => []).push(info);
  }

  /** Those whose pids were handed out from `since` on, or all if that cannot be told. */
  startedSince(since: number | undefined): ProcessInfo[] {
    const first = firstPid(since, this.#lastPid);
    return this.#all.filter(({ pid }) => pid >= first);
  }

  childrenOf(pid: number): readonly ProcessInfo[] {
    return this.#children.get(pid) ?? [];
  }

  carriesMark(pid: number, mark: string): boolean {
    return cached(this.#marks, pid, marksOf).includes(mark);
  }

  writesTo(pid: number, pipes: readonly number[]): boolean {
    return pipes.some((inode) => cached(this.#outputs, pid, outputsOf).includes(inode));
  }
}

/** Where the pids have wrapped around, or the last is not known, a low one may be new too. */
function firstPid(since: number | undefined, last: number | undefined): number {
  return since !== undefined && last !== undefined && last >= since ? since : 1;
}

function cached<T>(known: Map<number, T>, pid: number, find: (pid: number) => T): T {
  const value = known.get(pid) ?? find(pid);
  known.set(pid, value);
  return value;
}

interface Request {
  readonly platform: Platform;
  readonly since: number | undefined;
  answer(snapshot: Promise<ProcessSnapshot>): void;
}

/** Requests of all sessions, which share one scan. With a scan each, stopping n programs would read `/proc` n² times. */
let requests: Request[] = [];
let isServing = false;

/** Gives a snapshot that begins after this call. With `since`, a pid handed out moments ago, older ones may be left out. */
export function takeSnapshot(platform: Platform, since: number | undefined): Promise<ProcessSnapshot> {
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
    const snapshot = scan(platform, due);
    await snapshot.catch(() => undefined);
    for (const [index, { answer }] of due.entries()) {
      if (index % ANSWERS_PER_TURN === ANSWERS_PER_TURN - 1) await nextTurn();
      answer(snapshot);
    }
  }
  isServing = false;
}

async function scan(platform: Platform, due: readonly Request[]): Promise<ProcessSnapshot> {
  const all: ProcessInfo[] = [];
  const last = platform.procfs ? lastPid() : undefined;
  const first = Math.min(...due.map(({ since }) => firstPid(since, last)));
  for (const info of listProcesses(platform, first, last)) {
    if (all.push(info) % PROCESSES_PER_TURN === 0) await nextTurn();
  }
  return new ProcessSnapshot(all, last);
}
