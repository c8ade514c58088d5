import type { Bytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import { Contents } from "../contents.ts";
import { Pace } from "../pace.ts";
import { type Entry, type FileImage, type Listing, type NodeImage, PAGE_SIZE, type TreeImage } from "./image.ts";
import { entryPairs, inodeOf } from "./listing.ts";
import { isSame, whenLoaded } from "./part.ts";

/** A path at which two images differ, if only in times. */
export interface Difference {
  readonly path: Bytes;
  readonly before: NodeImage | undefined;
  readonly after: NodeImage | undefined;
  /** Whether its contents, mode, kind or target differ too. */
  readonly isChange: boolean;
}

/** Parents come first. It passes over what the images share, so it costs what has changed. */
export async function differences(before: TreeImage, after: TreeImage): Promise<Difference[]> {
  const found: Difference[] = [];
  const pace = new Pace();
  // A write through one name changes the file under all its names.
  const hardlinks = !isSame(before.linked, after.linked);
  const directories: [Bytes, Listing | undefined, Listing | undefined][] = [];
  const compare = (path: Bytes, old: NodeImage | undefined, now: NodeImage | undefined): Promise<void> | undefined => {
    if (old?.kind === "directory" || now?.kind === "directory") directories.push([path, below(old), below(now)]);
    const note = (isChange: boolean): void => {
      if (isChange || old?.mtimeMs !== now?.mtimeMs || old?.atimeMs !== now?.atimeMs || old?.links !== now?.links)
        found.push({ path, before: old, after: now, isChange });
    };
    if (!old || !now || old.kind !== now.kind || old.mode !== now.mode) note(true);
    else if (old.kind === "file" && now.kind === "file") return contentsDiffer(old, now, pace).then(note);
    else note(old.kind === "symlink" && now.kind === "symlink" && old.target !== now.target);
  };
  await compare("/", before.root, after.root);
  for (const [directory, left, right] of directories) {
    for await (const pairs of entryPairs(left, right, hardlinks)) {
      for (const [name, old, now] of pairs) {
        const comparing = compare(
          joinPath(directory, name),
          old?.kind === "hardlink" ? await resolve(before, old) : old,
          now?.kind === "hardlink" ? await resolve(after, now) : now,
        );
        if (comparing) await comparing;
      }
      await pace.step();
    }
  }
  return found;
}

async function resolve(tree: TreeImage, entry: Entry): Promise<NodeImage> {
  return whenLoaded(() => inodeOf(tree, entry));
}

function below(node: NodeImage | undefined): Listing | undefined {
  return node?.kind === "directory" ? node.listing : undefined;
}

async function contentsDiffer(before: FileImage, after: FileImage, pace: Pace): Promise<boolean> {
  if (before.size !== after.size) return true;
  if (before.pages === after.pages) return false;
  const pages = [new Map(before.pages), new Map(after.pages)];
  const [old, now] = [before, after].map((image) => Contents.reading(image));
  for (const index of new Set([...pages[0].keys(), ...pages[1].keys()])) {
    if (isSame(pages[0].get(index), pages[1].get(index))) continue;
    const start = index * PAGE_SIZE;
    if (await whenLoaded(() => old.read(start, PAGE_SIZE) !== now.read(start, PAGE_SIZE))) return true;
    await pace.step();
  }
  return false;
}
