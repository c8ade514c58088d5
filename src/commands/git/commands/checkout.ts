import type { Bytes } from "../../../base/bytes.ts";
import { command, type Options } from "../command.ts";
import { compareFiles } from "../diff/changes.ts";
import { printChanges } from "../diff/output.ts";
import { failure, fatal, hint } from "../errors.ts";
import { oneLine } from "../history/pretty.ts";
import { previousCheckout, resolve, tipsOf, tryResolve } from "../history/revisions.ts";
import { between } from "../history/walk.ts";
import { describeTracking, remoteNames, trackingOf, trackingRef } from "../remote/tracking.ts";
import type { Repository } from "../repository.ts";
import type { Oid } from "../store/model.ts";
import { HEADS, shortName } from "../store/refs.ts";
import { readFiles } from "../store/trees.ts";
import { joinLines, plural } from "../text.ts";
import { requireNotElsewhere } from "../worktree/linked.ts";
import { forgetMerge } from "../worktree/operations.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { scanTracked } from "../worktree/scan.ts";
import { resetFiles, switchFiles } from "../worktree/update.ts";
import { requireNewBranch, trackIfWanted } from "./branch.ts";
import { restoreFiles } from "./restore.ts";

const SHARED = {
  create: "-b=BRANCH",
  recreate: "-B=BRANCH",
  orphan: "--orphan=BRANCH",
  detach: "-d, --detach",
  force: "-f, --force, --discard-changes",
  quiet: "-q, --quiet",
  track: "-t, --track",
  noTrack: "--no-track",
} as const;

const DETACHED_ADVICE = `You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false
`;

/** The branch of that name on the one remote that has it. */
async function guessRemote(repo: Repository, name: Bytes): Promise<Bytes | undefined> {
  const found: Bytes[] = [];
  for (const remote of remoteNames(repo)) {
    const ref = trackingRef(repo, remote, HEADS + name);
    if (ref && (await repo.refs.get(ref))) found.push(shortName(ref));
  }
  return found.length === 1 ? found[0] : undefined;
}

async function describeLeaving(repo: Repository, old: Oid, next: Oid): Promise<Bytes> {
  const lost = await between(repo.objects, [next, ...(await tipsOf(repo, "refs/"))], old);
  if (lost.length === 0) return `Previous HEAD position was ${await oneLine(repo, old)}`;
  const lines = await Promise.all(lost.slice(0, lost.length > 5 ? 4 : 5).map(({ oid }) => oneLine(repo, oid)));
  return `Warning: you are leaving ${plural(lost.length, "commit")} behind, not connected to
any of your branches:

${joinLines(lines, "  ")}${lost.length > 5 ? ` ... and ${lost.length - 4} more.\n` : ""}
If you want to keep ${lost.length > 1 ? "them" : "it"} by creating a new branch, this may be a good time
to do so with:

 git branch <new-branch-name> ${await repo.abbreviate(old)}
`;
}

async function changeBranch(
  repo: Repository,
  options: Options<typeof SHARED>,
  given: Bytes | undefined,
  isSwitch: boolean,
): Promise<void> {
  const [oldBranch, old] = [await repo.branch(), await repo.head()];
  const back = /^(?:-|@\{-(\d+)\})$/.exec(given ?? "");
  let name = (back && (await previousCheckout(repo, Number(back[1] ?? 1)))) || (given ?? "HEAD");
  let created =
    options.create ??
    options.recreate ??
    options.orphan ??
    (options.track ? name.replace(/^(refs\/)?(remotes\/)?[^/]*\//, "") : undefined);
  const guess = given && !created && !(await tryResolve(repo, name)) && (await guessRemote(repo, name));
  if (guess) [created, name] = [name, guess];
  const local = await repo.refs.get(HEADS + name);
  const complaint = fatal(
    created && !isSwitch
      ? `'${name}' is not a commit and a branch '${created}' cannot be created from it`
      : `invalid reference: ${name}`,
  );
  const oid = given
    ? (local ?? (await resolve(repo, name, "commit", complaint)))
    : isSwitch && options.orphan
      ? undefined
      : old;
  const branch = created ?? (options.detach ? undefined : local ? name : name === "HEAD" ? oldBranch : undefined);
  if (isSwitch && !branch && !options.detach) {
    const ref = await repo.refs.expand(name);
    const advice = hint("If you want to detach HEAD at the commit, try again with the --detach option.");
    throw fatal(
      `a branch is expected, got ${ref ? (ref.startsWith("refs/tags/") ? "tag" : "remote branch") : "commit"} '${name}'\n${advice}`,
    );
  }
  const existed = created !== undefined && (await requireNewBranch(repo, created, options.recreate !== undefined));
  if (branch) await requireNotElsewhere(repo, branch);
  if (given || !created || oid !== old || options.force) {
    const target = await readFiles(repo.objects, oid);
    const { conflicts } = await repo.index();
    if (options.force) await resetFiles(repo, target);
    else if (conflicts.size > 0) {
      await repo.print(joinLines([...conflicts.keys()].map((path) => `${path}: needs merge`)));
      throw failure("you need to resolve your current index first");
    } else await switchFiles(repo, await repo.headFiles(), target, "checkout");
    if (!options.quiet && !options.force)
      await printChanges(repo, compareFiles(target, await scanTracked(repo)), { nameStatus: true }, (text) =>
        repo.printLater(text),
      );
    await forgetMerge(repo);
  }
  if (!created && !options.detach && name === "HEAD") return;
  if (!options.quiet && !oldBranch && old && oid && old !== oid) await repo.warn(await describeLeaving(repo, old, oid));
  if (created && oid && !options.orphan)
    await repo.refs.update(HEADS + created, oid, `branch: ${existed ? "Reset to" : "Created from"} ${name}`);
  await repo.refs.point(
    "HEAD",
    branch ? HEADS + branch : (oid ?? ""),
    `checkout: moving from ${oldBranch ?? old} to ${branch ?? name}`,
  );
  const tracks = created && given ? await trackIfWanted(repo, created, name, options) : "";
  if (options.quiet) return;
  if (!branch) {
    if (oldBranch && !options.detach && repo.config.flag("advice.detachedhead", true))
      await repo.warn(`Note: switching to '${name}'.\n\n${DETACHED_ADVICE}`);
    return repo.warn(`HEAD is now at ${await oneLine(repo, oid ?? "")}`);
  }
  const verb =
    branch === oldBranch && old
      ? created
        ? "Reset branch"
        : "Already on"
      : `Switched to ${existed ? "and reset " : created ? "a new " : ""}branch`;
  await repo.warn(`${verb} '${branch}'`);
  const tracking = created ? undefined : await trackingOf(repo, branch);
  await repo.print(tracking ? describeTracking(tracking) : tracks);
}

export const checkout = command(
  "work tree",
  { ...SHARED, ours: "--ours", theirs: "--theirs" },
  async (repo, { options, operands, dashes }) => {
    const [first] = operands;
    const creates = (options.create ?? options.recreate ?? options.orphan) !== undefined || options.detach;
    const isRevision =
      first !== undefined &&
      dashes !== 0 &&
      (dashes === 1 || creates || first === "-" || (await tryResolve(repo, first)) || (await guessRemote(repo, first)));
    const paths = operands.slice(isRevision ? 1 : 0);
    if (paths.length === 0) return changeBranch(repo, options, first, false);
    if (creates) throw fatal("Cannot update paths and switch to a branch at the same time.");
    const tree = isRevision ? await resolve(repo, first, "tree", fatal(`invalid reference: ${first}`)) : undefined;
    const source = tree ? await readFiles(repo.objects, tree) : undefined;
    const count = await restoreFiles(repo, new Pathspec(repo, paths), {
      ...options,
      source,
      stage: true,
      removes: false,
    });
    if (dashes === undefined && !options.quiet)
      await repo.warn(`Updated ${plural(count, "path")} from ${tree ? await repo.abbreviate(tree) : "the index"}`);
  },
);

export const switchBranch = command(
  "work tree",
  { ...SHARED, create: "-c, --create=BRANCH", recreate: "-C, --force-create=BRANCH" },
  async (repo, { options, operands }) => {
    if (!(operands[0] ?? options.create ?? options.recreate ?? options.orphan ?? options.detach))
      throw fatal("missing branch or commit argument");
    if (await repo.readState("MERGE_HEAD"))
      throw fatal('cannot switch branch while merging\nConsider "git merge --quit" or "git worktree add".');
    await changeBranch(repo, options, operands[0], true);
  },
);
