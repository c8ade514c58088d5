import type { Bytes } from "../base/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Access, DirectoryEntry, OpenFlags, Stat } from "../kernel/filesystem.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import { type OpenFile, Source, syntheticStat } from "../kernel/open-file.ts";
import { FixedStore } from "./fixed-store.ts";

/** A line of /proc/mounts. The type is "tmpfs" for what lies in the session's memory. */
export interface MountInfo {
  readonly path: Bytes;
  readonly type: Bytes;
}

const NAMES = ["cpuinfo", "loadavg", "meminfo", "mounts", "uptime", "version"] as const;
/** What is shown where `maxMemorySize` has been lifted. */
const UNLIMITED = 2 ** 40;

/** A sandbox's `/proc`. It describes the session, and nothing of the host. */
export class ProcStore extends FixedStore {
  readonly #mounts: () => MountInfo[];
  readonly #memory: MemoryMeter;
  readonly #openedAt = Date.now();

  constructor(memory: MemoryMeter, mounts: () => MountInfo[]) {
    super();
    this.#mounts = mounts;
    this.#memory = memory;
  }

  stat(path: Bytes): Stat | undefined {
    if (path === "/") return syntheticStat("directory", 0o555, 100);
    const index = NAMES.findIndex((name) => path === `/${name}`);
    return index < 0 ? undefined : syntheticStat("file", 0o444, 101 + index);
  }

  allows(path: Bytes, access: Access): boolean {
    return this.stat(path) !== undefined && (access === "read" || (access === "execute" && path === "/"));
  }

  list(): DirectoryEntry[] {
    return NAMES.map((name) => ({ name, kind: "file" }));
  }

  open(path: Bytes, flags: OpenFlags): OpenFile {
    const name = NAMES.find((known) => path === `/${known}`);
    if (!name || flags.write) throw new SystemError(name ? "EACCES" : "ENOENT");
    return new Source(this.#contents(name));
  }

  #contents(name: (typeof NAMES)[number]): Bytes {
    switch (name) {
      case "cpuinfo":
        return "processor\t: 0\nvendor_id\t: Nacre\nmodel name\t: Nacre virtual processor\ncpu cores\t: 1\n\n";
      case "loadavg":
        return "0.00 0.00 0.00 1/1 1\n";
      case "meminfo": {
        const total = Math.min(this.#memory.limit, UNLIMITED);
        const free = total - this.#memory.used;
        const sizes = {
          MemTotal: total,
          MemFree: free,
          MemAvailable: free,
          Buffers: 0,
          Cached: 0,
          SwapTotal: 0,
          SwapFree: 0,
        };
        const line = ([key, size]: [string, number]): Bytes =>
          `${`${key}:`.padEnd(15)} ${String(Math.floor(size / 1024)).padStart(8)} kB\n`;
        return Object.entries(sizes).map(line).join("");
      }
      case "mounts":
        return this.#mounts()
          .map(({ path, type }) => `${type} ${path.replaceAll(" ", "\\040")} ${type} defaults 0 0\n`)
          .join("");
      case "uptime":
        return `${((Date.now() - this.#openedAt) / 1000).toFixed(2)} 0.00\n`;
      case "version":
        return "Linux version 6.1.0-nacre (agent@sandbox) #1 SMP\n";
    }
  }
}
