import { readlinkSync, symlinkSync } from "node:fs";
import type { Bytes } from "../../base/bytes.ts";
import { isWithin, joinPath } from "../../base/path.ts";
import { tryHost } from "../files/errors.ts";
import type { MissingPath } from "./guard-watchdog.ts";
import { lstat, pathLike } from "./view.ts";

/** What keeps a path from being mounted: the first link on the way to it, or the path itself if it does not exist. */
interface Obstacle extends MissingPath {
  /** Where the link leads. */
  readonly target?: Bytes | undefined;
}

/** The guarded paths that no read-only mount can protect, as they were at one moment. */
export class UnmountablePaths {
  readonly #obstacles: readonly Obstacle[];

  /** `roots` are the directories that the jail may change. */
  constructor(paths: readonly Bytes[], roots: readonly Bytes[]) {
    const found = paths.flatMap((path) => {
      const root = roots.find((directory) => isWithin(directory, path));
      return (root !== undefined && findObstacle(root, path)) || [];
    });
    this.#obstacles = [...new Map(found.map((obstacle) => [obstacle.path, obstacle])).values()];
  }

  get missing(): MissingPath[] {
    return this.#obstacles.filter(({ target }) => target === undefined);
  }

  /** Whether one of them is at or below this path. */
  liesIn(path: Bytes): boolean {
    return this.#obstacles.some((obstacle) => isWithin(path, obstacle.path));
  }

  /** Sets aside the files that have appeared, and puts back the links that have been changed. */
  restore(setAside: (path: Bytes) => void): void {
    for (const { root, path, target } of this.#obstacles) {
      const now = findObstacle(root, path);
      const isAsBefore = now?.path === path ? now.target === target : now !== undefined && !lstat(path);
      if (isAsBefore) continue;
      setAside(now?.path ?? path);
      if (target !== undefined) tryHost(() => symlinkSync(pathLike(target), pathLike(path)));
    }
  }
}

function findObstacle(root: Bytes, path: Bytes): Obstacle | undefined {
  let at = root;
  for (const name of path.slice(root.length + 1).split("/")) {
    at = joinPath(at, name);
    const stat = lstat(at);
    if (!stat) return { root, path };
    if (stat.isSymbolicLink()) return { root, path: at, target: tryHost(() => readlinkSync(pathLike(at), "latin1")) };
  }
  return undefined;
}
