import type { Bytes } from "../../../base/bytes.ts";
import { command, type Options, usage } from "../command.ts";
import { compareFiles } from "../diff/changes.ts";
import { printChanges, refine } from "../diff/output.ts";
import { failure, fatal, GitError, unsupported } from "../errors.ts";
import { Pretty, parseStyle } from "../history/pretty.ts";
import { advanceHead, writeCommit } from "../history/record.ts";
import { previousCheckout, resolve, resolveRef } from "../history/revisions.ts";
import { between, isAncestor, mergeBases } from "../history/walk.ts";
import { baseFiles, checkOutMerge, favourOf, type Merged, mergeFiles } from "../merge/trees.ts";
import { upstreamOf } from "../remote/tracking.ts";
import type { Repository } from "../repository.ts";
import { type Files, type Oid, parseTag } from "../store/model.ts";
import { HEADS, REMOTES, TAGS } from "../store/refs.ts";
import { readFiles } from "../store/trees.ts";
import { joinLines, tidyMessage } from "../text.ts";
import { forgetMerge } from "../worktree/operations.ts";
import { requireNoConflicts, stagedChanges } from "../worktree/status.ts";
import { switchFiles } from "../worktree/update.ts";
import { commit } from "./commit.ts";
import { resetTo } from "./reset.ts";

export const MERGE_OPTIONS = {
  message: "-m, --message=TEXT...",
  fastForward: "--ff",
  noFastForward: "--no-ff",
  onlyFastForward: "--ff-only",
  squash: "--squash",
  noCommit: "--no-commit",
  noStat: "-n, --no-stat",
  quiet: "-q, --quiet",
  strategy: "-s, --strategy=NAME",
  strategyOptions: "-X, --strategy-option=OPTION...",
  unrelated: "--allow-unrelated-histories",
  withoutEffect: "--no-edit, --commit, --stat, --no-verify, --no-gpg-sign",
} as const;

export interface Incoming {
  readonly oid: Oid;
  /** For conflict markers. */
  readonly name: Bytes;
  /** For the message, such as `branch 'topic'`. */
  readonly description: Bytes;
  /** For the reflog. */
  readonly action: Bytes;
  /** An annotated tag's message. */
  readonly note?: Bytes;
}

export function conflictComment({ conflicts }: Merged): Bytes {
  return conflicts.size === 0 ? "" : `\n# Conflicts:\n${joinLines([...conflicts.keys()].sort(), "#\t")}`;
}

async function printStat(
  repo: Repository,
  options: Options<typeof MERGE_OPTIONS>,
  from: Files,
  to: Files,
): Promise<void> {
  if (!options.quiet && !options.noStat)
    await printChanges(repo, await refine(repo, compareFiles(from, to), {}), { stat: "", summary: true });
}

async function recordSquash(repo: Repository, head: Oid, theirs: Oid): Promise<void> {
  const pretty = new Pretty(repo, parseStyle("medium"));
  let message = "Squashed commit of the following:\n";
  for (const squashed of await between(repo.objects, [head], theirs)) message += `\n${await pretty.format(squashed)}`;
  await repo.writeState("SQUASH_MSG", message);
  await repo.print("Squash commit -- not updating HEAD\n");
}

export async function mergeInto(
  repo: Repository,
  options: Options<typeof MERGE_OPTIONS>,
  { oid, name, description, action, note }: Incoming,
): Promise<number> {
  const { objects } = repo;
  const say = async (line: Bytes): Promise<void> => repo.print(options.quiet ? "" : `${line}\n`);
  const strategy = options.strategy ?? "ort";
  if (!["ort", "recursive", "ours"].includes(strategy)) throw unsupported(`the merge strategy '${strategy}'`);
  if (options.squash && options.noFastForward) throw fatal("options '--squash' and '--no-ff.' cannot be used together");
  const [head, ours, theirs] = [await repo.head(), await repo.headFiles(), await readFiles(objects, oid)];
  if (!head) {
    await switchFiles(repo, ours, theirs, "merge");
    await repo.refs.update("HEAD", oid, "initial pull");
    return 0;
  }
  const bases = await mergeBases(objects, [head], oid);
  if (bases.length === 0 && !options.unrelated) throw fatal("refusing to merge unrelated histories");
  await repo.refs.update("ORIG_HEAD", head);
  if (bases.includes(oid)) {
    await say(`Already up to date.${options.squash ? " (nothing to squash)" : ""}`);
    return 0;
  }
  const setting =
    options.fastForward || options.noFastForward || options.onlyFastForward ? undefined : repo.config.get("merge.ff");
  if (bases.includes(head) && !options.noFastForward && setting !== "false" && strategy !== "ours") {
    const updating = `Updating ${await repo.abbreviate(head)}..${await repo.abbreviate(oid)}`;
    if (!options.quiet) repo.printLater(`${updating}\n`);
    await switchFiles(repo, ours, theirs, "merge");
    const outcome = `Fast-forward${options.message.length > 0 ? " (no commit created; -m option ignored)" : ""}`;
    await say(outcome);
    await (options.squash ? recordSquash(repo, head, oid) : advanceHead(repo, head, oid, `${action}: ${outcome}`));
    await printStat(repo, options, ours, theirs);
    return 0;
  }
  if (options.onlyFastForward || setting === "only") throw fatal("Not possible to fast-forward, aborting.");
  const labels = [
    bases.length === 1 ? await repo.abbreviate(bases[0]) : "merged common ancestors",
    "HEAD",
    name,
  ] as const;
  const merged = await mergeFiles(repo, await baseFiles(repo, bases), ours, strategy === "ours" ? ours : theirs, {
    labels,
    favour: favourOf(options.strategyOptions),
  });
  try {
    const staged = (await stagedChanges(repo, ours)).map(({ path }) => path);
    if (staged.length > 0)
      throw failure(`Your local changes to the following files would be overwritten by merge:\n  ${staged.join(" ")}`);
    await checkOutMerge(repo, ours, merged);
  } catch (error) {
    throw error instanceof GitError
      ? new GitError(`${error.message}\nMerge with strategy ${strategy} failed.`, 2)
      : error;
  }
  await repo.print(merged.report);
  const branch = (await repo.branch()) ?? "HEAD";
  const standard = `Merge ${description}${branch === "master" || branch === "main" ? "" : ` into ${branch}`}\n\n${note ?? ""}`;
  const message = tidyMessage(options.message.join("\n\n") || standard);
  const isClean = merged.conflicts.size === 0;
  if (isClean && !options.squash && !options.noCommit) {
    const outcome = `Merge made by the '${strategy}' strategy.`;
    await advanceHead(
      repo,
      head,
      await writeCommit(repo, merged.files, { parents: [head, oid], message }),
      `${action}: ${outcome}`,
    );
    await say(outcome);
    await printStat(repo, options, ours, merged.files);
    return 0;
  }
  if (isClean) await repo.warn("Automatic merge went well; stopped before committing as requested");
  if (options.squash) await recordSquash(repo, head, oid);
  else {
    await repo.writeState("MERGE_MSG", message + conflictComment(merged));
    await repo.writeState("MERGE_MODE", options.noFastForward ? "no-ff" : "");
    await repo.writeState("MERGE_HEAD", `${oid}\n`);
  }
  if (!isClean) await repo.print("Automatic merge failed; fix conflicts and then commit the result.\n");
  return isClean ? 0 : 1;
}

export async function requireNoMerge(repo: Repository, action: string): Promise<void> {
  await requireNoConflicts(repo, action);
  if (await repo.readState("MERGE_HEAD"))
    throw fatal(
      "You have not concluded your merge (MERGE_HEAD exists).\nPlease, commit your changes before you merge.",
    );
}

export const merge = command(
  "work tree",
  { ...MERGE_OPTIONS, abort: "--abort", resume: "--continue", quit: "--quit" },
  async (repo, { options, operands }) => {
    if (options.quit) return forgetMerge(repo);
    if (options.abort || options.resume) {
      if (!(await repo.readState("MERGE_HEAD")))
        throw fatal(`There is no merge ${options.abort ? "to abort" : "in progress"} (MERGE_HEAD missing).`);
      return options.abort ? resetTo(repo, await repo.head(), "HEAD", "merge") : commit(repo, [], "commit");
    }
    await requireNoMerge(repo, "Merging");
    if (operands.length > 1) throw unsupported("merging several branches at once");
    const name =
      operands[0] === "-"
        ? await previousCheckout(repo, 1)
        : (operands[0] ?? upstreamOf(repo, (await repo.branch()) ?? ""));
    if (!name) throw fatal("No remote for the current branch.");
    const oid = await resolve(repo, name, "commit", new GitError(`merge: ${name} - not something we can merge`));
    const ref = (await resolveRef(repo, name)) ?? "";
    const kind = ref.startsWith(HEADS)
      ? "branch"
      : ref.startsWith(TAGS)
        ? "tag"
        : ref.startsWith(REMOTES)
          ? "remote-tracking branch"
          : "commit";
    const { type, data } = await repo.objects.read(await resolve(repo, name));
    const note = type === "tag" ? parseTag(oid, data).message : "";
    return mergeInto(repo, options, { oid, name, description: `${kind} '${name}'`, action: `merge ${name}`, note });
  },
);

export const mergeBase = command(
  "repository",
  { all: "-a, --all", isAncestor: "--is-ancestor" },
  async (repo, { options, operands }) => {
    if (operands.length < 2) throw usage("merge-base [-a | --all | --is-ancestor] <commit> <commit>...");
    const oids: Oid[] = [];
    for (const name of operands)
      oids.push(await resolve(repo, name, "commit", fatal(`Not a valid object name ${name}`)));
    if (options.isAncestor) return Number(!(await isAncestor(repo.objects, oids[0], oids[1])));
    const bases = await mergeBases(repo.objects, oids.slice(1), oids[0]);
    await repo.print(joinLines(options.all ? bases : bases.slice(0, 1)));
    return Number(bases.length === 0);
  },
);
