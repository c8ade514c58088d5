import { accessSync, closeSync, constants, openSync, readSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { type Bytes, decode, isAscii, toBuffer } from "../../base/bytes.ts";
import { basename, dirname, isWithin, joinPath } from "../../base/path.ts";
import type { Platform } from "../../kernel/platform.ts";
import { tryHost } from "../files/errors.ts";
import { SCRATCH } from "../files/file.ts";

/** A `#!` line, ELF, Mach-O, or a Windows program under WSL. */
const NATIVE_HEADER = /^(#!|\x7fELF|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|MZ)/;

/** Finds a program by its path, or on the PATH of this process. Gives an absolute path, as `toVirtual` spells it. */
export function findExecutable(name: Bytes, platform: Platform): Bytes | undefined {
  const directories = platform.toVirtualList(process.env.PATH ?? "/usr/bin:/bin").split(":");
  const paths = /[\\/]/.test(name)
    ? [platform.toVirtual(resolve(decode(name)))]
    : directories.filter((directory) => directory.startsWith("/")).map((directory) => joinPath(directory, name));
  return paths
    .flatMap((path) => platform.executableNames(path))
    .find((path) => !platform.isNamesake(path) && isExecutable(path, platform));
}

/** Whether a file of the host may be run. Gives undefined if there is no regular file at `path`. */
export function isExecutable(path: Bytes, platform: Platform): boolean | undefined {
  const file = tryHost(() => (platform.posix && !isAscii(path) ? toBuffer(path) : platform.toHost(path)));
  if (file === undefined || !tryHost(() => statSync(file, { throwIfNoEntry: false }))?.isFile()) return undefined;
  return tryHost(() => accessSync(file, constants.X_OK) ?? true) ?? false;
}

/** Whether the host can run the file itself. Text with no `#!` line is left to bash, as is every script on Windows. */
export function runsNatively(path: Bytes, platform: Platform): boolean {
  if (!platform.posix) return platform.executableNames(path).includes(path);
  const fd = tryHost(() => openSync(toBuffer(path), constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return true;
  const header = SCRATCH.toString("latin1", 0, tryHost(() => readSync(fd, SCRATCH, 0, 4, 0)) ?? 0);
  closeSync(fd);
  return NATIVE_HEADER.test(header);
}

export function realPath(path: string): Bytes | undefined {
  return tryHost(() => realpathSync.native(Buffer.from(path, "latin1"), "latin1"));
}

/** What a program needs to see of its installation: the directory above its `bin`, or else the one that it lies in. */
export function installRoots(program: Bytes, platform: Platform): Bytes[] {
  const home = platform.toVirtual(homedir());
  const temporary = platform.toVirtual(tmpdir());
  const personal = [home, realPath(home) ?? home].flatMap((path) => [`${path}/.local`, `${path}/.cargo`]);
  // A home or temporary directory, or `/opt`, holds far more than one program, and may hold keys.
  const isTooWide = (root: Bytes): boolean =>
    root === "/opt" || [...personal, temporary, "/tmp"].some((wide) => isWithin(root, wide));
  return [program, realPath(program) ?? program].map((path) => {
    const directory = dirname(path);
    const packages = /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
    const root = packages ?? (/^(s?bin|shims)$/.test(basename(directory)) ? dirname(directory) : directory);
    return isTooWide(root) ? path : root;
  });
}
