import { mkdirSync, type Stats } from "node:fs";
import { type Bytes, fromBuffer } from "../../../base/bytes.ts";
import { basename, dirname, isWithin, resolvePath } from "../../../base/path.ts";
import { type Bind, lstat, pathLike } from "../view.ts";
import { type FileCopy, OpenDirectory } from "./directory.ts";
import { gitDirectories, worktreeMarker } from "./repositories.ts";
import { changedKeys, type GitSettings, isHarmless, type Setting } from "./settings.ts";

/** The large parts of a git directory, which hold only data. */
const SHARED = ["objects", "refs", "logs", "reftable", "info", "lfs", "annex", "svn", "rr-cache"];
const OBJECT_NAME = /^[0-9a-f]{40,64}\n?$/;
const LOCK_REASON = Buffer.from("it lies outside the jail");
const DEEPEST = 24;

/** File times come from a coarser clock. */
const CLOCK_SLACK_MS = 20;

export type Side = "inside" | "outside";

export interface MirrorRules {
  /** Without it, no setting leaves the jail. */
  readonly git: GitSettings | undefined;
  readonly workspace: Bytes;
  /** Whether a path of the host is one that the jail must not change. */
  isGuarded(path: Bytes): boolean;
  /** Told what has stayed inside. */
  onKept(what: Bytes): void;
  /** Told of a file that has been carried across, by its path on the host. */
  onCarried(path: Bytes, direction: "in" | "out"): void;
}

/** How an entry looked on each side when the two last agreed. */
interface Agreement {
  inside: string;
  outside: string;
  /** The text of a configuration file inside. */
  text?: Buffer;
}

/** One directory, on both sides. */
interface Pair {
  readonly inside: OpenDirectory;
  readonly outside: OpenDirectory;
  readonly path: Bytes;
  readonly depth: number;
  /** Changes inside are not carried out. */
  readonly isClosed: boolean;
}

/**
 * git replaces its configuration by renaming, and obeys files that need not exist, so no read-only mount can both guard
 * a git directory and let git work. The jail gets a copy of the small files instead, with the large directories mounted
 * into it. Changes are carried both ways, but outwards only where they can make git run nothing.
 */
export class GitMirror {
  /** The git directory, on the host and in the jail. */
  readonly path: Bytes;
  readonly copy: Bytes;
  readonly binds: readonly Bind[];
  readonly #rules: MirrorRules;
  readonly #mounted: ReadonlySet<Bytes>;
  /** The git directories that were there at the start, which must stay repositories. */
  readonly #original: ReadonlySet<Bytes>;
  readonly #agreed = new Map<Bytes, Agreement>();
  /** Those of worktrees that lie elsewhere. The jail cannot see them, so they are locked there, or git would prune them. */
  readonly #foreign = new Set<Bytes>();

  /** How every entry looked when there was last nothing to do. Comparing these is far quicker than a walk. */
  #quiet: Record<Side, [path: Bytes, stamp: string][]> | undefined;

  constructor(path: Bytes, copy: Bytes, rules: MirrorRules) {
    this.path = path;
    this.copy = copy;
    this.#rules = rules;
    const directories = gitDirectories(path).filter((directory) => lstat(`${directory}/objects`));
    const mounts = directories
      .flatMap((directory) => [...SHARED, "hooks"].map((name) => `${directory}/${name}`))
      .filter((part) => lstat(part)?.isDirectory())
      .map((part) => ({ source: part, path: part, writable: basename(part) !== "hooks" }));
    for (const mount of mounts) mkdirSync(pathLike(copy + mount.path.slice(path.length)), { recursive: true });
    this.binds = [{ source: copy, path, writable: true }, ...mounts];
    this.#mounted = new Set(mounts.map((mount) => mount.path));
    this.#original = new Set(directories);
  }

  /** Whether a git directory at `path` is one whose settings pass through here. */
  covers(path: Bytes): boolean {
    return isWithin(this.path, path) && ![...this.#mounted].some((mount) => isWithin(mount, path));
  }

  /** Where both sides have changed a file, the host's wins. With `side`, the other is known to be as it was. */
  sync(side?: Side): void {
    const isQuiet = (one: Side): boolean =>
      this.#quiet?.[one].every(([path, was]) => stamp(lstat(path)) === was) ?? false;
    if (side ? isQuiet(side) : isQuiet("inside") && isQuiet("outside")) return;
    this.#quiet = { inside: [], outside: [] };
    this.#note(this.path, lstat(this.copy), lstat(this.path));
    const [inside, outside] = [this.copy, this.path].map((path) => OpenDirectory.open(pathLike(path)));
    if (inside && outside) this.#syncDirectory({ inside, outside, path: this.path, depth: 0, isClosed: false });
    inside?.close();
    outside?.close();
  }

  /** An entry that has only just changed could change again within the same tick of the clock, and look the same. */
  #note(path: Bytes, inside: Stats | undefined, outside: Stats | undefined): void {
    if (Math.max(inside?.ctimeMs ?? 0, outside?.ctimeMs ?? 0) > Date.now() - CLOCK_SLACK_MS) this.#quiet = undefined;
    this.#quiet?.inside.push([this.copy + path.slice(this.path.length), stamp(inside)]);
    this.#quiet?.outside.push([path, stamp(outside)]);
  }

  #syncDirectory(pair: Pair): void {
    const [inner, outer] = [pair.inside.names(), pair.outside.names()];
    if (!inner || !outer) return;
    for (const name of new Set([...outer, ...inner])) {
      const path = `${pair.path}/${name}`;
      if (name.endsWith(".lock") || this.#mounted.has(path)) continue;
      const [inside, outside] = [pair.inside.stat(name), pair.outside.stat(name)];
      this.#note(path, inside, outside);
      if ((outside ?? inside)?.isDirectory()) this.#syncSubdirectory(pair, name, inside, outside);
      else this.#syncFile(pair, name, stamp(inside), stamp(outside));
    }
  }

  #syncSubdirectory(parent: Pair, name: Bytes, inner: Stats | undefined, outer: Stats | undefined): void {
    const path = `${parent.path}/${name}`;
    const isKnown = this.#agreed.has(path);
    if (!isKnown && outer && basename(parent.path) === "worktrees") {
      if (!isWithin(this.#rules.workspace, worktreeMarker(path) ?? "/")) this.#foreign.add(path);
    }
    const isClosed = parent.isClosed || this.#foreign.has(path) || this.#rules.isGuarded(path);
    if (parent.depth === DEEPEST) return;
    if (!outer && (isKnown || isClosed)) this.#removeTree(parent.inside, path, "inside");
    else if (!inner && isKnown && !isClosed) this.#removeTree(parent.outside, path, "outside");
    else {
      const [inside, outside] = [parent.inside.enter(name, !inner), parent.outside.enter(name, !outer)];
      if (inside && outside) {
        if (outer && !inner && this.#foreign.has(path)) inside.write("locked", { data: LOCK_REASON, stat: outer });
        if (!isKnown) this.#agreed.set(path, { inside: "", outside: "" });
        this.#syncDirectory({ inside, outside, path, depth: parent.depth + 1, isClosed });
      }
      inside?.close();
      outside?.close();
    }
    if (!inner || !outer) this.#quiet = undefined;
  }

  /** Follows a removal on the other side. On the host it spares what has changed, which is then carried in again. */
  #removeTree(parent: OpenDirectory, path: Bytes, side: Side): void {
    if (side === "outside" && this.#foreign.has(path)) return;
    const name = basename(path);
    const isDeep = path.slice(this.path.length).split("/").length > DEEPEST;
    const directory = isDeep ? undefined : parent.enter(name, false);
    for (const entry of directory?.names() ?? []) if (directory) this.#removeTree(directory, `${path}/${entry}`, side);
    directory?.close();
    const isAsAgreed = directory !== undefined || stamp(parent.stat(name)) === this.#agreed.get(path)?.outside;
    if (side === "inside" || (isAsAgreed && !this.#rules.isGuarded(path))) parent.remove(name);
    this.#agreed.delete(path);
  }

  #syncFile(pair: Pair, name: Bytes, inside: string, outside: string): void {
    const path = `${pair.path}/${name}`;
    const agreed = this.#agreed.get(path) ?? { inside: "", outside: "" };
    const isSettings = /^config(?:\.worktree)?$/i.test(name);
    const changedInside = inside !== agreed.inside;
    if (!changedInside && outside === agreed.outside) return;
    this.#quiet = undefined;
    const file = changedInside && inside !== "" ? pair.inside.read(name) : undefined;
    // Settings are merged key by key, so a change on each side can be kept.
    if (file && isSettings && !pair.isClosed && !isRef(path, file)) {
      if (!this.#mergeSettings(path, agreed.text, file.data)) return;
      if (outside === agreed.outside) {
        this.#agreed.set(path, { inside: stamp(file.stat), outside: stamp(pair.outside.stat(name)), text: file.data });
        return;
      }
    }
    if (outside !== agreed.outside || (inside === "" && !this.#mayRemove(pair, name))) {
      this.#carry(path, pair.outside, pair.inside, "in", isSettings);
    } else if (inside === "" || (file && this.#mayLeave(pair, name, file))) {
      this.#carry(path, pair.inside, pair.outside, "out", false, file);
    } else {
      this.#agreed.set(path, { ...agreed, inside });
      if (!name.endsWith(".sample") && !pair.isClosed) this.#rules.onKept(path);
    }
  }

  #carry(
    path: Bytes,
    from: OpenDirectory,
    to: OpenDirectory,
    direction: "in" | "out",
    keepsText: boolean,
    file = from.read(basename(path)),
  ): void {
    const name = basename(path);
    if (file) {
      const written = to.write(name, file);
      if (!written) return;
      const [inside, outside] = direction === "in" ? [written, file.stat] : [file.stat, written];
      this.#agreed.set(path, { inside: stamp(inside), outside: stamp(outside), ...(keepsText && { text: file.data }) });
    } else if (!from.stat(name) && to.remove(name)) this.#agreed.delete(path);
    else return;
    this.#rules.onCarried(path, direction);
  }

  #mayRemove({ path, isClosed }: Pair, name: Bytes): boolean {
    const isVital = this.#original.has(path) && /^(?:HEAD|config)$/.test(name);
    return !isClosed && !isVital && !this.#rules.isGuarded(`${path}/${name}`);
  }

  #mayLeave({ path: directory, isClosed }: Pair, name: Bytes, file: FileCopy): boolean {
    const path = `${directory}/${name}`;
    const text = (): Bytes => fromBuffer(file.data);
    if (isClosed || this.#rules.isGuarded(path)) return false;
    if (isRef(path, file)) return true;
    if (/\/hooks\//i.test(path.slice(this.path.length))) return false;
    if (/^commondir$/i.test(name)) return basename(dirname(directory)) === "worktrees" && text() === "../..\n";
    // With no HEAD it would be no repository, and git would look for another.
    if (/^head$/i.test(name) && this.#original.has(directory))
      return /^(?:ref: refs\/.+|[0-9a-f]{40,64})\n?$/.test(text());
    return !(/^git-rebase-todo$/i.test(name) && /^\s*(?:x|exec)\s/m.test(text()));
  }

  /** Applies the harmless changes to the host's file. Says whether it is done, which it is not while that is locked. */
  #mergeSettings(path: Bytes, before: Buffer | undefined, after: Buffer): boolean {
    const { git, workspace, onKept } = this.#rules;
    const settings = git?.parse(after);
    if (!git || !settings || this.#rules.isGuarded(path)) {
      onKept(path);
      return true;
    }
    const old = (before && git.parse(before)) ?? [];
    const mayLeave = (setting: Setting): boolean =>
      setting.key === "core.worktree"
        ? dirname(path) !== this.path && isWithin(workspace, resolvePath(dirname(path), setting.value))
        : isHarmless(setting);
    for (const [key, now] of changedKeys(old, settings)) {
      const values = now.map(({ value }) => value);
      if (![...now, ...old.filter((setting) => setting.key === key)].every(mayLeave)) onKept(`the setting ${key}`);
      else if (!git.set(path, key, values) && lstat(`${path}.lock`)) return false;
    }
    return true;
  }
}

/** A branch may have any name, `config` and `hooks/x` too. */
function isRef(path: Bytes, { data }: FileCopy): boolean {
  return /\/refs\/(?:heads|remotes|tags)\//.test(path) && OBJECT_NAME.test(fromBuffer(data.subarray(0, 80)));
}

/** Changes whenever the entry does. It is empty for one that does not exist. */
function stamp(stat: Stats | undefined): string {
  return stat ? `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : "";
}
