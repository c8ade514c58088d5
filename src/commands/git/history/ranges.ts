import type { Bytes } from "../../../base/bytes.ts";
import { fatal } from "../errors.ts";
import type { Repository } from "../repository.ts";
import type { Oid } from "../store/model.ts";
import { LONGEST_REVISION, resolve, tryResolve, unknownRevision } from "./revisions.ts";
import { mergeBases } from "./walk.ts";

export interface Endpoint {
  readonly name: Bytes;
  readonly oid: Oid;
  /** Its history is left out, as for `^A`. */
  readonly hidden?: boolean;
  /** It is the `A` of `A...B`. */
  readonly left?: boolean;
}

/** Reads `A`, `^A`, `A..B`, `A...B`, `A^!` or `A^@`. */
export async function parseRange(repo: Repository, text: Bytes): Promise<Endpoint[] | undefined> {
  if (text.length > LONGEST_REVISION) return undefined;
  const [, from, dots, to] = /^([^:]*?)(\.\.\.?)([^:]*)$/.exec(text) ?? [];
  if (dots && text !== "..") {
    const [left, right] = [
      await tryResolve(repo, from || "HEAD", "commit"),
      await tryResolve(repo, to || "HEAD", "commit"),
    ];
    if (!left || !right) return undefined;
    if (dots === "..")
      return [
        { name: from, oid: left, hidden: true },
        { name: to, oid: right },
      ];
    const bases = (await mergeBases(repo.objects, [left], right)).map((oid) => ({ name: oid, oid, hidden: true }));
    return [...bases, { name: from, oid: left, left: true }, { name: to, oid: right }];
  }
  const [, caret, name, suffix] = /^(\^?)(.*?)(\^[!@])?$/s.exec(text) ?? [];
  const oid = await tryResolve(repo, name, suffix ? "commit" : undefined);
  if (!oid || !suffix) return oid ? [{ name, oid, hidden: caret !== "" }] : undefined;
  const parents = (await repo.objects.commit(oid)).parents.map((parent) => ({
    name,
    oid: parent,
    hidden: suffix === "^!",
  }));
  return suffix === "^!" ? [...parents, { name, oid }] : parents;
}

/** Tells revisions from paths. Without `--`, a path must exist or be a pattern. */
export async function splitOperands(
  repo: Repository,
  { operands, dashes }: { operands: readonly Bytes[]; dashes: number | undefined },
): Promise<{ revisions: Endpoint[][]; paths: Bytes[] }> {
  const revisions: Endpoint[][] = [];
  for (const operand of operands.slice(0, dashes)) {
    const range = await parseRange(repo, operand);
    if (range) revisions.push(range);
    else if (dashes === undefined) break;
    else throw fatal(`bad revision '${operand}'`);
  }
  const paths = operands.slice(revisions.length);
  for (const path of dashes === undefined ? paths : []) {
    if (/[*?[]|^:[(/!^]/.test(path) || (await repo.fs.tryLstat(path))) continue;
    await resolve(repo, path);
    throw unknownRevision(path);
  }
  return { revisions, paths };
}
