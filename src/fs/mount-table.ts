import type { Bytes } from "../base/bytes.ts";
import { decode } from "../base/bytes.ts";
import { andThen, type Maybe } from "../base/maybe.ts";
import { isAbsolute, isWithin, joinPath, UNTIDY } from "../base/path.ts";
import { SystemError, systemError } from "../kernel/errno.ts";
import type { DirectoryEntry, Mount, Stat, Store } from "../kernel/filesystem.ts";
import { syntheticStat, type Waiter } from "../kernel/open-file.ts";
import { KnownDirectories } from "./known-directories.ts";
import { MemoryStore } from "./memory-store.ts";

const MAX_LINKS = 40;
const MAX_NAME = 255;
export const MAX_PATH = 4095;

/** A path with no link in it, and what lies there. */
export interface Place {
  readonly path: Bytes;
  readonly store: Store;
  /** The path within `store`. */
  readonly inner: Bytes;
  readonly stat: Stat | undefined;
}

/** What to do about the last name of a path, or with `lenient`, about any that is missing. */
export type WalkMode = "follow" | "stay" | "lenient";

export interface Walker extends Waiter {
  tick(work: number): Maybe<void>;
}

/** Lays stores over each other, and alone resolves links and `..`: so no path can lead out of a store's root. */
export class MountTable {
  /** Longest path first. */
  readonly mounts: readonly Mount[];
  /** Whether some store takes several names for one file. */
  readonly #hasAliases: boolean;
  readonly #known = new KnownDirectories();

  /** One mount must be at `/`. Of two with the same path, the later wins. */
  constructor(mounts: readonly Mount[]) {
    const byPath = new Map(mounts.map((mount) => [mount.path, mount]));
    this.mounts = [...byPath.values()].sort((a, b) => b.path.length - a.path.length);
    this.#hasAliases = this.mounts.some(({ store }) => store.storedName);
  }

  /** The mount that holds a path with no link in it. */
  mountOf(path: Bytes): Mount {
    let index = 0;
    while (!isWithin(this.mounts[index].path, path)) index++;
    return this.mounts[index];
  }

  /** Whether a mount lies at `path` or below it. */
  holdsMount(path: Bytes): boolean {
    return this.mounts.some((mount) => isWithin(path, mount.path));
  }

  /** Call it when a directory may have been removed or replaced. */
  forget(): void {
    this.#known.clear();
  }

  /** Follows `path` from `cwd`. The last name may be missing; any other that is, or that is no directory, is an error. */
  walk(cwd: Bytes, path: Bytes, mode: WalkMode, walker: Walker): Maybe<Place> {
    if (path === "" || path.includes("\0")) throw new SystemError("ENOENT");
    if (path.length > MAX_PATH) throw new SystemError("ENAMETOOLONG");
    const whole = fromRoot(cwd, path);
    const found = this.#inRootMemory(whole) ?? this.#besideLast(whole);
    if (!found) return this.#walkNames(whole, mode, walker);
    return andThen(found instanceof Promise ? walker.wait(found) : found, (place) =>
      place.stat?.kind === "symlink" && mode !== "stay" ? this.#walkNames(whole, mode, walker) : place,
    );
  }

  /** Whether it is plain, without a walk, that nothing lies at `path`. */
  lacks(path: Bytes): boolean {
    const place = isAbsolute(path) ? unlessItFails(() => this.#inRootMemory(path)) : undefined;
    return place !== undefined && !place.stat;
  }

  /** Asks the store that holds a path with no link in it, without a walk. A failure gives nothing. */
  peek<T>(path: Bytes, ask: (store: Store, inner: Bytes) => T | undefined): T | undefined {
    if (path.length > MAX_PATH) return undefined;
    const mount = this.mountOf(path);
    return unlessItFails(() => ask(mount.store, innerPath(mount, path)));
  }

  /** Where `whole` leads, if it is tidy and the root's store can vouch for it, or for its directory, in one look. */
  #inRootMemory(whole: Bytes): Place | undefined {
    const root = this.mounts[this.mounts.length - 1];
    const { store } = root;
    if (!(store instanceof MemoryStore)) return undefined;
    const path = whole.endsWith("/") ? whole.slice(0, -1) : whole;
    if (path === "" || this.mountOf(path) !== root || UNTIDY.test(path)) return undefined;
    // It finds nothing below a link, so it may be asked about a path that was not walked.
    const stat = store.stat(path);
    if (!stat) {
      const slash = path.lastIndexOf("/");
      if (isTooLong(path.slice(slash + 1), path) || this.holdsMount(path)) return undefined;
      if (store.stat(path.slice(0, slash || 1))?.kind !== "directory") return undefined;
    }
    return { path, store, inner: path, stat };
  }

  /** Where `whole` leads, if it differs from a path just walked in its last name alone. */
  #besideLast(whole: Bytes): Maybe<Place> | undefined {
    const nameStart = whole.lastIndexOf("/") + 1;
    const directory = this.#hasAliases ? undefined : this.#known.spelt(whole.slice(0, nameStart));
    if (directory === undefined) return undefined;
    const name = whole.slice(nameStart);
    const path = joinPath(directory, name);
    return name === "" || name === "." || name === ".." || isTooLong(name, path) ? undefined : this.#look(path);
  }

  async #walkNames(whole: Bytes, mode: WalkMode, walker: Walker): Promise<Place> {
    let directory: Bytes = "/";
    let links = 0;
    // Until when the way to `directory` is believed, and how much of `rest` is left when a leap is worth another try.
    let until = Infinity;
    let leapsAt = this.#hasAliases ? 0 : Infinity;
    for (let rest = skipSlashes(whole); rest !== ""; rest = skipSlashes(rest)) {
      const slash = rest.indexOf("/");
      let name = slash < 0 ? rest : rest.slice(0, slash);
      if (slash > 0 && rest.length <= leapsAt && name !== "." && name !== "..") {
        const run = directoriesAtStart(rest);
        const target = joinPath(directory, run);
        const believedUntil = run === "" ? undefined : this.#known.leadsThrough(target);
        const leap = run === "" ? undefined : believedUntil !== undefined || this.#leap(directory, target);
        if (leap === true) {
          until = Math.min(until, believedUntil ?? until);
          directory = target;
          rest = rest.slice(run.length);
          continue;
        }
        if (leap === false) leapsAt = rest.length - run.length;
      }
      rest = skipSlashes(rest.slice(name.length));
      if (name === ".") continue;
      if (name === "..") {
        directory = directory.slice(0, directory.lastIndexOf("/") || 1);
        continue;
      }
      if (this.#hasAliases) name = this.#trueName(directory, name, mode);
      const next = joinPath(directory, name);
      if (isTooLong(name, next)) throw new SystemError("ENAMETOOLONG");
      const isLast = rest === "";
      if (isLast && mode !== "lenient") {
        this.#known.add(directory, links === 0 && slash < 0 ? whole.slice(0, -name.length) : undefined, until);
      }
      const believedUntil = isLast ? undefined : this.#known.leadsThrough(next);
      if (believedUntil !== undefined) {
        until = Math.min(until, believedUntil);
        directory = next;
        continue;
      }
      // A store goes down from its root at each look, so this takes as long as the square of the depth.
      if (next.length > MAX_NAME) await walker.tick(next.length >> 5);
      const found = this.#look(next);
      let place = found instanceof Promise ? await walker.wait(found) : found;
      const follows = place.stat?.kind === "symlink" && !(isLast && mode === "stay");
      if (follows && place.store.follow) {
        place = { ...place, stat: await place.store.follow(place.inner) };
      } else if (follows) {
        if (++links > MAX_LINKS) throw new SystemError("ELOOP");
        const reading = place.store.readlink(place.inner);
        const target = reading instanceof Promise ? await walker.wait(reading) : reading;
        if (isAbsolute(target)) directory = "/";
        rest = `${target}/${rest}`;
        leapsAt &&= Infinity;
        continue;
      }
      if (isLast) return place;
      if (place.stat?.kind !== "directory" && mode !== "lenient")
        throw new SystemError(place.stat ? "ENOTDIR" : "ENOENT");
      directory = next;
    }
    const found = this.#look(directory);
    return found instanceof Promise ? walker.wait(found) : found;
  }

  /** Whether the store vouches for the whole way from one directory down to another. Undefined if a mount lies between. */
  #leap(from: Bytes, to: Bytes): boolean | undefined {
    if (this.mountOf(from) !== this.mountOf(to)) return undefined;
    return this.peek(to, (store, inner) => store.isPlainDirectory?.(inner)) ?? false;
  }

  /** A directory's entries, with the mounts that lie in it and the directories that lead to them. */
  list(place: Place): Maybe<DirectoryEntry[]> {
    const below = this.mounts.filter(({ path }) => path !== place.path && isWithin(place.path, path));
    return below.length === 0 ? place.store.list(place.inner) : this.#listWithMounts(place, below);
  }

  async #listWithMounts(place: Place, below: readonly Mount[]): Promise<DirectoryEntry[]> {
    const isStored = (await place.store.stat(place.inner))?.kind === "directory";
    const entries = new Map((isStored ? await place.store.list(place.inner) : []).map((entry) => [entry.name, entry]));
    for (const { path } of below) {
      const [name] = path.slice(joinPath(place.path, "").length).split("/");
      const { stat } = await this.#look(joinPath(place.path, name));
      if (stat) entries.set(name, { name, kind: stat.kind });
    }
    return [...entries.values()];
  }

  /**
   * On Windows `.GIT` and `GIT~1` are both `.git`, and neither may lead past a mount or a rule for that name. Otherwise a
   * name stays as it was given, so that `mv a A` changes its case.
   */
  #trueName(directory: Bytes, name: Bytes, mode: WalkMode): Bytes {
    const holder = this.mountOf(directory);
    if (!holder.store.storedName) return name;
    const start = joinPath(directory, "").length;
    const mounted = this.mounts.flatMap(({ path }) =>
      path !== directory && isWithin(directory, path) ? path.slice(start).split("/", 1) : [],
    );
    if (mounted.length === 0 && mode !== "lenient") return name;
    const stored = holder.store.storedName(innerPath(holder, joinPath(directory, name)));
    const folded = decode(stored).toLowerCase();
    return mounted.find((point) => decode(point).toLowerCase() === folded) ?? (mode === "lenient" ? stored : name);
  }

  #look(path: Bytes): Maybe<Place> {
    const mount = this.mountOf(path);
    const { store } = mount;
    const inner = innerPath(mount, path);
    return andThen(store.stat(inner), (stored) => {
      const leadsToMount = !stored && inner !== "/" && this.holdsMount(path);
      return { path, store, inner, stat: leadsToMount ? syntheticStat("directory", 0o755) : stored };
    });
  }
}

function unlessItFails<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch (error) {
    return void systemError(error);
  }
}

function fromRoot(cwd: Bytes, path: Bytes): Bytes {
  return isAbsolute(path) ? path : joinPath(cwd, path);
}

function innerPath({ path: root }: Mount, path: Bytes): Bytes {
  return root === "/" ? path : path.slice(root.length) || "/";
}

function isTooLong(name: Bytes, path: Bytes): boolean {
  return name.length > MAX_NAME || path.length > MAX_PATH;
}

function skipSlashes(path: Bytes): Bytes {
  let start = 0;
  while (path[start] === "/") start++;
  return path.slice(start);
}

/** The ordinary names at the start of a relative path, but for the last name of all. */
function directoriesAtStart(path: Bytes): Bytes {
  const end = UNTIDY.exec(path)?.index ?? path.length;
  const isLast = skipSlashes(path.slice(end)) === "";
  return path.slice(0, isLast ? Math.max(0, path.lastIndexOf("/", end - 1)) : end);
}
