import type { Bytes } from "../../../base/bytes.ts";
import { type Arguments, command, type Subcommand } from "../command.ts";
import { DIFF_OPTIONS, hasFormat } from "../diff/options.ts";
import { fatal, unsupported } from "../errors.ts";
import { Graph } from "../history/graph.ts";
import { lineHistory } from "../history/line-ranges.ts";
import { Pretty, parseStyle } from "../history/pretty.ts";
import { changesIn, type LogItem, LogPrinter } from "../history/printer.ts";
import { resolveRef } from "../history/revisions.ts";
import { SELECT_OPTIONS, Selection } from "../history/select.ts";
import type { Repository } from "../repository.ts";
import { type Commit, formatPerson, parseTag, TREE } from "../store/model.ts";
import { readTree } from "../store/trees.ts";
import { joinLines } from "../text.ts";
import { Pathspec } from "../worktree/pathspec.ts";

export const FORMAT_OPTIONS = {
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
  lines: "-L=RANGE:FILE...",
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

export function prettyOf(repo: Repository, { options, given }: FormatArguments): Pretty {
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
  if (options.lines.length > 1 || (options.lines.length > 0 && options.graph))
    throw unsupported("-L with --graph or another -L");
  options.topoOrder ||= options.graph || options.lines.length > 0;
  const pretty = prettyOf(repo, args);
  const printer = new LogPrinter(repo, pretty, options, options.graph ? new Graph() : undefined);
  if (options.lines.length > 0) {
    for await (const { commit, patch } of selection.window(lineHistory(repo, options.lines[0], selection))) {
      await printer.print({ commit });
      if (!options.noPatch) await repo.print(`\n${patch}`);
    }
    return;
  }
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

export const whatchanged: Subcommand = (repo, words, name) =>
  log(
    repo,
    ["--no-merges", ...(words.some((word) => /^(-p|--stat|--name-)/.test(word)) ? [] : ["--raw"]), ...words],
    name,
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
