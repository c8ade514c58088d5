// A rebase's to-do list: making it, and working through it.

import type { Bytes } from "../../../base/bytes.ts";
import { compareFiles } from "../diff/changes.ts";
import { failure, GitError, hint, unsupported } from "../errors.ts";
import { patchId } from "../history/patch-id.ts";
import { changesIn } from "../history/printer.ts";
import { advanceHead, printSummary, writeCommit } from "../history/record.ts";
import { resolve } from "../history/revisions.ts";
import { between, sortTopologically } from "../history/walk.ts";
import { edit, editorOf, runShell } from "../programs.ts";
import type { Repository } from "../repository.ts";
import { removeAll } from "../store/files.ts";
import type { Commit, Oid } from "../store/model.ts";
import { HEADS } from "../store/refs.ts";
import { readFiles } from "../store/trees.ts";
import { bodyOf, cut, joinLines, subjectOf, tidyMessage } from "../text.ts";
import { forgetMerge, rebaseState, stepsOf } from "../worktree/operations.ts";
import { readStatus } from "../worktree/status.ts";
import { switchFiles } from "../worktree/update.ts";
import { replay } from "./pick.ts";
import { stash } from "./stash.ts";

const VERBS = ["pick", "reword", "edit", "squash", "fixup", "drop", "break", "exec"];
const ADVICE = `Resolve all conflicts manually, mark them as resolved with
"git add/rm <conflicted_files>", then run "git rebase --continue".
You can instead skip this commit: run "git rebase --skip".
To abort and get back to the state before "git rebase", run "git rebase --abort".`;

export function parseStep(step: Bytes): { verb: string; rest: Bytes } {
  const [word, rest = ""] = cut(step, " ");
  const verb = VERBS.find((name) => name === word || (name === "exec" ? "x" : name[0]) === word);
  if (!verb) throw unsupported(`the rebase step '${word}'`);
  return { verb, rest };
}

export const stepCommit = async (repo: Repository, rest: Bytes): Promise<Commit> =>
  repo.objects.commit(await resolve(repo, cut(rest, " ")[0], "commit"));

export async function planSteps(
  repo: Repository,
  upstream: Oid | undefined,
  head: Oid,
  autosquash: boolean,
): Promise<Bytes[]> {
  const isPlain = ({ parents }: Commit): boolean => parents.length < 2;
  const applied = new Set<Oid>();
  for (const commit of upstream ? (await between(repo.objects, [head], upstream)).filter(isPlain) : [])
    applied.add(await patchId(repo, commit));
  const groups: { subject: Bytes; steps: Bytes[] }[] = [];
  for (const commit of sortTopologically(await between(repo.objects, upstream ? [upstream] : [], head))
    .filter(isPlain)
    .reverse()) {
    const subject = subjectOf(commit.message);
    const [, verb, target] = (autosquash && /^(fixup|squash)! (?:(?:fixup|squash)! )*(.+)/.exec(subject)) || [];
    const group = target ? groups.find((other) => other.subject.startsWith(target)) : undefined;
    const step = `${group ? verb : "pick"} ${await repo.abbreviate(commit.oid)} ${subject}`;
    if (applied.size > 0 && applied.has(await patchId(repo, commit)))
      await repo.warn(`warning: skipped previously applied commit ${await repo.abbreviate(commit.oid)}`);
    else if (!group?.steps.push(step)) groups.push({ subject, steps: [step] });
  }
  return groups.flatMap(({ steps }) => steps);
}

/** Commits the index as a step says. A change that has come to nothing is dropped. */
async function commitStep(
  repo: Repository,
  verb: string,
  commit: Commit,
  reason: string,
  edits: boolean,
): Promise<Oid | undefined> {
  const head = await repo.objects.commit((await repo.head()) ?? "");
  const files = (await repo.index()).files();
  const joins = verb === "squash" || verb === "fixup";
  const wasEmpty = async (): Promise<boolean> => (await changesIn(repo, commit, { noRenames: true })).length === 0;
  if (!joins && compareFiles(await repo.headFiles(), files).length === 0 && !(await wasEmpty())) return undefined;
  const own = commit.message.startsWith("squash! ") ? bodyOf(commit.message) : commit.message;
  let message =
    verb === "fixup" ? head.message : verb === "squash" ? tidyMessage(`${head.message}\n${own}`) : commit.message;
  if (edits && editorOf(repo)) message = tidyMessage(await edit(repo, "COMMIT_EDITMSG", message), true);
  const oid = await writeCommit(
    repo,
    files,
    joins ? { ...head, message } : { parents: [head.oid], message, author: commit.author },
  );
  await advanceHead(repo, head.oid, oid, `rebase (${reason}): ${subjectOf(message)}`);
  return oid;
}

export async function popAutostash(repo: Repository): Promise<void> {
  const saved = await repo.readState("REBASE_AUTOSTASH");
  const number = (await repo.refs.log("refs/stash")).findIndex(({ oid }) => saved?.startsWith(oid));
  await repo.removeState("REBASE_AUTOSTASH");
  if (number < 0) return;
  const failed = await stash(repo, ["pop", "-q", String(number)], "stash");
  await repo.warn(
    failed ? "Applying autostash resulted in conflicts.\nYour changes are safe in the stash." : "Applied autostash.",
  );
}

export async function finish(repo: Repository, oid: Oid, reason: string): Promise<Bytes> {
  const [name, onto] = [await rebaseState(repo, "head-name"), await rebaseState(repo, "onto")];
  if (name.startsWith(HEADS)) await repo.refs.update(name, oid, `rebase (${reason}): ${name} onto ${onto}`);
  await repo.refs.point("HEAD", name.startsWith(HEADS) ? name : oid, `rebase (${reason}): returning to ${name}`);
  await removeAll(repo.fs, `${repo.gitDir}/rebase-merge`);
  await repo.removeState("REBASE_HEAD", "MERGE_MSG");
  await popAutostash(repo);
  return name;
}

export async function runSteps(repo: Repository): Promise<number> {
  const quiet = (await repo.readState("rebase-merge/quiet")) !== undefined;
  const strategyOptions = (await rebaseState(repo, "strategy_opts")).match(/ours|theirs/g) ?? [];
  const [todo, done] = [stepsOf(await rebaseState(repo, "git-rebase-todo")), stepsOf(await rebaseState(repo, "done"))];
  const clearLine = (repo.process.env.get("TERM") ?? "dumb") === "dumb" ? `\r${" ".repeat(80)}\r` : "\r\x1b[K";
  let isLeading = done.length === 0;
  const save = async (): Promise<void> => {
    done.push(...todo.splice(0, 1));
    await repo.writeState("rebase-merge/done", joinLines(done));
    await repo.writeState("rebase-merge/git-rebase-todo", joinLines(todo));
  };
  // A step counts as done only afterwards, so that a rebase that is stopped skips no commit when it goes on.
  while (todo.length > 0) {
    const { verb, rest } = parseStep(todo[0]);
    // Leading commits that stay as they are pass without a word.
    isLeading &&=
      verb === "pick" && ((await stepCommit(repo, rest)).parents[0] ?? (await repo.head())) === (await repo.head());
    if (!quiet && !isLeading)
      await repo.process.printError(`Rebasing (${done.length + 1}/${done.length + todo.length})\r`);
    if (["drop", "break", "exec"].includes(verb)) {
      await save();
      if (verb === "break") return 0;
      if (verb === "exec") await repo.warn(`${clearLine}Executing: ${rest}`);
      if (verb === "exec" && (await runShell(repo, rest)))
        throw new GitError(
          `warning: execution failed: ${rest}\nYou can fix the problem, and then run\n\n  git rebase --continue\n\n`,
        );
      continue;
    }
    const commit = await stepCommit(repo, rest);
    const [head, title] = [await repo.head(), `${await repo.abbreviate(commit.oid)}... ${subjectOf(commit.message)}`];
    const isInPlace = (verb === "pick" || verb === "edit") && (commit.parents[0] ?? commit.oid) === head;
    if (isInPlace) {
      await switchFiles(repo, await repo.headFiles(), await readFiles(repo.objects, commit.oid), "checkout");
      if (head !== commit.oid) await advanceHead(repo, head, commit.oid, "rebase: fast-forward");
    } else {
      const merged = await replay(repo, commit, commit.parents[0], false, strategyOptions);
      if (merged.conflicts.size > 0) {
        await repo.writeState("MERGE_MSG", commit.message);
        await repo.writeState("rebase-merge/message", commit.message);
        await repo.refs.update("REBASE_HEAD", commit.oid);
        await save();
        await repo.print(merged.report);
        throw failure(`could not apply ${title}\n${hint(ADVICE)}\nCould not apply ${title}`);
      }
      const edits = verb === "reword" || (verb === "squash" && !/^[sf]/.test(todo[1] ?? ""));
      const oid = await commitStep(repo, verb, commit, verb, edits);
      if (oid && edits) await printSummary(repo, oid, { withDate: true });
    }
    await save();
    if (verb !== "edit") continue;
    await repo.warn(
      `${clearLine}Stopped at ${title.replace("... ", "...  ")}\nYou can amend the commit now, with\n\n  git commit --amend \n\nOnce you are satisfied with your changes, run\n\n  git rebase --continue`,
    );
    return 0;
  }
  const name = await finish(repo, (await repo.head()) ?? "", "finish");
  if (!quiet) await repo.warn(`${clearLine}Successfully rebased and updated ${name}.`);
  return 0;
}

export async function resume(repo: Repository): Promise<number> {
  const { conflicts, unstaged, staged } = await readStatus(repo, { untracked: "no" });
  if (conflicts.length + unstaged.length > 0) {
    await repo.print(
      `${joinLines(conflicts.map(([path]) => `${path}: needs merge`))}You must edit all merge conflicts and then\nmark them as resolved using git add\n`,
    );
    return 1;
  }
  const last = stepsOf(await rebaseState(repo, "done")).at(-1);
  if (staged.length > 0 && last) {
    const { verb, rest } = parseStep(last);
    const inConflict = await repo.readState("MERGE_MSG");
    if (!inConflict && verb !== "edit")
      throw failure("you have staged changes in your working tree. Commit them, and then run 'git rebase --continue'.");
    const oid = await commitStep(repo, inConflict ? verb : "fixup", await stepCommit(repo, rest), "continue", true);
    if (oid) await printSummary(repo, oid);
  }
  await forgetMerge(repo);
  return runSteps(repo);
}
