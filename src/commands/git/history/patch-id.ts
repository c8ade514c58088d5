import { diffText } from "../diff/patch.ts";
import type { Repository } from "../repository.ts";
import { type Commit, type Oid, sha1 } from "../store/model.ts";
import { changesIn } from "./printer.ts";

/** The same for two commits that make the same change. */
export async function patchId(repo: Repository, commit: Commit): Promise<Oid> {
  let text = "";
  for (const change of await changesIn(repo, commit, { noRenames: true })) {
    const { old, next, edits, binary } = await diffText(repo, change);
    text += `${change.path}\0${change.next?.mode}${binary ? change.next?.oid : ""}`;
    for (const { oldStart, oldEnd, start, end } of edits)
      text += [old.slice(Math.max(0, oldStart - 3), oldEnd + 3), next.slice(start, end)].join("\0");
  }
  return text ? sha1(repo.process, text) : commit.oid;
}
