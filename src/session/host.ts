import type { Maybe } from "../base/maybe.ts";
import type { HostPath } from "../base/path.ts";
import type { MountTable } from "../fs/mount-table.ts";
import type { Mount, Store } from "../kernel/filesystem.ts";
import type { Platform } from "../kernel/platform.ts";
import type { Identity } from "../kernel/system.ts";
import type { Transport } from "../net/transport.ts";
import type { Checkpoints } from "./checkpoints/checkpoints.ts";
import type { WorktreeOptions } from "./options/options.ts";
import type { HostPrograms } from "./programs/host-programs.ts";
import type { Setup } from "./setup.ts";
import type { Workspace } from "./workspace.ts";

/** All that a session takes from the place where it runs. `node/host.ts` and `web/host.ts` each give one. */
export interface Host {
  readonly platform: Platform;
  /** The environment of the app's own process. */
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** Loads what carries HTTP requests. */
  transport(): Promise<Transport>;
  /** Loads the way to real files and programs. Where there is none, it throws an error that names `option`. */
  operatingSystem(option: string): Maybe<OperatingSystem>;
}

/** Real files and programs. A sandbox that keeps to memory never asks for them. */
export interface OperatingSystem {
  /** The user that the app runs as. */
  describeUser(): { identity: Identity; umask: number };
  /** Makes absolute a path that the app gave, which may start with `~`. */
  resolve(path: string): HostPath;
  temporaryDirectory(platform: Platform): TemporaryDirectory;
  openDirectory(root: string, options?: { followSymlinks?: boolean }): Store;
  openWorkspace(
    directory: string,
    worktree: boolean | WorktreeOptions | undefined,
    platform: Platform,
    onClose: Setup["onClose"],
  ): Promise<Workspace>;
  openCheckpoints(workspace: HostPath, platform: Platform): Promise<Checkpoints>;
  /** The whole host, for a workspace that is not confined. */
  openRoot(platform: Platform): Store;
  /** Tries confinement out, and works out what the jail shows. */
  confine(setup: Setup, workspace: Workspace): Promise<Confinement | Obstacle>;
  openPrograms(setup: Setup, mounts: MountTable): Promise<HostPrograms>;
}

/** The plan of a workspace's jail. */
export interface Confinement {
  /** What programs in the jail see, for the built-in shell and the app to see too. */
  readonly mounts: readonly Mount[];
  /** Whether the host has a bash that can run the scripts. */
  readonly hasBash: boolean;
}

/** Why programs cannot be confined, and the one step that would mend it. */
export interface Obstacle {
  readonly problem: string;
  readonly remedy: string;
}

/** A session's private directory on the host. */
export interface TemporaryDirectory {
  /** With no link in it. */
  readonly path: HostPath;
  /** Gives a directory inside, which is made if need be. */
  subdirectory(name: string): HostPath;
  close(): Promise<void>;
}

/** The subdirectory of the session's own that isolated programs get as TMPDIR. */
export const WRITABLE_TEMPORARY = "tmp";
