import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { type Bytes, toBuffer } from "../../base/bytes.ts";
import { dirname, isWithin, joinPath, resolvePath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Access } from "../../kernel/filesystem.ts";
import { tryHost } from "../files/errors.ts";
import { HostStore } from "../files/store.ts";
import { realPath } from "../os/executables.ts";
import type { Bind } from "./view.ts";

/** What in a git directory decides which programs git runs, or where it looks for that. */
const GIT_CONTROLS = ["hooks", "config", "config.worktree", "commondir", "gitdir"];

/** A part of the host, and whether it may be changed. The innermost decides; outside them all, nothing may. */
export interface Zone {
  readonly path: Bytes;
  readonly writable: boolean;
}

/** The zones of an isolated workspace, shortest path first. The paths given have no link in them. */
export function workspaceZones(workspace: Bytes, temporary: Bytes): Zone[] {
  const open = [workspace, temporary];
  const closed: Bytes[] = [];
  const marker = nearestGitMarker(workspace);
  const pointer = marker && readPath(marker, /^gitdir: (.*)/, dirname(marker));
  const own = pointer ?? (marker && realPath(marker));
  const named = own && readPath(`${own}/commondir`, /(.*)/, own);
  // An earlier script may have written these files, so they open nothing that is not a repository.
  const common = named && dirname(own) === `${named}/worktrees` ? named : own;
  if (marker && common && ["HEAD", "objects", "refs"].every((name) => exists(`${common}/${name}`))) {
    // An absent directory cannot be made read-only.
    tryHost(() => mkdirSync(toBuffer(`${common}/hooks`)));
    const directories = gitDirectories(common);
    open.push(...directories);
    if (pointer) closed.push(marker);
    for (const path of directories.flatMap((directory) => GIT_CONTROLS.map((name) => `${directory}/${name}`))) {
      closed.push(path, realPath(path) ?? path);
    }
  }
  const zones = [
    ...open.map((path) => ({ path, writable: true })),
    ...closed.map((path) => ({ path, writable: false })),
  ];
  return zones.sort((a, b) => a.path.length - b.path.length);
}

export function zoneBinds(zones: readonly Zone[]): Bind[] {
  const present = zones.filter(({ path }) => realPath(path) === path);
  return [{ path: "/", writable: false }, ...present].map((zone) => ({ ...zone, source: zone.path }));
}

function nearestGitMarker(directory: Bytes): Bytes | undefined {
  const marker = joinPath(directory, ".git");
  if (exists(marker)) return marker;
  return directory === "/" ? undefined : nearestGitMarker(dirname(directory));
}

/** A git directory, with those of its submodules and worktrees. */
function gitDirectories(directory: Bytes): Bytes[] {
  const below = (parent: Bytes): Bytes[] =>
    (tryHost(() => readdirSync(toBuffer(parent), { withFileTypes: true, encoding: "latin1" })) ?? [])
      .filter((entry) => entry.isDirectory())
      .map((entry) => `${parent}/${entry.name}`)
      .flatMap((path) => (exists(`${path}/HEAD`) ? gitDirectories(path) : below(path)));
  return [directory, ...below(`${directory}/modules`), ...below(`${directory}/worktrees`)];
}

function readPath(file: Bytes, pattern: RegExp, base: Bytes): Bytes | undefined {
  const path = pattern.exec(tryHost(() => readFileSync(toBuffer(file), "latin1")) ?? "")?.[1];
  return path ? realPath(resolvePath(base, path)) : undefined;
}

function exists(path: Bytes): boolean {
  return existsSync(toBuffer(path));
}

/** The whole host, in which the shell's own writes are held to the same zones as its programs. */
export class ZonedStore extends HostStore {
  readonly zones: readonly Zone[];

  constructor(zones: readonly Zone[]) {
    super("/");
    this.zones = zones;
  }

  override allows(path: Bytes, access: Access): boolean {
    return (access !== "write" || this.#isWritable(path)) && super.allows(path, access);
  }

  protected override checkChange(path: Bytes, removes: boolean): void {
    if (!this.#isWritable(path)) throw new SystemError("EROFS");
    // Otherwise `.git` could be moved aside, and made anew with other hooks.
    if (removes && this.zones.some((zone) => isWithin(path, zone.path))) throw new SystemError("EBUSY");
  }

  #isWritable(path: Bytes): boolean {
    return this.zones.findLast((zone) => isWithin(zone.path, path))?.writable ?? false;
  }
}
