import { readdirSync } from "node:fs";
import type { Bytes } from "../../../base/bytes.ts";
import { Queue } from "../../../fs/queue.ts";
import { Watch } from "../../checkpoints/watch.ts";
import { tryHost } from "../../files/errors.ts";
import { lstat, pathLike } from "../view.ts";

/** Those nearest the top are taken first. */
const MOST_DIRECTORIES = 5000;
const COARSEST_TICK_MS = 2050;
const PASSED_OVER = /^(?:\.git|node_modules|__pycache__)$/;

interface Listing {
  readonly inode: number;
  /** Absent if the directory had changed too recently for the time to be trusted. */
  readonly changedMs: number | undefined;
  readonly isRepository: boolean;
  /** The subdirectories by name, each with its own listing once that has been read. */
  readonly below: Map<Bytes, Listing | undefined>;
}

/** Keeps track of the repositories anywhere in a workspace. It reads again only the directories that have changed. */
export class RepositoryFinder {
  /** The top of each working tree or bare repository, as of the last `update`. */
  tops: readonly Bytes[] = [];
  readonly #workspace: Bytes;
  readonly #watch = new Watch();
  readonly #queue = new Queue();
  readonly #root = new Map<Bytes, Listing | undefined>();

  constructor(workspace: Bytes) {
    this.#workspace = workspace;
  }

  update(): Promise<void> {
    return this.#queue.run(async () => {
      const changed = await this.#watch.beginScan();
      if (changed?.size !== 0) this.#walk(changed);
    });
  }

  close(): void {
    this.#watch.close();
  }

  /** With no word on what has `changed`, it looks at every directory. */
  #walk(changed: ReadonlySet<Bytes> | undefined): void {
    const tops: Bytes[] = [];
    const pending = [{ path: "", name: "", siblings: this.#root }];
    for (const { path, name, siblings } of pending) {
      const last = siblings.get(name);
      const listing = last && changed?.has(path) === false ? last : this.#read(path, last);
      siblings.set(name, listing);
      if (!listing) continue;
      if (listing.isRepository) tops.push(this.#workspace + path);
      for (const child of listing.below.keys()) {
        if (pending.length < MOST_DIRECTORIES)
          pending.push({ path: `${path}/${child}`, name: child, siblings: listing.below });
        else listing.below.set(child, undefined);
      }
    }
    this.#watch.keepOnly(new Set(pending.map(({ path }) => path)));
    this.tops = tops;
  }

  #read(path: Bytes, last: Listing | undefined): Listing | undefined {
    const whole = this.#workspace + path;
    const stat = lstat(whole);
    if (!stat?.isDirectory()) return undefined;
    if (last?.inode === stat.ino && last.changedMs === stat.ctimeMs) return last;
    const changedMs = Date.now() - stat.ctimeMs > COARSEST_TICK_MS ? stat.ctimeMs : undefined;
    // What cannot be read cannot be watched either.
    if (stat.mode & 0o400) this.#watch.add(path, pathLike(whole), true);
    else this.#watch.markChanged(path);
    const entries = tryHost(() => readdirSync(pathLike(whole), { withFileTypes: true, encoding: "latin1" })) ?? [];
    const has = (name: Bytes): boolean => entries.some((entry) => entry.name === name);
    const isBare = has("HEAD") && (has("objects") || has("commondir"));
    const known = last?.inode === stat.ino ? last.below : undefined;
    const names = entries.filter((entry) => entry.isDirectory() && !PASSED_OVER.test(entry.name));
    return {
      inode: stat.ino,
      changedMs: stat.mode & 0o400 ? changedMs : undefined,
      isRepository: isBare || has(".git"),
      below: new Map(names.map(({ name }) => [name, known?.get(name)])),
    };
  }
}
