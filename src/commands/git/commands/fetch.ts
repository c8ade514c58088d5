import type { Bytes } from "../../../base/bytes.ts";
import { trimTrailingSlashes } from "../../../base/path.ts";
import { compileGlob } from "../../../pattern/glob.ts";
import { command, integer, type Options } from "../command.ts";
import { fatal, GitError, hint } from "../errors.ts";
import { isAncestor } from "../history/walk.ts";
import { withoutCredentials } from "../remote/http.ts";
import { mapRef, parseRefspec, refspecsOf, remoteNames, trackingRef } from "../remote/tracking.ts";
import { connect, defaultRemote, download, followTags, urlOf } from "../remote/transfer.ts";
import type { Repository } from "../repository.ts";
import type { Oid } from "../store/model.ts";
import { HEADS, isRefName, shortName, TAGS } from "../store/refs.ts";
import { joinLines } from "../text.ts";
import { MERGE_OPTIONS, mergeInto, requireNoMerge } from "./merge.ts";
import { rebase } from "./rebase.ts";

const OPTIONS = {
  all: "--all",
  prune: "-p, --prune",
  tags: "-t, --tags",
  noTags: "--no-tags",
  force: "-f, --force",
  depth: "--depth=N",
  unshallow: "--unshallow",
  quiet: "-q, --quiet",
} as const;
const ALL_HISTORY = 0x7fffffff;

interface Wanted {
  readonly name: Bytes;
  readonly oid: Oid;
  /** Our ref to set. With none, it goes only to FETCH_HEAD. */
  readonly target: Bytes | undefined;
  readonly force: boolean;
  readonly forMerge?: boolean;
}

const kindOf = (ref: Bytes): string =>
  ref.startsWith(TAGS) ? "tag" : ref.startsWith(HEADS) || ref === "HEAD" ? "branch" : "ref";
const displayUrl = (url: Bytes): Bytes => trimTrailingSlashes(withoutCredentials(url)).replace(/\.git$/, "");
const describeRef = (ref: Bytes, url: Bytes): Bytes =>
  (ref === "HEAD" ? "" : `${kindOf(ref)} '${shortName(ref)}' of `) + displayUrl(url);

async function chooseRefs(
  repo: Repository,
  remote: Bytes,
  refs: Map<Bytes, Oid>,
  given: readonly Bytes[],
  withTags: boolean,
): Promise<Wanted[]> {
  const configured = refspecsOf(repo, remote);
  const branch = await repo.branch();
  const upstream =
    repo.config.get(`branch.${branch}.remote`) === remote ? repo.config.get(`branch.${branch}.merge`) : undefined;
  const isNamed = given.length > 0 || configured.length === 0;
  const specs = isNamed ? (given.length > 0 ? given : ["HEAD"]).map(parseRefspec) : configured;
  const wanted: Wanted[] = [];
  for (const { source, target, force } of withTags ? [...specs, parseRefspec(`${TAGS}*:${TAGS}*`)] : specs) {
    const names = source.includes("*")
      ? [...refs.keys()].filter((name) => isRefName(name) && mapRef(name, source, "*"))
      : [source, `refs/${source}`, TAGS + source, HEADS + source].filter((name) => refs.has(name)).slice(0, 1);
    if (names.length === 0 && !source.includes("*")) throw fatal(`couldn't find remote ref ${source}`);
    for (const name of names) {
      const oid = refs.get(name) ?? "";
      const local = source.includes("*") ? mapRef(name, source, target) : target;
      wanted.push({
        name,
        oid,
        target: local && (local.startsWith("refs/") ? local : HEADS + local),
        force,
        forMerge: isNamed ? !source.includes("*") : name === upstream,
      });
      const tracking = isNamed && trackingRef(repo, remote, name);
      if (tracking && tracking !== local) wanted.push({ name, oid, target: tracking, force: true });
    }
  }
  return wanted;
}

/** Gives the flag, the summary and the note of its line in the report, unless nothing changes. */
async function updateRef(repo: Repository, { name, oid, target, force }: Wanted): Promise<string[] | undefined> {
  if (!target) return ["*", kindOf(name), ""];
  const old = await repo.refs.get(target);
  if (old === oid) return undefined;
  if (repo.workTree && (await repo.refs.follow("HEAD")).name === target)
    throw fatal(`refusing to fetch into branch '${target}' checked out at '${repo.workTree}'`);
  const isTag = target.startsWith(TAGS);
  const isForward = !old || (!isTag && (await isAncestor(repo.objects, old, oid)));
  if (!isForward && !force)
    return ["!", "[rejected]", isTag ? "  (would clobber existing tag)" : "  (non-fast-forward)"];
  await repo.refs.update(target, oid, `fetch: ${!old ? "storing head" : isForward ? "fast-forward" : "forced-update"}`);
  if (!old || isTag) return old ? ["t", "[tag update]", ""] : ["*", `[new ${kindOf(name)}]`, ""];
  const range = [await repo.abbreviate(old), await repo.abbreviate(oid)];
  return isForward ? [" ", range.join(".."), ""] : ["+", range.join("..."), "  (forced update)"];
}

/** Gives what was fetched for merging. */
export async function fetchFrom(
  repo: Repository,
  remote: Bytes,
  refspecs: readonly Bytes[],
  options: Partial<Options<typeof OPTIONS>>,
): Promise<Wanted[]> {
  const url = urlOf(repo, remote);
  const source = await connect(repo, url);
  const wanted = await chooseRefs(repo, remote, source.refs, refspecs, options.tags ?? false);
  await download(
    repo,
    source,
    wanted.map(({ oid }) => oid),
    options.unshallow ? ALL_HISTORY : options.depth ? integer(options.depth) : undefined,
  );
  if (
    !options.noTags &&
    wanted.some(({ target }) => target) &&
    (refspecs.length === 0 || refspecs.some((spec) => spec.includes(":")))
  ) {
    for (const [name, oid] of await followTags(repo, source))
      if (isRefName(name)) wanted.push({ name, oid, target: name, force: false });
  }
  const rows: string[][] = [];
  for (const ref of options.prune || repo.config.flag("fetch.prune") ? (await repo.refs.list()).keys() : []) {
    const theirs = refspecsOf(repo, remote)
      .map((spec) => mapRef(ref, spec.target, spec.source))
      .find(Boolean);
    if (!theirs || source.refs.has(theirs) || ref.endsWith("/HEAD")) continue;
    await repo.refs.remove(ref);
    rows.push(["-", "[deleted]", "", "(none)", shortName(ref)]);
  }
  wanted.sort((a, b) => Number(b.forMerge ?? false) - Number(a.forMerge ?? false));
  for (const item of wanted) {
    const row = await updateRef(repo, { ...item, force: item.force || (options.force ?? false) });
    if (row) rows.push([...row, shortName(item.name), shortName(item.target ?? "FETCH_HEAD")]);
  }
  const heads = wanted.filter(({ forMerge }) => forMerge !== undefined);
  await repo.writeState(
    "FETCH_HEAD",
    joinLines(
      heads.map(({ oid, name, forMerge }) => `${oid}\t${forMerge ? "" : "not-for-merge"}\t${describeRef(name, url)}`),
    ),
  );
  const width = rows.reduce((most, row) => Math.max(most, row[3].length), 10);
  const lines = rows.map(
    ([flag, summary, note, from, to]) => ` ${flag} ${summary.padEnd(17)} ${from.padEnd(width)} -> ${to}${note}`,
  );
  if (lines.length > 0 && !options.quiet) await repo.warn(`From ${displayUrl(url)}\n${lines.join("\n")}`);
  if (rows.some(([flag]) => flag === "!")) throw new GitError("");
  return heads.filter(({ forMerge }) => forMerge);
}

export const fetch = command("repository", OPTIONS, async (repo, { options, operands: [remote, ...refspecs] }) => {
  const known = remoteNames(repo);
  if (!remote && known.length === 0) return;
  for (const name of options.all ? known : [remote ?? (await defaultRemote(repo))]) {
    if (options.all && known.length > 1 && !options.quiet) await repo.print(`Fetching ${name}\n`);
    await fetchFrom(repo, name, refspecs, options);
  }
});

const DIVERGED_ADVICE = `You have divergent branches and need to specify how to reconcile them.
You can do so by running one of the following commands sometime before
your next pull:

  git config pull.rebase false  # merge
  git config pull.rebase true   # rebase
  git config pull.ff only       # fast-forward only

You can replace "git config" with "git config --global" to set a default
preference for all repositories. You can also pass --rebase, --no-rebase,
or --ff-only on the command line to override the configured default per
invocation.`;

const PULL_OPTIONS = {
  ...OPTIONS,
  ...MERGE_OPTIONS,
  rebase: "-r, --rebase[=WHETHER]",
  noRebase: "--no-rebase",
  autostash: "--autostash",
} as const;

export const pull = command("work tree", PULL_OPTIONS, async (repo, { options, operands }) => {
  await requireNoMerge(repo, "Pulling");
  const [remote = await defaultRemote(repo), ...refspecs] = operands;
  const fetching =
    operands.length > 0 || remoteNames(repo).length > 0
      ? fetchFrom(repo, remote, refspecs, options)
      : Promise.resolve([]);
  const [incoming] = await fetching.catch((error: unknown) =>
    Promise.reject(error instanceof GitError ? new GitError(error.message) : error),
  );
  if (!incoming) {
    throw new GitError(`There is no tracking information for the current branch.
Please specify which branch you want to merge with.
See git-pull(1) for details.

    git pull <remote> <branch>

If you wish to set tracking information for this branch you can do so with:

    git branch --set-upstream-to=${remoteNames(repo).length === 1 ? remoteNames(repo)[0] : "<remote>"}/<branch> ${await repo.branch()}
`);
  }
  const oid = (await repo.objects.peel(incoming.oid)) ?? incoming.oid;
  const head = await repo.head();
  const diverged = head && !(await isAncestor(repo.objects, head, oid)) && !(await isAncestor(repo.objects, oid, head));
  const rebases = options.noRebase ? "false" : (options.rebase ?? repo.config.get("pull.rebase"));
  const forwards = options.fastForward || options.noFastForward ? "true" : repo.config.get("pull.ff");
  options.onlyFastForward ||= forwards === "only" && options.rebase === undefined && !options.noRebase;
  if (diverged && !options.onlyFastForward && rebases === undefined && forwards === undefined) {
    const advice = hint(DIVERGED_ADVICE);
    throw new GitError(`${advice}\nfatal: Need to specify how to reconcile divergent branches.`, 128);
  }
  if (
    rebases !== undefined &&
    rebases !== "false" &&
    !options.onlyFastForward &&
    head &&
    !(await isAncestor(repo.objects, head, oid))
  ) {
    return rebase(
      repo,
      [...(options.quiet ? ["-q"] : []), ...(options.autostash ? ["--autostash"] : []), oid],
      "rebase",
    );
  }
  const action = [
    "pull",
    ...repo.process.argv.slice(repo.process.argv.indexOf("pull") + 1).map(withoutCredentials),
  ].join(" ");
  return mergeInto(repo, options, {
    oid,
    name: oid,
    description: describeRef(incoming.name, urlOf(repo, remote)),
    action,
  });
});

export const lsRemote = command(
  "nothing",
  { heads: "--heads", tags: "-t, --tags", refs: "--refs", exitCode: "--exit-code", quiet: "-q, --quiet" },
  async (repo, { options, operands: [remote, ...patterns] }) => {
    const { refs } = await connect(repo, urlOf(repo, remote ?? (await defaultRemote(repo))));
    const globs = patterns.map((pattern) => compileGlob(`*/${pattern}`));
    const prefixes = [...(options.heads ? [HEADS] : []), ...(options.tags ? [TAGS] : [])];
    const shown = [...refs].filter(
      ([name]) =>
        (prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix))) &&
        (globs.length === 0 || globs.some((glob) => glob.matches(`/${name}`))) &&
        (!options.refs || (name !== "HEAD" && isRefName(name))),
    );
    await repo.print(joinLines(shown.map(([name, oid]) => `${oid}\t${name}`)));
    return options.exitCode && shown.length === 0 ? 2 : 0;
  },
);
