import { type FSWatcher, mkdirSync, rmdirSync, watch } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname, isWithin, joinPath } from "../../base/path.ts";
import { tryHost } from "../files/errors.ts";
import { realPath } from "../os/executables.ts";
import { RepositoryFinder } from "./git/finder.ts";
import { GitMirror, type Side } from "./git/mirror.ts";
import { NewRepositories, type WorkingTrees } from "./git/new-repositories.ts";
import { findControls, findRepositories, gitDirectories, type Repository } from "./git/repositories.ts";
import type { GitSettings } from "./git/settings.ts";
import { GuardWatchdog } from "./guard-watchdog.ts";
import { setAside } from "./set-aside.ts";
import { UnmountablePaths } from "./unmountable.ts";
import { lstat, pathLike } from "./view.ts";

/** Files of a project that other programs run or obey without being asked to. */
const OBEYED_FILES = [".mcp.json", ".vscode/tasks.json", ".envrc"];
/** What is read-only of a git directory that has no mirror. */
const GIT_CONTROLS = ["config", "config.worktree", "commondir", "gitdir"];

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
  readonly #finder: RepositoryFinder;
  readonly #watchdog = new GuardWatchdog();
  readonly #made: Bytes[] = [];
  readonly #watchers = new Map<Bytes, FSWatcher | undefined>();
  #paths: readonly Bytes[] = [];
  #isStale = true;
  /** How many calls are running outside the jail. */
  #outsideCalls = 0;
  /** Present while anything runs in the jail. */
  #busy: UnmountablePaths | undefined;
  #isClosed = false;
  #due: NodeJS.Timeout | undefined;

  constructor(options: GuardOptions) {
    const { workspace, git, makeCopy } = options;
    this.#options = options;
    this.#finder = new RepositoryFinder(workspace);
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

  /** Learns of the repositories that have appeared. It comes before `begin` and `sweep`. */
  refresh(): Promise<void> {
    return this.#finder.update();
  }

  /** Before a call. What has changed since the jail was last busy is the user's doing. */
  begin(): void {
    if (this.#isClosed) return;
    if (this.#busy) this.sweep();
    else {
      for (const mirror of this.mirrors) mirror.sync("outside");
      this.#newRepositories?.accept(this.#workingTrees());
    }
    if (this.#isStale) this.#findPaths();
    this.#isStale = false;
    const { workspace, writable } = this.#options;
    const unmirrored = this.#paths.filter((path) => !this.mirrors.some((mirror) => mirror.covers(path)));
    this.#busy = new UnmountablePaths(unmirrored, writable);
    const { missing } = this.#busy;
    this.#watchdog.watch(this.#outsideCalls > 0 ? [] : missing);
    const directories = [workspace, ...this.mirrors.flatMap(({ path, copy }) => [path, copy])];
    for (const path of [...directories, ...missing.map(({ path }) => dirname(path))])
      if (!this.#watchers.has(path)) this.#watch(path);
  }

  /** Carries git's changes across, and sets aside what should not have appeared. */
  sweep(side?: Side): void {
    if (!this.#busy) return;
    for (const mirror of this.mirrors) mirror.sync(side);
    if (this.#outsideCalls > 0) return;
    this.#busy.restore((path) => this.#setAside(path));
    this.#newRepositories?.sweep(this.#workingTrees());
  }

  /** While a call runs outside with the user's approval, nothing is set aside. Gives the function to call at its end. */
  suspend(): () => void {
    this.#outsideCalls++;
    this.#watchdog.watch([]);
    return () => {
      this.#outsideCalls--;
      this.end();
      this.begin();
    };
  }

  /** After the last sweep, once nothing runs in the jail. */
  end(): void {
    this.#busy = undefined;
  }

  /** When no call has followed for a while. Doing this after every call would slow each one. */
  idle(): void {
    this.end();
    this.#watchdog.watch([]);
  }

  async close(): Promise<void> {
    if (this.#busy) await this.refresh();
    this.sweep();
    this.end();
    this.#isClosed = true;
    clearTimeout(this.#due);
    this.#finder.close();
    for (const watcher of this.#watchers.values()) watcher?.close();
    for (const path of this.#made.toReversed()) tryHost(() => rmdirSync(pathLike(path)));
    await this.#watchdog.stop();
  }

  #workingTrees(): WorkingTrees {
    const trees = new Map<Bytes, Bytes | undefined>();
    for (const top of [this.#options.workspace, ...this.#finder.tops]) trees.set(top, undefined);
    for (const { top, own } of this.repositories) trees.set(top, own);
    return trees;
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

  isWritable(path: Bytes): boolean {
    return this.#options.writable.some((directory) => isWithin(directory, path));
  }

  #setAside(path: Bytes): Bytes | undefined {
    const aside = setAside(path);
    if (aside)
      this.onNotice(`${path} would later be obeyed outside the jail, so it has been renamed to ${basename(aside)}`);
    return aside;
  }

  #watch(directory: Bytes): void {
    const onChange = (_event: string, name: Bytes | null): void => this.#onChange(joinPath(directory, name ?? ""));
    const start = (): FSWatcher => watch(pathLike(directory), { persistent: false, encoding: "latin1" }, onChange);
    const old = this.#watchers.get(directory);
    this.#watchers.set(
      directory,
      tryHost(start)?.on("error", () => undefined),
    );
    old?.close();
  }

  #onChange(path: Bytes): void {
    // A directory such as `.vscode` has been made or replaced.
    if (this.#watchers.has(path)) this.#watch(path);
    if (!this.#busy) this.#watchdog.watch([]);
    else if (this.#outsideCalls === 0 && this.#busy.liesIn(path)) this.#busy.restore((at) => this.#setAside(at));
    else {
      this.#due ??= setTimeout(() => {
        this.#due = undefined;
        this.sweep();
      }, 2).unref();
    }
  }
}
