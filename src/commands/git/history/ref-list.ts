// Choosing, sorting and formatting refs, for `branch`, `tag` and `for-each-ref`.

import { type Bytes, compareBytes } from "../../../base/bytes.ts";
import { compileGlob } from "../../../pattern/glob.ts";
import { compareVersions } from "../../shared/version-order.ts";
import type { Options } from "../command.ts";
import { formatMoment } from "../dates.ts";
import { fatal } from "../errors.ts";
import { distanceOf, trackingOf, upstreamOf } from "../remote/tracking.ts";
import type { Repository } from "../repository.ts";
import { formatSignature, type Oid, parseCommit, parseTag } from "../store/model.ts";
import { HEADS, shortName } from "../store/refs.ts";
import { bodyOf, cut, subjectOf } from "../text.ts";
import { resolve } from "./revisions.ts";
import { isAncestor } from "./walk.ts";

export const LIST_OPTIONS = {
  format: "--format=FORMAT",
  sort: "--sort=KEY...",
  contains: "--contains[=COMMIT]",
  noContains: "--no-contains[=COMMIT]",
  merged: "--merged[=COMMIT]",
  noMerged: "--no-merged[=COMMIT]",
  pointsAt: "--points-at[=OBJECT]",
  withoutEffect: "--no-color, --no-column",
} as const;

type ListOptions = Options<typeof LIST_OPTIONS>;
export type Ref = readonly [name: Bytes, oid: Oid];

const FILTERS = ["contains", "noContains", "merged", "noMerged", "pointsAt"] as const;

export function hasFilter(options: ListOptions): boolean {
  return FILTERS.some((key) => options[key] !== undefined);
}

/** A filter with no value takes the first operand, or HEAD. The other operands are patterns for short names. */
export async function selectRefs(
  repo: Repository,
  refs: Iterable<Ref>,
  options: ListOptions,
  operands: readonly Bytes[],
): Promise<Ref[]> {
  const { objects } = repo;
  const patterns = [...operands];
  const filters: [(typeof FILTERS)[number], Oid][] = [];
  for (const key of FILTERS) {
    if (options[key] === undefined) continue;
    const name = options[key] || (patterns.shift() ?? "HEAD");
    filters.push([
      key,
      await resolve(repo, name, key === "pointsAt" ? undefined : "commit", fatal(`malformed object name ${name}`)),
    ]);
  }
  const globs = patterns.map((pattern) => compileGlob(pattern));
  const passes = async ([name, oid]: Ref): Promise<boolean> => {
    if (globs.length > 0 && !globs.some((glob) => glob.matches(shortName(name)))) return false;
    for (const [key, other] of filters) {
      const commit = await objects.peel(oid, "commit");
      if (!commit) return false;
      const [older, newer] = /contains/i.test(key) ? [other, commit] : [commit, other];
      if (
        (key === "pointsAt" ? [oid, commit].includes(other) : await isAncestor(objects, older, newer)) ===
        key.startsWith("no")
      )
        return false;
    }
    return true;
  };
  const selected: Ref[] = [];
  for (const ref of refs) if (await passes(ref)) selected.push(ref);
  for (const key of options.sort) {
    const [, minus, version, atom] = /^(-?)(v(?:ersion)?:)?(.*)$/.exec(key) ?? [];
    const values = new Map<Ref, Bytes>();
    for (const ref of selected) values.set(ref, await field(repo, ref, atom.replace(/date(:.*)?$/, "date:unix")));
    const compare = version || /date|size/.test(atom) ? compareVersions : compareBytes;
    selected.sort((a, b) => (minus ? -1 : 1) * compare(values.get(a) ?? "", values.get(b) ?? ""));
  }
  return selected;
}

export async function formatRef(repo: Repository, ref: Ref, format: Bytes): Promise<Bytes> {
  let text = "";
  for (const [all, atom, hex] of format.matchAll(/%\(([^)]*)\)|%([0-9a-f]{2})|%%|./gs)) {
    text += atom ? await field(repo, ref, atom) : hex ? String.fromCharCode(Number.parseInt(hex, 16)) : all[0];
  }
  return text;
}

function shorten(ref: Bytes, how: Bytes | undefined): Bytes {
  if (how === "short") return shortName(ref);
  return ref
    .split("/")
    .slice(Number(/^l?strip=(-?\d+)$/.exec(how ?? "")?.[1] ?? 0))
    .join("/");
}

async function field(repo: Repository, [ref, oid]: Ref, atom: Bytes): Promise<Bytes> {
  const [name, how] = cut(atom, ":");
  if (name === "refname") return shorten(ref, how);
  if (name === "color") return "";
  if (name === "objectname") return how ? repo.abbreviate(oid, Number(cut(how, "=")[1]) || undefined) : oid;
  if (name === "HEAD") return (await repo.refs.follow("HEAD")).name === ref ? "*" : " ";
  if (name === "upstream") {
    const branch = ref.slice(HEADS.length);
    if (!how?.startsWith("track")) return shorten(upstreamOf(repo, branch) ?? "", how);
    const tracking = await trackingOf(repo, branch);
    if (!tracking) return "";
    return how === "trackshort"
      ? (tracking.behind ? "<" : "") + (tracking.ahead ? ">" : "") || "="
      : distanceOf(tracking).replace(/.+/, "[$&]");
  }
  const { type, data } = await repo.objects.read(oid);
  const [tag, commit] = [
    type === "tag" ? parseTag(oid, data) : undefined,
    type === "commit" ? parseCommit(oid, data) : undefined,
  ];
  if (name.startsWith("*")) return tag ? field(repo, [ref, tag.object], atom.slice(1)) : "";
  const [, role, part] = /^(author|committer|tagger|creator)(name|email|date|)$/.exec(name) ?? [];
  if (role) {
    const who = {
      author: commit?.author,
      committer: commit?.committer,
      tagger: tag?.tagger,
      creator: tag?.tagger ?? commit?.committer,
    }[role];
    if (!who || part === "date") return who ? formatMoment(who, how ?? "default", repo.process.env) : "";
    return part === "name" ? who.name : part ? (how === "trim" ? who.email : `<${who.email}>`) : formatSignature(who);
  }
  const message = (tag ?? commit)?.message ?? "";
  const fields = {
    objecttype: type,
    objectsize: String(data.length),
    subject: subjectOf(message),
    body: bodyOf(message),
    contents: message,
    tag: tag?.name ?? "",
    object: tag?.object ?? "",
    tree: commit?.tree ?? "",
    parent: commit?.parents.join(" ") ?? "",
  };
  const value = new Map(Object.entries(fields)).get(name === "contents" ? (how ?? name) : name);
  if (value === undefined) throw fatal(`unknown field name: ${atom}`);
  return value;
}
