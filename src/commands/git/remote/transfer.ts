import type { Bytes } from "../../../base/bytes.ts";
import { fatal, unsupported } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { removeIfPresent, writeWhole } from "../store/files.ts";
import type { Oid } from "../store/model.ts";
import { TAGS } from "../store/refs.ts";
import { joinLines } from "../text.ts";
import { httpSource, withoutCredentials } from "./http.ts";
import { localSource, openLocal } from "./local.ts";
import type { Source } from "./source.ts";

export function isLocal(url: Bytes): boolean {
  return url.startsWith("file://") || !/^[^/]*:/.test(url);
}

export function urlOf(repo: Repository, remote: Bytes): Bytes {
  return repo.config.get(`remote.${remote}.url`) ?? remote;
}

/** The remote of the current branch. */
export async function defaultRemote(repo: Repository): Promise<Bytes> {
  return repo.config.get(`branch.${await repo.branch()}.remote`) ?? "origin";
}

export async function connect(repo: Repository, url: Bytes): Promise<Source> {
  if (isLocal(url)) return localSource(await openLocal(repo, url));
  if (/^https?:\/\//.test(url)) return httpSource(repo, url);
  throw unsupported(`the transport of '${withoutCredentials(url)}' (use HTTP, HTTPS or a path)`);
}

/** Fetches what the repository lacks of `oids`. */
export async function download(repo: Repository, source: Source, oids: Iterable<Oid>, depth?: number): Promise<void> {
  const { objects } = repo;
  const wants: Oid[] = [];
  for (const oid of new Set(oids)) if (depth || !(await objects.has(oid))) wants.push(oid);
  if (wants.length === 0) return;
  const before = (await objects.sources()).shallow;
  const { shallow, unshallow } = await source.fetch(repo, wants, depth);
  const boundary = [...new Set([...before, ...shallow])].filter((oid) => !unshallow.includes(oid)).sort();
  const path = `${repo.commonDir}/shallow`;
  await (boundary.length > 0 ? writeWhole(repo.fs, path, joinLines(boundary)) : removeIfPresent(repo.fs, path));
  objects.forget();
  for (const oid of wants) if (!(await objects.has(oid))) throw fatal("remote did not send all necessary objects");
}

/** Fetches the tags that point into the history that we have, and gives those that are new. */
export async function followTags(repo: Repository, source: Source): Promise<Map<Bytes, Oid>> {
  const tags = new Map<Bytes, Oid>();
  for (const [name, oid] of source.refs) {
    if (!name.startsWith(TAGS) || name.endsWith("^{}") || (await repo.refs.get(name))) continue;
    if (await repo.objects.has(source.refs.get(`${name}^{}`) ?? oid)) tags.set(name, oid);
  }
  await download(repo, source, tags.values());
  return tags;
}
