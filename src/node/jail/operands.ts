import type { Bytes } from "../../base/bytes.ts";
import { dirname, isAbsolute, isWithin } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Mount } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";

const OPTION_WITH_VALUE = /^--?[\w-]+=/;

/** The mounts of a session, as far as host programs are concerned. */
export class MountMap {
  /** Shortest path first. */
  readonly mounts: readonly Mount[];

  constructor(mounts: readonly Mount[]) {
    // Devices, /proc and built-in commands are the shell's stand-ins for what the host has itself.
    const isStandIn = ({ path, store }: Mount): boolean =>
      !store.onHost && /^\/(dev(\/|$)|proc$|(usr\/)?bin$)/.test(path);
    this.mounts = mounts.filter((mount) => !isStandIn(mount)).sort((a, b) => a.path.length - b.path.length);
  }

  mountOf(path: Bytes): Mount {
    return this.mounts.findLast((mount) => isWithin(mount.path, path)) ?? this.mounts[0];
  }
}

/** An argument that names a file: all of it, or all that follows `--option=`. */
export interface PathOperand {
  readonly prefix: Bytes;
  /** Absolute, with no link in it but perhaps the last name. */
  readonly path: Bytes;
  /** Where a link in the last name leads. */
  readonly target: Bytes;
}

/**
 * Reads an argument as a path, unless it is a name in the cwd's own mount, which needs no help. A word like `/^a/d`
 * is told from a path by its first name, which does not exist; but `/new` is a path.
 */
export async function pathOperand(word: Bytes, process: Process, map: MountMap): Promise<PathOperand | undefined> {
  const prefix = OPTION_WITH_VALUE.exec(word)?.[0] ?? "";
  const given = word.slice(prefix.length);
  if (given === "" || given.startsWith("-") || given.includes("\n") || /^\/+$|^\/dev\//.test(given)) return undefined;
  const { fs } = process;
  try {
    if (isAbsolute(given) && !/^\/[\w.-]+$/.test(given) && !(await fs.tryLstat(/^\/+[^/]*/.exec(given)?.[0] ?? given)))
      return undefined;
    const target = await fs.realpath(given, "any");
    const isLink = (await fs.tryLstat(given))?.kind === "symlink";
    const path = isLink ? `${await fs.realpath(dirname(given))}/${given.slice(given.lastIndexOf("/") + 1)}` : target;
    if (!isAbsolute(given) && map.mountOf(target) === map.mountOf(process.cwd)) return undefined;
    return { prefix, path: path + (given.endsWith("/") ? "/" : ""), target };
  } catch (error) {
    systemError(error);
    return undefined;
  }
}

/** Throws unless a host program can be let into the mount that holds `path`. */
export function requireReachable(path: Bytes, map: MountMap, isolated: boolean): void {
  const mount = map.mountOf(path);
  const { onHost } = mount.store;
  if (onHost && (isolated || !onHost.readOnly)) return;
  const reason = onHost
    ? "which is read-only, and without isolation a host program cannot be held to that"
    : "which is an overlay or a volume that only the shell can see";
  const advice = "Use the built-in commands there, or copy the files to /tmp and run it from there";
  throw new Failure(`refused: ${path} lies in the mount ${mount.path}, ${reason}. ${advice}`, 126);
}
