import type { Bytes } from "../../base/bytes.ts";
import { SystemError } from "../../kernel/errno.ts";
import { launch } from "../../kernel/gate.ts";
import type { Process } from "../../kernel/process.ts";
import type { Signal } from "../../kernel/signals.ts";
import { Killed } from "../../kernel/unwind.ts";
import type { Interrupts } from "./interrupts.ts";
import { enterable } from "./path-calls.ts";

export interface Spawn {
  /** By default the variables that the guest started with. */
  readonly env?: readonly (readonly [name: Bytes, value: Bytes])[];
  readonly cwd?: Bytes;
  /** All the descriptors that the child gets. By default the guest's own 0, 1 and 2. */
  readonly fds?: readonly (readonly [child: number, parent: number])[];
}

export interface Exit {
  readonly pid: number;
  /** As the shell reports it: 128 and the signal's number, if one ended the child. */
  readonly status: number;
  readonly signal?: Signal;
}

const STANDARD = [0, 1, 2].map((fd) => [fd, fd] as const);
/** What a child costs until it is waited for, beside its arguments and variables. */
const ZOMBIE_SIZE = 1024;

/** The system calls on processes and signals. They reach the session's processes alone, never the host's. */
export function processCalls(process: Process, interrupts: Interrupts) {
  const { system, fds } = process;
  const children = new Map<number, Process>();
  const sizes = new Map<number, number>();

  return {
    identity: () => ({ ...system.identity, pid: process.pid, ppid: process.parent?.pid ?? 1 }),

    /** The path that `name` would run from, or null. A spawn of a missing program only ends with status 127. */
    async which(name: Bytes, searchPath: Bytes | null): Promise<Bytes | null> {
      return (await system.programs.locate(name, searchPath ?? process.env.get("PATH"), process))[0] ?? null;
    },

    /** Starts a program through the gate, and gives its pid. */
    async spawn(argv: readonly Bytes[], options: Spawn): Promise<number> {
      if (argv.length === 0) throw new SystemError("EINVAL");
      const cwd = options.cwd === undefined ? process.cwd : await enterable(process, options.cwd);
      const files = (options.fds ?? STANDARD).map(([fd, own]) => [fd, fds.find(own)] as const);
      const size = ZOMBIE_SIZE + [...argv, ...(options.env ?? []).flat()].reduce((sum, text) => sum + text.length, 0);
      process.hold(size);
      const child = launch(process, argv, {
        cwd,
        env: options.env ? new Map(options.env) : process.env,
      });
      // The child does nothing before the next turn, so there is still time to arrange these.
      child.fds.closeAll();
      for (const [fd, file] of files) child.fds.set(fd, file?.retain());
      child.setDisposition("PIPE", undefined);
      children.set(child.pid, child);
      sizes.set(child.pid, size);
      return child.pid;
    },

    /** Waits for a child to end, or for any if `pid` is null. Gives null once `timeoutMs` has passed. */
    async wait(pid: number | null, timeoutMs: number | null): Promise<Exit | null> {
      const awaited = [...children.values()].filter((child) => pid === null || child.pid === pid);
      if (awaited.length === 0) throw new SystemError("ECHILD");
      if (timeoutMs !== 0 && !awaited.some((child) => child.ended)) {
        await interrupts.during((waiter) => waiter.wait(Promise.race(awaited.map(({ exited }) => exited))), timeoutMs);
      }
      const child = awaited.find(({ ended }) => ended);
      if (!child) return null;
      children.delete(child.pid);
      process.hold(-(sizes.get(child.pid) ?? 0));
      sizes.delete(child.pid);
      const { stopped } = child;
      return {
        pid: child.pid,
        status: await child.exited,
        ...(stopped instanceof Killed && { signal: stopped.signal }),
      };
    },

    /** With a null signal, it only tests that the process is there. */
    kill(pid: number, signal: Signal | null): void {
      const target = children.get(pid) ?? system.processes.find(pid);
      if (!target) throw new SystemError("ESRCH");
      if (signal) target.kill(signal);
      process.checkAlive();
    },

    /** A signal that is caught comes with the next reply, and fails a blocking call with EINTR. */
    onSignal(signal: Signal, action: "default" | "ignore" | "catch"): void {
      if (signal === "KILL" || signal === "STOP") throw new SystemError("EINVAL");
      const dispositions = { default: undefined, ignore: "ignore", catch: () => interrupts.deliver(signal) } as const;
      process.setDisposition(signal, dispositions[action]);
    },

    alarm: (ms: number | null) => interrupts.setAlarm(ms),
  };
}
