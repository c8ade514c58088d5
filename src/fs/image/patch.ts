import { type Bytes, decode, fromBuffer } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Store } from "../../kernel/filesystem.ts";
import { applyEdits, type Content } from "../edits.ts";
import { Pace } from "../pace.ts";
import { differences } from "./compare.ts";
import { type NodeImage, PAGE_SIZE, type TreeImage } from "./image.ts";

/**
 * Makes in `store` the changes that lead from one image to another, file by file, and leaves all else alone.
 * That suits a directory of the host, and memory in which a job has files open. It gives what it could not write.
 */
export async function patch(store: Store, from: TreeImage, to: TreeImage): Promise<Map<Bytes, string>> {
  const found = await differences(from, to);
  const edits = new Map<Bytes, Content | undefined>();
  const firstNames = new Map<number, Bytes>();
  const links = new Map<Bytes, Content>();
  for (const { path, before, after, isChange } of found) {
    const isLinked = after !== undefined && after.kind !== "directory" && after.links > 1;
    if (!isChange && (after?.kind === "directory" || before?.links === after?.links)) continue;
    const existing = isLinked ? firstNames.get(after.ino) : undefined;
    if (existing !== undefined) links.set(path, { kind: "hardlink", existing });
    else edits.set(path, after && contentOf(after));
    if (isLinked && existing === undefined) firstNames.set(after.ino, path);
  }
  const failures = [...(await applyEdits(store, edits)), ...(await applyEdits(store, links))];
  const pace = new Pace();
  for (const { path, after } of failures.length > 0 ? [] : found.toReversed()) {
    await pace.step();
    try {
      if (after) await store.setTimes(path, after.atimeMs, after.mtimeMs);
    } catch (error) {
      // What lies in a directory that cannot be searched keeps the time at which it was written.
      systemError(error);
    }
  }
  return new Map(failures.map(([path, { message }]) => [path, decode(message)]));
}

function contentOf(node: NodeImage): Content {
  if (node.kind !== "file") return node;
  return {
    kind: "file",
    mode: node.mode,
    size: node.size,
    async *chunks() {
      for (const [index, page] of node.pages)
        yield { position: index * PAGE_SIZE, data: fromBuffer(await page.load()) };
    },
  };
}
