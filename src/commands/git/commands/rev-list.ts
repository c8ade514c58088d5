// The plainer views of history: rev-list, shortlog and diff-tree.

import type { Bytes } from "../../../base/bytes.ts";
import { command, usage } from "../command.ts";
import { DIFF_OPTIONS, hasFormat } from "../diff/options.ts";
import { printChanges } from "../diff/output.ts";
import { unsupported } from "../errors.ts";
import { changesIn } from "../history/printer.ts";
import { resolve } from "../history/revisions.ts";
import { SELECT_OPTIONS, Selection } from "../history/select.ts";
import { type Entry, formatPerson, type Oid, TREE } from "../store/model.ts";
import { readTree } from "../store/trees.ts";
import { joinLines, subjectOf } from "../text.ts";
import { Pathspec } from "../worktree/pathspec.ts";

import { FORMAT_OPTIONS, prettyOf } from "./log.ts";

export const revList = command(
  "repository",
  { ...SELECT_OPTIONS, ...FORMAT_OPTIONS, count: "--count", objects: "--objects" },
  async (repo, args) => {
    const { options } = args;
    if (args.operands.length === 0 && !(options.all || options.branches || options.tags || options.remotes)) {
      throw usage("rev-list [<options>] <commit>... [--] [<path>...]");
    }
    const selection = await Selection.parse(repo, args);
    const left = await selection.leftSide();
    const pretty = prettyOf(repo, args);
    const counts = [0, 0];
    const trees: Oid[] = [];
    if (options.objects && selection.endpoints.some(({ hidden }) => hidden))
      throw unsupported("--objects with a range");
    for await (const commit of selection.window(selection.commits())) {
      counts[left.has(commit.oid) ? 0 : 1]++;
      if (options.objects) trees.push(commit.tree);
      if (options.count) continue;
      const mark = options.leftRight ? (left.has(commit.oid) ? "<" : ">") : "";
      const oid = options.abbrevCommit ? await repo.abbreviate(commit.oid) : commit.oid;
      const title = pretty.style.name === "user" ? `commit ${oid}\n` : "";
      const text =
        options.oneline || options.pretty
          ? title + (await pretty.format(commit))
          : [oid, ...(options.parents ? commit.parents : [])].join(" ");
      await repo.print(`${mark}${text}\n`);
    }
    const seen = new Set<Oid>();
    const list = async (path: Bytes, { mode, oid }: Entry): Promise<void> => {
      if (seen.has(oid)) return;
      seen.add(oid);
      await repo.print(`${oid} ${path}\n`);
      for (const [name, entry] of mode === TREE ? await readTree(repo.objects, oid) : [])
        await list(path ? `${path}/${name}` : name, entry);
    };
    for (const oid of trees) await list("", { mode: TREE, oid });
    if (options.count) await repo.print(`${options.leftRight ? counts.join("\t") : counts[0] + counts[1]}\n`);
  },
);

const SHORTLOG_OPTIONS = {
  ...SELECT_OPTIONS,
  limit: "-NUM, --max-count=N",
  summary: "-s, --summary",
  numbered: "-n, --numbered",
  email: "-e, --email",
} as const;

export const shortlog = command("repository", SHORTLOG_OPTIONS, async (repo, args) => {
  const { options } = args;
  const subjects = new Map<Bytes, Bytes[]>();
  const add = (name: Bytes, subject: Bytes): unknown =>
    subjects.get(name)?.push(subject) ?? subjects.set(name, [subject]);
  // With no revision and no terminal, git reads a log from stdin.
  if (args.operands.length === 0 && !options.all && !options.branches) {
    for (const [, name, email, subject] of (await repo.readOperand("-")).matchAll(
      /^Author: (.*) (<.*>)\n(?:.+\n)*\n *(.*)/gm,
    )) {
      add(options.email ? `${name} ${email}` : name, subject);
    }
  } else {
    const selection = await Selection.parse(repo, args);
    for await (const { author, message } of selection.window(selection.commits()))
      add(options.email ? formatPerson(author) : author.name, subjectOf(message));
  }
  const rows = [...subjects].sort(([a, x], [b, y]) => (options.numbered && y.length - x.length) || (a < b ? -1 : 1));
  for (const [name, lines] of rows) {
    await repo.print(
      options.summary
        ? `${String(lines.length).padStart(6)}\t${name}\n`
        : `${name} (${lines.length}):\n${joinLines(lines.reverse(), "      ")}\n`,
    );
  }
});

export const diffTree = command(
  "repository",
  { ...DIFF_OPTIONS, recursive: "-r", root: "--root", noCommitId: "--no-commit-id" },
  async (repo, { options, operands, dashes }) => {
    if (!options.recursive && !options.patch && options.stat === undefined)
      throw unsupported("'git diff-tree' without -r");
    const [first, second] = operands.slice(0, dashes);
    if (!first) throw usage("diff-tree [<options>] <commit> [<commit>] [-- <path>...]");
    const commit = await repo.objects.commit(await resolve(repo, second ?? first, "commit"));
    if (!second && commit.parents.length !== 1 && !(options.root && commit.parents.length === 0)) return;
    const format = {
      ...options,
      raw: options.raw || !hasFormat(options),
      abbrev: options.abbrev ?? (options.patch ? "" : "40"),
      noRenames: options.renames === undefined,
    };
    const pathspec = new Pathspec(repo, operands.slice(dashes ?? 2));
    const changes = await changesIn(
      repo,
      commit,
      format,
      pathspec,
      second ? await resolve(repo, first, "commit") : undefined,
    );
    if (!second && !options.noCommitId && changes.length > 0) await repo.print(`${commit.oid}\n`);
    await printChanges(repo, changes, format);
  },
);
