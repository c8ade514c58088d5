import type { Bytes } from "../base/bytes.ts";
import { andThen, ensure, type Maybe, repeat } from "../base/maybe.ts";
import { CHUNK_SIZE, type OpenFile, type Waiter } from "./open-file.ts";
import type { Process } from "./process.ts";

/** Enough for most lines, and little to hand back. */
export const LINE_READ_SIZE = 1024;

/** Gathers one record, such as a line, from the chunks of a file. */
export interface Gatherer {
  /** Gives how much of the chunk completes the record, or 0 if it took all and needs more. */
  take(chunk: Bytes): number;
}

/** Reads until the record is complete or the file ends. What follows the record is left in the file. */
export function readUntil(
  process: Process,
  file: OpenFile,
  record: Gatherer,
  firstSize: number,
  waiter: Waiter = process,
): Maybe<void> {
  const first = file.front.read(firstSize, waiter);
  // Most records end in the first chunk, which is there at once.
  if (typeof first === "string" && !wantsMore(file, record, first)) return;
  return readOn(process, file, record, firstSize, waiter, first);
}

/** `first` has been taken already, unless it is a promise. The record counts against the memory limit as it grows. */
function readOn(
  process: Process,
  file: OpenFile,
  record: Gatherer,
  firstSize: number,
  waiter: Waiter,
  first: Maybe<Bytes>,
): Maybe<void> {
  let held = 0;
  const count = (chunk: Bytes): boolean => {
    process.hold(chunk.length);
    held += chunk.length;
    return true;
  };
  const offer = (chunk: Bytes): boolean => wantsMore(file, record, chunk) && count(chunk);
  const readMore = (): Maybe<boolean> => {
    const size = Math.min(Math.max(firstSize, 2 * held), CHUNK_SIZE);
    const chunk = andThen(process.tick(size >> 6), () => file.front.read(size, waiter));
    return andThen(chunk, offer);
  };
  return ensure(
    () =>
      andThen(typeof first === "string" ? count(first) : first.then(offer), (more) =>
        more ? repeat(readMore) : undefined,
      ),
    () => process.hold(-held),
  );
}

function wantsMore(file: OpenFile, record: Gatherer, chunk: Bytes): boolean {
  if (chunk === "") return false;
  const used = record.take(chunk);
  if (used > 0 && used < chunk.length) file.front.unread(chunk.slice(used));
  return used === 0;
}
