import type { Bytes } from "../../../base/bytes.ts";
import { command, type Options } from "../command.ts";
import { fatal } from "../errors.ts";
import { formatRef, hasFilter, LIST_OPTIONS, type Ref, selectRefs } from "../history/ref-list.ts";
import { resolve, resolveRef } from "../history/revisions.ts";
import { isAncestor } from "../history/walk.ts";
import { distanceOf, setUpstream, trackingOf, upstreamOf } from "../remote/tracking.ts";
import type { Repository } from "../repository.ts";
import { HEADS, isRefName, REMOTES, shortName } from "../store/refs.ts";
import { subjectOf } from "../text.ts";
import { holderOf, requireNotElsewhere } from "../worktree/linked.ts";
import { describeDetached, rebaseState } from "../worktree/operations.ts";

const OPTIONS = {
  ...LIST_OPTIONS,
  list: "-l, --list",
  all: "-a, --all",
  remotes: "-r, --remotes",
  verbose: "-v, --verbose",
  remove: "-d, --delete",
  forceRemove: "-D",
  move: "-m, --move",
  forceMove: "-M",
  copy: "-c, --copy",
  force: "-f, --force",
  quiet: "-q, --quiet",
  showCurrent: "--show-current",
  upstream: "-u, --set-upstream-to=REF",
  unsetUpstream: "--unset-upstream",
  track: "-t, --track",
  noTrack: "--no-track",
} as const;

type BranchOptions = Options<typeof OPTIONS>;

/** Gives whether the branch exists, which it may only with `force`. */
export async function requireNewBranch(repo: Repository, name: Bytes, force: boolean): Promise<boolean> {
  if (!isRefName(HEADS + name) || name === "HEAD" || name.startsWith("-"))
    throw fatal(`'${name}' is not a valid branch name`);
  const exists = (await repo.refs.get(HEADS + name)) !== undefined;
  if (exists && !force) throw fatal(`a branch named '${name}' already exists`);
  await repo.refs.requireRoom(HEADS + name);
  return exists;
}

/** A branch that starts from a remote's follows it. Gives the line that says so. */
export async function trackIfWanted(
  repo: Repository,
  branch: Bytes,
  start: Bytes,
  options: { track: boolean; noTrack: boolean },
): Promise<Bytes> {
  const ref = await resolveRef(repo, start);
  return ref && !options.noTrack && (options.track || ref.startsWith(REMOTES))
    ? setUpstream(repo, branch, (await repo.refs.follow(ref)).name)
    : "";
}

async function listBranches(
  repo: Repository,
  options: BranchOptions,
  patterns: Bytes[],
  verbosity: number,
): Promise<void> {
  const head = await repo.refs.follow("HEAD");
  const refs: Ref[] = options.remotes ? [] : [...(await repo.refs.list(HEADS))];
  if (!options.remotes && head.name === "HEAD" && head.oid) {
    const rebased = shortName(await rebaseState(repo, "head-name"));
    refs.unshift([
      `(${rebased ? `no branch, rebasing ${rebased}` : ((await describeDetached(repo)) ?? "no branch")})`,
      head.oid,
    ]);
  }
  if (options.remotes || options.all) refs.push(...(await repo.refs.list(REMOTES)));
  const selected = await selectRefs(repo, refs, options, patterns);
  const label = (ref: Bytes): Bytes => (options.all && ref.startsWith(REMOTES) ? "remotes/" : "") + shortName(ref);
  const width = verbosity && selected.reduce((most, [ref]) => Math.max(most, label(ref).length), 0);
  for (const [ref, oid] of selected) {
    let line = `${ref === head.name || ref[0] === "(" ? "*" : ref.startsWith(HEADS) && (await holderOf(repo, shortName(ref))) ? "+" : " "} ${label(ref).padEnd(width)}`;
    const target = (await repo.refs.follow(ref)).name;
    if (options.format) line = await formatRef(repo, [ref, oid], options.format);
    else if (target !== ref) line += ` -> ${shortName(target)}`;
    else if (verbosity) {
      const tracking = await trackingOf(repo, shortName(ref));
      const note = tracking
        ? [verbosity > 1 && tracking.upstream, distanceOf(tracking)].filter(Boolean).join(": ")
        : "";
      line += ` ${await repo.abbreviate(oid)} ${note && `[${note}] `}${subjectOf((await repo.objects.commit(oid)).message)}`;
    }
    await repo.print(`${line}\n`);
  }
}

async function removeBranches(repo: Repository, options: BranchOptions, names: Bytes[]): Promise<number> {
  if (names.length === 0) throw fatal("branch name required");
  const kind = options.remotes ? "remote-tracking branch" : "branch";
  let status = 0;
  for (const name of names) {
    const ref = (options.remotes ? REMOTES : HEADS) + name;
    const oid = await repo.refs.get(ref);
    const into = (await repo.refs.get(upstreamOf(repo, name) ?? "HEAD")) ?? (await repo.head());
    const holder = options.remotes ? undefined : await holderOf(repo, name);
    let problem: Bytes | undefined;
    if (!oid) problem = `${kind} '${name}' not found.`;
    else if (holder) problem = `Cannot delete branch '${name}' checked out at '${holder.workTree}'`;
    else if (
      !options.force &&
      !options.forceRemove &&
      !options.remotes &&
      !(into && (await isAncestor(repo.objects, oid, into)))
    ) {
      problem = `The branch '${name}' is not fully merged.\nIf you are sure you want to delete it, run 'git branch -D ${name}'.`;
    } else {
      await repo.refs.remove(ref);
      await repo.configFile.renameSection(`branch.${name}`);
      if (!options.quiet) repo.printLater(`Deleted ${kind} ${name} (was ${await repo.abbreviate(oid)}).\n`);
      continue;
    }
    await repo.warn(`error: ${problem}`);
    status = 1;
  }
  return status;
}

async function renameBranch(repo: Repository, options: BranchOptions, operands: Bytes[]): Promise<void> {
  const current = await repo.branch();
  const [from, to] = operands.length > 1 ? operands : [current, operands[0]];
  if (!to) throw fatal("branch name required");
  if (!from) throw fatal("cannot rename the current branch while not on any.");
  const oid = await repo.refs.get(HEADS + from);
  if (!oid && from !== current) throw fatal(`No branch named '${from}'.`);
  if (from === to) return;
  if ((await requireNewBranch(repo, to, options.force || options.forceMove)) && to === current)
    throw fatal(`cannot force update the branch '${to}' checked out at '${repo.workTree}'`);
  await requireNotElsewhere(repo, from);
  const reason = `Branch: ${options.copy ? "copied" : "renamed"} ${HEADS}${from} to ${HEADS}${to}`;
  if (oid) {
    await repo.refs.update(HEADS + to, oid);
    await repo.refs.writeLog(HEADS + to, await repo.refs.log(HEADS + from));
    await repo.refs.appendLog(HEADS + to, oid, oid, reason);
  }
  if (options.copy) return;
  if (from === current) await repo.refs.point("HEAD", HEADS + to, reason);
  await repo.refs.remove(HEADS + from);
  await repo.configFile.renameSection(`branch.${from}`, `branch.${to}`);
}

export const branch = command("repository", OPTIONS, async (repo, { options, operands, given }) => {
  const current = await repo.branch();
  if (options.showCurrent) return repo.print(current ? `${current}\n` : "");
  if (options.remove || options.forceRemove) return removeBranches(repo, options, operands);
  if (options.move || options.forceMove || options.copy) return renameBranch(repo, options, operands);
  const [name = current ?? "HEAD", start = current ?? "HEAD"] = operands;
  if (options.unsetUpstream) {
    await repo.configFile.set(`branch.${name}.remote`, undefined);
    if (await repo.configFile.set(`branch.${name}.merge`, undefined)) return;
    throw fatal(`Branch '${name}' has no upstream information`);
  }
  let line: Bytes;
  if (options.upstream) {
    const ref = await resolveRef(repo, options.upstream);
    if (!ref) throw fatal(`the requested upstream branch '${options.upstream}' does not exist`);
    line = await setUpstream(repo, name, ref);
  } else if (operands.length === 0 || options.list || hasFilter(options)) {
    return listBranches(repo, options, operands, given.filter(({ key }) => key === "verbose").length);
  } else {
    const existed = await requireNewBranch(repo, name, options.force);
    if (existed && name === current)
      throw fatal(`cannot force update the branch '${name}' checked out at '${repo.workTree}'`);
    await requireNotElsewhere(repo, name);
    const oid = await resolve(repo, start, "commit", fatal(`not a valid object name: '${start}'`));
    await repo.refs.update(HEADS + name, oid, `branch: ${existed ? "Reset to" : "Created from"} ${start}`);
    line = await trackIfWanted(repo, name, start, options);
  }
  if (!options.quiet) await repo.print(line);
});
