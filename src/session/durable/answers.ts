import { decode, encode } from "../../base/bytes.ts";
import { Contents } from "../../fs/contents.ts";
import type { Listing } from "../../fs/image/image.ts";
import { findEntry, withEdits } from "../../fs/image/listing.ts";
import { whenLoaded } from "../../fs/image/part.ts";
import { FileNode } from "../../fs/inode.ts";
import { MemoryMeter } from "../../kernel/memory.ts";
import { hashOf } from "../snapshots/format/objects.ts";

const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/**
 * The results of calls that had a `callId`, as files named by its hash: one is then found without loading the others.
 * `recent` becomes `older` once it is a week old, so each result is kept for at least that long.
 */
export interface Answers {
  readonly since: number;
  readonly recent: Listing | undefined;
  readonly older: Listing | undefined;
}

export const NO_ANSWERS: Answers = { since: 0, recent: undefined, older: undefined };

export async function findAnswer<T>({ recent, older }: Answers, callId: string): Promise<T | undefined> {
  const name = hashOf(encode(callId));
  return whenLoaded(() => {
    const file = findEntry(recent, name) ?? findEntry(older, name);
    return file?.kind === "file" ? JSON.parse(decode(Contents.reading(file).read(0, file.size))) : undefined;
  });
}

export async function withAnswer(answers: Answers, callId: string, answer: unknown): Promise<Answers> {
  const now = Date.now();
  const { since, recent, older } =
    now - answers.since < KEPT_MS ? answers : { since: now, recent: undefined, older: answers.recent };
  const file = new FileNode(0, 0, 0, new MemoryMeter(Infinity));
  file.write(0, encode(JSON.stringify(answer)));
  return { since, older, recent: await whenLoaded(() => withEdits(recent, [[hashOf(encode(callId)), file.freeze()]])) };
}
