import type { Bytes } from "../../../base/bytes.ts";
import { basename } from "../../../base/path.ts";
import { command, type Options, usage } from "../command.ts";
import { fatal, unsupported } from "../errors.ts";
import { oneLine } from "../history/pretty.ts";
import { resolve } from "../history/revisions.ts";
import { type Repository, repositoryAt } from "../repository.ts";
import { listIfPresent, removeAll, writeWhole } from "../store/files.ts";
import { NO_OID } from "../store/model.ts";
import { HEADS } from "../store/refs.ts";
import { allWorkTrees, requireNotElsewhere } from "../worktree/linked.ts";
import { readStatus } from "../worktree/status.ts";
import { resetFiles } from "../worktree/update.ts";
import { branch as branchCommand } from "./branch.ts";

const OPTIONS = {
  create: "-b=BRANCH",
  detach: "-d, --detach",
  force: "-f, --force",
  quiet: "-q, --quiet",
  porcelain: "--porcelain",
} as const;

async function addWorkTree(
  repo: Repository,
  options: Options<typeof OPTIONS>,
  path: Bytes,
  given: Bytes | undefined,
): Promise<void> {
  const { fs } = repo;
  const name = options.create ?? given ?? (options.detach ? "HEAD" : basename(path));
  const exists = await repo.refs.get(HEADS + name);
  const creates = options.create !== undefined || (!given && !options.detach && !exists);
  const oid = await resolve(
    repo,
    creates ? (given ?? "HEAD") : name,
    "commit",
    fatal(`invalid reference: ${given ?? "HEAD"}`),
  );
  const branch = creates || (exists && !options.detach) ? name : undefined;
  const plan = creates
    ? `new branch '${name}'`
    : branch
      ? `checking out '${name}'`
      : `detached HEAD ${await repo.abbreviate(oid)}`;
  if (!options.quiet) await repo.warn(`Preparing worktree (${plan})`);
  if ((await listIfPresent(fs, path)).length > 0) throw fatal(`'${path}' already exists`);
  if (creates) await branchCommand(repo, [name, given ?? "HEAD"], "branch");
  else if (branch) await requireNotElsewhere(repo, branch, "");
  await fs.mkdirAll(path);
  const workTree = await fs.realpath(path);
  const stem = `${repo.commonDir}/worktrees/${basename(workTree)}`;
  let gitDir = stem;
  for (let number = 1; await fs.tryLstat(gitDir); number++) gitDir = stem + number;
  const files = { gitdir: `${workTree}/.git`, commondir: "../..", HEAD: branch ? `ref: ${HEADS}${branch}` : oid };
  for (const [file, text] of Object.entries(files)) await writeWhole(fs, `${gitDir}/${file}`, `${text}\n`);
  await fs.writeFile(`${workTree}/.git`, `gitdir: ${gitDir}\n`);
  const other = await repo.openOther({ gitDir, workTree });
  await resetFiles(other, await other.headFiles());
  if (!options.quiet) await repo.print(`HEAD is now at ${await oneLine(repo, oid)}\n`);
}

export const worktree = command("repository", OPTIONS, async (repo, { options, operands: [action, path, start] }) => {
  const all = await allWorkTrees(repo);
  if (action === "list") {
    const width = Math.max(...all.map(({ workTree }) => workTree.length));
    for (const location of all) {
      const other = await repo.openOther(location);
      const [oid = NO_OID, branch] = [await other.head(), await other.branch()];
      if (options.porcelain)
        await repo.print(
          `worktree ${location.workTree}\nHEAD ${oid}\n${branch ? `branch ${HEADS}${branch}` : "detached"}\n\n`,
        );
      else
        await repo.print(
          `${location.workTree.padEnd(width + 1)} ${await repo.abbreviate(oid)} ${branch ? `[${branch}]` : "(detached HEAD)"}\n`,
        );
    }
    return;
  }
  // `prune` is left out: a work tree that the sandbox cannot see may well be there on the host.
  if (action !== "add" && action !== "remove") throw unsupported(`'git worktree ${action}'`);
  if (!path) throw usage(`worktree ${action} [<options>] <path>`);
  if (action === "add") return addWorkTree(repo, options, path, start);
  const absolute = await repo.fs.realpath(path, "any");
  const location = all.find(({ workTree }) => workTree === absolute);
  if (!location || (await repositoryAt(repo.fs, absolute))?.gitDir !== location.gitDir)
    throw fatal(`'${path}' is not a working tree`);
  if (location.gitDir === repo.commonDir) throw fatal(`'${path}' is a main working tree`);
  const { staged, unstaged, untracked, conflicts } = await readStatus(await repo.openOther(location));
  if (!options.force && [staged, unstaged, untracked, conflicts].some(({ length }) => length > 0)) {
    throw fatal(`'${path}' contains modified or untracked files, use --force to delete it`);
  }
  await removeAll(repo.fs, absolute);
  await removeAll(repo.fs, location.gitDir);
});
