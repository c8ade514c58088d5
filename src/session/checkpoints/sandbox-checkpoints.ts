import { differences } from "../../fs/image/compare.ts";
import { bytesIn, ENTRY_COST, type NodeImage, type PlacedPage } from "../../fs/image/image.ts";
import { isSame, Part } from "../../fs/image/part.ts";
import { Queue } from "../../fs/queue.ts";
import { changesBetween } from "../files/memory.ts";
import type { Session } from "../session.ts";
import { captureWork, restoreFiles, restoreShell, type Work } from "../snapshots/state.ts";
import type { Checkpoint, Checkpoints, Rollback } from "./checkpoints.ts";

export interface SavedCheckpoint extends Checkpoint {
  readonly work: Part<Work>;
  readonly isAutomatic: boolean;
  /** For an automatic one: the memory that it holds and the next checkpoint does not. */
  readonly weight: number;
}

const MOST_AUTOMATIC = 100;

/** Images of a sandbox's memory and its shared shell. They share all that they have in common. */
export class SandboxCheckpoints implements Omit<Checkpoints, "close"> {
  /** Oldest first. It is replaced at each change. */
  saved: readonly SavedCheckpoint[] = [];
  readonly #session: Session;
  readonly #queue = new Queue();

  constructor(session: Session) {
    this.#session = session;
  }

  take(label: string | undefined, isAutomatic = false): Promise<Checkpoint> {
    return this.#queue.run(async () => this.#add(label, isAutomatic, await captureWork(this.#session)));
  }

  async list(): Promise<Checkpoint[]> {
    return this.saved.map(describe);
  }

  drop(id: string): void {
    this.saved = this.saved.filter((checkpoint) => checkpoint.id !== id);
  }

  async rollback(id: string): Promise<Rollback> {
    const session = this.#session;
    const target = this.saved.find((checkpoint) => checkpoint.id === id);
    if (!target) throw new Error(`there is no checkpoint ${JSON.stringify(id)}`);
    const { settings, shells, memories, secrets } = session.parts;
    // A call that is under way would put its own shell back when it ends.
    const turn = settings.shared ? shells.queue() : undefined;
    try {
      await turn?.ready;
      return await this.#queue.run(async () => {
        const [now, then] = [await captureWork(session), await target.work.load()];
        const checkpoint = await this.#add(`before the rollback to ${id}`, false, now);
        const changes = await changesBetween(memories, now.trees, then.trees);
        const failures = await restoreFiles(session, then, session.isBusy ? now.trees : undefined);
        await restoreShell(session, then);
        const masked = changes.map(({ path, change }) => ({ path: secrets.maskText(path), change }));
        return { checkpoint, changes: masked, kept: [], conflicts: [], failures };
      });
    } finally {
      turn?.leave();
    }
  }

  async #add(label: string | undefined, isAutomatic: boolean, work: Work): Promise<Checkpoint> {
    const last = this.saved.at(-1);
    const weight = last?.isAutomatic ? await weightLost(await last.work.load(), work) : 0;
    const id = crypto.randomUUID().slice(0, 8);
    const added = { id, label, createdAt: new Date().toISOString(), work: new Part(work), isAutomatic, weight: 0 };
    const all = [...this.saved.map((other) => (other === last ? { ...other, weight } : other)), added];
    // Scripts cause the automatic ones, so those are bounded, in number and by the memory limit.
    let [count, room] = [0, this.#session.parts.settings.limits.maxMemorySize];
    const fits = (checkpoint: SavedCheckpoint): boolean => {
      room -= checkpoint.weight;
      return ++count <= MOST_AUTOMATIC && room >= 0;
    };
    this.saved = all
      .reverse()
      .filter((checkpoint) => !checkpoint.isAutomatic || fits(checkpoint))
      .reverse();
    return describe(added);
  }
}

function describe({ id, label, createdAt }: Checkpoint): Checkpoint {
  return { id, label, createdAt };
}

async function weightLost(older: Work, newer: Work): Promise<number> {
  let weight = isSame(older.shell, newer.shell) ? 0 : JSON.stringify(older.shell?.loaded ?? "").length;
  for (const [key, tree] of older.trees) {
    for (const { before, after } of await differences(tree, newer.trees.get(key) ?? tree)) {
      const kept = new Map(pagesOf(after));
      weight += ENTRY_COST + bytesIn(pagesOf(before).filter(([index, page]) => !isSame(page, kept.get(index))));
    }
  }
  return weight;
}

function pagesOf(node: NodeImage | undefined): readonly PlacedPage[] {
  return node?.kind === "file" ? node.pages : [];
}
