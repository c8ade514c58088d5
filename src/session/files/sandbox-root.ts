import type { Bytes } from "../../base/bytes.ts";
import { type CommandNames, CommandStore } from "../../fs/command-store.ts";
import { DEVICE_MOUNT } from "../../fs/devices.ts";
import type { TreeImage } from "../../fs/image/image.ts";
import { MemoryStore } from "../../fs/memory-store.ts";
import { type MountInfo, ProcStore } from "../../fs/proc-store.ts";
import type { Mount } from "../../kernel/filesystem.ts";
import { MemoryMeter } from "../../kernel/memory.ts";
import type { Setup } from "../setup.ts";
import { openMemory } from "./backends.ts";

const DIRECTORIES = [
  ...["/home", "/home/agent", "/usr", "/usr/local", "/usr/local/bin"].map((path) => [path, 0o755] as const),
  ["/tmp", 0o1777] as const,
];
/** Sessions that open within this time of each other share one image, and so their first files' times. */
const IMAGE_LIFE_MS = 1000;

let latestImage: TreeImage | undefined;

const ETC: Readonly<Record<string, Bytes>> = {
  group: "root:x:0:\nagent:x:1000:\n",
  hostname: "sandbox\n",
  hosts: "127.0.0.1\tlocalhost sandbox\n::1\tlocalhost\n",
  "os-release": 'PRETTY_NAME="Nacre sandbox"\nNAME="Nacre"\nID=nacre\nID_LIKE=debian\n',
  passwd: "root:x:0:0:root:/root:/bin/bash\nagent:x:1000:1000::/home/agent:/bin/bash\n",
};

const SYSTEM_TYPES: Readonly<Record<Bytes, Bytes>> = {
  "/dev": "devtmpfs",
  "/proc": "proc",
  "/bin": "binfs",
  "/usr/bin": "binfs",
};

/** What a sandbox has before the app's own mounts. The root comes first. */
export async function sandboxRoot(setup: Setup, commands: CommandNames, describe: () => MountInfo[]): Promise<Mount[]> {
  const root = await openMemory(setup, "root", "/");
  const inProcess = setup.memories.get("/")?.inProcess;
  // An image remembers where in a store its parts lie, so a durable session needs one of its own.
  if (inProcess) inProcess.startFrom(setup.settings.options.store ? makeStartingImage() : sharedStartingImage());
  // Where the root is a directory of the host, its programs bring the host's own /etc.
  else for (const [directory, mode] of DIRECTORIES) await root.mkdir(directory, mode);
  const bin = new CommandStore(commands);
  return [
    { path: "/", store: root },
    DEVICE_MOUNT,
    { path: "/proc", store: new ProcStore(setup.memory, describe) },
    { path: "/bin", store: bin },
    { path: "/usr/bin", store: bin },
  ];
}

function sharedStartingImage(): TreeImage {
  if (!latestImage || Math.abs(Date.now() - latestImage.root.mtimeMs) > IMAGE_LIFE_MS)
    latestImage = makeStartingImage();
  return latestImage;
}

function makeStartingImage(): TreeImage {
  const root = new MemoryStore(new MemoryMeter(Infinity));
  for (const [directory, mode] of DIRECTORIES) root.mkdir(directory, mode);
  root.mkdir("/etc", 0o755);
  for (const [name, text] of Object.entries(ETC)) root.createFile(`/etc/${name}`, 0o644).write(0, text);
  return root.freeze();
}

/** The type in /proc/mounts of a mount that is not in memory. */
export function systemType(path: Bytes): Bytes {
  return SYSTEM_TYPES[path] ?? "external";
}
