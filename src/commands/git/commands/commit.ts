import type { Bytes } from "../../../base/bytes.ts";
import { command, type Options } from "../command.ts";
import { parseMoment } from "../dates.ts";
import { failure, fatal, GitError } from "../errors.ts";
import { trailersOf } from "../history/pretty.ts";
import { advanceHead, printSummary, writeCommit } from "../history/record.ts";
import { resolve } from "../history/revisions.ts";
import { edit, editorOf, runHook } from "../programs.ts";
import type { Repository } from "../repository.ts";
import { type Commit, EMPTY_TREE, formatPerson, parseSignature, type Signature } from "../store/model.ts";
import { allPaths, writeTree } from "../store/trees.ts";
import { joinLines, subjectOf, tidyMessage } from "../text.ts";
import { forgetMerge } from "../worktree/operations.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { overlay } from "../worktree/scan.ts";
import { readStatus, requireNoConflicts } from "../worktree/status.ts";
import { stageTracked } from "./add.ts";
import { requireKnown } from "./restore.ts";
import { formatLongStatus, status as statusCommand } from "./status.ts";

const OPTIONS = {
  message: "-m, --message=TEXT...",
  file: "-F, --file=FILE",
  all: "-a, --all",
  include: "-i, --include",
  only: "-o, --only",
  amend: "--amend",
  allowEmpty: "--allow-empty",
  allowEmptyMessage: "--allow-empty-message",
  edit: "-e, --edit",
  noEdit: "--no-edit",
  reuse: "-C, --reuse-message=COMMIT",
  fixup: "--fixup=COMMIT",
  squash: "--squash=COMMIT",
  author: "--author=PERSON",
  date: "--date=DATE",
  resetAuthor: "--reset-author",
  signoff: "-s, --signoff",
  trailer: "--trailer=TRAILER...",
  cleanup: "--cleanup=MODE",
  noVerify: "-n, --no-verify",
  quiet: "-q, --quiet",
  dryRun: "--dry-run",
  short: "--short",
  withoutEffect: "-v, --verbose, --no-gpg-sign",
} as const;

type CommitOptions = Options<typeof OPTIONS>;

async function lookUp(repo: Repository, name: Bytes): Promise<Commit> {
  return repo.objects.commit(await resolve(repo, name, "commit", fatal(`could not lookup commit ${name}`)));
}

async function composeMessage(repo: Repository, options: CommitOptions, source: Commit | undefined): Promise<Bytes> {
  const target = options.fixup ?? options.squash;
  const parts = [
    ...(target ? [`${options.fixup ? "fixup" : "squash"}! ${subjectOf((await lookUp(repo, target)).message)}`] : []),
    ...options.message,
    ...(options.file ? [await repo.readOperand(options.file)] : []),
  ];
  const prepared = source?.message ?? (await repo.readState("SQUASH_MSG")) ?? (await repo.readState("MERGE_MSG"));
  const edits = options.edit || (parts.length === 0 && !options.noEdit && !options.reuse);
  if (parts.length === 0 && prepared === undefined && edits && !editorOf(repo)) {
    throw failure("Terminal is dumb, but EDITOR unset\nPlease supply the message using either -m or -F option.");
  }
  let message = parts.length > 0 ? parts.join("\n\n") : (prepared ?? "");
  const trailers = options.trailer.map((text) => text.replace(/ *[=:] */, ": "));
  if (options.signoff) trailers.unshift(`Signed-off-by: ${formatPerson(repo.signature("committer"))}`);
  for (const trailer of trailers) {
    const present = trailersOf(message);
    if (!present.endsWith(`${trailer}\n`)) message = `${tidyMessage(message)}${present ? "" : "\n"}${trailer}\n`;
  }
  if (options.cleanup !== "verbatim") message = tidyMessage(message);
  const file = `${repo.gitDir}/COMMIT_EDITMSG`;
  await repo.writeState("COMMIT_EDITMSG", message);
  if (!(await runHook(repo, "prepare-commit-msg", file, "message"))) throw new GitError("");
  if (edits) await edit(repo, "COMMIT_EDITMSG", await repo.fs.readFile(file));
  if (!options.noVerify && !(await runHook(repo, "commit-msg", file))) throw new GitError("");
  message = await repo.fs.readFile(file);
  if (options.cleanup !== "verbatim")
    message = tidyMessage(message, options.cleanup ? options.cleanup === "strip" : edits);
  if (message === "" && !options.allowEmptyMessage) throw new GitError("Aborting commit due to empty commit message.");
  return message;
}

function authorOf(repo: Repository, options: CommitOptions, inherited: Signature | undefined): Signature {
  let author = inherited ?? repo.signature("author");
  if (options.author) {
    if (!/^[^<>\n]+<[^<>\n]*>/.test(options.author))
      throw fatal(`--author '${options.author}' is not 'Name <email>' and matches no existing author`);
    const { name, email } = parseSignature(options.author);
    author = { ...author, name, email };
  }
  return options.date ? { ...author, ...parseMoment(options.date, repo.process.env) } : author;
}

export const commit = command("work tree", OPTIONS, async (repo, { options, operands }) => {
  const head = await repo.head();
  const previous = head ? await repo.objects.commit(head) : undefined;
  const merging = (await repo.readState("MERGE_HEAD"))?.match(/\w{40}/g) ?? [];
  const picking = await repo.refs.get("CHERRY_PICK_HEAD");
  const isPartial = (operands.length > 0 || options.only) && !options.include;
  if (options.amend && !previous) throw fatal("You have nothing to amend.");
  if (options.amend && merging.length > 0) throw fatal("You are in the middle of a merge -- cannot amend.");
  if (options.all && operands.length > 0) throw fatal(`paths '${operands[0]} ...' with -a does not make sense`);
  if (isPartial && merging.length > 0) throw fatal("cannot do a partial commit during a merge.");
  const pathspec = new Pathspec(repo, operands);
  let index = await repo.index();
  if (operands.length > 0) requireKnown(pathspec, allPaths(index.entries, index.conflicts, await repo.headFiles()));
  const before = { entries: new Map(index.entries), conflicts: new Map(index.conflicts) };
  const stages = options.all || operands.length > 0;
  if (stages) await stageTracked(repo, pathspec);
  repo.printLater(joinLines([...index.conflicts.keys()], "U\t"));
  await requireNoConflicts(repo, "Committing");
  const source = options.reuse ? await lookUp(repo, options.reuse) : options.amend ? previous : undefined;
  const parents = options.amend ? (previous?.parents ?? []) : [...(head ? [head] : []), ...merging];
  const inherited = options.resetAuthor
    ? undefined
    : (source ?? (picking ? await repo.objects.commit(picking) : undefined))?.author;
  const author = authorOf(repo, options, inherited);
  if (options.dryRun || options.short) {
    const status = await readStatus(repo);
    // What -a has staged is only for show, and must not be saved.
    index.refreshed = false;
    await (options.short
      ? statusCommand(repo, ["-s"], "status")
      : repo.print(await formatLongStatus(repo, status, true)));
    return status.staged.length > 0 ? 0 : 1;
  }
  // The hooks must see what is about to be committed. If no commit comes of it, the index is put back.
  if (stages) await index.save();
  let oid: string;
  try {
    if (!options.noVerify && !(await runHook(repo, "pre-commit"))) throw new GitError("");
    index = await repo.index();
    const files = isPartial
      ? overlay(await repo.headFiles(), index.files(), operands.length > 0 ? pathspec : new Pathspec(repo, [":!/"]))
      : index.files();
    const tree = await writeTree(repo.objects, files);
    if (
      parents.length < 2 &&
      !options.allowEmpty &&
      tree === (parents[0] ? (await repo.objects.commit(parents[0])).tree : EMPTY_TREE)
    ) {
      await repo.print(await formatLongStatus(repo, await readStatus(repo), true));
      throw new GitError(
        options.amend
          ? 'You asked to amend the most recent commit, but doing so would make\nit empty. You can repeat your command with --allow-empty, or you can\nremove the commit entirely with "git reset HEAD^".'
          : "",
      );
    }
    const message = await composeMessage(repo, options, source);
    oid = await writeCommit(repo, tree, { parents, message, author });
    const kind = options.amend
      ? " (amend)"
      : !head
        ? " (initial)"
        : merging.length > 0
          ? " (merge)"
          : picking
            ? " (cherry-pick)"
            : "";
    await advanceHead(repo, head, oid, `commit${kind}: ${message.split("\n", 1)[0]}`);
  } catch (error) {
    if (stages && error instanceof GitError) {
      index = await repo.index();
      for (const path of allPaths(index.entries, before.entries)) index.set(path, before.entries.get(path));
      for (const [path, versions] of before.conflicts) index.conflicts.set(path, versions);
      await index.save();
    }
    throw error;
  }
  await forgetMerge(repo);
  await runHook(repo, "post-commit");
  if (!options.quiet) await printSummary(repo, oid, { withDate: Boolean(inherited || options.date), isRoot: !head });
});
