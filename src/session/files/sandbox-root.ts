import type { Bytes } from "../../base/bytes.ts";
import { type CommandNames, CommandStore } from "../../fs/command-store.ts";
import { DEVICE_MOUNT } from "../../fs/devices.ts";
import type { MemoryStore } from "../../fs/memory-store.ts";
import { type MountInfo, ProcStore } from "../../fs/proc-store.ts";
import type { Mount } from "../../kernel/filesystem.ts";
import type { Setup } from "../setup.ts";
import { openMemory } from "./backends.ts";

const DIRECTORIES = ["/home", "/home/agent", "/usr", "/usr/local", "/usr/local/bin"];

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
  for (const directory of DIRECTORIES) await root.mkdir(directory, 0o755);
  await root.mkdir("/tmp", 0o1777);
  // Where the root is a directory of the host, its programs bring the host's own /etc.
  const inProcess = setup.memories.get("/")?.inProcess;
  if (inProcess) writeEtc(inProcess);
  const bin = new CommandStore(commands);
  return [
    { path: "/", store: root },
    DEVICE_MOUNT,
    { path: "/proc", store: new ProcStore(setup.memory, describe) },
    { path: "/bin", store: bin },
    { path: "/usr/bin", store: bin },
  ];
}

function writeEtc(root: MemoryStore): void {
  root.mkdir("/etc", 0o755);
  for (const [name, text] of Object.entries(ETC)) root.createFile(`/etc/${name}`, 0o644).write(0, text);
}

/** The type in /proc/mounts of a mount that is not in memory. */
export function systemType(path: Bytes): Bytes {
  return SYSTEM_TYPES[path] ?? "external";
}
