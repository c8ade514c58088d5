import { type Bytes, charLength } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import type { Match } from "../../pattern/regex.ts";
import type { WordList } from "./word-list.ts";

export type Searcher = Pick<WordList, "exec">;

interface Rules {
  /** Of matches that start together, the longest is taken. Otherwise it is that of the first searcher. */
  readonly longest: boolean;
  readonly bytes: boolean | undefined;
}

/** The matches of several searchers in a line, from left to right. None is empty, and none overlaps another. */
export async function mergeMatches(
  process: Process,
  searchers: readonly Searcher[],
  line: Bytes,
  { longest, bytes }: Rules,
): Promise<Match[]> {
  const isBetter = (a: Match, b: Match): boolean =>
    a.start === b.start ? longest && a.end > b.end : a.start < b.start;
  const next: (Match | undefined)[] = [];
  const matches: Match[] = [];
  for (let from = 0; ; ) {
    let best: Match | undefined;
    for (const [index, searcher] of searchers.entries()) {
      let match = next[index];
      if (from === 0 || (match && match.start < from)) match = await searcher.exec(process, line, from);
      while (match && match.end === match.start && match.end < line.length)
        match = await searcher.exec(process, line, match.end + (bytes ? 1 : charLength(line, match.end)));
      next[index] = match = match && match.end > match.start ? match : undefined;
      if (match && (!best || isBetter(match, best))) best = match;
    }
    if (!best) return matches;
    process.system.memory.requireCount(matches.push(best));
    from = best.end;
  }
}
