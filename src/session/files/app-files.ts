import { Buffer } from "#runtime/buffer";
import { type Bytes, decode, encode, toBuffer, toBytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import { APPEND, CREATE_NEW, type FileKind, type FileSystem, OVERWRITE, type Stat } from "../../kernel/filesystem.ts";
import { Halt } from "../../kernel/unwind.ts";

/** The shell's files, shaped like `node:fs/promises`. A failure is an `Error` with a `code` such as "ENOENT". */
export interface BashFiles {
  readFile(path: string): Promise<Buffer<ArrayBuffer>>;
  readFile(path: string, options: BufferEncoding | { encoding: BufferEncoding }): Promise<string>;
  writeFile(path: string, data: string | Uint8Array, options?: BufferEncoding | WriteFileOptions): Promise<void>;
  stat(path: string): Promise<FileStats>;
  readdir(path: string, options?: { recursive?: boolean; withFileTypes?: false }): Promise<string[]>;
  readdir(path: string, options: { recursive?: boolean; withFileTypes: true }): Promise<FileEntry[]>;
  mkdir(path: string, options?: { recursive?: boolean; mode?: number }): Promise<void>;
  rm(path: string, options?: { recursive?: boolean; force?: boolean }): Promise<void>;
}

interface WriteFileOptions {
  encoding?: BufferEncoding;
  mode?: number;
  flag?: "w" | "wx" | "a";
}

interface KindTests {
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

export interface FileEntry extends KindTests {
  name: string;
  parentPath: string;
}

export interface FileStats extends KindTests {
  size: number;
  /** With the bits for the file's type, as in Node. */
  mode: number;
  mtime: Date;
  mtimeMs: number;
  atimeMs: number;
  ctimeMs: number;
}

const WRITE_FLAGS = { w: OVERWRITE, wx: CREATE_NEW, a: APPEND };
const TYPE_BITS: Readonly<Record<FileKind, number>> = {
  fifo: 0o010000,
  character: 0o020000,
  directory: 0o040000,
  block: 0o060000,
  file: 0o100000,
  symlink: 0o120000,
  socket: 0o140000,
};

export class AppFiles implements BashFiles {
  readonly #files: () => FileSystem;
  readonly #aroundWrite: (write: () => Promise<void>) => Promise<void>;

  constructor(files: () => FileSystem, aroundWrite = (write: () => Promise<void>) => write()) {
    this.#files = files;
    this.#aroundWrite = aroundWrite;
  }

  readFile(path: string): Promise<Buffer<ArrayBuffer>>;
  readFile(path: string, options: BufferEncoding | { encoding: BufferEncoding }): Promise<string>;
  async readFile(
    path: string,
    options?: BufferEncoding | { encoding: BufferEncoding },
  ): Promise<Buffer<ArrayBuffer> | string> {
    const data = toBuffer(await this.#call("open", path, (fs, at) => fs.readFile(at)));
    const encoding = typeof options === "string" ? options : options?.encoding;
    return encoding ? data.toString(encoding) : data;
  }

  writeFile(path: string, data: string | Uint8Array, options: BufferEncoding | WriteFileOptions = {}): Promise<void> {
    const { encoding, mode = 0o666, flag = "w" } = typeof options === "string" ? { encoding: options } : options;
    return this.#write("open", path, (fs, at) => {
      if (!Object.hasOwn(WRITE_FLAGS, flag)) throw new TypeError(`the flag must be "w", "wx" or "a", not "${flag}"`);
      const bytes = toBytes(typeof data === "string" && encoding ? Buffer.from(data, encoding) : data);
      return fs.writeFile(at, bytes, { ...WRITE_FLAGS[flag], mode });
    });
  }

  async stat(path: string): Promise<FileStats> {
    return toFileStats(await this.#call("stat", path, (fs, at) => fs.stat(at)));
  }

  readdir(path: string, options?: { recursive?: boolean; withFileTypes?: false }): Promise<string[]>;
  readdir(path: string, options: { recursive?: boolean; withFileTypes: true }): Promise<FileEntry[]>;
  readdir(
    path: string,
    options: { recursive?: boolean; withFileTypes?: boolean } = {},
  ): Promise<(string | FileEntry)[]> {
    return this.#call("scandir", path, async (fs, at) => {
      const found: (string | FileEntry)[] = [];
      const directories = [""];
      for (const below of directories) {
        const parent = below === "" ? at : joinPath(at, below);
        for (const { name, kind } of await fs.list(parent)) {
          const entry = { name: decode(name), parentPath: decode(parent), ...kindTests(kind) };
          found.push(options.withFileTypes ? entry : decode(joinPath(below, name)));
          if (options.recursive && kind === "directory") directories.push(joinPath(below, name));
        }
      }
      return found;
    });
  }

  mkdir(path: string, options: { recursive?: boolean; mode?: number } = {}): Promise<void> {
    return this.#write("mkdir", path, (fs, at) => (options.recursive ? fs.mkdirAll(at) : fs.mkdir(at, options.mode)));
  }

  rm(path: string, options: { recursive?: boolean; force?: boolean } = {}): Promise<void> {
    return this.#write("rm", path, async (fs, at) => {
      const stat = await (options.force ? fs.tryLstat(at) : fs.lstat(at));
      if (stat?.kind === "directory" && !options.recursive) throw new SystemError("EISDIR");
      if (stat) await remove(fs, at, stat.kind);
    });
  }

  #write(syscall: string, path: string, act: (fs: FileSystem, path: Bytes) => Promise<void>): Promise<void> {
    return this.#aroundWrite(() => this.#call(syscall, path, act));
  }

  async #call<T>(syscall: string, path: string, act: (fs: FileSystem, path: Bytes) => Promise<T>): Promise<T> {
    if (typeof path !== "string") throw new TypeError(`the path must be a string, not ${typeof path}`);
    try {
      return await act(this.#files(), encode(path));
    } catch (error) {
      if (error instanceof Halt && error.status === "limit")
        throw Object.assign(new Error(error.reason), { code: "ENOSPC", syscall, path });
      if (!(error instanceof SystemError)) throw error;
      const { code } = error;
      throw Object.assign(new Error(`${code}: ${decode(error.message)}, ${syscall} '${path}'`), {
        code,
        syscall,
        path,
      });
    }
  }
}

async function remove(fs: FileSystem, path: Bytes, kind: FileKind): Promise<void> {
  if (kind !== "directory") return fs.unlink(path);
  for (const entry of await fs.list(path)) await remove(fs, joinPath(path, entry.name), entry.kind);
  await fs.rmdir(path);
}

function kindTests(kind: FileKind): KindTests {
  return {
    isFile: () => kind === "file",
    isDirectory: () => kind === "directory",
    isSymbolicLink: () => kind === "symlink",
  };
}

function toFileStats({ kind, size, mode, mtimeMs, atimeMs, ctimeMs }: Stat): FileStats {
  return {
    size,
    mode: TYPE_BITS[kind] | mode,
    mtime: new Date(mtimeMs),
    mtimeMs,
    atimeMs,
    ctimeMs,
    ...kindTests(kind),
  };
}
