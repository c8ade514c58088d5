import { Buffer } from "#runtime/buffer";
import { type Bytes, decode, encode, toBuffer, toBytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import {
  APPEND,
  CREATE_NEW,
  type FileKind,
  type FileSystem,
  type OpenFlags,
  OVERWRITE,
  READ,
  type Stat,
} from "../../kernel/filesystem.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { System } from "../../kernel/system.ts";
import { Halt } from "../../kernel/unwind.ts";
import { readStream, writeStream } from "./streams.ts";

/** Node's `Buffer` in a project that has Node's types, and a `Uint8Array` in any other. */
type FileBytes = typeof globalThis extends { Buffer: { alloc(size: number): infer NodeBuffer } }
  ? NodeBuffer
  : Uint8Array<ArrayBuffer>;

/** Node's `BufferEncoding`, spelled out for projects without Node's types. */
type Encoding =
  | "ascii"
  | "utf8"
  | "utf-8"
  | "utf16le"
  | "utf-16le"
  | "ucs2"
  | "ucs-2"
  | "base64"
  | "base64url"
  | "latin1"
  | "binary"
  | "hex";

/** The shell's files, shaped like `node:fs/promises`. A failure is an `Error` with a `code` such as "ENOENT". */
export interface BashFiles {
  readFile(path: string): Promise<FileBytes>;
  readFile(path: string, options: Encoding | { encoding: Encoding }): Promise<string>;
  writeFile(path: string, data: string | Uint8Array, options?: Encoding | WriteFileOptions): Promise<void>;
  stat(path: string): Promise<FileStats>;
  readdir(path: string, options?: { recursive?: boolean; withFileTypes?: false }): Promise<string[]>;
  readdir(path: string, options: { recursive?: boolean; withFileTypes: true }): Promise<FileEntry[]>;
  mkdir(path: string, options?: { recursive?: boolean; mode?: number }): Promise<void>;
  rm(path: string, options?: { recursive?: boolean; force?: boolean }): Promise<void>;
  lstat(path: string): Promise<FileStats>;
  rename(from: string, to: string): Promise<void>;
  symlink(target: string, path: string): Promise<void>;
  readlink(path: string): Promise<string>;
  chmod(path: string, mode: number): Promise<void>;
  /** A web stream of the bytes from `start` to `end`, both included. It reads only as fast as it is read. */
  createReadStream(path: string, options?: { start?: number; end?: number }): ReadableStream<Uint8Array<ArrayBuffer>>;
  /** A web stream into a file. All has been written once it has closed. */
  createWriteStream(path: string, options?: Omit<WriteFileOptions, "encoding">): WritableStream<string | Uint8Array>;
}

interface WriteFileOptions {
  encoding?: Encoding;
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

/** What the session does before and after the app's reads and writes. */
interface Around {
  read<T>(read: () => Promise<T>): Promise<T>;
  write(write: () => Promise<void>): Promise<void>;
}

const DIRECTLY: Around = { read: (read) => read(), write: (write) => write() };

export class AppFiles implements BashFiles {
  readonly #system: System;
  readonly #files: () => FileSystem;
  readonly #around: Around;

  constructor(system: System, files: () => FileSystem, around = DIRECTLY) {
    this.#system = system;
    this.#files = files;
    this.#around = around;
  }

  readFile(path: string): Promise<FileBytes>;
  readFile(path: string, options: Encoding | { encoding: Encoding }): Promise<string>;
  async readFile(path: string, options?: Encoding | { encoding: Encoding }): Promise<FileBytes | string> {
    const data = toBuffer(await this.#call("open", path, (fs, at) => fs.readFile(at)));
    const encoding = typeof options === "string" ? options : options?.encoding;
    return encoding ? data.toString(encoding) : data;
  }

  writeFile(path: string, data: string | Uint8Array, options: Encoding | WriteFileOptions = {}): Promise<void> {
    const { encoding, mode = 0o666, flag = "w" } = typeof options === "string" ? { encoding: options } : options;
    return this.#write("open", path, (fs, at) => {
      const bytes = toBytes(typeof data === "string" && encoding ? Buffer.from(data, encoding) : data);
      return fs.writeFile(at, bytes, writeFlags(flag, mode));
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

  async lstat(path: string): Promise<FileStats> {
    return toFileStats(await this.#call("lstat", path, (fs, at) => fs.lstat(at)));
  }

  rename(from: string, to: string): Promise<void> {
    return this.#write("rename", from, (fs, at) => fs.rename(at, pathBytes(to)));
  }

  symlink(target: string, path: string): Promise<void> {
    return this.#write("symlink", path, (fs, at) => fs.symlink(pathBytes(target), at));
  }

  async readlink(path: string): Promise<string> {
    return decode(await this.#call("readlink", path, (fs, at) => fs.readlink(at)));
  }

  chmod(path: string, mode: number): Promise<void> {
    return this.#write("chmod", path, (fs, at) => {
      if (!Number.isInteger(mode) || mode < 0)
        throw new TypeError(`the mode must be a number such as 0o644, not ${mode}`);
      return fs.chmod(at, mode & 0o7777);
    });
  }

  createReadStream(path: string, { start = 0, end = Infinity } = {}): ReadableStream<Uint8Array<ArrayBuffer>> {
    const open = (): Promise<OpenFile> => this.#call("open", path, (fs, at) => fs.open(at, READ));
    return readStream(open, start, end + 1, (error) => nodeError(error, "read", path));
  }

  createWriteStream(
    path: string,
    { mode = 0o666, flag = "w" }: WriteFileOptions = {},
  ): WritableStream<string | Uint8Array> {
    // The file is open for the whole of one write, as far as checkpoints are concerned.
    const use = (fill: (file: OpenFile) => Promise<void>): Promise<void> =>
      this.#write("write", path, async (fs, at) => {
        const file = await fs.open(at, writeFlags(flag, mode));
        await fill(file).finally(() => file.release());
      });
    return writeStream(use);
  }

  #write(syscall: string, path: string, act: (fs: FileSystem, path: Bytes) => Promise<void>): Promise<void> {
    return this.#around.write(() => this.#perform(syscall, path, act));
  }

  #call<T>(syscall: string, path: string, act: (fs: FileSystem, path: Bytes) => Promise<T>): Promise<T> {
    return this.#around.read(() => this.#perform(syscall, path, act));
  }

  async #perform<T>(syscall: string, path: string, act: (fs: FileSystem, path: Bytes) => Promise<T>): Promise<T> {
    const at = pathBytes(path);
    // The app may have changed one of its volumes directly.
    void this.#system.syncMounts();
    try {
      return await act(this.#files(), at);
    } catch (error) {
      throw nodeError(error, syscall, path);
    }
  }
}

function pathBytes(path: string): Bytes {
  if (typeof path !== "string") throw new TypeError(`the path must be a string, not ${typeof path}`);
  return encode(path);
}

function writeFlags(flag: keyof typeof WRITE_FLAGS, mode: number): OpenFlags {
  if (!Object.hasOwn(WRITE_FLAGS, flag)) throw new TypeError(`the flag must be "w", "wx" or "a", not "${flag}"`);
  return { ...WRITE_FLAGS[flag], mode };
}

/** A failed system call, or the memory limit, as the error that Node would give. */
function nodeError(error: unknown, syscall: string, path: string): unknown {
  if (error instanceof Halt && error.status === "limit") {
    return Object.assign(new Error(error.reason), { code: "ENOSPC", syscall, path });
  }
  if (!(error instanceof SystemError)) return error;
  const { code } = error;
  return Object.assign(new Error(`${code}: ${decode(error.message)}, ${syscall} '${path}'`), { code, syscall, path });
}

async function remove(fs: FileSystem, path: Bytes, kind: FileKind): Promise<void> {
  if (kind !== "directory") return fs.unlink(path);
  for (const entry of await fs.list(path)) await remove(fs, joinPath(path, entry.name), entry.kind);
  await fs.rmdir(path);
}

/** All kind tests are one of these two, so that they can be recognised and sent to another thread. */
export const [YES, NO] = [(): boolean => true, (): boolean => false];

function kindTests(kind: FileKind): KindTests {
  const is = (wanted: FileKind): (() => boolean) => (kind === wanted ? YES : NO);
  return { isFile: is("file"), isDirectory: is("directory"), isSymbolicLink: is("symlink") };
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
