// Work on a large value or a long list, in steps between which the event loop gets its turn.

import type { Bytes } from "../../base/bytes.ts";
import { detach, incompleteTail } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { andThen, each, repeat } from "../../base/maybe.ts";
import { weigh } from "../state/arrays.ts";
import type { Context } from "./context.ts";
import { Items } from "./pieces.ts";

/** In items, or in bytes of text. */
export const BATCH_SIZE = 4096;
/** Enough to have the budget look at the clock. */
export const BATCH_WORK = 128;

/** Visits `0` up to `count` in ranges. A visit may end a little off its range, and says where it did. */
export function inBatches(context: Context, count: number, visit: (from: number, to: number) => number): Maybe<void> {
  if (count <= BATCH_SIZE) return void visit(0, count);
  let from = 0;
  return repeat(() => {
    from = visit(from, Math.min(count, from + BATCH_SIZE));
    return andThen(context.process.tick(BATCH_WORK), () => from < count);
  });
}

/** No chunk ends inside a character. */
export function forEachChunk(context: Context, text: Bytes, visit: (chunk: Bytes) => void): Maybe<void> {
  return inBatches(context, text.length, (from, to) => {
    const end = to === text.length ? to : to - incompleteTail(text.slice(from, to));
    visit(text.slice(from, end));
    return end;
  });
}

/** For an edit that treats each character by itself. */
export function mapChunks(context: Context, text: Bytes, edit: (chunk: Bytes) => Bytes): Maybe<Bytes> {
  if (text.length <= BATCH_SIZE) return edit(text);
  const edited: Bytes[] = [];
  return andThen(
    forEachChunk(context, text, (chunk) => edited.push(edit(chunk))),
    () => edited.join(""),
  );
}

/** Joins pieces that are made as they are asked for, within the memory limit. */
export function joinInBatches(context: Context, pieces: Iterable<Bytes>): Maybe<Bytes> {
  const remaining = pieces[Symbol.iterator]();
  let text = "";
  const joinBatch = (): Maybe<boolean> => {
    let batch = "";
    let next = remaining.next();
    for (; !next.done; next = remaining.next()) {
      batch += next.value;
      if (batch.length >= BATCH_SIZE) break;
    }
    text += detach(batch);
    context.state.system.memory.require(text.length);
    return !next.done && andThen(context.process.tick(BATCH_WORK), () => true);
  };
  return andThen(repeat(joinBatch), () => text);
}

/** What `"$*"` gives. */
export function joinItems(context: Context, { values }: Items): Maybe<Bytes> {
  const separator = context.separators.first;
  let text = "";
  const joining = inBatches(context, values.length, (from, to) => {
    text += (from > 0 ? separator : "") + values.slice(from, to).join(separator);
    return to;
  });
  return andThen(joining, () => text);
}

/** Edits each item, within the memory limit. */
export function mapItems(
  context: Context,
  { values, star }: Items,
  edit: (value: Bytes) => Maybe<Bytes>,
): Maybe<Items> {
  const edited: Bytes[] = [];
  let weight = 0;
  const keep = (value: Bytes): Maybe<void> => {
    edited.push(value);
    weight += weigh(value);
    context.state.system.memory.require(weight);
    return context.process.tick(1 + (value.length >> 8));
  };
  return andThen(
    each(values, (value) => andThen(edit(value), keep)),
    () => new Items(edited, star),
  );
}
