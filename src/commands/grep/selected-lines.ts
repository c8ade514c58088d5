import type { Bytes } from "../../base/bytes.ts";
import type { Matcher } from "./patterns.ts";

/** With a selected line in every so many bytes, work on whole chunks is quicker than work on each line. */
export const BYTES_PER_LINE = 512;

/** The lines of a chunk that match, or with `invert` the others, as one text. Neighbours are cut out in one piece. */
export async function selectedLines(
  chunk: Bytes,
  { find }: Pick<Matcher, "find">,
  separator: Bytes,
  invert: boolean,
): Promise<Bytes> {
  let text = "";
  // The latest run of lines that match.
  let runStart = 0;
  let runEnd = 0;
  while (runEnd < chunk.length) {
    const finding = find(chunk, runEnd);
    const start = typeof finding === "number" ? finding : await finding;
    if (start < 0) break;
    if (start > runEnd) {
      text += invert ? chunk.slice(runEnd, start) : chunk.slice(runStart, runEnd);
      runStart = start;
    }
    runEnd = chunk.indexOf(separator, start) + 1 || chunk.length;
  }
  text += invert ? chunk.slice(runEnd) : chunk.slice(runStart, runEnd);
  return text === "" || text.endsWith(separator) ? text : text + separator;
}

/** Every match in a chunk, each on a line of its own. Undefined if the matcher cannot give them at once. */
export async function matchedTexts(
  chunk: Bytes,
  matcher: Pick<Matcher, "tryAllMatches">,
  separator: Bytes,
): Promise<Bytes | undefined> {
  const matches = await matcher.tryAllMatches?.(chunk);
  return matches && (matches.length > 0 ? matches.join(separator) + separator : "");
}
