import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { FileSystem } from "./filesystem.ts";
import type { MemoryMeter } from "./memory.ts";
import type { Network } from "./network.ts";
import type { Process } from "./process.ts";
import type { ProcessTable } from "./process-table.ts";

/** A program: it reads and writes the descriptors of its process, and gives an exit code. */
export type Command = (process: Process) => Maybe<number>;

export type Environment = ReadonlyMap<Bytes, Bytes>;

/** What a session provides to all its processes. */
export interface System {
  readonly identity: Identity;
  readonly memory: MemoryMeter;
  readonly processes: ProcessTable;
  readonly programs: Programs;
  readonly network: Network | undefined;
  /** Has the mounts that cache write back and forget, so that scripts and the app see each other's changes. */
  syncMounts(): Maybe<unknown>;
  filesFor(user: Pick<Process, "cwd" | "umask" | "fds" | "system" | "tick" | "wait">): FileSystem;
}

export interface Identity {
  readonly user: Bytes;
  readonly group: Bytes;
  readonly uid: number;
  readonly gid: number;
  readonly hostname: Bytes;
}

/** Finds what a command name stands for: a built-in utility, a custom command, a script or a host program. */
export interface Programs {
  /** Each path that `name` could run from, best first: what `type -a` and `which -a` print. */
  locate(name: Bytes, searchPath: Bytes | undefined, process: Process): Promise<Bytes[]>;
  /** Searches the PATH of `process`, unless `searchPath` is given. Throws a `SystemError` if nothing can run. */
  load(name: Bytes, process: Process, searchPath?: Bytes): Maybe<Command>;
  /** A line of advice to follow "command not found", or "". */
  advice(name: Bytes): Bytes;
}

/** The policy's second check, made once everything is expanded. It refuses by throwing a `Halt`. */
export interface Guard {
  /** Called for every builtin and program, before its redirects open. `assigned` names the variables set for it alone. */
  command(process: Process, argv: readonly Bytes[], assigned: readonly Bytes[]): Maybe<void>;
  /** Called before a redirect opens a file. */
  redirect(process: Process, path: Bytes, writes: boolean, appends: boolean): Maybe<void>;
  /** The guard for code that comes from a sourced file, and for the functions that it defines. */
  forSourcedCode(): Guard;
}
