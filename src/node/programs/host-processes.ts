import { readFileSync } from "node:fs";
import { lazy } from "../../base/maybe.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { HostProcesses, ResourceLimit, ResourceLimits } from "../../kernel/host-processes.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Signal } from "../../kernel/signals.ts";
import { hostCall, tryHost } from "../files/errors.ts";
import { openDirectoryHandle } from "../os/directory-handle.ts";
import { ask, helperShell } from "../os/helper.ts";
import type { PidProxies } from "./pid-proxies.ts";

/** `/proc` counts processor time in hundredths of a second. */
const MICROSECONDS_PER_TICK = 10_000;

/** With `samePaths`, every path of a script is the same path on the host. */
export function hostProcesses(platform: Platform, proxies: PidProxies, samePaths: boolean): HostProcesses {
  const limits = lazy(readResourceLimits);
  return {
    signal,
    startProxy: (cwd, onSignal) => (platform.posix ? proxies.start(platform.toHost(cwd), onSignal) : undefined),
    openDirectory: (path) => (samePaths && platform.procfs ? openDirectoryHandle(path) : undefined),
    resourceLimits: async () => (platform.posix ? limits() : new Map()),
    childTimes,
  };
}

/** Signals as the user may, except where the embedding process would be hit: `kill 0`, `kill -1` and its own pid. */
function signal(pid: number, name: Signal | undefined): void {
  if (name && [0, 1, process.pid].includes(Math.abs(pid))) throw new SystemError("EPERM");
  if (pid !== (pid | 0)) throw new SystemError("ESRCH");
  hostCall(() => process.kill(pid, name ? `SIG${name}` : 0));
}

/** Node has no call for them, so a shell is asked. It prints all the soft limits, and then all the hard ones. */
async function readResourceLimits(): Promise<ResourceLimits> {
  const [shell, ...args] = [...helperShell(), "-c", "ulimit -Sa; ulimit -Ha"];
  const listing = (await ask(shell, args, {})) ?? "";
  const limits = new Map<string, ResourceLimit>();
  for (const [, letter, text] of listing.matchAll(/-(\w)\) +(\w+)$/gm)) {
    const value = text === "unlimited" ? Infinity : Number(text);
    limits.set(letter, { soft: limits.get(letter)?.soft ?? value, hard: value });
  }
  return limits;
}

/** Only Linux tells, in the fields `cutime` and `cstime`. */
function childTimes(): { user: number; system: number } {
  const stat = tryHost(() => readFileSync("/proc/self/stat", "latin1")) ?? "";
  const [user = 0, system = 0] = stat
    .slice(stat.lastIndexOf(")") + 2)
    .split(" ")
    .slice(13, 15)
    .map((ticks) => Number(ticks) * MICROSECONDS_PER_TICK);
  return { user, system };
}
