import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import type { Duplex } from "node:stream";
import { type Bytes, beforeNul, decode, toBuffer } from "../../base/bytes.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Obstacle } from "../../session/host.ts";
import { hostCall, tryHost } from "../files/errors.ts";
import { findExecutable } from "../os/executables.ts";
import { ask } from "../os/helper.ts";
import { findSocketScope } from "./landlock.ts";
import { seccompFilter } from "./seccomp.ts";

const NAMESPACES = ["--unshare-all", "--cap-drop", "ALL", "--as-pid-1", "--die-with-parent"];
const OWN_PROC = ["--proc", "/proc"];
/** Programs need `/proc/self`. The kernel keeps them from the files, memory and variables of processes outside. */
const HOST_PROC = ["--ro-bind", "/proc", "/proc"];
const CLOSE_ON_EXEC = 0o2000000;

/** Node's channel for passing sockets, which the first process inherits. */
export const CHANNEL_FD = 3;
const [SETTINGS_FD, FILTER_FD, INFO_FD] = [4, 5, 6];

/** A bubblewrap that has been seen to work. */
export interface Bubblewrap {
  readonly path: Bytes;
  /** The bash that runs as the jail's first process. */
  readonly bash: Bytes;
  readonly filter: Buffer;
  /** Runs the first process so that it cannot reach the host's Unix sockets. Without it, the filter allows none at all. */
  readonly socketScope: readonly string[] | undefined;
  /** False in a container that lets no new `/proc` be mounted. */
  readonly mountsProc: boolean;
}

/** Tries bubblewrap out. */
export async function probeBubblewrap(platform: Platform): Promise<Bubblewrap | Obstacle> {
  const elsewhere = "Run Nacre on Linux, in WSL 2 or in a virtual machine";
  if (!platform.procfs) return { problem: `there is none on ${platform.name}`, remedy: elsewhere };
  const socketScope = await findSocketScope();
  const filter = seccompFilter(socketScope !== undefined);
  if (!filter)
    return { problem: `there is no seccomp filter for ${process.arch}`, remedy: "Use x64, arm64 or riscv64" };
  const path = findExecutable("bwrap", platform);
  if (!path) return { problem: "bubblewrap (bwrap) is not installed", remedy: "Install the package bubblewrap" };
  const bash = existsSync("/bin/bash") ? "/bin/bash" : findExecutable("bash", platform);
  if (!bash) return { problem: "bash is not installed", remedy: "Install the package bash" };
  const passes = async (proc: readonly string[], test: string): Promise<boolean> => {
    const view = ["--ro-bind", "/", "/", "--dev", "/dev", ...proc];
    return (await ask(decode(path), [...NAMESPACES, ...view, decode(bash), "--norc", "-c", test], {})) !== undefined;
  };
  if (await passes(OWN_PROC, ":")) return { path, bash, filter, socketScope, mountsProc: true };
  if (await passes(HOST_PROC, `! : < /proc/${process.pid}/environ`))
    return { path, bash, filter, socketScope, mountsProc: false };
  return { problem: "bubblewrap (bwrap) cannot make namespaces here", remedy: namespaceRemedy() };
}

function namespaceRemedy(): string {
  const setting = (name: string): string | undefined =>
    tryHost(() => readFileSync(`/proc/sys/${name.replaceAll(".", "/")}`, "latin1").trim());
  if (setting("user.max_user_namespaces") === "0") return "Run: sudo sysctl user.max_user_namespaces=10000";
  if (setting("kernel.unprivileged_userns_clone") === "0") return "Run: sudo sysctl kernel.unprivileged_userns_clone=1";
  if (setting("kernel.apparmor_restrict_unprivileged_userns") === "1")
    return 'Give bwrap an AppArmor profile with the rule "userns,"';
  return "Allow user namespaces. For Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined";
}

export function procArguments({ mountsProc }: Bubblewrap): readonly Bytes[] {
  return mountsProc ? OWN_PROC : HOST_PROC;
}

export interface JailPlan {
  /** bubblewrap's arguments for the files. */
  readonly view: readonly Bytes[];
  readonly sharesNetwork: boolean;
  /** Whether sockets are to be passed out of the jail. */
  readonly hasChannel: boolean;
  /** A command that runs bubblewrap in turn, such as one that puts it in a control group. */
  readonly wrapper: readonly string[];
}

/** Starts `script` as the first process of a jail. `info` tells its pid on the host. */
export function startBubblewrap(
  { path, bash, filter, socketScope = [] }: Bubblewrap,
  plan: JailPlan,
  script: string,
): { child: ChildProcess; info: Duplex } {
  const settings = [
    ...NAMESPACES,
    ...(plan.sharesNetwork ? ["--share-net"] : []),
    ...plan.view,
    ...["--chdir", "/", "--seccomp", String(FILTER_FD), "--info-fd", String(INFO_FD)],
  ];
  const stdio: (number | "pipe" | "ipc" | "ignore")[] = ["pipe", "pipe", "pipe", plan.hasChannel ? "ipc" : "ignore"];
  stdio.push("pipe", "pipe", "pipe");
  // `spawn` cannot close a descriptor for the child, only put another in its place. Deno passes none twice.
  const covers = inheritableDescriptors()
    .filter((fd) => (stdio[fd] ?? "ignore") === "ignore")
    .map((fd) => {
      const cover = hostCall(() => openSync("/dev/null", "r"));
      stdio[fd] = cover;
      return cover;
    });
  const init = [...socketScope, decode(bash), "--norc", "-p", "-c", 'eval "$SCRIPT"', "bash"];
  const [file, ...args] = [...plan.wrapper, decode(path), "--args", String(SETTINGS_FD), "--", ...init];
  const env = { SCRIPT: script, ...(plan.wrapper.length > 0 && { XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR }) };
  try {
    const slots = Array.from(stdio, (slot) => slot ?? "ignore");
    // A session of its own has no terminal.
    const child = hostCall(() => spawn(file, args, { cwd: "/", env, detached: true, stdio: slots }));
    const streams = child.stdio as unknown as Duplex[];
    const send = (fd: number, data: Uint8Array): void => {
      streams[fd].on("error", () => undefined).end(data, () => streams[fd].destroy());
    };
    send(SETTINGS_FD, toBuffer(settings.map((word) => `${beforeNul(word)}\0`).join("")));
    send(FILTER_FD, filter);
    return { child, info: streams[INFO_FD] };
  } finally {
    for (const fd of covers) closeSync(fd);
  }
}

/** Node closes its own descriptors for a child, but not all of those that it was started with. */
function inheritableDescriptors(): number[] {
  return (tryHost(() => readdirSync("/proc/self/fdinfo")) ?? []).map(Number).filter((fd) => {
    const flags = /^flags:\s*(\d+)/m.exec(tryHost(() => readFileSync(`/proc/self/fdinfo/${fd}`, "latin1")) ?? "")?.[1];
    return fd > 2 && flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  });
}
