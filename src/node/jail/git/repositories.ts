import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { type Bytes, toBuffer } from "../../../base/bytes.ts";
import { basename, dirname, isWithin, joinPath, resolvePath } from "../../../base/path.ts";
import { tryHost } from "../../files/errors.ts";
import { realPath } from "../../os/executables.ts";
import { list } from "../view.ts";
import type { GitSettings } from "./settings.ts";

/** How far below the workspace other repositories are looked for, and how many are taken. */
const [NESTED_DEPTH, MOST_NESTED] = [2, 32];
const LONGEST_POINTER = 4096;

export interface Repository {
  /** The top of the working tree. */
  readonly top: Bytes;
  /** The working tree's own git directory. */
  readonly own: Bytes;
  /** The one that it shares with the other working trees. */
  readonly common: Bytes;
}

/** The repository that the workspace lies in, and those that lie near its top. */
export function findRepositories(workspace: Bytes, home: Bytes): Repository[] {
  let top = workspace;
  while (top !== "/" && !exists(`${top}/.git`)) top = dirname(top);
  const below = (directory: Bytes, depth: number): Bytes[] =>
    subdirectories(directory)
      .filter((path) => !/^(?:\.git|node_modules)$/.test(basename(path)))
      .flatMap((path) => [...(exists(`${path}/.git`) ? [path] : []), ...(depth > 1 ? below(path, depth - 1) : [])]);
  // A repository of the whole home directory holds the user's dotfiles, and is not the project's.
  const main = top !== workspace && isWithin(top, home) ? undefined : repositoryAt(top);
  const nested = below(workspace, NESTED_DEPTH)
    .slice(0, MOST_NESTED)
    .flatMap((path) => repositoryAt(path) ?? []);
  return [...(main ? [main] : []), ...nested.filter(({ common }) => isWithin(workspace, common))];
}

/** An earlier script may have written the files that point the way, so they lead to nothing that is no repository. */
function repositoryAt(top: Bytes): Repository | undefined {
  const own = gitDirectoryOf(top);
  if (own === undefined) return undefined;
  const named = commonDirectoryOf(own);
  const common = dirname(own) === `${named}/worktrees` ? named : own;
  return ["HEAD", "objects", "refs"].every((name) => exists(`${common}/${name}`)) ? { top, own, common } : undefined;
}

export function gitDirectoryOf(top: Bytes): Bytes | undefined {
  const marker = joinPath(top, ".git");
  return pointerIn(marker, /^gitdir: (.*)/, top) ?? realPath(marker);
}

export function commonDirectoryOf(directory: Bytes): Bytes {
  return pointerIn(`${directory}/commondir`, /(.*)/, directory) ?? directory;
}

/** The `.git` file of a linked worktree. */
export function worktreeMarker(directory: Bytes): Bytes | undefined {
  return pointerIn(`${directory}/gitdir`, /(.*)/, directory);
}

/** A git directory, with those of its submodules and worktrees. */
export function gitDirectories(directory: Bytes): Bytes[] {
  const below = (parent: Bytes): Bytes[] =>
    subdirectories(parent).flatMap((path) => (exists(`${path}/HEAD`) ? gitDirectories(path) : below(path)));
  return [directory, ...below(`${directory}/modules`), ...below(`${directory}/worktrees`)];
}

/** What tells git which programs to run. Not all of it need exist. */
export interface Controls {
  /** Directories of hooks. */
  readonly hooks: Bytes[];
  /** Included configuration, the targets of linked hooks, and the `.git` files of submodules and worktrees. */
  readonly files: Bytes[];
}

export function findControls(repository: Repository, git: GitSettings | undefined, home: Bytes): Controls {
  const controls: Controls = { hooks: [], files: [] };
  const resolve = (base: Bytes, path: Bytes): Bytes =>
    resolvePath(
      base,
      path.replace(/^~(?=\/)/, () => home),
    );
  for (const directory of gitDirectories(repository.common)) {
    const settings = git?.inForce(directory) ?? [];
    const chosen = settings.findLast(({ key }) => key === "core.worktree")?.value;
    const marker = chosen ? `${resolve(directory, chosen)}/.git` : worktreeMarker(directory);
    const top = directory === repository.own ? repository.top : dirname(marker ?? directory);
    if (isFile(`${top}/.git`)) controls.files.push(`${top}/.git`);
    if (commonDirectoryOf(directory) === directory) controls.hooks.push(`${directory}/hooks`);
    for (const { key, value, origin } of settings) {
      controls.files.push(origin);
      if (/^include(?:if\..*)?\.path$/.test(key)) controls.files.push(resolve(dirname(origin), value));
      // husky's hooks lie in `.husky/_`, and run the scripts beside that.
      if (key === "core.hookspath" && value !== "") controls.hooks.push(resolve(top, value).replace(/\/_$/, ""));
    }
  }
  const targets = controls.hooks.flatMap((hooks) => list(hooks).flatMap((name) => realPath(`${hooks}/${name}`) ?? []));
  const outlying = targets.filter((path) => !controls.hooks.includes(dirname(path)));
  return { hooks: [...new Set(controls.hooks)], files: [...new Set([...controls.files, ...outlying])] };
}

function subdirectories(parent: Bytes): Bytes[] {
  return (tryHost(() => readdirSync(toBuffer(parent), { withFileTypes: true, encoding: "latin1" })) ?? [])
    .filter((entry) => entry.isDirectory())
    .map((entry) => joinPath(parent, entry.name));
}

function pointerIn(file: Bytes, pattern: RegExp, base: Bytes): Bytes | undefined {
  const path = pattern.exec(readSmall(file))?.[1];
  return path ? realPath(path.startsWith("/") ? path : joinPath(base, path)) : undefined;
}

function readSmall(file: Bytes): Bytes {
  return (isFile(file) && tryHost(() => readFileSync(toBuffer(file), "latin1").slice(0, LONGEST_POINTER))) || "";
}

function isFile(path: Bytes): boolean {
  return tryHost(() => statSync(toBuffer(path), { throwIfNoEntry: false }))?.isFile() ?? false;
}

function exists(path: Bytes): boolean {
  return existsSync(toBuffer(path));
}
