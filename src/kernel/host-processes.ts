import type { Bytes } from "../base/bytes.ts";
import type { Signal } from "./signals.ts";

/** What the shell takes from the operating system where scripts see its processes: in a workspace without isolation. */
export interface HostProcesses {
  /** Signals a process or, given a negative pid, a group. With no signal it only tests. Throws a `SystemError`. */
  signal(pid: number, signal: Signal | undefined): void;
  /** Gives undefined if the host cannot start one. */
  startProxy(cwd: Bytes, onSignal: (signal: Signal) => void): PidProxy | undefined;
  /** Gives undefined where directories are known by their paths alone. */
  openDirectory(path: Bytes): DirectoryHandle | undefined;
  /** The limits that programs start with. */
  resourceLimits(): Promise<ResourceLimits>;
  /** The processor time of all the programs that have ended, in microseconds. */
  childTimes(): { user: number; system: number };
}

/** A real process that lends its pid to a shell or subshell, and passes on the signals that it gets. */
export interface PidProxy {
  readonly pid: number;
  /** Settles once every signal that it has got so far has been passed on. */
  flush(): Promise<void>;
  /** Settles once the pid is gone from the host. */
  end(): Promise<void>;
}

/** An open directory. It is closed when its last reference is released. */
export interface DirectoryHandle {
  /** Where it is now. Once it has been removed, this path leads nowhere. */
  readonly path: Bytes;
  /** Whether it has been renamed or removed since it was opened. */
  readonly hasMoved: boolean;
  /** A path by which a program can enter it, even after it has been removed. */
  readonly link: Bytes;
  retain(): DirectoryHandle;
  release(): void;
}

export interface ResourceLimit {
  readonly soft: number;
  readonly hard: number;
}

/** By the option letter of `ulimit`, and in its units. */
export type ResourceLimits = ReadonlyMap<Bytes, ResourceLimit>;
