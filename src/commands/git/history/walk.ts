// Walking the graph of commits.

import type { Commit, Oid } from "../store/model.ts";
import type { ObjectStore } from "../store/objects.ts";

/** Gives commits from the newest, each once, and goes on to those of its parents that `follow` names. */
export async function* walk(
  objects: ObjectStore,
  starts: readonly Oid[],
  follow: (commit: Commit) => Promise<readonly Oid[]> | readonly Oid[] = (commit) => commit.parents,
  hidden?: ReadonlySet<Oid>,
): AsyncGenerator<Commit> {
  const seen = new Set<Oid>();
  /** The newest is last. Of equals, the one that came first. */
  const queue: Commit[] = [];
  const enqueue = async (oids: readonly Oid[]): Promise<void> => {
    for (const oid of oids) {
      if (seen.has(oid) || hidden?.has(oid)) continue;
      seen.add(oid);
      const commit = await objects.commit(oid);
      queue.splice(queue.findLastIndex((other) => other.committer.seconds < commit.committer.seconds) + 1, 0, commit);
    }
  };
  await enqueue(starts);
  for (let commit = queue.pop(); commit; commit = queue.pop()) {
    const parents = await follow(commit);
    yield commit;
    await enqueue(parents);
  }
}

/** The commits themselves too. */
export async function ancestors(objects: ObjectStore, starts: readonly Oid[]): Promise<Set<Oid>> {
  const oids = new Set<Oid>();
  for await (const { oid } of walk(objects, starts)) oids.add(oid);
  return oids;
}

export async function isAncestor(objects: ObjectStore, ancestor: Oid, descendant: Oid): Promise<boolean> {
  for await (const { oid } of walk(objects, [descendant])) if (oid === ancestor) return true;
  return false;
}

/** The commits of `from..to`, from the newest. */
export async function between(objects: ObjectStore, from: readonly Oid[], to: Oid): Promise<Commit[]> {
  const commits: Commit[] = [];
  if (from.includes(to)) return commits;
  for await (const commit of walk(objects, [to], undefined, await ancestors(objects, from))) commits.push(commit);
  return commits;
}

/** The common ancestors that no other one descends from. */
export async function mergeBases(objects: ObjectStore, ours: readonly Oid[], theirs: Oid): Promise<Oid[]> {
  const common = await ancestors(objects, ours);
  const found: Commit[] = [];
  for await (const commit of walk(objects, [theirs], ({ oid, parents }) => (common.has(oid) ? [] : parents))) {
    if (common.has(commit.oid)) found.push(commit);
  }
  const older = await ancestors(objects, found.length > 1 ? found.flatMap(({ parents }) => parents) : []);
  return found.map(({ oid }) => oid).filter((oid) => !older.has(oid));
}

/** Puts children before parents. Unless `byDate`, it keeps each line of history together. */
export function sortTopologically(commits: readonly Commit[], byDate = false): Commit[] {
  const byOid = new Map(commits.map((commit) => [commit.oid, commit]));
  const children = new Map<Oid, number>();
  for (const { parents } of commits) for (const oid of parents) children.set(oid, (children.get(oid) ?? 0) + 1);
  const ready = commits.filter(({ oid }) => !children.has(oid)).reverse();
  const sorted: Commit[] = [];
  for (let commit = ready.pop(); commit; commit = ready.pop()) {
    sorted.push(commit);
    for (const oid of commit.parents) {
      const parent = byOid.get(oid);
      children.set(oid, (children.get(oid) ?? 0) - 1);
      if (!parent || children.get(oid) !== 0) continue;
      ready.splice(
        ready.findLastIndex((other) => !byDate || other.committer.seconds < parent.committer.seconds) + 1,
        0,
        parent,
      );
    }
  }
  return sorted;
}
