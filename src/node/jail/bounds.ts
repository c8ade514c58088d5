import { existsSync, readFileSync } from "node:fs";
import { release, totalmem } from "node:os";
import type { Platform } from "../../kernel/platform.ts";
import type { ConfinementOptions } from "../../session/options/options.ts";
import { tryHost } from "../files/errors.ts";
import { findExecutable } from "../os/executables.ts";
import { ask } from "../os/helper.ts";

const DEFAULT_PROCESSES = 4096;
const DEFAULT_MEMORY_SHARE = 0.75;

/** How the jail's memory and processes are bounded on this machine. */
export interface Bounds {
  /** A command that runs the jail in a control group. */
  readonly wrapper: readonly string[];
  /** Commands for the jail's first process. */
  readonly setup: readonly string[];
  /** For `nacre doctor`. */
  readonly memory: string;
  readonly processes: string;
}

/** Only a control group bounds the whole jail, and without root only the user's systemd gives one. */
export async function findBounds(platform: Platform, options: ConfinementOptions = {}): Promise<Bounds> {
  const { maxProcesses = DEFAULT_PROCESSES, maxMemorySize = totalmem() * DEFAULT_MEMORY_SHARE } = options;
  const size = `${Math.round(maxMemorySize / 2 ** 20)} MiB`;
  const wrapper = await scopeCommand(platform, maxMemorySize, maxProcesses);
  if (wrapper)
    return { wrapper, setup: [], memory: `${size} for the whole jail`, processes: `${maxProcesses}, threads included` };
  const [major, minor] = release().split(".").map(Number);
  const unbounded =
    (process.getuid?.() === 0 && "the kernel exempts root") ||
    ((major < 5 || (major === 5 && minor < 14)) && "before Linux 5.14 the user's other processes would count too");
  // AddressSanitizer maps terabytes that it never uses, so a script may lift the default.
  const hardness = options.maxMemorySize === undefined ? "-S " : "";
  return {
    wrapper: [],
    setup: [
      `ulimit ${hardness}-d ${spell(maxMemorySize / 1024, "unlimited")}`,
      unbounded ? "" : `ulimit -u ${spell(maxProcesses, "unlimited")}`,
    ],
    memory: `${size} for each process, and no bound on their sum, which needs a systemd user session`,
    processes: unbounded ? `not bounded, since ${unbounded}` : `${maxProcesses}, threads included`,
  };
}

async function scopeCommand(platform: Platform, memory: number, processes: number): Promise<string[] | undefined> {
  const { XDG_RUNTIME_DIR } = process.env;
  const uid = process.getuid?.();
  const delegated = `/sys/fs/cgroup/user.slice/user-${uid}.slice/user@${uid}.service/cgroup.controllers`;
  const controllers = tryHost(() => readFileSync(delegated, "latin1")) ?? "";
  if (!/memory.*pids/.test(controllers) || !existsSync(`${XDG_RUNTIME_DIR}/systemd/private`)) return undefined;
  const program = findExecutable("systemd-run", platform);
  if (!program) return undefined;
  const properties = [`MemoryMax=${spell(memory, "infinity")}`, `TasksMax=${spell(processes, "infinity")}`];
  const args = ["--user", "--scope", "--quiet", "--collect", ...properties.flatMap((text) => ["-p", text]), "--"];
  const file = platform.toHost(program);
  return (await ask(file, [...args, "/bin/sh", "-c", ":"], { XDG_RUNTIME_DIR })) === undefined
    ? undefined
    : [file, ...args];
}

function spell(limit: number, none: string): string {
  return limit === Infinity ? none : String(Math.floor(limit));
}
