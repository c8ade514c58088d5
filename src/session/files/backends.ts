import { decode } from "../../base/bytes.ts";
import { OptionError, showPath, type ValuePath } from "../../base/shape.ts";
import { MemoryStore } from "../../fs/memory-store.ts";
import { ReadOnlyStore } from "../../fs/read-only-store.ts";
import type { Volume } from "../../fs/volume/volume.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Store } from "../../kernel/filesystem.ts";
import { isVolume } from "../options/option-shapes.ts";
import type { Backend } from "../options/options.ts";
import type { Setup } from "../setup.ts";

/** Makes the store that a backend describes. `at` is where the backend stands in the options. */
export async function openBackend(setup: Setup, backend: Backend, at: ValuePath): Promise<Store> {
  try {
    return await openStore(setup, backend, at);
  } catch (error) {
    const subject = !isVolume(backend) && backend.kind === "host" ? `"${backend.root}"` : "the backend";
    throw new OptionError(at, `cannot mount ${subject} (${showPath(at)}): ${decode(systemError(error).message)}`);
  }
}

async function openStore(setup: Setup, backend: Backend, at: ValuePath): Promise<Store> {
  if (isVolume(backend)) return openVolume(setup, backend);
  switch (backend.kind) {
    case "memory":
      return new MemoryStore(setup.memory);
    case "host":
      return (await setup.host.operatingSystem(showPath(at))).openDirectory(backend.root, backend);
    case "read_only":
      return new ReadOnlyStore(await openBackend(setup, backend.inner, [...at, "inner"]));
    case "overlay":
      return (await import("../../fs/overlay/store.ts")).OverlayStore.over(
        await openBackend(setup, backend.upper, [...at, "upper"]),
        await openBackend(setup, backend.lower, [...at, "lower"]),
      );
  }
}

async function openVolume(setup: Setup, volume: Volume): Promise<Store> {
  const store = new (await import("../../fs/volume/store.ts")).VolumeStore(volume, setup.memory);
  setup.caches.push(store);
  setup.onClose(() => store.close());
  return store;
}

/** Where host programs must see the session's files too, memory is a private directory of the host. */
export async function openMemory(setup: Setup, name: string): Promise<Store> {
  const { runsPrograms } = setup.settings;
  if (!runsPrograms) return new MemoryStore(setup.memory);
  const os = await setup.host.operatingSystem(runsPrograms);
  const { MeteredStore } = await import("../../fs/metered-store.ts");
  const directory = os.openDirectory((await setup.temporary()).subdirectory(name));
  await directory.chmod("/", 0o755);
  return new MeteredStore(directory, setup.memory);
}
