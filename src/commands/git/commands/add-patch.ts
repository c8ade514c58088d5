import type { Bytes } from "../../../base/bytes.ts";
import { compareFiles } from "../diff/changes.ts";
import type { Edit } from "../diff/edits.ts";
import { diffText, formatHunks, formatPatch, groupEdits } from "../diff/patch.ts";
import { unsupported } from "../errors.ts";
import type { Repository } from "../repository.ts";
import type { Pathspec } from "../worktree/pathspec.ts";
import { scanTracked } from "../worktree/scan.ts";

function choicesFor(at: number, hunks: readonly Edit[][]): string {
  return `y,n,q,a,d${at > 0 ? ",K" : ""}${at < hunks.length - 1 ? ",j,J" : ""}${hunks.length > 1 ? ",g,/" : ""}${hunks[at].length > 1 ? ",s" : ""},e,?`;
}

/** `add -p`: stages the hunks that the answers on stdin choose. */
export async function addHunks(repo: Repository, pathspec: Pathspec): Promise<void> {
  const index = await repo.index();
  const changes = compareFiles(index.files(), await scanTracked(repo, pathspec), pathspec).filter(
    ({ path }) => !index.conflicts.has(path),
  );
  if (changes.length === 0) return repo.warn("No changes.");
  for (const change of changes) {
    const diff = await diffText(repo, change);
    const hunks = groupEdits(diff.edits, 3);
    if (hunks.length === 0) continue;
    await repo.print((await formatPatch(repo, change, {})).split(/^@@/m, 1)[0]);
    const chosen: Edit[][] = [];
    let answer: Bytes = "";
    for (let at = 0; at < hunks.length && !/[qd]/.test(answer); at++) {
      if (answer !== "a") {
        await repo.print(await formatHunks(repo.process, { ...diff, edits: hunks[at] }, {}));
        await repo.print(`(${at + 1}/${hunks.length}) Stage this hunk [${choicesFor(at, hunks)}]? `);
        answer = (await repo.process.stdin.readLine())[0] ?? "q";
      }
      if (!"ynqads".includes(answer)) throw unsupported(`the answer '${answer}' to 'add -p'`);
      if (answer === "y" || answer === "a") chosen.push(hunks[at]);
      if (answer !== "s") continue;
      await repo.print(`Split into ${hunks[at].length} hunks.\n`);
      hunks.splice(at, 1, ...hunks[at--].map((edit) => [edit]));
    }
    await repo.print("\n");
    let [text, kept] = ["", 0];
    for (const { oldStart, oldEnd, start, end } of chosen.flat()) {
      text += diff.old.slice(kept, oldStart).join("") + diff.next.slice(start, end).join("");
      kept = oldEnd;
    }
    if (chosen.length > 0) {
      const oid = await repo.objects.write("blob", text + diff.old.slice(kept).join(""));
      index.set(change.path, change.next && { mode: (change.old ?? change.next).mode, oid });
      await index.save();
    }
    if (answer === "q") return;
  }
}
