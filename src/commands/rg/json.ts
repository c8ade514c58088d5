import { type Bytes, decodeLossless, encode, toBuffer } from "../../base/bytes.ts";
import type { Match } from "../../pattern/regex.ts";
import type { Line } from "../grep/line-search.ts";
import type { Printer } from "./printer.ts";
import { seconds, type Totals } from "./totals.ts";

const CLOSING = "]}}\n";

export class JsonPrinter implements Printer {
  readonly needsMatches = true;
  #path: object = {};

  begin(path: Bytes): Bytes {
    this.#path = data(path);
    return message("begin", { path: this.#path });
  }

  *line(line: Line, matches: readonly Match[]): Iterable<Bytes> {
    const whole = message(line.selected ? "match" : "context", {
      path: this.#path,
      lines: data(line.text + line.ending),
      line_number: line.number,
      absolute_offset: line.offset,
      submatches: [],
    });
    // The matches go into that list one by one, since a line may hold millions.
    yield whole.slice(0, -CLOSING.length);
    for (const [index, match] of matches.entries()) {
      const submatch = { match: data(match.group(0) ?? ""), start: match.start, end: match.end };
      yield (index > 0 ? "," : "") + encode(JSON.stringify(submatch));
    }
    yield CLOSING;
  }

  end(totals: Totals, binaryAt: number | undefined): Bytes {
    return message("end", { path: this.#path, binary_offset: binaryAt ?? null, stats: statistics(totals) });
  }
}

export function jsonSummary(totals: Totals, totalMs: number): Bytes {
  const sortKeys = (_: string, value: unknown): unknown =>
    value instanceof Object ? Object.fromEntries(Object.entries(value).sort()) : value;
  const summary = { elapsed_total: duration(totalMs), stats: statistics(totals) };
  return `${JSON.stringify({ type: "summary", data: summary }, sortKeys)}\n`;
}

function message(type: string, content: object): Bytes {
  return encode(`${JSON.stringify({ type, data: content })}\n`);
}

function data(bytes: Bytes): object {
  const text = decodeLossless(bytes);
  return text.isWellFormed() ? { text } : { bytes: toBuffer(bytes).toString("base64") };
}

function duration(ms: number): object {
  return { secs: Math.floor(ms / 1000), nanos: Math.round((ms % 1000) * 1e6), human: `${seconds(ms)}s` };
}

function statistics(totals: Totals): object {
  return {
    elapsed: duration(totals.elapsedMs),
    searches: totals.searches,
    searches_with_match: totals.searchesWithMatch,
    bytes_searched: totals.bytesSearched,
    bytes_printed: totals.bytesPrinted,
    matched_lines: totals.matchedLines,
    matches: totals.matches,
  };
}
