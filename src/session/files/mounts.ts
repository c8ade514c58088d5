import { type Bytes, encode } from "../../base/bytes.ts";
import { dirname, joinPath, resolvePath } from "../../base/path.ts";
import type { CommandNames } from "../../fs/command-store.ts";
import { DEVICE_ENTRY_MOUNTS } from "../../fs/devices.ts";
import { MountTable } from "../../fs/mount-table.ts";
import type { MountInfo } from "../../fs/proc-store.ts";
import type { Mount, Store } from "../../kernel/filesystem.ts";
import { isVolume } from "../options/option-shapes.ts";
import type { Backend } from "../options/options.ts";
import type { Setup } from "../setup.ts";
import { openBackend, openMemory } from "./backends.ts";
import type { FileChange } from "./overlays.ts";
import { sandboxRoot, systemType } from "./sandbox-root.ts";

export interface Mounts {
  readonly table: MountTable;
  /** Whether what is written to a store is the session's own, and goes when it closes. */
  isInMemory(store: Store): boolean;
  overlayChanges(): Promise<FileChange[]>;
  applyOverlays(): Promise<FileChange[]>;
}

/** Where pip looks first. */
const PYTHON_WHEELS = "/usr/share/python-wheels";

export async function openMounts(setup: Setup, commands: CommandNames): Promise<Mounts> {
  const describe = (): MountInfo[] =>
    table.mounts.toReversed().map(({ path, store }) => ({ path, type: own.has(store) ? "tmpfs" : systemType(path) }));
  const mounts: Mount[] = setup.workspace ? await hostRoot(setup) : await sandboxRoot(setup, commands, describe);
  const own = new Set(setup.workspace ? [] : [mounts[0].store]);
  for (const [index, { path, backend }] of (setup.settings.options.filesystem?.mounts ?? []).entries()) {
    const point = resolvePath("/", encode(path));
    const store = await (!isVolume(backend) && backend.kind === "memory"
      ? openMemory(setup, `mount-${index}`, point)
      : openBackend(setup, backend, ["filesystem", "mounts", index, "backend"], point));
    if (writesToMemory(backend)) own.add(store);
    mounts.push({ path: point, store });
  }
  const wheels = setup.settings.options.python?.packages;
  if (wheels !== undefined) {
    const backend: Backend = { kind: "read_only", inner: { kind: "host", root: wheels } };
    mounts.push({
      path: PYTHON_WHEELS,
      store: await openBackend(setup, backend, ["python", "packages"], PYTHON_WHEELS),
    });
  }
  const table = new MountTable(mounts);
  for (const { path } of table.mounts.toReversed()) await makeWayTo(path, table, own);
  return {
    table,
    isInMemory: (store) => own.has(store),
    overlayChanges: async () => (await import("./overlays.ts")).overlayChanges(table),
    applyOverlays: async () => (await import("./overlays.ts")).applyOverlays(table),
  };
}

async function hostRoot({ host, platform, confinement }: Setup): Promise<Mount[]> {
  const root = confinement?.mounts ?? [
    { path: "/", store: (await host.operatingSystem("workspace")).openRoot(platform) },
  ];
  return [...root, ...DEVICE_ENTRY_MOUNTS];
}

function writesToMemory(backend: Backend): boolean {
  return (
    !isVolume(backend) && (backend.kind === "memory" || (backend.kind === "overlay" && writesToMemory(backend.upper)))
  );
}

/** In memory, the directories that lead to a mount are real ones, in which files can be made. */
async function makeWayTo(path: Bytes, table: MountTable, own: ReadonlySet<Store>): Promise<void> {
  const parent = dirname(path);
  const { path: root, store } = table.mountOf(parent);
  if (parent === root || !own.has(store)) return;
  let inner = "/";
  for (const name of parent.slice(joinPath(root, "").length).split("/")) {
    inner = joinPath(inner, name);
    const stat = await store.stat(inner);
    if (!stat) await store.mkdir(inner, 0o755);
    else if (stat.kind !== "directory") return;
  }
}
