import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { type Signal, signalNumber } from "../../kernel/signals.ts";
import { tryHost } from "../errors.ts";
import { SCRATCH } from "../file.ts";
import { toolPath } from "../helper.ts";
import type { Platform } from "../platform.ts";

/** The variable by which a descendant is known after it has left its session and lost its parent. */
export const MARKER = "NACRE_RUN";

/** Trying this many pids costs less than listing them all. */
const FEW_PIDS = 12;

/** A process of the host that has not ended. */
export interface Resident {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
  /** Tells it from an earlier process with the same pid. */
  readonly birth: string;
}

/** Lists the processes of the host. With `since`, a pid handed out moments ago, older ones may be left out. */
export function* residents(platform: Platform, since?: number): Generator<Resident> {
  if (!platform.procfs) return yield* askPs();
  const last = since === undefined ? undefined : lastPid();
  const narrow = since !== undefined && last !== undefined && last >= since;
  const pids =
    narrow && last - since < FEW_PIDS
      ? Array.from({ length: last - since + 1 }, (_, offset) => since + offset).filter((pid) =>
          existsSync(`/proc/${pid}`),
        )
      : (tryHost(() => readdirSync("/proc")) ?? []).map(Number);
  for (const pid of pids) {
    const resident = pid >= (narrow ? since : 1) ? describe(pid) : undefined;
    if (resident) yield resident;
  }
}

/** Whether Linux has handed out no pid after this one. */
export function isLatest(pid: number): boolean {
  return lastPid() === pid;
}

export function isStillThere(resident: Resident, platform: Platform): boolean {
  if (platform.procfs) return describe(resident.pid)?.birth === resident.birth;
  return tryHost(() => process.kill(resident.pid, 0)) ?? false;
}

export function carriesMark(pid: number, mark: string): boolean {
  return tryHost(() => readFileSync(`/proc/${pid}/environ`, "latin1").includes(`${MARKER}=${mark}\0`)) ?? false;
}

/** Whether the process has a handler for the signal. Only Linux tells. */
export function catches(pid: number, signal: Signal): boolean {
  const mask = /^SigCgt:\s*(\w+)/m.exec(readSmall(`/proc/${pid}/status`) ?? "")?.[1] ?? "0";
  return ((BigInt(`0x${mask}`) >> BigInt(signalNumber(signal) - 1)) & 1n) === 1n;
}

export function writesTo(pid: number, pipes: readonly number[]): boolean {
  const targets = pipes.length === 0 ? [] : [1, 2].map((fd) => tryHost(() => readlinkSync(`/proc/${pid}/fd/${fd}`)));
  return pipes.some((inode) => targets.includes(`pipe:[${inode}]`));
}

function lastPid(): number | undefined {
  return Number(readSmall("/proc/loadavg")?.split(" ")[4]) || undefined;
}

function describe(pid: number): Resident | undefined {
  const line = readSmall(`/proc/${pid}/stat`);
  const fields = line?.slice(line.lastIndexOf(")") + 2).split(" ");
  // A process whose first thread has ended shows as a zombie, while the others may still hold its ports.
  if (!fields || (/[ZX]/.test(fields[0]) && Number(fields[17]) <= 1)) return undefined;
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), session: Number(fields[3]), birth: fields[19] };
}

function readSmall(path: string): string | undefined {
  const fd = tryHost(() => openSync(path, "r"));
  if (fd === undefined) return undefined;
  const length = tryHost(() => readSync(fd, SCRATCH));
  closeSync(fd);
  return length ? SCRATCH.toString("latin1", 0, length) : undefined;
}

function* askPs(): Generator<Resident> {
  const columns = ["pid", "ppid", "pgid", "stat", "lstart"].flatMap((name) => ["-o", `${name}=`]);
  const { stdout } = spawnSync("ps", ["-A", ...columns], { encoding: "latin1", env: { PATH: toolPath() } });
  for (const line of (stdout ?? "").split("\n")) {
    const [pid, parent, group, state, ...birth] = line.trim().split(/\s+/);
    if (state === undefined || state.startsWith("Z")) continue;
    yield { pid: Number(pid), parent: Number(parent), group: Number(group), session: 0, birth: birth.join(" ") };
  }
}
