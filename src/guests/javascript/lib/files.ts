import paths from "path-browserify";
import type { FileKind, OpenFlags, Stat } from "../../../kernel/filesystem.ts";
import { type Buffer, bytesOf, decoded } from "./buffer.ts";
import { coded, codeOf, systemError, wrongType } from "./errors.ts";
import { call, request } from "./host.ts";
import { readAll, readChunk } from "./streams.ts";
import { fileURLToPath } from "./url.ts";

export interface Options {
  encoding?: string | null;
  flag?: string;
  mode?: number;
  recursive?: boolean;
  force?: boolean;
  withFileTypes?: boolean;
  throwIfNoEntry?: boolean;
  filter?(from: string, to: string): boolean;
}

export const constants = {
  ...{ F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1, COPYFILE_EXCL: 1, S_IFMT: 0o170000, S_IFREG: 0o100000, S_IFDIR: 0o40000 },
  ...{ O_RDONLY: 0, O_WRONLY: 1, O_RDWR: 2, O_CREAT: 64, O_EXCL: 128, O_TRUNC: 512, O_APPEND: 1024 },
};
const TYPE_BITS = { fifo: 1, character: 2, directory: 4, block: 6, file: 8, symlink: 10, socket: 12 };

class Entry {
  readonly #kind: FileKind;

  constructor(kind: FileKind) {
    this.#kind = kind;
  }

  isFile() {
    return this.#kind === "file";
  }
  isDirectory() {
    return this.#kind === "directory";
  }
  isSymbolicLink() {
    return this.#kind === "symlink";
  }
  isFIFO() {
    return this.#kind === "fifo";
  }
  isSocket() {
    return this.#kind === "socket";
  }
  isCharacterDevice() {
    return this.#kind === "character";
  }
  isBlockDevice() {
    return this.#kind === "block";
  }
}

export class Dirent extends Entry {}

export class Stats extends Entry {
  constructor({ kind, ...stat }: Stat) {
    super(kind);
    const [atime, mtime, ctime] = [stat.atimeMs, stat.mtimeMs, stat.ctimeMs].map((ms) => new Date(ms));
    const rest = { mode: stat.mode | (TYPE_BITS[kind] << 12), rdev: 0, blksize: 4096, birthtimeMs: stat.ctimeMs };
    Object.assign(this, stat, rest, { atime, mtime, ctime, birthtime: ctime });
  }
}

export const optionsOf = <T extends Options>(given?: T | string | null): T =>
  (typeof given === "string" ? { encoding: given } : (given ?? {})) as T;
const modeOf = (mode: number | string): number => (typeof mode === "string" ? Number.parseInt(mode, 8) : mode) & 0o7777;
const msOf = (time: Date | number): number => (time instanceof Date ? time.getTime() : time * 1000);

function pathOf(path: unknown): string {
  if (path instanceof URL) return fileURLToPath(path);
  if (typeof path === "string" || path instanceof Uint8Array) return String(path);
  throw wrongType("path", "of type string or an instance of Buffer or URL", path);
}

/** Does `act` on the paths, and words its failure as Node does. */
function attempt<T>(syscall: string, given: unknown[], act: (...paths: string[]) => T): T {
  const names = given.map(pathOf);
  try {
    return act(...names);
  } catch (error) {
    const code = codeOf(error);
    throw !code || code.startsWith("ERR_") ? error : systemError(code, syscall, names[0], names[1]);
  }
}

function flagsOf(flags: string | number): OpenFlags {
  const has = (letters: RegExp, bits: number): boolean =>
    typeof flags === "string" ? letters.test(flags) : (flags & bits) !== 0;
  return {
    read: typeof flags === "string" ? /[r+]/.test(flags) : (flags & 1) === 0,
    write: has(/[wa+]/, 3),
    create: has(/[wa]/, constants.O_CREAT),
    exclusive: has(/x/, constants.O_EXCL),
    truncate: has(/w/, constants.O_TRUNC),
    append: has(/a/, constants.O_APPEND),
  };
}

function withFile<T>(file: unknown, flags: string, mode: number | undefined, use: (fd: number) => T): T {
  if (typeof file === "number") return use(file);
  const fd = files.open(file, flags, mode);
  try {
    return use(fd);
  } finally {
    files.close(fd);
  }
}

function statter(name: "stat" | "lstat") {
  return (path: unknown, options?: Options): Stats | undefined => {
    try {
      return attempt(name, [path], (path) => new Stats(call(name, path)));
    } catch (error) {
      if (options?.throwIfNoEntry !== false || codeOf(error) !== "ENOENT") throw error;
      return undefined;
    }
  };
}

export function kindOf(path: unknown): FileKind | undefined {
  try {
    return call("stat", pathOf(path)).kind;
  } catch {
    return undefined;
  }
}

const list = (path: string) =>
  attempt("scandir", [path], () => call("list", path)).sort((a, b) => (a.name < b.name ? -1 : 1));

/** The functions of `fs`, each in the form that blocks. */
export const files = {
  open: (path: unknown, flags: string | number = "r", mode: number | string = 0o666): number =>
    attempt("open", [path], (path) => call("open", path, { ...flagsOf(flags), mode: modeOf(mode) }).fd),
  close: (fd: number): void => attempt("close", [], () => call("close", fd)),

  read(fd: number, target: Uint8Array, ...rest: (number | null | Record<string, number>)[]): number {
    const [first, second, third] = rest as number[];
    const given = typeof rest[0] === "object" && rest[0] ? rest[0] : { offset: first, length: second, position: third };
    const offset = given.offset ?? 0;
    const position = (given.position ?? -1) < 0 ? undefined : Number(given.position);
    const chunk = attempt("read", [], () => readChunk(fd, given.length ?? target.byteLength - offset, position));
    bytesOf(target).set(chunk, offset);
    return chunk.length;
  },

  write(fd: number, data: unknown, ...rest: (number | undefined)[]): number {
    const [offset = 0, length = Infinity, position] = typeof data === "string" ? [0, Infinity, rest[0]] : rest;
    const bytes = bytesOf(data, rest[1]).subarray(offset, offset + length);
    attempt("write", [], () =>
      typeof position === "number" ? request("writeAt", [fd, position], bytes) : request("write", [fd], bytes),
    );
    return bytes.length;
  },

  readFile(file: unknown, options?: Options | string): Buffer | string {
    const { encoding, flag = "r" } = optionsOf(options);
    return decoded(
      withFile(file, flag, undefined, (fd) => attempt("read", [], () => readAll(fd))),
      encoding,
    );
  },

  writeFile(file: unknown, data: unknown, options?: Options | string): void {
    if (typeof data !== "string" && !ArrayBuffer.isView(data))
      throw wrongType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
    const { encoding, flag = "w", mode } = optionsOf(options);
    const bytes = bytesOf(data, encoding);
    withFile(file, flag, mode, (fd) => files.write(fd, bytes));
  },

  appendFile: (file: unknown, data: unknown, options?: Options | string): void =>
    files.writeFile(file, data, { flag: "a", ...optionsOf(options) }),

  stat: statter("stat"),
  lstat: statter("lstat"),
  fstat: (fd: number) => attempt("fstat", [], () => new Stats(call("fstat", fd))),
  fsync: (fd: number) => attempt("fsync", [], () => call("sync", fd)),
  ftruncate: (fd: number, size = 0) => attempt("ftruncate", [], () => call("truncate", fd, size)),
  truncate: (path: unknown, size = 0): void => withFile(path, "r+", undefined, (fd) => files.ftruncate(fd, size)),

  access: (path: unknown, mode = 0): void =>
    attempt("access", [path], (path) => {
      call("stat", path);
      for (const [bit, access] of (["execute", "write", "read"] as const).entries())
        if (mode & (1 << bit) && !call("allows", path, access)) throw coded(new Error(), "EACCES");
    }),

  readdir(path: unknown, options?: Options | string): unknown[] {
    const { recursive, withFileTypes } = optionsOf(options);
    const root = pathOf(path);
    const found: unknown[] = [];
    const queue = [""];
    for (const inner of queue) {
      const parentPath = inner ? paths.join(root, inner) : root;
      for (const { name, kind } of list(parentPath)) {
        const relative = inner ? `${inner}/${name}` : name;
        found.push(withFileTypes ? Object.assign(new Dirent(kind), { name, parentPath, path: parentPath }) : relative);
        if (recursive && kind === "directory") queue.push(relative);
      }
    }
    return found;
  },

  mkdir(given: unknown, options?: Options | number): string | undefined {
    const { recursive = false, mode = 0o777 } = typeof options === "number" ? { mode: options } : (options ?? {});
    const path = pathOf(given);
    if (recursive && kindOf(path) === "directory") return undefined;
    const parent = paths.dirname(path);
    const first = recursive && parent !== path && !kindOf(parent) ? files.mkdir(parent, options) : undefined;
    attempt("mkdir", [path], () => call("mkdir", path, modeOf(mode)));
    return recursive ? (first ?? paths.resolve(path)) : undefined;
  },

  mkdtemp(prefix: string): string {
    const path = prefix + Math.random().toString(36).slice(2, 8).padEnd(6, "0");
    attempt("mkdtemp", [`${prefix}XXXXXX`], () => call("mkdir", path, 0o700));
    return path;
  },

  rm(given: unknown, options: Options = {}): void {
    const path = pathOf(given);
    const stats = files.lstat(path, { throwIfNoEntry: !options.force });
    if (!stats?.isDirectory()) {
      if (stats) files.unlink(path);
      return;
    }
    if (!options.recursive)
      throw coded(new Error(`Path is a directory: rm returned EISDIR (is a directory) ${path}`), "ERR_FS_EISDIR");
    for (const { name } of list(path)) files.rm(`${path}/${name}`, options);
    files.rmdir(path);
  },

  rmdir: (path: unknown, options?: Options): void =>
    options?.recursive ? files.rm(path, options) : attempt("rmdir", [path], (path) => call("rmdir", path)),

  copyFile: (from: unknown, to: unknown, mode = 0): void =>
    attempt("copyfile", [from, to], (from, to) =>
      files.writeFile(to, files.readFile(from), { flag: mode & 1 ? "wx" : "w", mode: call("stat", from).mode }),
    ),

  cp(source: unknown, target: unknown, options: Options = {}): void {
    const [from, to] = [pathOf(source), pathOf(target)];
    if (options.filter?.(from, to) === false) return;
    const stats = files.lstat(from) as Stats;
    if (stats.isDirectory()) {
      if (!options.recursive)
        throw coded(new Error(`Recursive option not enabled, cannot copy a directory: ${from}`), "ERR_FS_EISDIR");
      if (`${paths.resolve(to)}/`.startsWith(`${paths.resolve(from)}/`))
        throw coded(new Error(`Cannot copy ${from} to a subdirectory of self ${to}`), "ERR_FS_CP_EINVAL");
      files.mkdir(to, { recursive: true });
      for (const { name } of list(from)) files.cp(paths.join(from, name), paths.join(to, name), options);
    } else if (options.force !== false || !kindOf(to)) {
      files.mkdir(paths.dirname(to), { recursive: true });
      if (stats.isSymbolicLink()) files.symlink(paths.resolve(from, "..", files.readlink(from)), to);
      else files.copyFile(from, to);
    }
  },

  unlink: (path: unknown) => attempt("unlink", [path], (path) => call("unlink", path)),
  rename: (from: unknown, to: unknown) => attempt("rename", [from, to], (from, to) => call("rename", from, to)),
  link: (from: unknown, to: unknown) => attempt("link", [from, to], (from, to) => call("link", from, to)),
  symlink: (from: unknown, to: unknown) => attempt("symlink", [from, to], (from, to) => call("symlink", from, to)),
  readlink: (path: unknown) => attempt("readlink", [path], (path) => call("readlink", path)),
  realpath: (path: unknown) => attempt("realpath", [path], (path) => call("realpath", path)),
  chmod: (path: unknown, mode: number | string) =>
    attempt("chmod", [path], (path) => call("chmod", path, modeOf(mode))),
  utimes: (path: unknown, atime: Date | number, mtime: Date | number) =>
    attempt("utime", [path], (path) => call("setTimes", path, msOf(atime), msOf(mtime), true)),
};
