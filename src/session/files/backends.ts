import { type Bytes, decode } from "../../base/bytes.ts";
import { OptionError, showPath, type ValuePath } from "../../base/shape.ts";
import { Queue } from "../../fs/queue.ts";
import { ReadOnlyStore } from "../../fs/read-only-store.ts";
import type { Volume } from "../../fs/volume/volume.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Store } from "../../kernel/filesystem.ts";
import { isVolume } from "../options/option-shapes.ts";
import type { Backend } from "../options/options.ts";
import type { Setup } from "../setup.ts";
import { type Memory, ProcessMemory } from "./memory.ts";

/** Makes the store that a backend describes. `at` is where the backend stands in the options, and `key` names it among `Memories`. */
export async function openBackend(setup: Setup, backend: Backend, at: ValuePath, key: Bytes): Promise<Store> {
  try {
    return await openStore(setup, backend, at, key);
  } catch (error) {
    const subject = !isVolume(backend) && backend.kind === "host" ? `"${backend.root}"` : "the backend";
    throw new OptionError(at, `cannot mount ${subject} (${showPath(at)}): ${decode(systemError(error).message)}`);
  }
}

async function openStore(setup: Setup, backend: Backend, at: ValuePath, key: Bytes): Promise<Store> {
  const layer = (role: string, inner: Backend): Promise<Store> =>
    openBackend(setup, inner, [...at, role], `${key}\0${role}`);
  if (isVolume(backend)) return openVolume(setup, backend);
  switch (backend.kind) {
    case "memory":
      return addMemory(setup, key, processMemory(setup, /^([^\0]*)\0upper$/.exec(key)?.[1]));
    case "host":
      return (await setup.host.operatingSystem(showPath(at))).openDirectory(backend.root, backend);
    case "read_only":
      return new ReadOnlyStore(await layer("inner", backend.inner));
    case "overlay": {
      const { OverlayStore } = await import("../../fs/overlay/store.ts");
      const overlay = await OverlayStore.over(await layer("upper", backend.upper), await layer("lower", backend.lower));
      const upper = setup.memories.get(`${key}\0upper`);
      if (upper) upper.overlay = overlay;
      setup.overlays.push(overlay);
      return overlay;
    }
  }
}

async function openVolume(setup: Setup, volume: Volume): Promise<Store> {
  const store = new (await import("../../fs/volume/store.ts")).VolumeStore(volume, setup.memory);
  setup.caches.push(store);
  setup.onClose(() => store.close());
  return store;
}

/** Where host programs must see the session's files too, memory is a private directory of the host. */
export async function openMemory(setup: Setup, name: string, path: Bytes): Promise<Store> {
  const { runsPrograms } = setup.settings;
  if (!runsPrograms) return addMemory(setup, path, processMemory(setup, path));
  const os = await setup.host.operatingSystem(runsPrograms);
  const { MeteredStore } = await import("../../fs/metered-store.ts");
  const { Scanner } = await import("../../fs/image/scanner.ts");
  const directory = os.openDirectory((await setup.temporary()).subdirectory(name));
  await directory.chmod("/", 0o755);
  const [scanner, scans] = [new Scanner(directory, setup.memory.limit), new Queue()];
  const store = new MeteredStore(directory, setup.memory);
  return addMemory(setup, path, { path, store, freeze: () => scans.run(() => scanner.scan()) });
}

function processMemory({ memory, settings }: Setup, path: Bytes | undefined): Memory {
  return new ProcessMemory(path, memory, settings.options.store !== undefined);
}

function addMemory({ memories }: Setup, key: Bytes, memory: Memory): Store {
  memories.set(key, memory);
  return memory.store;
}
