import { readFileSync } from "node:fs";
import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import { joinPath } from "../../../base/path.ts";
import { tryHost } from "../../files/errors.ts";
import { realPath } from "../../os/executables.ts";
import { list, lstat } from "../view.ts";
import { CLOCK_SLACK_MS } from "./mirror.ts";
import { commonDirectoryOf, gitDirectoryOf } from "./repositories.ts";
import { type GitSettings, isHarmless } from "./settings.ts";

/** The mode of a gitlink, as an index stores it. */
const GITLINK_MODE = Buffer.from([0, 0, 0xe0, 0]);
const DEEPEST = 8;

export interface NewRepositoryRules {
  readonly git: GitSettings;
  /** Whether the jail can change a git directory at this path, other than through a mirror. */
  isOpen(path: Bytes): boolean;
  /** Whether the path lies in what the jail has been given to change. */
  isKnown(path: Bytes): boolean;
  /** Renames a file so that nothing obeys it, and gives the new path. */
  setAside(path: Bytes): Bytes | undefined;
}

/**
 * A repository that is made in the jail has no mirror. git outside would still obey it if it is at the top of the
 * workspace, or is recorded as a submodule. In those, new hooks and settings that run programs are set aside.
 */
export class NewRepositories {
  readonly #rules: NewRepositoryRules;
  readonly #links = new Map<Bytes, { changedMs: number; paths: Bytes[] }>();
  readonly #passed = new Map<Bytes, number>();

  constructor(rules: NewRepositoryRules) {
    this.#rules = rules;
  }

  /** Looks at what has changed since the time `sinceMs`, in the working tree at `top` and in its submodules. `known` is its git directory, if that is guarded already. */
  sweep(top: Bytes, sinceMs: number, known?: Bytes, depth = 0): void {
    const own = known ?? gitDirectoryOf(top);
    // A working tree can be laid out as a git directory itself.
    if (lstat(joinPath(top, "HEAD")) && lstat(joinPath(top, "objects"))) this.#disarm(top, sinceMs);
    if (own === undefined || depth === DEEPEST) return;
    if (!known && !this.#disarmAt(top, own, sinceMs)) return;
    for (const path of this.#gitlinks(own).map((link) => joinPath(top, link))) {
      if (realPath(path) === path) this.sweep(path, sinceMs, undefined, depth + 1);
    }
  }

  /** Says whether the repository is still there. */
  #disarmAt(top: Bytes, own: Bytes, sinceMs: number): boolean {
    const directories = [...new Set([own, commonDirectoryOf(own)])];
    const marker = joinPath(top, ".git");
    const isNew = (lstat(marker)?.ctimeMs ?? 0) >= sinceMs - CLOCK_SLACK_MS;
    // A later session would take a repository elsewhere for the workspace's own, and open it.
    if (isNew && this.#rules.isKnown(marker) && !directories.every(this.#rules.isKnown)) {
      this.#rules.setAside(marker);
      return false;
    }
    for (const directory of directories) this.#disarm(directory, sinceMs);
    return true;
  }

  #disarm(directory: Bytes, sinceMs: number): void {
    const { git, isOpen, setAside } = this.#rules;
    if (!isOpen(directory)) return;
    const isNew = (path: Bytes): boolean => {
      const changedMs = lstat(path)?.ctimeMs ?? 0;
      return changedMs >= sinceMs - CLOCK_SLACK_MS && this.#passed.get(path) !== changedMs;
    };
    const hooks = `${directory}/hooks`;
    const scripts = lstat(hooks)?.isDirectory() ? list(hooks).filter((name) => !name.includes(".")) : undefined;
    for (const path of scripts?.map((name) => `${hooks}/${name}`) ?? [hooks]) if (isNew(path)) setAside(path);
    for (const path of [`${directory}/config`, `${directory}/config.worktree`].filter(isNew)) {
      const stat = lstat(path);
      const text = stat?.isFile() ? tryHost(() => readFileSync(toBuffer(path))) : undefined;
      const settings = text && git.parse(text);
      if (settings?.every(isHarmless)) this.#passed.set(path, stat?.ctimeMs ?? 0);
      else if (setAside(path)) {
        const kept = settings?.filter(isHarmless) ?? [];
        for (const key of new Set(kept.map((setting) => setting.key))) {
          git.set(
            path,
            key,
            kept.flatMap((setting) => (setting.key === key ? setting.value : [])),
          );
        }
      }
    }
  }

  #gitlinks(directory: Bytes): Bytes[] {
    const index = `${directory}/index`;
    const stat = lstat(index);
    if (!stat?.isFile()) return [];
    const known = this.#links.get(index);
    if (known?.changedMs === stat.ctimeMs) return known.paths;
    const text = tryHost(() => readFileSync(toBuffer(index)));
    // A split index keeps its entries in another file.
    const mayHaveAny = text?.includes(GITLINK_MODE) || list(directory).some((name) => name.startsWith("sharedindex."));
    const paths = mayHaveAny ? this.#rules.git.gitlinks(directory) : [];
    this.#links.set(index, { changedMs: stat.ctimeMs, paths });
    return paths;
  }
}
