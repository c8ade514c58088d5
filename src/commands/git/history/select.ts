// Which commits `log` and its kin show, and in what order.

import type { Bytes } from "../../../base/bytes.ts";
import { compileRegex, escapeRegex } from "../../../pattern/regex.ts";
import { type Arguments, integer } from "../command.ts";
import { parseBound } from "../dates.ts";
import { compareTrees } from "../diff/changes.ts";
import { fatal } from "../errors.ts";
import type { Repository } from "../repository.ts";
import { type Commit, formatPerson, type Oid } from "../store/model.ts";
import { HEADS, REMOTES, TAGS } from "../store/refs.ts";
import { Pathspec } from "../worktree/pathspec.ts";
import { type Endpoint, splitOperands } from "./ranges.ts";
import { tipsOf } from "./revisions.ts";
import { ancestors, sortTopologically, walk } from "./walk.ts";

export const SELECT_OPTIONS = {
  limit: "-n, -NUM, --max-count=N",
  skip: "--skip=N",
  all: "--all",
  branches: "--branches",
  tags: "--tags",
  remotes: "--remotes",
  not: "--not",
  author: "--author=PATTERN...",
  committer: "--committer=PATTERN...",
  grep: "--grep=PATTERN...",
  allMatch: "--all-match",
  invertGrep: "--invert-grep",
  ignoreCase: "-i, --regexp-ignore-case",
  extended: "-E, --extended-regexp",
  fixed: "-F, --fixed-strings",
  perl: "-P, --perl-regexp",
  since: "--since, --after=DATE",
  until: "--until, --before=DATE",
  merges: "--merges",
  noMerges: "--no-merges",
  maxParents: "--max-parents=N",
  minParents: "--min-parents=N",
  firstParent: "--first-parent",
  fullHistory: "--full-history",
  ancestryPath: "--ancestry-path",
  byDecoration: "--simplify-by-decoration",
  reverse: "--reverse",
  topoOrder: "--topo-order",
  dateOrder: "--date-order",
  leftRight: "--left-right",
  noWalk: "--no-walk",
} as const;

type SelectArguments = Omit<Arguments<typeof SELECT_OPTIONS>, "given"> & {
  readonly given: readonly { readonly key: string; readonly position: number }[];
};

export class Selection {
  readonly #repo: Repository;
  readonly options: SelectArguments["options"];
  readonly endpoints: Endpoint[];
  readonly pathspec: Pathspec;
  /** The parents that the walk went on to. */
  readonly #followed = new Map<Oid, readonly Oid[]>();
  /** Commits that do not touch the paths. */
  readonly #idle = new Set<Oid>();
  #decorated: Set<Oid> | undefined;

  static async parse(repo: Repository, args: SelectArguments): Promise<Selection> {
    const { revisions, paths } = await splitOperands(repo, args);
    const endpoints: Endpoint[] = [];
    const prefixes: Record<string, Bytes | undefined> = {
      all: undefined,
      branches: HEADS,
      tags: TAGS,
      remotes: REMOTES,
    };
    let negated = false;
    for (let position = 0; position <= args.operands.length; position++) {
      for (const { key } of args.given.filter((option) => option.position === position)) {
        if (key === "not") negated = !negated;
        if (key in prefixes)
          for (const oid of await tipsOf(repo, prefixes[key])) endpoints.push({ name: oid, oid, hidden: negated });
      }
      for (const end of revisions[position] ?? []) endpoints.push({ ...end, hidden: negated !== Boolean(end.hidden) });
    }
    if (revisions.length === 0 && !args.given.some(({ key }) => key in prefixes)) {
      const oid = await repo.head();
      if (!oid) throw fatal(`your current branch '${await repo.branch()}' does not have any commits yet`);
      endpoints.push({ name: "HEAD", oid });
    }
    return new Selection(repo, args.options, endpoints, new Pathspec(repo, paths));
  }

  private constructor(
    repo: Repository,
    options: SelectArguments["options"],
    endpoints: Endpoint[],
    pathspec: Pathspec,
  ) {
    this.#repo = repo;
    this.options = options;
    this.endpoints = endpoints;
    this.pathspec = pathspec;
  }

  async #commitsAt(picks: (end: Endpoint) => unknown): Promise<Oid[]> {
    const oids: Oid[] = [];
    for (const { oid } of this.endpoints.filter(picks)) oids.push((await this.#repo.objects.peel(oid, "commit")) ?? "");
    return oids.filter(Boolean);
  }

  /** The commits on the left of `A...B`. */
  async leftSide(): Promise<Set<Oid>> {
    return ancestors(this.#repo.objects, await this.#commitsAt(({ left }) => left));
  }

  /** Where a merge took the paths from one parent, only that parent's history explains them. */
  async #follow(commit: Commit, byPath: boolean): Promise<readonly Oid[]> {
    const { objects } = this.#repo;
    let parents = this.options.firstParent ? commit.parents.slice(0, 1) : commit.parents;
    if (this.options.byDecoration) {
      this.#decorated ??= new Set(await tipsOf(this.#repo));
      if (parents.length === 1 && !this.#decorated.has(commit.oid)) this.#idle.add(commit.oid);
    } else if (byPath) {
      const same: (Oid | undefined)[] = [];
      for (const parent of parents.length > 0 ? parents : [undefined]) {
        const tree = parent && (await objects.commit(parent)).tree;
        if ((await compareTrees(objects, tree, commit.tree, this.pathspec)).length === 0) same.push(parent);
      }
      if (same.length >= (this.options.fullHistory ? Math.max(1, parents.length) : 1)) this.#idle.add(commit.oid);
      if (same[0] && !this.options.fullHistory) parents = [same[0]];
    }
    this.#followed.set(commit.oid, parents);
    return parents;
  }

  /** A commit's nearest ancestors that touch the paths. The walk must have ended. */
  parentsOf(commit: Commit): Oid[] {
    const nearest = (this.#followed.get(commit.oid) ?? []).map((parent) => {
      let oid: Oid | undefined = parent;
      while (oid && this.#idle.has(oid)) oid = this.#followed.get(oid)?.[0];
      return oid ?? "";
    });
    return [...new Set(nearest)].filter(Boolean);
  }

  /** Every commit that passes the filters. `--skip`, the limit and `--reverse` are left to `window`. */
  async *commits(byPath = !this.pathspec.isEmpty, accepts = this.filter()): AsyncGenerator<Commit> {
    const { objects } = this.#repo;
    const { topoOrder, dateOrder, noWalk } = this.options;
    const hidden = await ancestors(objects, await this.#commitsAt((end) => end.hidden));
    const since = this.options.since ? parseBound(this.options.since, this.#repo.process.env) : -Infinity;
    const starts = await this.#commitsAt((end) => !end.hidden);
    let commits: AsyncIterable<Commit> | Commit[] = walk(
      objects,
      starts,
      (commit) => (noWalk || commit.committer.seconds < since ? [] : this.#follow(commit, byPath)),
      hidden,
    );
    if (topoOrder || dateOrder) {
      const all: Commit[] = [];
      for await (const commit of commits) all.push(commit);
      commits = sortTopologically(all, dateOrder);
    }
    if (this.options.ancestryPath) {
      const all: Commit[] = [];
      for await (const commit of commits) all.push(commit);
      const descendants = new Set(await this.#commitsAt((end) => end.hidden));
      for (const { oid, parents } of sortTopologically(all).reverse())
        if (parents.some((parent) => descendants.has(parent))) descendants.add(oid);
      commits = all.filter(({ oid }) => descendants.has(oid));
    }
    for await (const commit of commits) if (!this.#idle.has(commit.oid) && (await accepts(commit))) yield commit;
  }

  filter(): (commit: Commit) => Promise<boolean> {
    const { process } = this.#repo;
    const { options } = this;
    const syntax = options.perl ? "perl" : options.extended || options.fixed ? "extended" : "basic";
    const [authors, committers, messages] = [options.author, options.committer, options.grep].map((patterns) =>
      patterns.map((pattern) =>
        compileRegex(options.fixed ? escapeRegex(pattern) : pattern, {
          syntax,
          ignoreCase: options.ignoreCase,
          multiline: "\n",
        }),
      ),
    );
    const matches = async (
      regexes: typeof authors,
      text: Bytes,
      needed = Math.min(1, regexes.length),
    ): Promise<boolean> => {
      let count = 0;
      for (const regex of regexes) count += Number(await regex.test(process, text));
      return count >= needed;
    };
    const [since = -Infinity, until = Infinity] = [options.since, options.until].map((text) =>
      text ? parseBound(text, process.env) : undefined,
    );
    const [least, most] = [
      options.merges ? 2 : Number(options.minParents ?? 0),
      options.noMerges ? 1 : Number(options.maxParents ?? Infinity),
    ];
    return async ({ parents, author, committer, message }) =>
      parents.length >= least &&
      parents.length <= most &&
      committer.seconds >= since &&
      committer.seconds <= until &&
      (await matches(authors, formatPerson(author))) &&
      (await matches(committers, formatPerson(committer))) &&
      (messages.length === 0 ||
        (await matches(messages, message, options.allMatch ? messages.length : 1)) !== options.invertGrep);
  }

  async *window<Item>(items: AsyncIterable<Item> | Iterable<Item>): AsyncGenerator<Item> {
    let [skip, left] = [integer(this.options.skip ?? "0"), integer(this.options.limit ?? "-1")];
    const kept: Item[] = [];
    for await (const item of left === 0 ? [] : items) {
      if (skip-- > 0) continue;
      if (this.options.reverse) kept.push(item);
      else yield item;
      if (--left === 0) break;
    }
    yield* kept.reverse();
  }
}
