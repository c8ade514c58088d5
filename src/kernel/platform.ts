import { type Bytes, decode, encode, type Text } from "../base/bytes.ts";
import type { HostPath } from "../base/path.ts";

/** A program with its arguments, as `spawn` takes them. */
export interface Invocation {
  readonly file: HostPath;
  readonly args: readonly Text[];
  /** The arguments are quoted already, and must be joined as they are. */
  readonly verbatim?: boolean;
}

/** All that differs between operating systems. Nothing here touches the host, so tests drive any of them anywhere. */
export interface Platform {
  readonly name: "Linux" | "macOS" | "Windows" | "Unix";
  /** Whether there are FIFOs, process groups, signals, modes and `/bin/sh`. */
  readonly posix: boolean;
  /** Whether `/proc` describes processes and reopens their descriptors. */
  readonly procfs: boolean;
  /** Whether file names usually match in any case. */
  readonly ignoresCase: boolean;
  /** The path by which scripts know an absolute path of the host. */
  toVirtual(path: HostPath): Bytes;
  /** The reverse, for an absolute and tidy path. Throws a `SystemError` if the host can have no such path. */
  toHost(path: Bytes): HostPath;
  /** The same, as an argument for a program, which may be given a path that does not exist. */
  toHostArgument(path: Bytes): Bytes;
  /** Respells a path that a script gave in the host's manner, such as `C:\src`, `src\a` or `nul`. Others stay as they are. */
  acceptPath(path: Bytes): Bytes;
  /** The same for `nul` alone, which a model writes in a sandbox too once it knows the host for Windows. */
  acceptDevice(path: Bytes): Bytes;
  /** Converts a list of directories, such as PATH. */
  toVirtualList(list: Text): Bytes;
  toHostList(list: Bytes): Text;
  /** The file names that a command name may stand for, best first. */
  executableNames(name: Bytes): Bytes[];
  /** Whether the host's program at this virtual path has only its name in common with the Unix utility. */
  isNamesake(path: Bytes): boolean;
  invocation(file: HostPath, args: readonly Text[]): Invocation;
}

/** `os` is named as in Node's `process.platform`. */
export function unixPlatform(os: string): Platform {
  return {
    name: os === "linux" ? "Linux" : os === "darwin" ? "macOS" : "Unix",
    posix: true,
    procfs: os === "linux",
    ignoresCase: os === "darwin",
    toVirtual: (path) => encode(path as string),
    toHost: (path) => decode(path) as string,
    toHostArgument: (path) => path,
    acceptPath: (path) => path,
    acceptDevice: (path) => path,
    toVirtualList: encode,
    toHostList: decode,
    executableNames: (name) => [name],
    isNamesake: () => false,
    invocation: (file, args) => ({ file, args }),
  };
}
