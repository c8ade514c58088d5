// The operations that can stop half way: what `.git` records of them, and what `status` says.

import type { Bytes } from "../../../base/bytes.ts";
import type { Repository } from "../repository.ts";
import { HEADS, shortName } from "../store/refs.ts";
import { joinLines, plural, trimEnd } from "../text.ts";

export function forgetMerge(repo: Repository): Promise<void> {
  return repo.removeState("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD");
}

export async function rebaseState(repo: Repository, name: string): Promise<Bytes> {
  return trimEnd((await repo.readState(`rebase-merge/${name}`)) ?? "");
}

/** The steps of a to-do list, without its comments. */
export function stepsOf(text: Bytes | undefined): Bytes[] {
  return text?.match(/^[^#\n].*/gm) ?? [];
}

/** Such as `HEAD detached at v1.0`. */
export async function describeDetached(repo: Repository): Promise<Bytes | undefined> {
  const move = (await repo.refs.log("HEAD")).find(({ message }) => message.startsWith("checkout: moving from "));
  if (!move) return undefined;
  const ref = await repo.refs.expand(move.message.slice(move.message.indexOf(" to ") + 4));
  const oid = ref?.startsWith("refs/") && (await repo.refs.get(ref));
  const isNamed = ref && oid && (await repo.objects.peel(oid)) === move.oid;
  const name = isNamed ? (ref.startsWith(HEADS) ? ref : shortName(ref)) : await repo.abbreviate(move.oid);
  return `HEAD detached ${move.oid === (await repo.head()) ? "at" : "from"} ${name}`;
}

export async function describeHead(repo: Repository): Promise<Bytes> {
  const [branch, onto] = [await repo.branch(), await rebaseState(repo, "onto")];
  if (branch) return `On branch ${branch}`;
  if (onto) return `interactive rebase in progress; onto ${await repo.abbreviate(onto)}`;
  return (await describeDetached(repo)) ?? "Not currently on any branch.";
}

function advise(title: Bytes, ...hints: string[]): Bytes {
  return `${title}\n${joinLines(
    hints.map((text) => `(${text})`),
    "  ",
  )}\n`;
}

export async function describeOperation(repo: Repository): Promise<Bytes> {
  const inConflict = (await repo.index()).conflicts.size > 0;
  if (await repo.readState("MERGE_HEAD")) {
    if (!inConflict)
      return advise("All conflicts fixed but you are still merging.", 'use "git commit" to conclude merge');
    return advise(
      "You have unmerged paths.",
      'fix conflicts and run "git commit"',
      'use "git merge --abort" to abort the merge',
    );
  }
  if (await rebaseState(repo, "onto")) return describeRebase(repo, inConflict);
  for (const [name, file] of [
    ["cherry-pick", "CHERRY_PICK_HEAD"],
    ["revert", "REVERT_HEAD"],
  ]) {
    const oid = await repo.refs.get(file);
    if (!oid) continue;
    return advise(
      `You are currently ${name}ing commit ${await repo.abbreviate(oid)}.`,
      `${inConflict ? "fix conflicts and" : "all conflicts fixed:"} run "git ${name} --continue"`,
      `use "git ${name} --skip" to skip this patch`,
      `use "git ${name} --abort" to cancel the ${name} operation`,
    );
  }
  return "";
}

async function describeRebase(repo: Repository, inConflict: boolean): Promise<Bytes> {
  const [done, left] = [stepsOf(await rebaseState(repo, "done")), stepsOf(await rebaseState(repo, "git-rebase-todo"))];
  const listed = (steps: Bytes[]): Bytes =>
    joinLines(
      steps.map((step) => step.replace(/( [0-9a-f]{7})[0-9a-f]{33}/, "$1")),
      "   ",
    );
  let text = `Last command${done.length === 1 ? "" : "s"} done (${plural(done.length, "command")} done):\n${listed(done.slice(-2))}`;
  if (done.length > 2) text += "  (see more in file .git/rebase-merge/done)\n";
  if (left.length === 0) text += "No commands remaining.\n";
  else {
    text += `Next command${left.length === 1 ? "" : "s"} to do (${plural(left.length, "remaining command")}):\n${listed(left.slice(0, 2))}`;
    text += '  (use "git rebase --edit-todo" to view and edit)\n';
  }
  const what = `branch '${shortName(await rebaseState(repo, "head-name"))}' on '${await repo.abbreviate(await rebaseState(repo, "onto"))}'.`;
  const title = `${text}You are currently rebasing ${what}`;
  if (inConflict) {
    return advise(
      title,
      'fix conflicts and then run "git rebase --continue"',
      'use "git rebase --skip" to skip this patch',
      'use "git rebase --abort" to check out the original branch',
    );
  }
  if (await repo.readState("MERGE_MSG")) return advise(title, 'all conflicts fixed: run "git rebase --continue"');
  return advise(
    `${text}You are currently editing a commit while rebasing ${what}`,
    'use "git commit --amend" to amend the current commit',
    'use "git rebase --continue" once you are satisfied with your changes',
  );
}
