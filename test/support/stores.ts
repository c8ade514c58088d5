import fs from "node:fs";
import { join } from "node:path";
import { Files } from "../../src/fs/files.ts";
import { MemoryStore } from "../../src/fs/memory-store.ts";
import { MountTable } from "../../src/fs/mount-table.ts";
import { DescriptorTable } from "../../src/kernel/descriptors.ts";
import { MemoryMeter } from "../../src/kernel/memory.ts";

export const WAITER = { wait: (promise) => promise };

export const meter = (limit = Infinity) => new MemoryMeter(limit);
export const memory = (limit = Infinity) => new MemoryStore(meter(limit));

/** A store as a process would see it, mounted at `/`. */
export function filesOf(store) {
  const system = { memory: meter(), processes: { all: () => [] } };
  const user = { ...WAITER, cwd: "/", umask: 0o022, fds: new DescriptorTable(), system, tick: () => {} };
  return new Files(new MountTable([{ path: "/", store }]), user);
}

/** Every entry below `directory`, with its kind, mode and contents. */
export async function snapshot(files, directory = "") {
  const entries = {};
  for (const { name, kind } of await files.list(`${directory}/`)) {
    const path = `${directory}/${name}`;
    const mode = (await files.lstat(path)).mode.toString(8);
    if (kind === "symlink") entries[path] = `link ${await files.readlink(path)}`;
    else if (kind === "file") entries[path] = `file ${mode} ${await files.readFile(path)}`;
    else Object.assign(entries, { [path]: `${kind} ${mode}` }, kind === "directory" && (await snapshot(files, path)));
  }
  return entries;
}

/** A volume with every method, each asynchronous, over a real directory. */
export function fullVolume(root) {
  const at = (path) => join(root, path);
  return {
    async stat(path) {
      const stats = fs.lstatSync(at(path));
      const kind = stats.isDirectory() ? "directory" : stats.isSymbolicLink() ? "symlink" : "file";
      return { kind, size: stats.size, mode: stats.mode, mtimeMs: stats.mtimeMs };
    },
    readdir: async (path) => fs.readdirSync(at(path)),
    readFile: async (path) => fs.readFileSync(at(path)),
    writeFile: async (path, data) => fs.writeFileSync(at(path), data),
    appendFile: async (path, data) => fs.appendFileSync(at(path), data),
    mkdir: async (path) => fs.mkdirSync(at(path)),
    remove: async (path) => (fs.lstatSync(at(path)).isDirectory() ? fs.rmdirSync : fs.unlinkSync)(at(path)),
    rename: async (from, to) => fs.renameSync(at(from), at(to)),
    symlink: async (target, path) => fs.symlinkSync(target, at(path)),
    readlink: async (path) => fs.readlinkSync(at(path)),
    chmod: async (path, mode) => fs.chmodSync(at(path), mode),
    utimes: async (path, atimeMs, mtimeMs) => fs.lutimesSync(at(path), atimeMs / 1000, mtimeMs / 1000),
  };
}
