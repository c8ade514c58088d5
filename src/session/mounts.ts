import { type CommandNames, CommandStore } from "../fs/command-store.ts";
import { DEVICE_ENTRY_MOUNTS, DEVICE_MOUNT } from "../fs/devices.ts";
import { MemoryStore } from "../fs/memory-store.ts";
import { MountTable } from "../fs/mount-table.ts";
import { encode } from "../kernel/bytes.ts";
import type { Mount, Store } from "../kernel/filesystem.ts";
import { resolvePath } from "../kernel/path.ts";
import type { Backend } from "./options.ts";
import type { Setup } from "./setup.ts";

export interface Mounts {
  readonly table: MountTable;
  /** Whether what is written to a store is the session's own, and goes when it closes. */
  isInMemory(store: Store): boolean;
}

const SANDBOX_DIRECTORIES = ["/home", "/home/agent", "/usr", "/usr/local", "/usr/local/bin"];

export async function openMounts(setup: Setup, commands: CommandNames): Promise<Mounts> {
  const mounts = setup.workspace ? await hostRoot() : sandboxRoot(setup, commands);
  for (const { path, backend } of setup.settings.options.filesystem?.mounts ?? []) {
    mounts.push({ path: resolvePath("/", encode(path)), store: await openBackend(setup, backend) });
  }
  return { table: new MountTable(mounts), isInMemory: (store) => store instanceof MemoryStore };
}

function sandboxRoot(setup: Setup, commands: CommandNames): Mount[] {
  const root = new MemoryStore(setup.memory);
  for (const directory of SANDBOX_DIRECTORIES) root.mkdir(directory, 0o755);
  root.mkdir("/tmp", 0o1777);
  const bin = new CommandStore(commands);
  return [{ path: "/", store: root }, DEVICE_MOUNT, { path: "/bin", store: bin }, { path: "/usr/bin", store: bin }];
}

async function hostRoot(): Promise<Mount[]> {
  const { HostStore } = await import("../host/store.ts");
  return [{ path: "/", store: new HostStore("/") }, ...DEVICE_ENTRY_MOUNTS];
}

async function openBackend(setup: Setup, backend: Backend): Promise<Store> {
  if (backend.kind === "memory") return new MemoryStore(setup.memory);
  if (backend.kind !== "host") throw new Error(`the ${backend.kind} backend is not available`);
  const { HostStore } = await import("../host/store.ts");
  return new HostStore(backend.root, backend);
}
