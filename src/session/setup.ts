import type { Bytes } from "../base/bytes.ts";
import type { Maybe } from "../base/maybe.ts";
import type { OverlayStore } from "../fs/overlay/store.ts";
import type { MemoryMeter } from "../kernel/memory.ts";
import type { Platform } from "../kernel/platform.ts";
import type { Memory } from "./files/memory.ts";
import type { Confinement, Host, Obstacle, TemporaryDirectory } from "./host.ts";
import type { Settings } from "./options/settings.ts";
import type { Workspace } from "./workspace.ts";

/** What each part of a session is built from. */
export interface Setup {
  readonly host: Host;
  readonly settings: Settings;
  readonly platform: Platform;
  readonly memory: MemoryMeter;
  /** Filled as the mounts are opened. */
  readonly memories: Map<Bytes, Memory>;
  readonly overlays: OverlayStore[];
  readonly workspace: Workspace | undefined;
  /** A workspace that asked for a jail has either `confinement`, or the `obstacle` that prevents it. */
  readonly confinement?: Confinement;
  readonly obstacle?: Obstacle;
  /** The stores that cache, wherever they stand among the mounts. */
  readonly caches: { sync(): Promise<void> }[];
  /** The session's private directory on the host. Nothing is made, or even loaded, until it is needed. */
  temporary(): Maybe<TemporaryDirectory>;
  /** Runs at `close`, or if the session fails to open, after all processes have ended. The last added runs first. */
  onClose(cleanUp: () => Maybe<void>): void;
}
