import type { Bytes } from "../../../base/bytes.ts";
import { compareTrees, type FileChange } from "../diff/changes.ts";
import { formatCombined } from "../diff/combined.ts";
import { type DiffOptions, hasFormat } from "../diff/options.ts";
import { printChanges, refine } from "../diff/output.ts";
import type { Repository } from "../repository.ts";
import type { Commit, Oid } from "../store/model.ts";
import { splitLines } from "../text.ts";
import type { Pathspec } from "../worktree/pathspec.ts";
import type { Graph } from "./graph.ts";
import type { Pretty, Reflog } from "./pretty.ts";

export interface LogItem {
  readonly commit: Commit;
  readonly changes?: FileChange[] | undefined;
  readonly reflog?: Reflog;
  /** The parents that the graph leads to. */
  readonly links?: readonly Oid[];
  /** `< ` or `> `, for `--left-right`. */
  readonly mark?: string;
}

/** What a commit changes from one of its parents, by default the first. */
export async function changesIn(
  repo: Repository,
  commit: Commit,
  options: DiffOptions,
  pathspec?: Pathspec,
  parent = commit.parents[0],
): Promise<FileChange[]> {
  const before = parent && (await repo.objects.commit(parent)).tree;
  return refine(repo, await compareTrees(repo.objects, before, commit.tree, pathspec), options);
}

/** Prints commits one after another, with their differences and the graph beside them. */
export class LogPrinter {
  readonly #repo: Repository;
  readonly #pretty: Pretty;
  readonly #options: DiffOptions;
  readonly #graph: Graph | undefined;
  #lastEnded = true;
  hasPrinted = false;

  constructor(repo: Repository, pretty: Pretty, options: DiffOptions, graph?: Graph) {
    this.#repo = repo;
    this.#pretty = pretty;
    this.#options = options;
    this.#graph = graph;
  }

  get #isSilent(): boolean {
    return this.#pretty.style.name === "user" && this.#pretty.style.template === "";
  }

  #margin(): string {
    return this.#graph?.next() ?? "";
  }

  #beside(text: Bytes): Bytes {
    return this.#graph ? splitLines(text).reduce((all, line) => all + this.#margin() + line, "") : text;
  }

  async #printCommit({ commit, reflog, links = [], mark }: LogItem): Promise<void> {
    const graph = this.#graph;
    const { terminated } = this.#pretty.style;
    const end = this.#options.nul ? "\0" : "\n";
    let text = "";
    if (this.hasPrinted && !terminated) text += (graph && this.#lastEnded ? graph.gap(commit.oid, links) : "") + end;
    this.hasPrinted = true;
    const message = await this.#pretty.format(commit, reflog, mark);
    const second = message.indexOf("\n") + 1 || message.length;
    text += (graph?.begin(commit.oid, links) ?? "") + message.slice(0, second) + this.#beside(message.slice(second));
    this.#lastEnded = message.endsWith("\n");
    while (graph && !graph.isFinished) text += this.#lastEnded ? `${graph.next()}\n` : `\n${graph.next()}`;
    if (terminated && !this.#isSilent) text += (this.#lastEnded ? this.#margin() : "") + end;
    await this.#repo.print(text);
  }

  async print(item: LogItem): Promise<void> {
    const options = this.#options;
    await this.#printCommit(item);
    if (!item.changes?.length || !hasFormat(options) || options.noPatch) return;
    if (this.#pretty.style.name !== "oneline" && !this.#isSilent) {
      await this.#repo.print(
        this.#beside(
          options.patch && options.stat !== undefined && !options.nameOnly && !options.nameStatus ? "---\n" : "\n",
        ),
      );
    }
    await printChanges(
      this.#repo,
      item.changes,
      options,
      (text) => this.#repo.print(this.#beside(text)),
      this.#graph?.width,
    );
  }

  /** Counts are against the first parent. Names and patches are of the files that differ from every parent. */
  async printMerge(item: LogItem, pathspec: Pathspec): Promise<void> {
    const [repo, options, { commit }] = [this.#repo, this.#options, item];
    await this.#printCommit(item);
    if (options.noPatch || !hasFormat(options)) return;
    if (this.#pretty.style.name !== "oneline" && !this.#isSilent) await repo.print(this.#beside("\n"));
    const sides: FileChange[][] = [];
    for (const parent of commit.parents) sides.push(await changesIn(repo, commit, options, pathspec, parent));
    const onlyNames = options.nameOnly || options.nameStatus;
    if (!onlyNames) await printChanges(repo, sides[0], { ...options, patch: false, context: undefined, raw: false });
    const byPath = sides.map((changes) => new Map(changes.map((change) => [change.path, change])));
    let gap = options.stat === undefined ? "" : "\n";
    for (const { path, next } of sides[0]) {
      const changes = byPath.flatMap((side) => side.get(path) ?? []);
      if (changes.length < sides.length) continue;
      if (onlyNames)
        await repo.print(
          `${options.nameStatus ? `${changes.map(({ status }) => status).join("")}\t` : ""}${repo.quote(path)}\n`,
        );
      else if (options.patch)
        await repo.print(
          this.#beside(
            gap +
              (await formatCombined(
                repo,
                path,
                changes.map(({ old }) => old),
                next,
              )),
          ),
        );
      gap = "";
    }
  }
}
