import { readFileSync, type Stats, writeFileSync } from "node:fs";
import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import { joinPath } from "../../../base/path.ts";
import { tryHost } from "../../files/errors.ts";
import { realPath } from "../../os/executables.ts";
import { list, lstat } from "../view.ts";
import { commonDirectoryOf, gitDirectoryOf } from "./repositories.ts";
import { formatSettings, type GitSettings, isHarmless, type Setting } from "./settings.ts";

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

/** The tops of working trees, each with its git directory if that is guarded in another way. */
export type WorkingTrees = ReadonlyMap<Bytes, Bytes | undefined>;

/** A file that can make git run a program. */
interface Control {
  readonly path: Bytes;
  readonly stat: Stats;
  readonly isSettings: boolean;
}

/**
 * A repository that is made in the jail has no mirror, and neither has one that lies deep in the workspace. In those, new
 * hooks and new settings that run programs are set aside.
 */
export class NewRepositories {
  readonly #rules: NewRepositoryRules;
  readonly #links = new Map<Bytes, { changedMs: number; paths: Bytes[] }>();
  /** The versions of files that may stay. Times alone would not do: a file keeps them when its directory is moved. */
  #accepted = new Set<string>();
  /** The text of the user's own configuration files. */
  readonly #settings = new Map<Bytes, Buffer | undefined>();

  constructor(rules: NewRepositoryRules) {
    this.#rules = rules;
  }

  /** Takes what is there now for the user's own. */
  accept(trees: WorkingTrees): void {
    const controls = this.#controls(trees);
    for (const control of controls) {
      if (control.isSettings && !this.#accepted.has(versionOf(control)))
        this.#settings.set(control.path, read(control));
    }
    this.#accepted = new Set(controls.map(versionOf));
  }

  /** Sets aside what has appeared since. */
  sweep(trees: WorkingTrees): void {
    for (const control of this.#controls(trees)) {
      if (this.#accepted.has(versionOf(control))) continue;
      if (control.isSettings) this.#checkSettings(control);
      else this.#rules.setAside(control.path);
    }
  }

  #controls(trees: WorkingTrees): Control[] {
    const found = new Map<Bytes, Control>();
    const add = (path: Bytes, isSettings = false): void => {
      const stat = lstat(path);
      if (stat) found.set(path, { path, stat, isSettings });
    };
    const addRepository = (own: Bytes, marker: Bytes): void => {
      const directories = [...new Set([own, commonDirectoryOf(own)])];
      // A later session would take a repository elsewhere for the workspace's own, and open it.
      if (this.#rules.isKnown(marker) && !directories.every(this.#rules.isKnown)) add(marker);
      for (const directory of directories.filter(this.#rules.isOpen)) {
        for (const path of hooksIn(`${directory}/hooks`)) add(path);
        for (const name of ["config", "config.worktree"]) add(`${directory}/${name}`, true);
      }
    };
    const pending = new Map([...trees].map(([top, known]) => [top, { known, depth: 0 }]));
    for (const [top, { known, depth }] of pending) {
      const has = (name: Bytes): boolean => lstat(joinPath(top, name)) !== undefined;
      // A working tree can be laid out as a git directory itself.
      if (has("HEAD") && (has("objects") || has("commondir"))) addRepository(top, joinPath(top, "commondir"));
      const own = known ?? gitDirectoryOf(top);
      if (own === undefined || depth === DEEPEST) continue;
      if (!known) addRepository(own, joinPath(top, ".git"));
      for (const path of this.#gitlinks(own).map((link) => joinPath(top, link))) {
        if (!pending.has(path) && realPath(path) === path) pending.set(path, { known: undefined, depth: depth + 1 });
      }
    }
    return [...found.values()];
  }

  /** A file with a new setting that may run a program is set aside, and written anew without it. */
  #checkSettings(control: Control): void {
    const { git, setAside } = this.#rules;
    const { path } = control;
    const [text, oldText] = [read(control), this.#settings.get(path)];
    const settings = text && git.parse(text);
    const old = (oldText && git.parse(oldText)) ?? [];
    const mayStay = (setting: Setting): boolean =>
      isHarmless(setting) || old.some(({ key, value }) => key === setting.key && value === setting.value);
    if (settings?.every(mayStay)) this.#accepted.add(versionOf(control));
    else if (setAside(path)) {
      const kept = formatSettings(settings?.filter(mayStay) ?? []);
      // A script may have put a link there by now, which "wx" does not follow.
      tryHost(() => writeFileSync(toBuffer(path), kept, { encoding: "latin1", flag: "wx" }));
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

/** No hook has a dot in its name. A link, or a directory that cannot be listed, counts as a whole. */
function hooksIn(directory: Bytes): Bytes[] {
  const stat = lstat(directory);
  if (!stat?.isDirectory() || !(stat.mode & 0o400)) return [directory];
  return list(directory).flatMap((name) => (name.includes(".") ? [] : `${directory}/${name}`));
}

function versionOf({ stat }: Control): string {
  return `${stat.ino} ${stat.ctimeMs} ${stat.size}`;
}

function read({ path, stat }: Control): Buffer | undefined {
  return stat.isFile() ? tryHost(() => readFileSync(toBuffer(path))) : undefined;
}
