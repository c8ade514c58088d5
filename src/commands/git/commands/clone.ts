import type { Bytes } from "../../../base/bytes.ts";
import { basename, resolvePath } from "../../../base/path.ts";
import { startTimer } from "../../../base/timers.ts";
import { SystemError } from "../../../kernel/errno.ts";
import type { FileSystem } from "../../../kernel/filesystem.ts";
import type { Process } from "../../../kernel/process.ts";
import { command, integer, type Options, usage } from "../command.ts";
import { fatal, GitError } from "../errors.ts";
import { withoutCredentials } from "../remote/http.ts";
import { copyPacks, findLocal, localSource } from "../remote/local.ts";
import type { Source } from "../remote/source.ts";
import { setUpstream } from "../remote/tracking.ts";
import { connect, download, followTags, isLocal } from "../remote/transfer.ts";
import type { Repository } from "../repository.ts";
import { listIfPresent, removeAll } from "../store/files.ts";
import { HEADS, isRefName, REMOTES, shortName, TAGS } from "../store/refs.ts";
import { cut } from "../text.ts";
import { resetFiles } from "../worktree/update.ts";
import { createRepository } from "./init.ts";

const CLEAN_UP_MS = 50;

const OPTIONS = {
  branch: "-b, --branch=NAME",
  origin: "-o, --origin=NAME",
  depth: "--depth=N",
  single: "--single-branch",
  noSingle: "--no-single-branch",
  noTags: "--no-tags",
  bare: "--bare",
  noCheckout: "-n, --no-checkout",
  config: "-c, --config=SETTING...",
  quiet: "-q, --quiet",
  withoutEffect: "--progress, --no-hardlinks, --local, --no-local",
} as const;

async function fill(repo: Repository, source: Source, url: Bytes, options: Options<typeof OPTIONS>): Promise<void> {
  const { refs } = repo;
  const remote = options.origin ?? "origin";
  const reason = `clone: from ${withoutCredentials(url)}`;
  const head = options.branch
    ? [HEADS, TAGS].map((prefix) => prefix + options.branch).find((name) => source.refs.has(name))
    : source.head;
  if (options.branch && !head) throw fatal(`Remote branch ${options.branch} not found in upstream ${remote}`);
  const branch = head?.startsWith(HEADS) && isRefName(head) ? shortName(head) : undefined;
  const isSingle = options.single || (options.depth !== undefined && !options.noSingle);
  const local = (name: Bytes): Bytes =>
    options.bare || !name.startsWith(HEADS) ? name : `${REMOTES}${remote}/${name.slice(HEADS.length)}`;
  const isWanted = (name: Bytes): boolean =>
    isSingle ? name === head : name.startsWith(HEADS) || (name.startsWith(TAGS) && !options.noTags);
  const wanted = [...source.refs].filter(([name]) => isRefName(name) && isWanted(name));
  const tip = source.refs.get(head ?? "HEAD");
  await repo.setConfig(`remote.${remote}.url`, url);
  const pattern = (isSingle && head) || `${HEADS}*`;
  if (!options.bare) await repo.setConfig(`remote.${remote}.fetch`, `+${pattern}:${local(pattern)}`);
  for (const [key, value = "true"] of options.config.map((setting) => cut(setting, "=")))
    await repo.setConfig(key, value);
  await download(
    repo,
    source,
    [...wanted.map(([, oid]) => oid), ...(tip ? [tip] : [])],
    options.depth ? integer(options.depth) : undefined,
  );
  for (const [name, oid] of wanted) await refs.update(local(name), oid);
  for (const [name, oid] of options.noTags ? [] : await followTags(repo, source))
    if (isRefName(name)) await refs.update(name, oid);
  if (!options.bare && source.head && wanted.some(([name]) => name === source.head))
    await refs.point(`${REMOTES}${remote}/HEAD`, local(source.head));
  if (branch) await refs.point("HEAD", HEADS + branch);
  if (branch && !options.bare && (tip || wanted.length === 0)) await setUpstream(repo, branch, local(HEADS + branch));
  if (!tip)
    return repo.warn(
      `warning: ${wanted.length > 0 ? "remote HEAD refers to nonexistent ref, unable to checkout" : "You appear to have cloned an empty repository."}`,
    );
  await (branch ? refs.update("HEAD", tip, reason) : refs.point("HEAD", (await repo.objects.peel(tip)) ?? tip, reason));
}

/** The files as a process that has been stopped may still use them, for a moment. */
function filesForCleanUp(process: Process): FileSystem {
  const { cwd, umask, fds, system, stopped } = process;
  if (!stopped) return process.fs;
  const end = performance.now() + CLEAN_UP_MS;
  const expiry = new Promise((resolve) => startTimer(CLEAN_UP_MS, () => resolve(stopped)));
  return system.filesFor({
    cwd,
    umask,
    fds,
    system,
    tick() {
      if (performance.now() > end) throw stopped;
    },
    wait: (promise) => Promise.race([promise, expiry.then((reason) => Promise.reject(reason))]),
  });
}

export const clone = command("nothing", OPTIONS, async (outer, { options, operands: [given, name] }) => {
  if (!given) throw usage("clone [<options>] [--] <repo> [<dir>]");
  const { fs, process } = outer;
  const isPath = isLocal(given) && !given.startsWith("file://");
  const local = isLocal(given) ? await findLocal(outer, given, process.cwd) : undefined;
  if (isLocal(given) && !local) throw fatal(`repository '${given}' does not exist`);
  const directory =
    name ?? basename(withoutCredentials(given).replace(/\/?\.git\/*$/, "")) + (options.bare ? ".git" : "");
  const present = await fs.tryLstat(directory);
  if (present && (present.kind !== "directory" || (await fs.list(directory)).length > 0)) {
    throw fatal(`destination path '${directory}' already exists and is not an empty directory.`);
  }
  if (!options.quiet) await outer.warn(`Cloning into ${options.bare ? "bare repository " : ""}'${directory}'...`);
  if (isPath && options.depth) await outer.warn("warning: --depth is ignored in local clones; use file:// instead.");
  const source = await (local ? localSource(local) : connect(outer, given));
  let isFetched = false;
  try {
    const { repo } = await createRepository(outer, directory, options.bare);
    if (local && isPath) await copyPacks(local, repo);
    const url = isPath ? resolvePath(process.cwd, given) + (given === "." ? "/." : "") : given;
    await fill(
      repo,
      source,
      url,
      isPath ? { ...options, depth: undefined, single: options.single || options.depth !== undefined } : options,
    );
    isFetched = true;
    if (!options.bare && !options.noCheckout && (await repo.refs.get("HEAD")))
      await resetFiles(repo, await repo.headFiles());
  } catch (error) {
    // Real git, too, keeps the repository if it is stopped while it checks the files out.
    if (!isFetched || error instanceof GitError || error instanceof SystemError) {
      const files = filesForCleanUp(process);
      for (const entry of await listIfPresent(files, directory)) await removeAll(files, `${directory}/${entry.name}`);
      if (!present) await removeAll(files, directory);
    }
    throw error;
  }
  if (isPath && !options.quiet) await outer.warn("done.");
});
