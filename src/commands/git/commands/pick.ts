// cherry-pick and revert.

import type { Bytes } from "../../../base/bytes.ts";
import { command, type Options, type Subcommand, usage } from "../command.ts";
import { compareFiles } from "../diff/changes.ts";
import { failure, fatal, GitError, hint } from "../errors.ts";
import { trailersOf } from "../history/pretty.ts";
import { parseRange } from "../history/ranges.ts";
import { advanceHead, printSummary, writeCommit } from "../history/record.ts";
import { resolve } from "../history/revisions.ts";
import { between } from "../history/walk.ts";
import { checkOutMerge, favourOf, type Merged, mergeFiles } from "../merge/trees.ts";
import type { Repository } from "../repository.ts";
import { removeAll } from "../store/files.ts";
import type { Commit, Oid } from "../store/model.ts";
import { readFiles } from "../store/trees.ts";
import { joinLines, subjectOf, trimEnd } from "../text.ts";
import { forgetMerge, stepsOf } from "../worktree/operations.ts";
import { readStatus, requireNoConflicts, stagedChanges } from "../worktree/status.ts";
import { commit as commitCommand } from "./commit.ts";
import { conflictComment } from "./merge.ts";
import { resetTo } from "./reset.ts";
import { formatLongStatus } from "./status.ts";

const OPTIONS = {
  noCommit: "-n, --no-commit",
  mainline: "-m, --mainline=PARENT",
  recordOrigin: "-x",
  allowEmpty: "--allow-empty",
  strategyOptions: "-X, --strategy-option=OPTION...",
  resume: "--continue",
  abort: "--abort",
  skip: "--skip",
  quit: "--quit",
  withoutEffect: "--no-edit, --no-gpg-sign",
} as const;

type Action = "cherry-pick" | "revert";

/** Applies a commit's changes from `parent` to the index and the work tree, or undoes them. */
export async function replay(
  repo: Repository,
  commit: Commit,
  parent: Oid | undefined,
  undo: boolean,
  strategyOptions: Bytes[],
): Promise<Merged> {
  const label = `${await repo.abbreviate(commit.oid)} (${subjectOf(commit.message)})`;
  const sides = [
    { label: `parent of ${label}`, files: await readFiles(repo.objects, parent) },
    { label, files: await readFiles(repo.objects, commit.oid) },
  ];
  const [base, theirs] = undo ? sides.reverse() : sides;
  const ours = (await repo.index()).files();
  const merged = await mergeFiles(repo, base.files, ours, theirs.files, {
    labels: [base.label, "HEAD", theirs.label],
    favour: favourOf(strategyOptions),
  });
  await checkOutMerge(repo, ours, merged);
  return merged;
}

/** Gives false if it stops for the user. */
async function pickOne(repo: Repository, action: Action, oid: Oid, options: Options<typeof OPTIONS>): Promise<boolean> {
  const undo = action === "revert";
  const commit = await repo.objects.commit(oid);
  const isMerge = commit.parents.length > 1;
  if (isMerge && !options.mainline) throw failure(`commit ${oid} is a merge but no -m option was given.`);
  const parent = commit.parents[Number(options.mainline ?? 1) - 1];
  if (options.mainline && !parent) throw failure(`commit ${oid} does not have parent ${options.mainline}`);
  const [head, headFiles] = [await repo.head(), await repo.headFiles()];
  if (!options.noCommit && (await stagedChanges(repo, headFiles)).length > 0) {
    throw failure(
      `your local changes would be overwritten by ${action}.\nhint: commit your changes or stash them to proceed.`,
    );
  }
  const subject = subjectOf(commit.message);
  const origin = options.recordOrigin
    ? `${trailersOf(commit.message) ? "" : "\n"}(cherry picked from commit ${oid})\n`
    : "";
  const message = undo
    ? `Revert "${subject}"\n\nThis reverts commit ${oid}${isMerge ? `, reversing\nchanges made to ${parent}` : ""}.\n`
    : commit.message + origin;
  const merged = await replay(repo, commit, parent, undo, options.strategyOptions);
  await repo.print(merged.report);
  const isEmpty = compareFiles(headFiles, merged.files).length === 0 && !options.allowEmpty;
  if (merged.conflicts.size === 0 && !options.noCommit && !isEmpty) {
    const made = await writeCommit(repo, merged.files, {
      parents: head ? [head] : [],
      message,
      author: undo ? undefined : commit.author,
    });
    await advanceHead(repo, head, made, `${action}: ${subjectOf(message)}`);
    await printSummary(repo, made, { withDate: true });
    return true;
  }
  await repo.writeState("MERGE_MSG", message + conflictComment(merged));
  if (undo ? options.noCommit || merged.conflicts.size > 0 : !options.noCommit)
    await repo.refs.update(undo ? "REVERT_HEAD" : "CHERRY_PICK_HEAD", oid);
  if (merged.conflicts.size > 0) {
    const advice = `After resolving the conflicts, mark them with
"git add/rm <pathspec>", then run
"git ${action} --continue".
You can instead skip this commit with "git ${action} --skip".
To abort and get back to the state before "git ${action}",
run "git ${action} --abort".`;
    await repo.warn(
      `error: could not ${undo ? "revert" : "apply"} ${await repo.abbreviate(oid)}... ${subject}\n${hint(options.noCommit ? "after resolving the conflicts, mark the corrected paths\nwith 'git add <paths>' or 'git rm <paths>'" : advice)}`,
    );
  } else if (!options.noCommit) {
    if (!undo)
      await repo.warn(
        "The previous cherry-pick is now empty, possibly due to conflict resolution.\nIf you wish to commit it anyway, use:\n\n    git commit --allow-empty\n\nOtherwise, please use 'git cherry-pick --skip'",
      );
    await repo.print(await formatLongStatus(repo, await readStatus(repo)));
  }
  return options.noCommit && merged.conflicts.size === 0;
}

async function commitsNamed(repo: Repository, action: Action, operands: Bytes[]): Promise<Oid[]> {
  const oids: Oid[] = [];
  for (const operand of operands) {
    const ends = await parseRange(repo, operand);
    if (!ends) throw fatal(`bad revision '${operand}'`);
    const tip = await resolve(repo, ends[ends.length - 1].oid, "commit");
    const range = ends.length > 1 ? (await between(repo.objects, [ends[0].oid], tip)).map(({ oid }) => oid) : [tip];
    oids.push(...(action === "revert" ? range : range.reverse()));
  }
  if (oids.length === 0) throw failure("empty commit set passed");
  return oids;
}

async function pickAll(
  repo: Repository,
  action: Action,
  options: Options<typeof OPTIONS>,
  operands: Bytes[],
): Promise<number> {
  const forget = (): Promise<void> => removeAll(repo.fs, `${repo.gitDir}/sequencer`);
  const stopped = await repo.refs.get(action === "revert" ? "REVERT_HEAD" : "CHERRY_PICK_HEAD");
  const todo = await repo.readState("sequencer/todo");
  let start = trimEnd((await repo.readState("sequencer/head")) ?? "") || (await repo.head());
  let oids: Oid[];
  if (options.resume || options.abort || options.skip || options.quit) {
    if (!stopped && !todo && !options.quit) throw failure("no cherry-pick or revert in progress");
    if (options.quit) await forgetMerge(repo);
    else if (!options.resume) await resetTo(repo, options.abort ? start : await repo.head(), start ?? "HEAD", "merge");
    else if (stopped) await commitCommand(repo, ["--no-edit", "--cleanup=strip"], "commit");
    const left = options.abort || options.quit ? [] : stepsOf(todo).slice(1);
    oids = await Promise.all(left.map((step) => resolve(repo, step.split(" ")[1], "commit")));
    options.recordOrigin ||= (await repo.readState("sequencer/opts"))?.includes("record-origin") ?? false;
  } else {
    await requireNoConflicts(repo, action === "revert" ? "Reverting" : "Cherry-picking", `${action} failed`);
    oids = await commitsNamed(repo, action, operands);
    start = await repo.head();
  }
  const isSeries = oids.length > 1 || todo !== undefined;
  for (const [at, oid] of oids.entries()) {
    if (await pickOne(repo, action, oid, options)) continue;
    if (!isSeries) return 1;
    await repo.writeState("sequencer/head", `${start}\n`);
    await repo.writeState("sequencer/opts", options.recordOrigin ? "[options]\n\trecord-origin = true\n" : "");
    await repo.writeState("sequencer/todo", joinLines(oids.slice(at), action === "revert" ? "revert " : "pick "));
    return 1;
  }
  await forget();
  return 0;
}

const picking = (action: Action): Subcommand =>
  command("work tree", OPTIONS, async (repo, { options, operands, given }) => {
    if (operands.length + given.length === 0) throw usage(`${action} [<options>] <commit-ish>...`);
    return pickAll(repo, action, options, operands).catch((error: unknown) => {
      throw error instanceof GitError && error.exitCode !== 128 && error.message
        ? new GitError(`${error.message}\nfatal: ${action} failed`, 128)
        : error;
    });
  });

export const cherryPick = picking("cherry-pick");
export const revert = picking("revert");
