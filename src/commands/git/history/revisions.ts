// The names of objects, as gitrevisions(7) has them.

import type { Bytes } from "../../../base/bytes.ts";
import { requireRegex } from "../../shared/patterns.ts";
import { parseBound } from "../dates.ts";
import { fatal, type GitError } from "../errors.ts";
import { upstreamOf } from "../remote/tracking.ts";
import type { Repository } from "../repository.ts";
import { isOid, type Oid } from "../store/model.ts";
import { entryAt } from "../store/trees.ts";
import { fromTop } from "../worktree/pathspec.ts";
import { walk } from "./walk.ts";

/** The patterns that take a name apart are not all linear in its length. */
export const LONGEST_REVISION = 4096;

const SEPARATE_PATHS =
  "Use '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- [<file>...]'";

export function unknownRevision(name: Bytes): GitError {
  return fatal(`ambiguous argument '${name}': unknown revision or path not in the working tree.\n${SEPARATE_PATHS}`);
}

/** The branch or commit that was checked out `count` switches ago. */
export async function previousCheckout(repo: Repository, count: number): Promise<Bytes | undefined> {
  const moves = (await repo.refs.log("HEAD")).map(
    ({ message }) => /^checkout: moving from (\S+) to /.exec(message)?.[1],
  );
  return moves.filter(Boolean)[count - 1];
}

/** The full name of the ref that `name` stands for: also `@`, `@{-1}` and `@{upstream}`. */
export async function resolveRef(repo: Repository, name: Bytes): Promise<Bytes | undefined> {
  const [, base, selector] = /^(.*)@\{(-\d+|u|upstream|push)\}$/i.exec(name) ?? [];
  if (!selector) return repo.refs.expand(name === "@" ? "HEAD" : name);
  if (selector[0] === "-") return repo.refs.expand((await previousCheckout(repo, -Number(selector))) ?? "");
  const branch = base === "" || base === "HEAD" ? await repo.branch() : base;
  if (!branch) throw fatal("HEAD does not point to a branch");
  const upstream = upstreamOf(repo, branch);
  if (!upstream) throw fatal(`no upstream configured for branch '${branch}'`);
  return upstream;
}

async function resolveName(repo: Repository, name: Bytes): Promise<Oid | undefined> {
  if (isOid(name)) return name;
  const [, base, selector] = /^(.*)@\{(?!-\d|u\}|upstream\}|push\})(.+)\}$/i.exec(name) ?? [];
  if (selector) {
    const ref = base ? await resolveRef(repo, base) : (await repo.refs.follow("HEAD")).name;
    const log = ref ? await repo.refs.log(ref) : [];
    if (log.length === 0) return undefined;
    if (!/^\d{1,8}$/.test(selector)) {
      const seconds = parseBound(selector, repo.process.env);
      return (log.find(({ who }) => who.seconds <= seconds) ?? log.at(-1))?.oid;
    }
    if (Number(selector) >= log.length)
      throw fatal(`log for '${base || (await repo.branch())}' only has ${log.length} entries`);
    return log[Number(selector)].oid;
  }
  const ref = await resolveRef(repo, name);
  if (ref) return repo.refs.get(ref);
  const digits = /(?:^|-g)([0-9a-f]{4,40})$/i.exec(name)?.[1];
  const found = digits ? await repo.objects.startingWith(digits.toLowerCase()) : [];
  if (found.length > 1) await repo.warn(`error: short object ID ${name} is ambiguous`);
  return found.length === 1 ? found[0] : undefined;
}

async function findByMessage(repo: Repository, starts: Oid[], pattern: Bytes): Promise<Oid | undefined> {
  const regex = requireRegex(pattern, { syntax: "extended" });
  for await (const { oid, message } of walk(repo.objects, starts))
    if (await regex.test(repo.process, message)) return oid;
}

/** The commits that HEAD and the refs below `prefix` point to. */
export async function tipsOf(repo: Repository, prefix?: Bytes): Promise<Oid[]> {
  const tips: Oid[] = [];
  for (const oid of [...(await repo.refs.list(prefix)).values(), prefix ? undefined : await repo.head()]) {
    const commit = oid && (await repo.objects.peel(oid, "commit"));
    if (commit) tips.push(commit);
  }
  return tips;
}

async function resolveInTree(
  repo: Repository,
  revision: Bytes,
  given: Bytes,
  quiet: boolean,
): Promise<Oid | undefined> {
  const [, stage = "0", name] = (revision ? undefined : /^([0-3]):(.*)$/s.exec(given)) ?? [given, undefined, given];
  const path = /^\.\.?(\/|$)/.test(name) ? fromTop(repo, name) : name;
  const tree = revision && (await tryResolve(repo, revision, "tree"));
  let oid: Oid | undefined;
  if (tree) oid = (await entryAt(repo.objects, tree, path))?.oid;
  else if (!revision) {
    const { entries, conflicts } = await repo.index();
    oid = (stage === "0" ? entries.get(path) : conflicts.get(path)?.[Number(stage) - 1])?.oid;
  }
  if (oid || quiet) return oid;
  if (tree === undefined) throw fatal(`invalid object name '${revision}'.`);
  const place = revision ? `'${revision}'` : "the index";
  if (await repo.fs.tryLstat(path)) throw fatal(`path '${path}' exists on disk, but not in ${place}`);
  throw fatal(`path '${path}' does not exist ${revision ? `in ${place}` : "(neither on disk nor in the index)"}`);
}

/** With `type`, peels the object to one of that type. Unless `quiet`, a path that a tree lacks is an error. */
export async function tryResolve(
  repo: Repository,
  name: Bytes,
  type?: "commit" | "tree",
  quiet = true,
): Promise<Oid | undefined> {
  const { objects } = repo;
  if (name.length > LONGEST_REVISION) return undefined;
  const colon = name.replace(/\{[^}]*\}/g, (braces) => "_".repeat(braces.length)).indexOf(":");
  let oid: Oid | undefined;
  if (name.startsWith(":/"))
    oid = name.length > 2 ? await findByMessage(repo, await tipsOf(repo), name.slice(2)) : undefined;
  else if (colon >= 0) oid = await resolveInTree(repo, name.slice(0, colon), name.slice(colon + 1), quiet);
  else {
    const [, base, suffixes] = /^([^~^]+)((?:\^\{[^}]*\}|[~^]\d*)*)$/.exec(name) ?? [];
    oid = base ? await resolveName(repo, base) : undefined;
    for (const [, peel, sign, digits] of suffixes?.matchAll(/\^\{([^}]*)\}|([~^])(\d*)/g) ?? []) {
      if (!oid || !(await objects.has(oid))) return undefined;
      if (peel?.startsWith("/")) oid = await findByMessage(repo, [oid], peel.slice(1));
      else if (peel !== "object") oid = await objects.peel(oid, peel ?? "commit");
      const count = sign ? Number(digits || 1) : 0;
      if (sign === "^" && oid && count > 0) oid = (await objects.commit(oid)).parents[count - 1];
      for (let left = count; sign === "~" && oid && left > 0; left--) oid = (await objects.commit(oid)).parents[0];
    }
  }
  return oid && type ? objects.peel(oid, type) : oid;
}

export async function resolve(
  repo: Repository,
  name: Bytes,
  type?: "commit" | "tree",
  complaint = unknownRevision(name),
): Promise<Oid> {
  const oid = await tryResolve(repo, name, type, false);
  if (!oid) throw complaint;
  return oid;
}
