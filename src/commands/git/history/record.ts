// Making commits.

import type { Bytes } from "../../../base/bytes.ts";
import { formatMoment } from "../dates.ts";
import { printChanges } from "../diff/output.ts";
import { fatal } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { type Files, formatCommit, formatPerson, type Oid, type Signature } from "../store/model.ts";
import { writeTree } from "../store/trees.ts";
import { subjectOf } from "../text.ts";
import { changesIn } from "./printer.ts";

export interface Draft {
  readonly parents: readonly Oid[];
  readonly message: Bytes;
  readonly author?: Signature | undefined;
}

export async function writeCommit(
  repo: Repository,
  content: Files | Oid,
  { parents, message, author }: Draft,
): Promise<Oid> {
  if (message.includes("\0")) throw fatal("a NUL byte in commit log message not allowed.");
  const tree = typeof content === "string" ? content : await writeTree(repo.objects, content);
  return repo.objects.write(
    "commit",
    formatCommit({
      tree,
      parents,
      message,
      author: author ?? repo.signature("author"),
      committer: repo.signature("committer"),
    }),
  );
}

/** Moves HEAD on from `expected`, unless another command has moved it meanwhile. */
export async function advanceHead(repo: Repository, expected: Oid | undefined, oid: Oid, reason: Bytes): Promise<void> {
  const current = await repo.head();
  if (current !== expected) throw fatal(`cannot lock ref 'HEAD': is at ${current} but expected ${expected}`);
  await repo.refs.update("HEAD", oid, reason);
}

export async function printSummary(
  repo: Repository,
  oid: Oid,
  { withDate = false, isRoot = false } = {},
): Promise<void> {
  const commit = await repo.objects.commit(oid);
  const place = `${(await repo.branch()) ?? "detached HEAD"}${isRoot ? " (root-commit)" : ""}`;
  await repo.print(`[${place} ${await repo.abbreviate(oid)}] ${subjectOf(commit.message)}\n`);
  if (formatPerson(commit.author) !== formatPerson(commit.committer))
    await repo.print(` Author: ${formatPerson(commit.author)}\n`);
  if (withDate) await repo.print(` Date: ${formatMoment(commit.author, "default", repo.process.env)}\n`);
  if (commit.parents.length < 2)
    await printChanges(repo, await changesIn(repo, commit, {}), { shortstat: true, summary: true });
}
