import type { Bytes } from "../../../base/bytes.ts";
import { command, type Options } from "../command.ts";
import { failure, fatal, unsupported } from "../errors.ts";
import { resolveRef, tryResolve } from "../history/revisions.ts";
import { isAncestor } from "../history/walk.ts";
import { copyObjects, openLocal } from "../remote/local.ts";
import { parseRefspec, remoteNames, setUpstream, trackingRef } from "../remote/tracking.ts";
import { defaultRemote, isLocal, urlOf } from "../remote/transfer.ts";
import type { Repository } from "../repository.ts";
import { HEADS, shortName, TAGS } from "../store/refs.ts";

const OPTIONS = {
  upstream: "-u, --set-upstream",
  force: "-f, --force",
  lease: "--force-with-lease",
  all: "--all",
  tags: "--tags",
  remove: "-d, --delete",
  dryRun: "-n, --dry-run",
  quiet: "-q, --quiet",
} as const;

interface Outcome {
  /** Its line in the report, unless nothing changes. */
  readonly line?: Bytes;
  readonly note?: Bytes;
}

async function pushRef(
  repo: Repository,
  other: Repository,
  remote: Bytes,
  refspec: Bytes,
  options: Options<typeof OPTIONS>,
): Promise<Outcome> {
  const { source, target, force } = parseRefspec(options.remove ? `:${refspec}` : refspec);
  const oid = source ? await tryResolve(repo, source) : undefined;
  if (source && !oid)
    throw failure(
      `src refspec ${source} does not match any\nerror: failed to push some refs to '${urlOf(repo, remote)}'`,
    );
  const own = (await repo.refs.follow((await resolveRef(repo, source)) ?? source)).name;
  const ref = !target
    ? own
    : target.startsWith("refs/")
      ? target
      : ((await other.refs.expand(target)) ?? (own.startsWith(TAGS) ? TAGS : HEADS) + target);
  if (!ref.startsWith("refs/")) throw failure(`The destination you provided is not a full refname: ${ref}`);
  const [old, tracking] = [await other.refs.get(ref), trackingRef(repo, remote, ref)];
  if (!oid && !old) throw failure(`unable to delete '${target}': remote ref does not exist`);
  const line = (flag: string, summary: string, note = ""): Bytes =>
    ` ${flag} ${summary.padEnd(17)} ${source && `${shortName(source)} -> `}${shortName(ref)}${note && ` (${note})`}`;
  const isKnown = old && (await repo.objects.has(old));
  const isForward =
    !old || !oid || old === oid || (isKnown && !ref.startsWith(TAGS) && (await isAncestor(repo.objects, old, oid)));
  if (
    !isForward &&
    !force &&
    !options.force &&
    !(options.lease && tracking && (await repo.refs.get(tracking)) === old)
  ) {
    return {
      line: line(
        "!",
        "[rejected]",
        options.lease
          ? "stale info"
          : ref.startsWith(TAGS)
            ? "already exists"
            : isKnown
              ? "non-fast-forward"
              : "fetch first",
      ),
    };
  }
  if (old !== oid && other.workTree && (await other.refs.follow("HEAD")).name === ref)
    return { line: line("!", "[remote rejected]", "branch is currently checked out") };
  if (!options.dryRun) {
    if (oid && (await copyObjects(repo.objects, other.objects, [oid])).shallow.length > 0)
      return { line: line("!", "[remote rejected]", "shallow update not allowed") };
    await (oid ? other.refs.update(ref, oid, "push") : other.refs.remove(ref));
    if (tracking) await (oid ? repo.refs.update(tracking, oid, "update by push") : repo.refs.remove(tracking));
  }
  const note =
    options.upstream && !options.dryRun && tracking && own.startsWith(HEADS)
      ? await setUpstream(repo, shortName(own), tracking)
      : "";
  if (old === oid) return { note };
  if (!old || !oid)
    return { note, line: oid ? line("*", `[new ${ref.startsWith(TAGS) ? "tag" : "branch"}]`) : line("-", "[deleted]") };
  const range = [await repo.abbreviate(old), await repo.abbreviate(oid)];
  return { note, line: isForward ? line(" ", range.join("..")) : line("+", range.join("..."), "forced update") };
}

export const push = command("repository", OPTIONS, async (repo, { options, operands }) => {
  if (operands.length === 0 && remoteNames(repo).length === 0)
    throw fatal(`No configured push destination.
Either specify the URL from the command-line or configure a remote repository using

    git remote add <name> <url>

and then push using the remote name

    git push <name>
`);
  const [remote = await defaultRemote(repo), ...refspecs] = operands;
  const url = urlOf(repo, remote);
  if (!isLocal(url)) throw unsupported("pushing over a network");
  if (options.all) refspecs.push(...(await repo.refs.list(HEADS)).keys());
  if (options.tags) refspecs.push(...(await repo.refs.list(TAGS)).keys());
  if (refspecs.length === 0 && !options.all && !options.tags) {
    const branch = await repo.branch();
    if (!branch) throw fatal("You are not currently on a branch.");
    if (!repo.config.get(`branch.${branch}.merge`)) {
      throw fatal(
        `The current branch ${branch} has no upstream branch.\nTo push the current branch and set the remote as upstream, use\n\n    git push --set-upstream ${remote} ${branch}\n`,
      );
    }
    refspecs.push(branch);
  }
  const other = await openLocal(repo, url);
  const outcomes: Outcome[] = [];
  for (const refspec of refspecs) outcomes.push(await pushRef(repo, other, remote, refspec, options));
  const lines = outcomes.flatMap(({ line }) => line ?? []);
  const failed = lines.some((line) => line[1] === "!");
  if (!options.quiet || failed)
    await repo.warn(lines.length > 0 ? `To ${url}\n${lines.join("\n")}` : "Everything up-to-date");
  if (!options.quiet) await repo.print(outcomes.map(({ note }) => note).join(""));
  if (failed) throw failure(`failed to push some refs to '${url}'`);
});
