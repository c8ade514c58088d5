import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, each, type Maybe } from "../../base/maybe.ts";
import { joinPath } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { DirectoryEntry, Stat } from "../../kernel/filesystem.ts";
import { syntheticStat } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { lineBatches } from "../shared/inputs.ts";
import { Entry } from "../shared/walk.ts";
import type { TreeNode } from "./node.ts";

/** Gives the entries of a directory, or undefined if it cannot be read. */
export type Source = (directory: TreeNode) => Promise<TreeNode[] | undefined>;

/** Roughly what one node takes in memory. */
const NODE_SIZE = 400;

export function fileSource(process: Process, directoriesOnly: boolean): Source {
  return async ({ path }) => {
    let directory: Entry;
    let entries: readonly DirectoryEntry[];
    try {
      directory = await Entry.at(process.fs, path, true);
      entries = (await directory.list()).filter(({ kind }) => kind !== "file" || !directoriesOnly);
    } catch (caught) {
      return void systemError(caught);
    }
    const nodes: TreeNode[] = [];
    await each(entries, (known) => {
      const entry = directory.child(known);
      const stat = attempt<Stat | undefined>(
        () => entry.stat(),
        (caught) => void systemError(caught),
      );
      const node = andThen(stat, (found) => found && describeFile(process, entry.name, entry.path, found));
      return andThen(node, (found) => (found && nodes.push(found) ? process.tick(8) : undefined));
    });
    return nodes;
  };
}

export function describeFile(process: Process, name: Bytes, path: Bytes, stat: Stat | undefined): Maybe<TreeNode> {
  const { fs } = process;
  process.hold(NODE_SIZE);
  const describeLink = async (): Promise<TreeNode> =>
    nodeOf(name, path, stat, { text: await fs.readlink(path), stat: await fs.tryStat(path) });
  return stat?.kind === "symlink" ? describeLink() : nodeOf(name, path, stat);
}

function nodeOf(name: Bytes, path: Bytes, stat: Stat | undefined, link?: TreeNode["link"]): TreeNode {
  return {
    name,
    path,
    stat,
    link,
    isDirectory: (link?.stat ?? stat)?.kind === "directory",
    size: stat?.size ?? 0,
    children: [],
  };
}

/** The tree that a list of paths describes, one to a line. */
export async function listSource(process: Process, root: TreeNode): Promise<Source> {
  const directories = new Map<Bytes, Set<Bytes>>();
  const namesIn = (path: Bytes): Set<Bytes> => {
    const names = directories.get(path) ?? new Set();
    directories.set(path, names);
    return names;
  };
  const input = root.path === "." ? process.stdin : await process.openInput(root.path);
  for await (const lines of lineBatches(input)) {
    for (const line of lines) {
      let path = root.path;
      for (const name of line.replace(/\r$/, "").split("/").filter(Boolean)) {
        process.hold(NODE_SIZE);
        namesIn(path).add(name);
        path = joinPath(path, name);
        await process.tick();
      }
      if (line.endsWith("/")) namesIn(path);
    }
  }
  return async (directory) =>
    [...namesIn(directory.path)].map((name) => {
      const path = joinPath(directory.path, name);
      const isDirectory = directories.has(path);
      return {
        name,
        path,
        stat: syntheticStat(isDirectory ? "directory" : "file", 0),
        isDirectory,
        size: 0,
        children: [],
      };
    });
}
