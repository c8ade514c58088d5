import type { Bytes } from "../../../base/bytes.ts";
import { type Arguments, command, type Subcommand, usage } from "../command.ts";
import { DIFF_OPTIONS, hasFormat } from "../diff/options.ts";
import { printChanges } from "../diff/output.ts";
import { fatal, unsupported } from "../errors.ts";
import { Graph } from "../history/graph.ts";
import { Pretty, parseStyle } from "../history/pretty.ts";
import { changesIn, type LogItem, LogPrinter } from "../history/printer.ts";
import { resolve, resolveRef } from "../history/revisions.ts";
import { SELECT_OPTIONS, Selection } from "../history/select.ts";
import type { Repository } from "../repository.ts";
import { type Commit, type Entry, formatPerson, type Oid, parseTag, TREE } from "../store/model.ts";
import { readTree } from "../store/trees.ts";
import { joinLines, subjectOf } from "../text.ts";
import { Pathspec } from "../worktree/pathspec.ts";

const FORMAT_OPTIONS = {
  pretty: "--pretty[=FORMAT], --format[=FORMAT]",
  oneline: "--oneline",
  date: "--date=FORMAT",
  abbrevCommit: "--abbrev-commit",
  noAbbrev: "--no-abbrev-commit, --no-abbrev",
  decorate: "--decorate[=HOW]",
  noDecorate: "--no-decorate",
  parents: "--parents",
} as const;

const OPTIONS = {
  ...SELECT_OPTIONS,
  ...DIFF_OPTIONS,
  ...FORMAT_OPTIONS,
  graph: "--graph",
  follow: "--follow",
  reflog: "-g, --walk-reflogs",
  eachParent: "-m",
  combined: "-c, --cc",
  quiet: "-q, --quiet",
  noNotes: "--no-notes, --no-show-signature",
} as const;

type LogArguments = Arguments<typeof OPTIONS>;
type FormatArguments = Pick<Arguments<typeof FORMAT_OPTIONS>, "options"> & {
  given: readonly { key: string; value: Bytes }[];
};

function prettyOf(repo: Repository, { options, given }: FormatArguments): Pretty {
  const last = given.findLast(({ key }) => key === "pretty" || key === "oneline");
  const style = last?.key === "oneline" ? "oneline" : (last?.value ?? repo.config.get("format.pretty") ?? "medium");
  const abbrevCommit = (options.abbrevCommit || options.oneline) && !options.noAbbrev;
  const decorate = options.noDecorate
    ? undefined
    : (options.decorate ?? (repo.config.get("log.decorate")?.match(/^(true|short|full)$/) ?? [])[0]);
  return new Pretty(repo, parseStyle(style), { ...options, abbrevCommit, decorate });
}

/** A bare `--pretty` is the default format, where `--pretty=` is an empty one. */
function withBarePretty(run: Subcommand): Subcommand {
  return (repo, words, name) =>
    run(
      repo,
      words.map((word) => (word === "--pretty" ? "--pretty=medium" : word)),
      name,
    );
}

async function* reflogItems(
  repo: Repository,
  selection: Selection,
  pretty: Pretty,
  byDate: boolean,
): AsyncGenerator<LogItem> {
  const accepts = selection.filter();
  for (const { name } of selection.endpoints) {
    const ref = await resolveRef(repo, name);
    for (const [number, { oid, message, who }] of (ref ? await repo.refs.log(ref) : []).entries()) {
      const commit = await repo.objects.commit(oid);
      if (await accepts(commit))
        yield { commit, reflog: { selector: `${name}@{${byDate ? pretty.date(who) : number}}`, message, who } };
    }
  }
}

async function* commitItems(
  selection: Selection,
  { graph, follow, leftRight }: LogArguments["options"],
): AsyncGenerator<LogItem> {
  const commits = selection.commits(follow ? false : undefined);
  const left = leftRight ? await selection.leftSide() : undefined;
  const all: Commit[] = [];
  for await (const commit of commits) {
    if (graph) all.push(commit);
    else yield { commit, mark: left ? (left.has(commit.oid) ? "< " : "> ") : "" };
  }
  const shown = new Set(all.map(({ oid }) => oid));
  for (const commit of all) yield { commit, links: selection.parentsOf(commit).filter((oid) => shown.has(oid)) };
}

/** Adds each commit's changes, and drops the commits that a filter on changes leaves empty. */
async function* withChanges(
  repo: Repository,
  items: AsyncIterable<LogItem>,
  options: LogArguments["options"],
  paths: Pathspec,
): AsyncGenerator<LogItem> {
  const filters = options.follow || (options.pickString ?? options.pickRegex ?? options.filter) !== undefined;
  let pathspec = paths;
  for await (const item of items) {
    const { commit } = item;
    const diffs =
      (filters || hasFormat(options)) && (commit.parents.length < 2 || options.firstParent || options.eachParent);
    let changes = diffs ? await changesIn(repo, commit, options, pathspec) : [];
    if (options.follow && changes.length === 1 && changes[0].status === "A") {
      const rename = (await changesIn(repo, commit, {})).find(
        ({ status, path }) => status === "R" && path === changes[0].path,
      );
      if (rename) [changes, pathspec] = [[rename], new Pathspec(repo, [`:(top,literal)${rename.oldPath}`])];
    }
    if (!filters || changes.length > 0) yield { ...item, changes };
  }
}

async function printLog(repo: Repository, args: LogArguments, selection: Selection): Promise<void> {
  const { options } = args;
  if (options.follow && selection.pathspec.patterns.length !== 1) throw fatal("--follow requires exactly one pathspec");
  if (options.graph && options.reverse) throw fatal("options '--reverse' and '--graph' cannot be used together");
  options.topoOrder ||= options.graph;
  const pretty = prettyOf(repo, args);
  const printer = new LogPrinter(repo, pretty, options, options.graph ? new Graph() : undefined);
  const items = options.reflog
    ? reflogItems(repo, selection, pretty, options.date !== undefined)
    : commitItems(selection, options);
  for await (const item of selection.window(withChanges(repo, items, options, selection.pathspec))) {
    if (options.combined && item.commit.parents.length > 1) await printer.printMerge(item, selection.pathspec);
    else await printer.print(item);
  }
}

export const log = withBarePretty(
  command("repository", OPTIONS, async (repo, args) => printLog(repo, args, await Selection.parse(repo, args))),
);

export const reflog: Subcommand = (repo, words, name) => {
  if (["expire", "delete", "exists"].includes(words[0])) throw unsupported(`'git reflog ${words[0]}'`);
  return log(repo, ["-g", "--oneline", ...words.slice(words[0] === "show" ? 1 : 0)], name);
};

export const show = withBarePretty(
  command("repository", OPTIONS, async (repo, args) => {
    const { options } = args;
    options.noPatch ||= options.quiet;
    options.patch ||= !hasFormat(options);
    options.combined = !options.firstParent && !options.eachParent;
    const selection = await Selection.parse(repo, args);
    if (options.limit || selection.endpoints.some(({ hidden }) => hidden)) return printLog(repo, args, selection);
    const { pathspec } = selection;
    const pretty = prettyOf(repo, args);
    const printer = new LogPrinter(repo, pretty, options);
    for (let { name, oid } of selection.endpoints) {
      let { type, data } = await repo.objects.read(oid);
      for (; type === "tag"; { type, data } = await repo.objects.read(oid)) {
        const { name: tag, tagger, message, object } = parseTag(oid, data);
        const person = tagger && pretty.style.name !== "oneline" ? `Tagger: ${formatPerson(tagger)}\n` : "";
        const date = tagger && pretty.style.name === "medium" ? `Date:   ${pretty.date(tagger)}\n` : "";
        await repo.print(`${printer.hasPrinted ? "\n" : ""}tag ${tag}\n${person}${date}\n${message}`);
        [printer.hasPrinted, oid] = [true, object];
      }
      if (type === "blob") await repo.print(data);
      else if (type === "tree") {
        const names = [...(await readTree(repo.objects, oid))].map(([file, { mode }]) =>
          mode === TREE ? `${file}/` : file,
        );
        await repo.print(`tree ${name}\n\n${joinLines(names)}`);
      } else {
        const commit = await repo.objects.commit(oid);
        const changes = options.noPatch && pathspec.isEmpty ? [] : await changesIn(repo, commit, options, pathspec);
        if (commit.parents.length > 1 && options.combined) await printer.printMerge({ commit }, pathspec);
        else if (changes.length > 0 || pathspec.isEmpty) await printer.print({ commit, changes });
      }
    }
  }),
);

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
