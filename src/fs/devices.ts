import { type Bytes, fromBuffer } from "../base/bytes.ts";
import { SystemError } from "../kernel/errno.ts";
import type { Access, DirectoryEntry, Mount, OpenFlags, Stat } from "../kernel/filesystem.ts";
import { NullDevice, type OpenFile, syntheticStat } from "../kernel/open-file.ts";
import { FixedStore } from "./fixed-store.ts";

/** The most that getRandomValues gives at once. */
const RANDOM_CHUNK = 65_536;

class ZeroDevice extends NullDevice {
  override read(size: number): Bytes {
    return "\0".repeat(size);
  }
}

class FullDevice extends ZeroDevice {
  override write(): void {
    throw new SystemError("ENOSPC");
  }
}

class RandomDevice extends NullDevice {
  override read(size: number): Bytes {
    return fromBuffer(crypto.getRandomValues(new Uint8Array(Math.min(size, RANDOM_CHUNK))));
  }
}

function noTerminal(): never {
  throw new SystemError("ENXIO", undefined, "No such device or address (there is no terminal)");
}

const DEVICES: ReadonlyMap<Bytes, () => OpenFile> = new Map([
  ["/null", () => new NullDevice()],
  ["/zero", () => new ZeroDevice()],
  ["/full", () => new FullDevice()],
  ["/random", () => new RandomDevice()],
  ["/urandom", () => new RandomDevice()],
  ["/tty", noTerminal],
]);

const LINKS: ReadonlyMap<Bytes, Bytes> = new Map([
  ["/stdin", "/dev/fd/0"],
  ["/stdout", "/dev/fd/1"],
  ["/stderr", "/dev/fd/2"],
]);

const NAMES: readonly Bytes[] = [...DEVICES.keys(), ...LINKS.keys(), "/fd"];

/** `/dev`, or one entry of it. What lies in `/dev/fd` depends on who asks, so `Files` answers for that. */
class DeviceStore extends FixedStore {
  readonly #root: Bytes;

  constructor(root: Bytes) {
    super();
    this.#root = root;
  }

  stat(path: Bytes): Stat | undefined {
    const name = this.#name(path);
    const ino = 2 + NAMES.indexOf(name);
    if (name === "" || name === "/fd") return syntheticStat("directory", 0o755, ino);
    if (DEVICES.has(name)) return syntheticStat("character", 0o666, ino);
    return LINKS.has(name) ? syntheticStat("symlink", 0o777, ino) : undefined;
  }

  allows(path: Bytes, access: Access): boolean {
    const stat = this.stat(path);
    return stat !== undefined && access !== (stat.kind === "directory" ? "write" : "execute");
  }

  list(path: Bytes): DirectoryEntry[] {
    if (this.#name(path) !== "") return [];
    return NAMES.map((name) => ({ name: name.slice(1), kind: this.stat(name)?.kind ?? "character" }));
  }

  open(path: Bytes, flags: OpenFlags): OpenFile {
    const open = DEVICES.get(this.#name(path));
    if (!open) throw new SystemError(flags.create ? "EACCES" : "ENOENT");
    if (flags.exclusive) throw new SystemError("EEXIST");
    return open();
  }

  override readlink(path: Bytes): Bytes {
    const target = LINKS.get(this.#name(path));
    if (target === undefined) throw new SystemError("EINVAL");
    return target;
  }

  #name(path: Bytes): Bytes {
    return path === "/" ? this.#root : this.#root + path;
  }
}

export const DEVICE_MOUNT: Mount = { path: "/dev", store: new DeviceStore("") };

/** For a host that has a `/dev` of its own: only these entries are ours, since its `/dev/stdout` is the embedder's. */
export const DEVICE_ENTRY_MOUNTS: readonly Mount[] = NAMES.map((name) => ({
  path: `/dev${name}`,
  store: new DeviceStore(name),
}));
