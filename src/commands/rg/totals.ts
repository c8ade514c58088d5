import type { Bytes } from "../../base/bytes.ts";

/** What --stats and --json report, of one file or of all. */
export class Totals {
  searches = 0;
  searchesWithMatch = 0;
  bytesSearched = 0;
  bytesPrinted = 0;
  matchedLines = 0;
  matches = 0;
  elapsedMs = 0;

  add(other: Totals): void {
    this.searches += other.searches;
    this.searchesWithMatch += other.searchesWithMatch;
    this.bytesSearched += other.bytesSearched;
    this.bytesPrinted += other.bytesPrinted;
    this.matchedLines += other.matchedLines;
    this.matches += other.matches;
    this.elapsedMs += other.elapsedMs;
  }

  describe(totalMs: number): Bytes {
    return `
${this.matches} matches
${this.matchedLines} matched lines
${this.searchesWithMatch} files contained matches
${this.searches} files searched
${this.bytesPrinted} bytes printed
${this.bytesSearched} bytes searched
${seconds(this.elapsedMs)} seconds spent searching
${seconds(totalMs)} seconds
`;
  }
}

export function seconds(ms: number): string {
  return (ms / 1000).toFixed(6);
}
