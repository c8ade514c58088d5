import type { Bytes } from "../../../base/bytes.ts";
import { ancestors } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import type { Oid } from "../store/model.ts";
import { HEADS, REMOTES, shortName } from "../store/refs.ts";
import { trackingRef } from "./tracking.ts";
import { connect, urlOf } from "./transfer.ts";

type Row = readonly [name: Bytes, remark: Bytes];

/** What `git remote show` says of a remote's branches, and of ours that follow them. */
export async function summarizeRemote(repo: Repository, remote: Bytes): Promise<Bytes> {
  const { refs, config } = repo;
  const source = await connect(repo, urlOf(repo, remote));
  const states = new Map<Bytes, Bytes>();
  for (const ref of (await refs.list(`${REMOTES}${remote}/`)).keys()) {
    const branch = ref.slice(`${REMOTES}${remote}/`.length);
    if (branch !== "HEAD" && !source.refs.has(HEADS + branch))
      states.set(ref, "stale (use 'git remote prune' to remove)");
  }
  for (const ref of source.refs.keys()) {
    const copy = ref.startsWith(HEADS) && trackingRef(repo, remote, ref);
    if (copy)
      states.set(
        shortName(ref),
        (await refs.get(copy)) ? "tracked" : `new (next fetch will store in remotes/${remote})`,
      );
  }
  const [pulls, pushes]: Row[][] = [[], []];
  for (const [ref, ours] of await refs.list(HEADS)) {
    const branch = shortName(ref);
    const [from, merge, rebase] = ["remote", "merge", "rebase"].map((key) => config.get(`branch.${branch}.${key}`));
    if (from === remote && merge)
      pulls.push([branch, `${rebase === "true" ? "rebases onto" : "merges with"} remote ${shortName(merge)}`]);
    const theirs = source.refs.get(ref);
    if (theirs) pushes.push([branch, `(${await pushState(repo, ours, theirs)})`]);
  }
  const pushLines = aligned(pushes).map(([name, state]): Row => [name, `pushes to ${name} ${state}`]);
  return (
    `  HEAD branch: ${source.head && source.refs.has(source.head) ? shortName(source.head) : "(unknown)"}\n` +
    section(
      "Remote branch:",
      "Remote branches:",
      [...states].sort(([a], [b]) => (a < b ? -1 : 1)),
    ) +
    section("Local branch configured for 'git pull':", "Local branches configured for 'git pull':", pulls) +
    section("Local ref configured for 'git push':", "Local refs configured for 'git push':", pushLines)
  );
}

async function pushState({ objects }: Repository, ours: Oid, theirs: Oid): Promise<Bytes> {
  if (ours === theirs) return "up to date";
  return (await ancestors(objects, [ours])).has(theirs) ? "fast-forwardable" : "local out of date";
}

function aligned(rows: readonly Row[]): Row[] {
  const width = rows.reduce((most, [name]) => Math.max(most, name.length), 0);
  return rows.map(([name, remark]) => [name.padEnd(width), remark]);
}

function section(one: string, several: string, rows: readonly Row[]): Bytes {
  const lines = aligned(rows).map(([name, remark]) => `    ${name} ${remark}\n`);
  return rows.length === 0 ? "" : `  ${rows.length === 1 ? one : several}\n${lines.join("")}`;
}
