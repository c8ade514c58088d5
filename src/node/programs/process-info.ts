import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import type { Platform } from "../../kernel/platform.ts";
import { type Signal, signalNumber } from "../../kernel/signals.ts";
import { tryHost } from "../files/errors.ts";
import { SCRATCH } from "../files/file.ts";
import { toolPath } from "../os/helper.ts";

/** The variable by which a descendant is known after it has left its session and lost its parent. */
export const MARKER = "NACRE_RUN";

/** Trying this many pids costs less than listing them all. */
const FEW_PIDS = 12;

/** A process of the host that has not ended. */
export interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
  /** Distinguishes it from an earlier process with the same pid. */
  readonly startTime: string;
}

/** Lists the processes of the host. Those below the pid `first` may be left out; `last` is what `lastPid` gave. */
export function* listProcesses(platform: Platform, first: number, last: number | undefined): Generator<ProcessInfo> {
  if (!platform.procfs) return yield* askPs();
  const pids =
    last !== undefined && last - first < FEW_PIDS && first > 1
      ? Array.from({ length: last - first + 1 }, (_, offset) => first + offset).filter((pid) =>
          existsSync(`/proc/${pid}`),
        )
      : (tryHost(() => readdirSync("/proc")) ?? []).map(Number);
  // Newest first, since a new process is the likeliest to fork and exit during the scan, which would hide its child.
  for (const pid of pids.reverse()) {
    const info = pid >= first ? describe(pid) : undefined;
    if (info) yield info;
  }
}

export function isAlive(info: ProcessInfo, platform: Platform): boolean {
  if (platform.procfs) return describe(info.pid)?.startTime === info.startTime;
  return tryHost(() => process.kill(info.pid, 0)) ?? false;
}

/** The values of the marker in its environment. */
export function marksOf(pid: number): string[] {
  const variables = tryHost(() => readFileSync(`/proc/${pid}/environ`, "latin1").split("\0")) ?? [];
  return variables.filter((text) => text.startsWith(`${MARKER}=`)).map((text) => text.slice(MARKER.length + 1));
}

/** Whether the process has a handler for the signal. Only Linux tells. */
export function catches(pid: number, signal: Signal): boolean {
  const mask = /^SigCgt:\s*(\w+)/m.exec(readSmall(`/proc/${pid}/status`) ?? "")?.[1] ?? "0";
  return ((BigInt(`0x${mask}`) >> BigInt(signalNumber(signal) - 1)) & 1n) === 1n;
}

/** The inodes of those of its stdout and stderr that are pipes. */
export function outputsOf(pid: number): number[] {
  const targets = [1, 2].map((fd) => tryHost(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? "");
  return targets.flatMap((target) => /^pipe:\[(\d+)\]$/.exec(target)?.slice(1).map(Number) ?? []);
}

/** The pid that Linux handed out last. */
export function lastPid(): number | undefined {
  return Number(readSmall("/proc/loadavg")?.split(" ")[4]) || undefined;
}

function describe(pid: number): ProcessInfo | undefined {
  const line = readSmall(`/proc/${pid}/stat`);
  const fields = line?.slice(line.lastIndexOf(")") + 2).split(" ");
  // A process whose first thread has ended shows as a zombie, while the others may still hold its ports.
  if (!fields || (/[ZX]/.test(fields[0]) && Number(fields[17]) <= 1)) return undefined;
  return {
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    session: Number(fields[3]),
    startTime: fields[19],
  };
}

export function readSmall(path: string): string | undefined {
  const fd = tryHost(() => openSync(path, "r"));
  if (fd === undefined) return undefined;
  const length = tryHost(() => readSync(fd, SCRATCH));
  closeSync(fd);
  return length ? SCRATCH.toString("latin1", 0, length) : undefined;
}

function* askPs(): Generator<ProcessInfo> {
  const columns = ["pid", "ppid", "pgid", "stat", "lstart"].flatMap((name) => ["-o", `${name}=`]);
  const { stdout } = spawnSync("ps", ["-A", ...columns], { encoding: "latin1", env: { PATH: toolPath() } });
  for (const line of (stdout ?? "").split("\n")) {
    const [pid, parent, group, state, ...startTime] = line.trim().split(/\s+/);
    if (state === undefined || state.startsWith("Z")) continue;
    yield {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: 0,
      startTime: startTime.join(" "),
    };
  }
}
