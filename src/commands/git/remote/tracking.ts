// Which branch follows which, and how far apart they are.

import type { Bytes } from "../../../base/bytes.ts";
import { between } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import { HEADS, shortName } from "../store/refs.ts";
import { cut, plural } from "../text.ts";

export interface Refspec {
  readonly force: boolean;
  readonly source: Bytes;
  readonly target: Bytes | undefined;
}

export function parseRefspec(text: Bytes): Refspec {
  const [source, target] = cut(text.replace(/^\+/, ""), ":");
  return { force: text.startsWith("+"), source, target };
}

/** What `name` becomes, if it matches `from`. Both patterns may have one `*`. */
export function mapRef(name: Bytes, from: Bytes | undefined, to: Bytes | undefined): Bytes | undefined {
  const [head, tail] = cut(from ?? "", "*");
  if (tail === undefined) return name === from ? to : undefined;
  if (!name.startsWith(head) || !name.endsWith(tail)) return undefined;
  return to?.replace("*", () => name.slice(head.length, name.length - tail.length));
}

export function remoteNames(repo: Repository): Bytes[] {
  return [...new Set(repo.config.settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))].sort();
}

export function refspecsOf(repo: Repository, remote: Bytes): Refspec[] {
  return repo.config.all(`remote.${remote}.fetch`).map(parseRefspec);
}

/** Our copy of a remote's ref. */
export function trackingRef(repo: Repository, remote: Bytes, ref: Bytes): Bytes | undefined {
  return refspecsOf(repo, remote)
    .map(({ source, target }) => mapRef(ref, source, target))
    .find(Boolean);
}

export function upstreamOf(repo: Repository, branch: Bytes): Bytes | undefined {
  const [remote, merge] = ["remote", "merge"].map((key) => repo.config.get(`branch.${branch}.${key}`));
  return remote && merge && (remote === "." ? merge : trackingRef(repo, remote, merge));
}

/** Makes `branch` follow one of our refs, and gives the line that says so. */
export async function setUpstream(repo: Repository, branch: Bytes, ref: Bytes): Promise<Bytes> {
  let values = [".", ref];
  for (const remote of remoteNames(repo)) {
    const merge = refspecsOf(repo, remote)
      .map(({ source, target }) => mapRef(ref, target, source))
      .find(Boolean);
    if (merge) values = [remote, merge];
  }
  for (const [at, name] of ["remote", "merge"].entries()) await repo.setConfig(`branch.${branch}.${name}`, values[at]);
  return `branch '${branch}' set up to track '${shortName(ref)}'.\n`;
}

export interface Tracking {
  readonly upstream: Bytes;
  readonly gone: boolean;
  readonly ahead: number;
  readonly behind: number;
}

export async function trackingOf(repo: Repository, branch: Bytes | undefined): Promise<Tracking | undefined> {
  const ref = branch && upstreamOf(repo, branch);
  if (!ref) return undefined;
  const [ours, theirs] = [await repo.refs.get(HEADS + branch), await repo.refs.get(ref)];
  if (!ours || !theirs) return { upstream: shortName(ref), gone: true, ahead: 0, behind: 0 };
  const [ahead, behind] = [await between(repo.objects, [theirs], ours), await between(repo.objects, [ours], theirs)];
  return { upstream: shortName(ref), gone: false, ahead: ahead.length, behind: behind.length };
}

/** Such as `ahead 1, behind 2`. */
export function distanceOf({ gone, ahead, behind }: Tracking): string {
  return [gone && "gone", ahead && `ahead ${ahead}`, behind && `behind ${behind}`].filter(Boolean).join(", ");
}

export function describeTracking({ upstream, gone, ahead, behind }: Tracking): Bytes {
  if (gone)
    return `Your branch is based on '${upstream}', but the upstream is gone.\n  (use "git branch --unset-upstream" to fixup)\n`;
  if (ahead && behind) {
    return `Your branch and '${upstream}' have diverged,
and have ${ahead} and ${behind} different commits each, respectively.
  (use "git pull" to merge the remote branch into yours)\n`;
  }
  if (ahead)
    return `Your branch is ahead of '${upstream}' by ${plural(ahead, "commit")}.\n  (use "git push" to publish your local commits)\n`;
  if (!behind) return `Your branch is up to date with '${upstream}'.\n`;
  return `Your branch is behind '${upstream}' by ${plural(behind, "commit")}, and can be fast-forwarded.
  (use "git pull" to update your local branch)\n`;
}
