import { closeSync, copyFileSync, mkdirSync, openSync, statSync } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { dirname, isWithin, joinPath, resolvePath } from "../../base/path.ts";
import { tryHost } from "../files/errors.ts";
import { realPath } from "../os/executables.ts";
import { type Bind, lstat, pathLike } from "./view.ts";

const LARGEST_COPY = 1 << 20;

export interface HostBind extends Bind {
  readonly source: Bytes;
  /** Whether the source is a stand-in, so that what the host has at the path cannot be seen. */
  readonly hides: boolean;
}

/** Gathers binds over the read-only host. */
export class Binds {
  readonly makeEmpty: () => Bytes;
  readonly #binds = new Map<Bytes, HostBind>();

  constructor(makeEmpty: () => Bytes) {
    this.makeEmpty = makeEmpty;
    this.add("/", "/", false);
  }

  has(path: Bytes): boolean {
    return this.#binds.has(path);
  }

  add(path: Bytes, source: Bytes, writable: boolean, hides = source !== path): void {
    this.#binds.set(path, { path, source, writable, hides });
  }

  /** Whether what the host has at this path cannot be seen. */
  hides(path: Bytes): boolean {
    return this.#holderOf(this.#entered(path)).hides;
  }

  hide(path: Bytes): void {
    const stat = lstat(path);
    if (!stat || this.hides(path)) return;
    const cover = stat.isDirectory() ? this.makeEmpty() : `${this.makeEmpty()}/hidden`;
    if (!stat.isDirectory()) closeSync(openSync(pathLike(cover), "w", 0));
    this.add(path, cover, false);
  }

  show(path: Bytes): void {
    const source = realPath(path);
    if (source !== undefined && this.hides(path)) this.add(this.#entered(path), source, false, false);
  }

  /** Makes the mount points that lie in the session's own directories, below `temporary`. */
  finish(temporary: Bytes): HostBind[] {
    const binds = [...this.#binds.values()].sort((a, b) => a.path.length - b.path.length);
    for (const { path, source } of binds.slice(1)) {
      const holder = this.#holderOf(dirname(path));
      const point = holder.source + path.slice(holder.path.length);
      if (!isWithin(temporary, holder.source)) continue;
      const stat = statSync(pathLike(source));
      mkdirSync(pathLike(stat.isDirectory() ? point : dirname(point)), { recursive: true });
      if (stat.isDirectory()) continue;
      // The built-in shell mounts no single file, and reads the mount point.
      if (stat.isFile() && stat.size <= LARGEST_COPY) tryHost(() => copyFileSync(pathLike(source), pathLike(point)));
      tryHost(() => closeSync(openSync(pathLike(point), "a")));
    }
    return binds;
  }

  /** The path with its links resolved, as far as the jail can follow them: up to the first place that is hidden. */
  #entered(path: Bytes): Bytes {
    let at = "/";
    for (const name of resolvePath("/", path).split("/").slice(1)) {
      const next = joinPath(at, name);
      at = this.#holderOf(at).hides ? next : (realPath(next) ?? next);
    }
    return at;
  }

  #holderOf(path: Bytes): HostBind {
    return this.#binds.get(path) ?? this.#holderOf(dirname(path));
  }
}
