import type { Bytes } from "../../base/bytes.ts";
import { type Change, type Range, sizeOf } from "./changes.ts";
import { numbers, type Report } from "./report.ts";

function letterOf({ ranges }: Change): string {
  return sizeOf(ranges[0]) === 0 ? "a" : sizeOf(ranges[1]) === 0 ? "d" : "c";
}

function* addedLines(report: Report, { start, end }: Range): Iterable<Bytes> {
  for (const line of report.files[1].lines(start, end)) yield report.text(line);
}

export function* normal(report: Report): Iterable<Bytes> {
  for (const change of report.significant) {
    const [old, next] = change.ranges;
    yield `${report.paint("ln", numbers(old) + letterOf(change) + numbers(next))}\n`;
    yield* report.lines(0, old, "<", "de");
    if (letterOf(change) === "c") yield "---\n";
    yield* report.lines(1, next, ">", "ad");
  }
}

export function* ed(report: Report): Iterable<Bytes> {
  for (const change of report.significant.reverse()) {
    yield `${numbers(change.ranges[0])}${letterOf(change)}\n`;
    let inserting = true;
    for (const line of addedLines(report, change.ranges[1])) {
      if (!inserting) yield "a\n";
      // A lone period would end the text, so it goes in doubled and is then mended.
      inserting = line !== ".\n";
      yield inserting ? line : "..\n.\ns/.//\n";
    }
    if (inserting && letterOf(change) !== "d") yield ".\n";
  }
}

export function* forwardEd(report: Report): Iterable<Bytes> {
  for (const change of report.significant) {
    yield `${letterOf(change)}${numbers(change.ranges[0], " ")}\n`;
    yield* addedLines(report, change.ranges[1]);
    if (letterOf(change) !== "d") yield ".\n";
  }
}

export function* rcs(report: Report): Iterable<Bytes> {
  for (const { ranges } of report.significant) {
    const [old, next] = ranges;
    if (sizeOf(old) > 0) yield `d${old.start + 1} ${sizeOf(old)}\n`;
    if (sizeOf(next) > 0) yield `a${old.end} ${sizeOf(next)}\n`;
    yield* addedLines(report, next);
  }
}
