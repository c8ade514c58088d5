// The three-way merge of whole trees.

import type { Bytes } from "../../../base/bytes.ts";
import { compareFiles } from "../diff/changes.ts";
import { detectRenames } from "../diff/renames.ts";
import { unsupported } from "../errors.ts";
import { mergeBases } from "../history/walk.ts";
import type { Repository } from "../repository.ts";
import type { Stages } from "../store/index-file.ts";
import { type Entry, type Files, isRegular, type Oid, sameEntry } from "../store/model.ts";
import { allPaths, directoriesOf, readFiles } from "../store/trees.ts";
import { isBinary, joinLines } from "../text.ts";
import { applyUpdates, requireNoLoss, updatesBetween } from "../worktree/update.ts";
import { type MergeStyle, mergeLines } from "./lines.ts";

export interface Merged {
  /** What the work tree is to hold, conflict markers and all. */
  readonly files: Files;
  readonly conflicts: Map<Bytes, Stages>;
  readonly report: Bytes;
}

/** Reads the values of `-X`. */
export function favourOf(strategyOptions: readonly Bytes[]): MergeStyle["favour"] {
  const unknown = strategyOptions.find((option) => option !== "ours" && option !== "theirs");
  if (unknown) throw unsupported(`the strategy option '${unknown}'`);
  return strategyOptions.at(-1) as MergeStyle["favour"];
}

export function mergeFiles(
  repo: Repository,
  base: Files,
  ours: Files,
  theirs: Files,
  style: MergeStyle,
): Promise<Merged> {
  const withBase = /diff3$/.test(repo.config.get("merge.conflictstyle") ?? "");
  return new TreeMerge(repo, [base, ours, theirs], { withBase, ...style }).run();
}

/** The files of the common ancestor. Several are merged into one. */
export async function baseFiles(repo: Repository, bases: readonly Oid[]): Promise<Files> {
  let files = await readFiles(repo.objects, bases.at(-1));
  for (let at = bases.length - 2; at >= 0; at--) {
    const older = await baseFiles(repo, await mergeBases(repo.objects, bases.slice(at + 1), bases[at]));
    const labels = ["merged common ancestors", "Temporary merge branch 1", "Temporary merge branch 2"] as const;
    files = (await mergeFiles(repo, older, files, await readFiles(repo.objects, bases[at]), { labels })).files;
  }
  return files;
}

/** Puts a merge in the work tree and the index, which holds `ours`, unless that would lose changes. */
export async function checkOutMerge(repo: Repository, ours: Files, { files, conflicts }: Merged): Promise<void> {
  const index = await repo.index();
  const updates = updatesBetween(ours, files);
  await requireNoLoss(repo, ours, updates, "merge");
  await applyUpdates(repo, updates);
  for (const [path, stages] of conflicts) {
    index.set(path, undefined);
    index.conflicts.set(path, stages);
  }
  await index.save();
}

class TreeMerge {
  readonly #repo: Repository;
  /** The base's files, ours and theirs. Renames are carried over, so that a file has one path in all three. */
  readonly #sides: Files[];
  readonly #style: MergeStyle;
  readonly #files: Files = new Map();
  readonly #conflicts = new Map<Bytes, Stages>();
  readonly #notes = new Map<Bytes, Bytes[]>();
  /** For a renamed file, the path that it had on each side. */
  readonly #names = new Map<Bytes, Bytes[]>();

  constructor(repo: Repository, sides: Files[], style: MergeStyle) {
    this.#repo = repo;
    this.#sides = sides.map((files) => new Map(files));
    this.#style = style;
  }

  async run(): Promise<Merged> {
    await this.#followRenames();
    for (const path of allPaths(...this.#sides)) {
      await this.#mergePath(
        path,
        this.#sides.map((files) => files.get(path)),
      );
      await this.#repo.process.tick();
    }
    for (const path of directoriesOf(this.#files.keys())) this.#makeRoomForDirectory(path);
    const report = joinLines(allPaths(this.#notes).flatMap((path) => this.#notes.get(path) ?? []));
    return { files: this.#files, conflicts: this.#conflicts, report };
  }

  #note(path: Bytes, text: Bytes): void {
    this.#notes.set(path, [...(this.#notes.get(path) ?? []), text]);
  }

  #conflict(path: Bytes, stages: Stages, kept: Entry | undefined): void {
    this.#conflicts.set(path, stages);
    if (kept) this.#files.set(path, kept);
  }

  async #followRenames(): Promise<void> {
    const sides = this.#sides;
    const { labels } = this.#style;
    const renames = [new Map<Bytes, Bytes>()];
    for (const files of sides.slice(1)) {
      const changes = await detectRenames(this.#repo.objects, compareFiles(sides[0], files));
      renames.push(new Map(changes.filter(({ status }) => status === "R").map(({ oldPath, path }) => [oldPath, path])));
    }
    const take = (side: number, path: Bytes): Entry | undefined => {
      const entry = sides[side].get(path);
      sides[side].delete(path);
      return entry;
    };
    for (const from of allPaths(...renames)) {
      const names = renames.map((moves) => moves.get(from) ?? from);
      const side = names[1] === from ? 2 : 1;
      const [to, other] = [names[side], 3 - side];
      if (names[other] !== from && names[other] !== to) {
        this.#note(
          from,
          `CONFLICT (rename/rename): ${from} renamed to ${names[1]} in ${labels[1]} and to ${names[2]} in ${labels[2]}.`,
        );
        for (const [stage, path] of names.entries()) {
          const entry = take(stage, path);
          this.#conflict(path, Object.assign([], { [stage]: entry }), stage > 0 ? entry : undefined);
        }
      } else if (!sides[other].has(names[other]) && !sides[other].has(to)) {
        this.#note(
          to,
          `CONFLICT (rename/delete): ${from} renamed to ${to} in ${labels[side]}, but deleted in ${labels[other]}.`,
        );
        const entry = take(side, to);
        this.#conflict(to, Object.assign([take(0, from)], { [side]: entry }), entry);
      } else if (names[other] === to || !sides[other].has(to)) {
        this.#names.set(to, names);
        for (const [stage, path] of names.entries()) {
          const entry = take(stage, path);
          if (entry) sides[stage].set(to, entry);
        }
      }
    }
  }

  async #mergePath(path: Bytes, stages: Stages): Promise<void> {
    const [base, ours, theirs] = stages;
    const { labels } = this.#style;
    if (sameEntry(ours, theirs) || sameEntry(base, theirs) || sameEntry(base, ours)) {
      const entry = sameEntry(base, ours) ? theirs : ours;
      if (entry) this.#files.set(path, entry);
    } else if (!ours || !theirs) {
      const [deleted, modified] = ours ? [labels[2], labels[1]] : [labels[1], labels[2]];
      this.#note(
        path,
        `CONFLICT (modify/delete): ${path} deleted in ${deleted} and modified in ${modified}.  Version ${modified} of ${path} left in tree.`,
      );
      this.#conflict(path, stages, ours ?? theirs);
    } else {
      const { oid, clean } = await this.#mergeContent(path, base, ours, theirs);
      const entry = {
        mode: ours.mode === base?.mode && isRegular(theirs.mode) && isRegular(ours.mode) ? theirs.mode : ours.mode,
        oid,
      };
      if (clean) return void this.#files.set(path, entry);
      this.#note(path, `CONFLICT (${base ? "content" : "add/add"}): Merge conflict in ${path}`);
      this.#conflict(path, stages, entry);
    }
  }

  async #mergeContent(
    path: Bytes,
    base: Entry | undefined,
    ours: Entry,
    theirs: Entry,
  ): Promise<{ oid: Oid; clean: boolean }> {
    const { objects, process } = this.#repo;
    if (!isRegular(ours.mode) || !isRegular(theirs.mode)) return { oid: ours.oid, clean: false };
    if (ours.oid === theirs.oid || theirs.oid === base?.oid) return { oid: ours.oid, clean: true };
    if (ours.oid === base?.oid) return { oid: theirs.oid, clean: true };
    const names = this.#names.get(path);
    const [older, mine, other] = this.#style.labels.map((label, side) => (names ? `${label}:${names[side]}` : label));
    const texts = [await objects.content(base), await objects.content(ours), await objects.content(theirs)];
    const { favour } = this.#style;
    const binary = texts.some(isBinary);
    if (binary && !favour) this.#note(path, `warning: Cannot merge binary files: ${path} (${mine} vs. ${other})`);
    this.#note(path, `Auto-merging ${path}`);
    if (binary) return { oid: favour === "theirs" ? theirs.oid : ours.oid, clean: favour !== undefined };
    const { text, clean } = await mergeLines(process, texts, { ...this.#style, labels: [older, mine, other] });
    return { oid: await objects.write("blob", text), clean };
  }

  #makeRoomForDirectory(path: Bytes): void {
    const entry = this.#files.get(path);
    if (!entry) return;
    const side = this.#sides[1].has(path) ? 1 : 2;
    const label = this.#style.labels[side];
    const moved = `${path}~${label.replaceAll("/", "_")}`;
    this.#note(
      path,
      `CONFLICT (file/directory): directory in the way of ${path} from ${label}; moving it to ${moved} instead.`,
    );
    this.#conflict(moved, this.#conflicts.get(path) ?? Object.assign([], { [side]: entry }), entry);
    this.#files.delete(path);
    this.#conflicts.delete(path);
  }
}
