import { GITLINK, type GitObject, type Oid, parseCommit, parseTag, parseTree } from "./model.ts";

/** The objects that an object names. */
export function linksOf(oid: Oid, { type, data }: GitObject, withParents: boolean): Oid[] {
  if (type === "blob") return [];
  if (type === "tag") return [parseTag(oid, data).object];
  if (type === "tree")
    return [...parseTree(oid, data)].flatMap(([, entry]) => (entry.mode === GITLINK ? [] : entry.oid));
  const { tree, parents } = parseCommit(oid, data);
  return withParents ? [tree, ...parents] : [tree];
}
