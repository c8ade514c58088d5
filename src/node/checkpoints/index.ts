import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { type Bytes, decode } from "../../base/bytes.ts";
import type { HostPath } from "../../base/path.ts";
import { Queue } from "../../fs/queue.ts";
import type { Platform } from "../../kernel/platform.ts";
import type {
  Checkpoint,
  Checkpoints,
  PathChange,
  Recording,
  Rollback,
  RollbackOptions,
} from "../../session/checkpoints/checkpoints.ts";
import { hostPlatform } from "../os/platform.ts";
import { Archive, type Generation, type LogRecord } from "./archive.ts";
import { lastUndoable, planRollback } from "./plan.ts";
import { isPruningDue, prune, pruneAbandoned } from "./prune.ts";
import { restore, saveDisplaced } from "./restore.ts";
import { Root } from "./root.ts";
import { Scan, type ScanOptions } from "./scan.ts";
import { loadCache, type StatCache, saveCache } from "./stat-cache.ts";
import { compareTrees } from "./trees.ts";
import { Watch } from "./watch.ts";

/** The checkpoints of a directory of the host. Any number of these, in any processes, may serve one directory. */
export class WorkspaceCheckpoints implements Checkpoints {
  readonly #root: Root;
  /** The root, as scripts know it. */
  readonly #prefix: Bytes;
  readonly #archive: Archive;
  readonly #queue = new Queue();
  readonly #watch = new Watch();
  #generation: Generation = "";
  #cache: StatCache | undefined;
  /** The cache as it is on the disk. */
  #saved: StatCache | undefined;

  /** Those of the nearest directory, at or above `directory`, that has any. */
  static find(directory: HostPath): WorkspaceCheckpoints | undefined {
    for (let path = realpathSync.native(directory); ; path = dirname(path)) {
      if (Archive.of(path).exists) return new WorkspaceCheckpoints(path);
      if (path === dirname(path)) return undefined;
    }
  }

  /** `workspace` has no link in it. */
  constructor(workspace: HostPath, platform: Platform = hostPlatform()) {
    this.#root = new Root(workspace);
    this.#prefix = platform.toVirtual(workspace);
    this.#archive = Archive.of(workspace);
  }

  take(label: string | undefined): Promise<Checkpoint> {
    return this.#exclusively(async () => toCheckpoint(this.#archive.add({ label, tree: await this.#scan() })));
  }

  async list(): Promise<Checkpoint[]> {
    return this.#archive.records().flatMap((record) => (record.unlisted ? [] : toCheckpoint(record)));
  }

  /** Where `nacre undo` goes when it is given no id. */
  lastUndoable(): Checkpoint | undefined {
    const record = lastUndoable(this.#archive.records());
    return record && toCheckpoint(record);
  }

  async record(label: string | undefined): Promise<Recording> {
    const record = await this.#exclusively(async () => {
      // Trusting inotify nearly halves the cost of a call. The scan at the call's end still looks at every file.
      const tree = await this.#scan({ trustsWatch: true });
      return this.#archive.add({ label, tree, before: "call", unlisted: label === undefined || undefined });
    });
    return {
      id: record.id,
      end: () => this.#exclusively(async () => this.#changes(record.tree, await this.#end(record))),
    };
  }

  rollback(id: string, { all }: RollbackOptions): Promise<Rollback> {
    return this.#exclusively(async () => {
      const archive = this.#archive;
      const since = archive.records().filter((record) => record.id >= id);
      const [target] = since;
      if (target?.id !== id) throw new Error(`there is no checkpoint "${id}" of ${this.#root.path}`);
      const tree = await this.#scan();
      const undone: LogRecord[] = all ? [{ ...target, before: "call", end: undefined }] : since;
      const plan = await planRollback(archive.objects, undone, tree);
      const record = archive.add({ label: `rollback to ${id}`, tree, before: "rollback", target: id });
      const copies = await saveDisplaced(archive, record.id, plan);
      const failures = await restore(this.#root, archive.objects, plan);
      const end = await this.#end(record);
      const remaining = await compareTrees(archive.objects, target.tree, end);
      return {
        checkpoint: toCheckpoint(record),
        changes: await this.#changes(tree, end),
        kept: remaining.flatMap(({ path }) => (failures.has(path) ? [] : this.#show(path))),
        conflicts: [...copies].map(([path, copy]) => ({ path: this.#show(path), copy })),
        failures: [...failures].map(([path, reason]) => ({ path: this.#show(path), reason })),
      };
    });
  }

  /** What fails here costs only time or space later, so it does not fail the session. */
  async close(): Promise<void> {
    const isSaved = this.#cache?.top.value === this.#saved?.top.value && this.#generation === this.#saved?.generation;
    if (this.#cache && !isSaved) await this.#exclusively(() => this.#saveCache()).catch(() => undefined);
    await this.#queue.run(async () => this.#watch.close());
    if (this.#cache) await pruneAbandoned(this.#archive).catch(() => undefined);
  }

  #exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.#queue.run(() =>
      this.#archive.locked(async () => {
        this.#generation = this.#archive.open(this.#root.path);
        const result = await work();
        // A damaged archive cannot be pruned, and still takes new checkpoints.
        if (isPruningDue(this.#archive)) await prune(this.#archive).catch(() => undefined);
        return result;
      }),
    );
  }

  /** Stores the files as they are, and gives their tree. */
  async #scan({ trustsWatch = false, callStartMs }: Partial<ScanOptions> = {}): Promise<string> {
    const [root, generation, archive] = [this.#root, this.#generation, this.#archive];
    const isFirst = !this.#cache;
    if (isFirst) this.#saved = await loadCache(archive);
    const last = this.#cache ?? this.#saved;
    const wasPruned = last?.generation !== generation;
    const excluded = root.pathOf(dirname(dirname(realpathSync.native(archive.directory))));
    const scan = new Scan({
      root,
      objects: archive.objects,
      watch: this.#watch,
      excluded,
      isFirst,
      wasPruned,
      trustsWatch,
      callStartMs,
    });
    this.#cache = { generation, top: await scan.run(last?.top) };
    if (!this.#saved) await this.#saveCache();
    return this.#cache.top.value;
  }

  async #saveCache(): Promise<void> {
    if (this.#cache) await saveCache(this.#archive, this.#cache);
    this.#saved = this.#cache;
  }

  /** Notes the files after the recorded work, and gives their tree. A call that changed nothing leaves no record. */
  async #end(record: LogRecord): Promise<string> {
    const tree = await this.#scan(record.before === "call" ? { callStartMs: Date.parse(record.createdAt) } : {});
    if (!this.#archive.has(record.id)) throw new Error(`the checkpoint ${record.id} has been pruned`);
    if (record.before === "call" && (await compareTrees(this.#archive.objects, record.tree, tree)).length === 0)
      this.#archive.remove(record.id);
    else this.#archive.write({ ...record, end: { tree, at: Date.now() } });
    return tree;
  }

  async #changes(from: string, to: string): Promise<PathChange[]> {
    return (await compareTrees(this.#archive.objects, from, to)).map(({ path, before, after }) => ({
      path: this.#show(path),
      change: before && after ? "modified" : after ? "added" : "deleted",
    }));
  }

  #show(path: Bytes): string {
    return decode(this.#prefix + path);
  }
}

function toCheckpoint({ id, label, createdAt }: LogRecord): Checkpoint {
  return { id, label, createdAt };
}
