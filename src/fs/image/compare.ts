import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, type Maybe } from "../../base/maybe.ts";
import { joinPath } from "../../base/path.ts";
import { Pacer } from "../../kernel/pacer.ts";
import { Contents } from "../contents.ts";
import { type Entry, type FileImage, type Listing, type NodeImage, PAGE_SIZE, type TreeImage } from "./image.ts";
import { BRANCHES, entriesOf, inodeOf } from "./listing.ts";
import { isSame, whenLoaded } from "./part.ts";

/** A path at which two images differ, if only in times. */
export interface Difference {
  readonly path: Bytes;
  readonly before: NodeImage | undefined;
  readonly after: NodeImage | undefined;
  /** Whether its contents, mode, kind or target differ too. */
  readonly isChange: boolean;
}

/** Two listings to compare: of a directory, or of the same part of one. */
type Task = readonly [directory: Bytes, before: Listing | undefined, after: Listing | undefined];

/** Parents come first. It passes over what the images share, so it costs what has changed. */
export function differences(before: TreeImage, after: TreeImage): Maybe<Difference[]> {
  return new Comparison(before, after).run();
}

/** It waits only to load a part, or to let other work have a turn. A step that lacks a part is done again. */
class Comparison {
  readonly #before: TreeImage;
  readonly #after: TreeImage;
  /** A write through one name changes the file under all its names, in listings that are the same. */
  readonly #followsHardlinks: boolean;
  readonly #pacer = new Pacer();
  readonly #found: Difference[] = [];
  readonly #tasks: Task[] = [];
  /** Files of one size whose pages are still to be compared, each with its place among those found. */
  readonly #doubtful: [place: number, before: FileImage, after: FileImage][] = [];

  constructor(before: TreeImage, after: TreeImage) {
    this.#before = before;
    this.#after = after;
    this.#followsHardlinks = !isSame(before.linked, after.linked);
  }

  run(): Maybe<Difference[]> {
    const found = this.#found;
    this.#compare("/", this.#before.root, this.#after.root);
    const walking = each(this.#tasks, (task) => whenLoaded(() => this.#step(task)));
    const reading = andThen(walking, () =>
      each(this.#doubtful, ([place, old, now]) =>
        andThen(contentsDiffer(old, now, this.#pacer), (isChange) => {
          found[place] = { ...found[place], isChange };
        }),
      ),
    );
    return andThen(reading, () => found.filter((it) => it.isChange || attributesDiffer(it.before, it.after)));
  }

  #step([directory, left, right]: Task): Maybe<void> {
    if (isSame(left, right) && !(this.#followsHardlinks && left?.totals.hardlinks)) return;
    const [old, now] = [left?.value, right?.value];
    if ((!old || Array.isArray(old)) && (!now || Array.isArray(now))) {
      for (let index = 0; index < BRANCHES; index++) this.#tasks.push([directory, old?.[index], now?.[index]]);
      return;
    }
    const [former, latter] = [flattened(left), flattened(right)];
    const pairs: [Bytes, NodeImage | undefined, NodeImage | undefined][] = [];
    latter.forEach((entry, name) => {
      const was = former.get(name);
      if (was !== entry || this.#followsHardlinks)
        pairs.push([name, was && inodeOf(this.#before, was), inodeOf(this.#after, entry)]);
    });
    former.forEach((was, name) => {
      if (!latter.has(name)) pairs.push([name, inodeOf(this.#before, was), undefined]);
    });
    for (const [name, was, is] of pairs) this.#compare(joinPath(directory, name), was, is);
    return this.#pacer.tick(1 + pairs.length);
  }

  #compare(path: Bytes, before: NodeImage | undefined, after: NodeImage | undefined): void {
    if (before?.kind === "directory" || after?.kind === "directory")
      this.#tasks.push([path, below(before), below(after)]);
    let isChange = before?.kind !== after?.kind || before?.mode !== after?.mode;
    if (before?.kind === "symlink" && after?.kind === "symlink") isChange ||= before.target !== after.target;
    if (before?.kind === "file" && after?.kind === "file") {
      isChange ||= before.size !== after.size;
      if (!isChange && before.pages !== after.pages) this.#doubtful.push([this.#found.length, before, after]);
    }
    this.#found.push({ path, before, after, isChange });
  }
}

function flattened(listing: Listing | undefined): ReadonlyMap<Bytes, Entry> {
  const bucket = listing?.value;
  return bucket && !Array.isArray(bucket) ? bucket : new Map(entriesOf(listing));
}

function attributesDiffer(a: NodeImage | undefined, b: NodeImage | undefined): boolean {
  return a?.mtimeMs !== b?.mtimeMs || a?.atimeMs !== b?.atimeMs || a?.links !== b?.links;
}

function below(node: NodeImage | undefined): Listing | undefined {
  return node?.kind === "directory" ? node.listing : undefined;
}

function contentsDiffer(before: FileImage, after: FileImage, pacer: Pacer): Maybe<boolean> {
  const pages = [new Map(before.pages), new Map(after.pages)];
  const [old, now] = [Contents.reading(before), Contents.reading(after)];
  let differ = false;
  const comparing = each([...new Set([...pages[0].keys(), ...pages[1].keys()])], (index) =>
    whenLoaded(() => {
      if (differ || isSame(pages[0].get(index), pages[1].get(index))) return;
      const data = old.read(index * PAGE_SIZE, PAGE_SIZE);
      differ = data !== now.read(index * PAGE_SIZE, PAGE_SIZE);
      return pacer.tick(1 + (data.length >> 10));
    }),
  );
  return andThen(comparing, () => differ);
}
