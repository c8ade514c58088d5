// What the last scan saw. It is kept between sessions so that unchanged files are not read again, and may be deleted.

import type { PathLike } from "node:fs";
import { open, rename } from "node:fs/promises";
import { join } from "node:path";
import type { Archive, Generation } from "./archive.ts";
import { draftIn, PRIVATE_FILE } from "./private-files.ts";
import type { Entry } from "./trees.ts";

/** An entry, with the status by which the next scan knows that it has not changed. */
export interface Seen extends Entry {
  readonly ino: number;
  readonly size: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  /** False if it changed so shortly before it was read that another change might leave the same times. */
  readonly isSettled: boolean;
  readonly isIgnored: boolean;
  readonly hasOtherLinks: boolean;
  /** A directory's entries, by name. */
  children: readonly Seen[] | undefined;
  /** Its path on the host, kept because joining 20,000 paths again is a good part of a scan. */
  at: PathLike | undefined;
}

export interface StatCache {
  readonly generation: Generation;
  readonly top: Seen;
}

const FILE = "cache-1";
const WRITE_AT_ONCE = 256 * 1024;

/** The first line is the generation. Each other is an entry, which follows those that it holds. */
export async function saveCache(archive: Archive, { generation, top }: StatCache): Promise<void> {
  const draft = draftIn(archive.directory);
  const file = await open(draft, "wx", PRIVATE_FILE);
  try {
    let text = `${generation}\n`;
    for (const seen of childrenFirst(top)) {
      text += `${JSON.stringify({ ...seen, children: seen.children?.length, at: undefined })}\n`;
      if (text.length < WRITE_AT_ONCE) continue;
      await file.writeFile(text);
      text = "";
    }
    await file.writeFile(text);
  } finally {
    await file.close();
  }
  await rename(draft, join(archive.directory, FILE));
}

/** Gives undefined if there is none, or if it is damaged. */
export async function loadCache(archive: Archive): Promise<StatCache | undefined> {
  const stack: Seen[] = [];
  let generation: Generation | undefined;
  try {
    const file = await open(join(archive.directory, FILE));
    for await (const line of file.readLines()) {
      if (generation === undefined) generation = line;
      else {
        const row = JSON.parse(line);
        const children = row.children === undefined ? undefined : stack.splice(stack.length - row.children);
        stack.push(toSeen(row, row, row, children));
      }
    }
  } catch {
    return undefined;
  }
  return generation && stack.length === 1 && stack[0].name === "" ? { generation, top: stack[0] } : undefined;
}

/** All are made here, so that they have one shape for the engine. */
export function toSeen(
  { name, kind, mode, value }: Entry,
  { ino, size, mtimeMs, ctimeMs }: Pick<Seen, "ino" | "size" | "mtimeMs" | "ctimeMs">,
  { isSettled, isIgnored, hasOtherLinks }: Pick<Seen, "isSettled" | "isIgnored" | "hasOtherLinks">,
  children: readonly Seen[] | undefined,
): Seen {
  const at = undefined;
  return { name, kind, mode, value, ino, size, mtimeMs, ctimeMs, isSettled, isIgnored, hasOtherLinks, children, at };
}

function* childrenFirst(seen: Seen): Generator<Seen> {
  for (const child of seen.children ?? []) yield* childrenFirst(child);
  yield seen;
}
