import type { Bytes } from "../../../base/bytes.ts";
import { resolvePath } from "../../../base/path.ts";
import { fatal } from "../errors.ts";
import { type Repository, repositoryAt } from "../repository.ts";
import { listBelow, writeWhole } from "../store/files.ts";
import type { Oid } from "../store/model.ts";
import type { ObjectStore } from "../store/objects.ts";
import { linksOf } from "../store/reachable.ts";
import { TAGS } from "../store/refs.ts";
import type { Boundary, Source } from "./source.ts";

export async function findLocal(
  repo: Repository,
  url: Bytes,
  from = repo.workTree || repo.process.cwd,
): Promise<Repository | undefined> {
  const path = resolvePath(from, url.replace(/^file:\/\//, ""));
  const location = (await repositoryAt(repo.fs, path)) ?? (await repositoryAt(repo.fs, `${path}.git`));
  return location && repo.openOther(location);
}

export async function openLocal(repo: Repository, url: Bytes): Promise<Repository> {
  const other = await findLocal(repo, url);
  if (other) return other;
  throw fatal(`'${url}' does not appear to be a git repository
fatal: Could not read from remote repository.

Please make sure you have the correct access rights
and the repository exists.`);
}

/** Copies what `wants` lead to. An object is stored after those that it names, so one that is there is whole. */
export async function copyObjects(
  from: ObjectStore,
  to: ObjectStore,
  wants: readonly Oid[],
  depth?: number,
): Promise<Boundary> {
  const cut = new Set<Oid>();
  const deep = new Set<Oid>();
  const { shallow } = await from.sources();
  let level = depth ? await Promise.all(wants.map((oid) => from.peel(oid, "commit"))) : [];
  for (let left = depth ?? 0; level.length > 0; left--) {
    const parents: Oid[] = [];
    for (const oid of level) {
      if (!oid || deep.has(oid) || cut.has(oid)) continue;
      (left > 1 && !shallow.has(oid) ? deep : cut).add(oid);
      if (left > 1) parents.push(...(await from.commit(oid)).parents);
    }
    level = parents;
  }
  const seen = new Set<Oid>();
  const stack = [...wants, ...cut, ...deep].map((oid) => ({ oid, isReady: false }));
  for (let item = stack.pop(); item; item = stack.pop()) {
    const { oid, isReady } = item;
    if (!isReady && (seen.has(oid) || (await to.has(oid)))) continue;
    seen.add(oid);
    const object = await from.read(oid);
    if (isReady || object.type === "blob") await to.write(object.type, object.data);
    else {
      if (shallow.has(oid)) cut.add(oid);
      stack.push({ oid, isReady: true });
      for (const link of linksOf(oid, object, !cut.has(oid))) stack.push({ oid: link, isReady: false });
    }
  }
  return { shallow: [...cut], unshallow: [...deep] };
}

/** For a whole clone: copying the files is far quicker than unpacking each object. */
export async function copyPacks(from: Repository, to: Repository): Promise<void> {
  if ((await from.objects.sources()).shallow.size > 0) return;
  for (const path of (await listBelow(from.fs, `${from.commonDir}/objects`)).reverse()) {
    if (!/^(\w\w\/\w{38}|pack\/pack-\w+\.(pack|idx))$/.test(path)) continue;
    await writeWhole(
      to.fs,
      `${to.commonDir}/objects/${path}`,
      await from.fs.readFile(`${from.commonDir}/objects/${path}`),
      0o444,
    );
  }
  to.objects.forget();
}

export async function localSource(other: Repository): Promise<Source> {
  const head = await other.refs.follow("HEAD");
  const refs = new Map<Bytes, Oid>(head.oid ? [["HEAD", head.oid]] : []);
  for (const [name, oid] of await other.refs.list()) {
    refs.set(name, oid);
    const peeled = name.startsWith(TAGS) && (await other.objects.peel(oid));
    if (peeled && peeled !== oid) refs.set(`${name}^{}`, peeled);
  }
  return {
    refs,
    head: head.name === "HEAD" ? undefined : head.name,
    fetch: (into, wants, depth) => copyObjects(other.objects, into.objects, wants, depth),
  };
}
