import { type FSWatcher, mkdirSync, readlinkSync, renameSync, rmdirSync, symlinkSync, watch } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname, isWithin, joinPath } from "../../base/path.ts";
import { tryHost } from "../files/errors.ts";
import { realPath } from "../os/executables.ts";
import { GitMirror, type Side } from "./git/mirror.ts";
import { NewRepositories } from "./git/new-repositories.ts";
import { findControls, findRepositories, gitDirectories, type Repository } from "./git/repositories.ts";
import type { GitSettings } from "./git/settings.ts";
import { lstat, pathLike } from "./view.ts";

/** Files of a project that other programs run or obey without being asked to. */
const OBEYED_FILES = [".mcp.json", ".vscode/tasks.json", ".envrc"];
/** What is read-only of a git directory that has no mirror. */
const GIT_CONTROLS = ["config", "config.worktree", "commondir", "gitdir"];
const SET_ASIDE = ".nacre-held";

export interface GuardOptions {
  readonly workspace: Bytes;
  /** Those parts of the host that the jail may change. */
  readonly writable: readonly Bytes[];
  readonly home: Bytes;
  /** More paths to guard. */
  readonly readOnly: readonly Bytes[];
  readonly git: GitSettings | undefined;
  /** Makes a private directory for a mirror. Absent where nothing can be mounted. */
  readonly makeCopy: (() => Bytes) | undefined;
}

/**
 * Keeps the jail from changing what would later run outside it. What exists is mounted read-only, and git directories are
 * mirrored. A file that does not exist cannot be mounted, so if one appears while the jail is busy, it is set aside.
 */
export class Guard {
  readonly repositories: readonly Repository[];
  readonly mirrors: readonly GitMirror[];
  /** Told, in a sentence, of each change that has been held back. */
  onNotice: (text: Bytes) => void = () => undefined;
  readonly #options: GuardOptions;
  readonly #newRepositories: NewRepositories | undefined;
  readonly #made: Bytes[] = [];
  #paths: readonly Bytes[] = [];
  #isStale = true;
  #excuses = 0;
  /** Since when the jail has been busy, and what each guarded path that cannot be mounted led to then. */
  #busy: { readonly sinceMs: number; readonly links: ReadonlyMap<Bytes, Bytes | undefined> } | undefined;
  #watchers: FSWatcher[] | undefined;
  #due: NodeJS.Timeout | undefined;

  constructor(options: GuardOptions) {
    const { workspace, git, makeCopy } = options;
    this.#options = options;
    this.repositories = findRepositories(workspace, options.home);
    this.#findPaths();
    const commons = [...new Set(this.repositories.map(({ common }) => common))];
    const outermost = commons.filter((path) => !commons.some((other) => other !== path && isWithin(other, path)));
    const rules = {
      git,
      workspace,
      isGuarded: (path: Bytes) => this.isGuarded(path),
      onKept: (what: Bytes) => this.onNotice(`${what} holds only inside the jail, since git outside might run it`),
      onCarried: (path: Bytes, direction: "in" | "out") => {
        this.#isStale ||= direction === "in" && basename(path).startsWith("config");
      },
    };
    this.mirrors = makeCopy ? outermost.map((path) => new GitMirror(path, makeCopy(), rules)) : [];
    for (const mirror of this.mirrors) mirror.sync();
    this.#isStale = false;
    const isKnown = (path: Bytes): boolean => this.isWritable(path) || commons.some((common) => isWithin(common, path));
    const isOpen = (path: Bytes): boolean =>
      isKnown(path) && !this.mirrors.some((mirror) => mirror.covers(path)) && !this.isGuarded(`${path}/config`);
    this.#newRepositories =
      git && new NewRepositories({ git, isOpen, isKnown, setAside: (path) => this.#setAside(path) });
  }

  /** What must not be changed, whether or not it exists. */
  get paths(): readonly Bytes[] {
    return this.#paths;
  }

  isGuarded(path: Bytes): boolean {
    return this.#paths.some((guarded) => isWithin(guarded, path));
  }

  /** Before a call. What has changed since the jail was last busy is the person's doing. */
  begin(): void {
    if (this.#busy) this.sweep();
    else for (const mirror of this.mirrors) mirror.sync("outside");
    if (this.#isStale) this.#findPaths();
    this.#isStale = false;
    const loose = this.#paths.flatMap((path) => this.#looseEnd(path) ?? []);
    this.#busy = {
      sinceMs: this.#busy?.sinceMs ?? Date.now(),
      links: new Map(loose.map(({ path, target }) => [path, target])),
    };
    const directories = [this.#options.workspace, ...this.mirrors.flatMap(({ path, copy }) => [path, copy])];
    this.#watchers ??= directories.flatMap((path) => this.#watch(path) ?? []);
  }

  /** Carries git's changes across, and sets aside what should not have appeared. */
  sweep(side?: Side): void {
    if (!this.#busy) return;
    for (const mirror of this.mirrors) mirror.sync(side);
    if (this.#excuses > 0) return;
    for (const [path, target] of this.#busy.links) {
      const end = this.#looseEnd(path);
      const isAsBefore = end?.path === path ? end.target === target : end !== undefined && !lstat(path);
      if (isAsBefore) continue;
      this.#setAside(end?.path ?? path);
      if (target !== undefined) tryHost(() => symlinkSync(pathLike(target), pathLike(path)));
    }
    const tops = new Map<Bytes, Bytes | undefined>([[this.#options.workspace, undefined]]);
    for (const { top, own } of this.repositories) tops.set(top, own);
    for (const [top, own] of tops) this.#newRepositories?.sweep(top, this.#busy.sinceMs, own);
  }

  /** While a call runs outside with the user's approval, what appears is taken for its doing. Gives the way to end that. */
  excuse(): () => void {
    this.#excuses++;
    return () => {
      this.#excuses--;
      this.rest();
      this.begin();
    };
  }

  /** After the last sweep, once nothing runs in the jail. */
  rest(): void {
    this.#busy = undefined;
  }

  close(): void {
    this.sweep();
    this.rest();
    clearTimeout(this.#due);
    for (const watcher of this.#watchers ?? []) watcher.close();
    for (const path of this.#made.toReversed()) tryHost(() => rmdirSync(pathLike(path)));
  }

  #findPaths(): void {
    const { workspace, home, readOnly, git, makeCopy } = this.#options;
    const controls = this.repositories.map((repository) => findControls(repository, git, home));
    const directories = this.repositories.flatMap(({ common }) => gitDirectories(common));
    const inGit = directories.flatMap((directory) => GIT_CONTROLS.map((name) => `${directory}/${name}`));
    const isReachable = (path: Bytes): boolean =>
      this.isWritable(path) || directories.some((directory) => isWithin(directory, path));
    const hooks = controls.flatMap((found) => found.hooks).filter((path) => path !== workspace && isReachable(path));
    for (const path of hooks) this.#makeDirectory(path);
    const files = controls.flatMap((found) => found.files).filter((path) => !inGit.includes(path));
    const obeyed = OBEYED_FILES.map((name) => joinPath(workspace, name));
    const all = [...obeyed, ...readOnly, ...hooks, ...files, ...(makeCopy ? [] : inGit)];
    this.#paths = [...new Set(all.flatMap((path) => [path, realPath(path) ?? path]))].filter(isReachable);
  }

  /** An empty directory can be mounted, and git does not show it. */
  #makeDirectory(path: Bytes): void {
    if (lstat(path)) return;
    this.#makeDirectory(dirname(path));
    if (realPath(dirname(path)) === dirname(path) && tryHost(() => mkdirSync(pathLike(path)) ?? true))
      this.#made.push(path);
  }

  /** What keeps a path from being mounted: the first link on the way to it, or the path itself if it does not exist. */
  #looseEnd(path: Bytes): { path: Bytes; target?: Bytes | undefined } | undefined {
    const root = this.#options.writable.find((directory) => isWithin(directory, path));
    if (root === undefined || this.mirrors.some((mirror) => mirror.covers(path))) return undefined;
    let at = root;
    for (const name of path.slice(root.length + 1).split("/")) {
      at = joinPath(at, name);
      const stat = lstat(at);
      if (!stat) return { path };
      if (stat.isSymbolicLink()) return { path: at, target: tryHost(() => readlinkSync(pathLike(at), "latin1")) };
    }
    return undefined;
  }

  isWritable(path: Bytes): boolean {
    return this.#options.writable.some((directory) => isWithin(directory, path));
  }

  /** Nothing is deleted, since it may have been the person who made it. */
  #setAside(path: Bytes): Bytes | undefined {
    let aside = path + SET_ASIDE;
    for (let count = 2; lstat(aside); count++) aside = `${path}${SET_ASIDE}-${count}`;
    if (!tryHost(() => renameSync(pathLike(path), pathLike(aside)) ?? true)) return undefined;
    this.onNotice(`${path} would later be obeyed outside the jail, so it has been renamed to ${basename(aside)}`);
    return aside;
  }

  #watch(directory: Bytes): FSWatcher | undefined {
    const onChange = (): void => {
      if (!this.#busy) return;
      this.#due ??= setTimeout(() => {
        this.#due = undefined;
        this.sweep();
      }, 2).unref();
    };
    return tryHost(() => watch(pathLike(directory), { persistent: false }, onChange).on("error", () => undefined));
  }
}
