// The three-way merge of one file.

import type { Bytes } from "../../../base/bytes.ts";
import type { Process } from "../../../kernel/process.ts";
import { type Edit, findEdits } from "../diff/edits.ts";
import { linesOf } from "../diff/patch.ts";

export interface MergeStyle {
  readonly labels: readonly [base: Bytes, ours: Bytes, theirs: Bytes];
  /** Show the base's lines in a conflict too. */
  readonly withBase?: boolean;
  /** The side that wins each conflict. */
  readonly favour?: "ours" | "theirs" | undefined;
}

interface Conflict {
  readonly base: Bytes[];
  readonly ours: Bytes[];
  readonly theirs: Bytes[];
}

/** Lines that neither side changed, text that one side did, or a conflict. */
type Part = Bytes[] | Bytes | Conflict;

const isConflict = (part: Part | undefined): part is Conflict => typeof part === "object" && !Array.isArray(part);

/** Conflicts with so few lines between them are shown as one. */
const NEAR = 3;

export async function mergeLines(
  process: Process,
  texts: readonly Bytes[],
  style: MergeStyle,
): Promise<{ text: Bytes; clean: boolean }> {
  const [base, ours, theirs] = [
    await linesOf(process, texts[0]),
    await linesOf(process, texts[1]),
    await linesOf(process, texts[2]),
  ];
  const sides = [ours, theirs];
  const pending = [
    (await findEdits(process, base, ours)).reverse(),
    (await findEdits(process, base, theirs)).reverse(),
  ];
  const parts: Part[] = [];
  const add = (part: Part): void => {
    const [before, gap] = [parts.at(-2), parts.at(-1)];
    if (!style.withBase && isConflict(part) && isConflict(before) && Array.isArray(gap) && gap.length <= NEAR) {
      parts.splice(-2, 2, {
        base: [],
        ours: before.ours.concat(gap, part.ours),
        theirs: before.theirs.concat(gap, part.theirs),
      });
    } else if (Array.isArray(part) && Array.isArray(gap)) parts[parts.length - 1] = gap.concat(part);
    else parts.push(part);
  };
  let end = 0;
  while (pending[0].length + pending[1].length > 0) {
    const start = Math.min(...pending.map((edits) => edits.at(-1)?.oldStart ?? Infinity));
    add(base.slice(end, start));
    // Edits that overlap or touch belong together.
    const taken: Edit[][] = [[], []];
    end = start;
    for (let side = 0; side >= 0; side = pending.findIndex((edits) => (edits.at(-1)?.oldStart ?? Infinity) <= end)) {
      if ((pending[side].at(-1)?.oldStart ?? Infinity) > end) continue;
      const [edit] = pending[side].splice(-1);
      taken[side].push(edit);
      end = Math.max(end, edit.oldEnd);
    }
    const [mine, other] = taken.map((edits, side) => {
      const [first, last] = [edits[0], edits[edits.length - 1]];
      return first && sides[side].slice(first.start - (first.oldStart - start), last.end + (end - last.oldEnd));
    });
    if (!mine || !other) add((mine ?? other).join(""));
    else if (mine.join("") === other.join("")) add(mine);
    else if (style.withBase) add({ base: base.slice(start, end), ours: mine, theirs: other });
    else {
      let at = 0;
      for (const edit of await findEdits(process, mine, other)) {
        add(mine.slice(at, edit.oldStart));
        add({ base: [], ours: mine.slice(edit.oldStart, edit.oldEnd), theirs: other.slice(edit.start, edit.end) });
        at = edit.oldEnd;
      }
      add(mine.slice(at));
    }
    await process.tick(4);
  }
  add(base.slice(end));
  const newline = ours[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const text = parts
    .map((part) => (isConflict(part) ? formatConflict(part, style, newline) : [part].flat().join("")))
    .join("");
  return { text, clean: style.favour !== undefined || !parts.some(isConflict) };
}

function formatConflict(conflict: Conflict, { labels, withBase, favour }: MergeStyle, newline: Bytes): Bytes {
  if (favour) return conflict[favour].join("");
  const section = (marker: Bytes, lines: Bytes[]): Bytes =>
    marker + newline + lines.join("") + (lines.at(-1)?.endsWith("\n") === false ? newline : "");
  return (
    section(`<<<<<<< ${labels[1]}`, conflict.ours) +
    (withBase ? section(`||||||| ${labels[0]}`, conflict.base) : "") +
    section("=======", conflict.theirs) +
    section(`>>>>>>> ${labels[2]}`, [])
  );
}
