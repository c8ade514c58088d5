import type { Bytes } from "../../../base/bytes.ts";
import { command } from "../command.ts";
import { printChanges } from "../diff/output.ts";
import { failure, fatal, GitError } from "../errors.ts";
import { oneLine } from "../history/pretty.ts";
import { splitOperands } from "../history/ranges.ts";
import { resolve } from "../history/revisions.ts";
import type { Repository } from "../repository.ts";
import type { Oid } from "../store/model.ts";
import { readFiles } from "../store/trees.ts";
import { forgetMerge } from "../worktree/operations.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { readStatus } from "../worktree/status.ts";
import { resetFiles, resetIndex, resetMerge, switchFiles } from "../worktree/update.ts";

const MODES = ["soft", "hard", "merge", "keep"] as const;
const OPTIONS = {
  soft: "--soft",
  mixed: "--mixed",
  hard: "--hard",
  merge: "--merge",
  keep: "--keep",
  quiet: "-q, --quiet",
} as const;

/** Moves HEAD, and gives up any merge under way. `name` is for the reflog. */
export async function resetTo(
  repo: Repository,
  oid: Oid | undefined,
  name: Bytes,
  mode?: (typeof MODES)[number],
): Promise<void> {
  const old = await repo.head();
  const files = await readFiles(repo.objects, oid);
  if (mode === "keep") {
    await switchFiles(repo, await repo.headFiles(), files, "merge").catch((error: unknown) => {
      const path = error instanceof GitError && /^\t(.*)/m.exec(error.message)?.[1];
      throw path
        ? failure(
            `Entry '${path}' not uptodate. Cannot merge.\nfatal: Could not reset index file to revision '${name}'.`,
            128,
          )
        : error;
    });
  }
  if (mode !== "soft") await (mode === "hard" ? resetFiles : mode === "merge" ? resetMerge : resetIndex)(repo, files);
  if (old) await repo.refs.update("ORIG_HEAD", old);
  if (oid) await repo.refs.update("HEAD", oid, `reset: moving to ${name}`);
  await forgetMerge(repo);
}

export const reset = command("work tree", OPTIONS, async (repo, args) => {
  const { options } = args;
  const mode = MODES.find((name) => options[name]);
  const isUnborn = args.operands[0] === "HEAD" && !(await repo.head());
  const { revisions, paths } = isUnborn
    ? { revisions: [], paths: args.operands.slice(1) }
    : await splitOperands(repo, args);
  paths.unshift(...revisions.slice(1).map(([{ name }]) => name));
  const name = revisions[0]?.[0].name;
  const oid = name ? await resolve(repo, name, paths.length > 0 ? "tree" : "commit") : await repo.head();
  if (mode && paths.length > 0) throw fatal(`Cannot do ${mode} reset with paths.`);
  if (mode === "soft" && (await repo.readState("MERGE_HEAD")))
    throw fatal("Cannot do a soft reset in the middle of a merge.");
  if (paths.length > 0) await resetIndex(repo, await readFiles(repo.objects, oid), new Pathspec(repo, paths));
  else await resetTo(repo, oid, name ?? "HEAD", mode);
  if (options.quiet) return;
  if (mode === "hard" && oid) await repo.print(`HEAD is now at ${await oneLine(repo, oid)}\n`);
  const unstaged = mode ? [] : (await readStatus(repo, { untracked: "no" })).unstaged;
  if (unstaged.length > 0) await repo.print("Unstaged changes after reset:\n");
  await printChanges(repo, unstaged, { nameStatus: true });
});
