import type { Bytes } from "../../base/bytes.ts";
import { type Pair, type Range, sizeOf } from "./changes.ts";
import type { DiffOptions } from "./options.ts";
import type { Report } from "./report.ts";

// -D, and the group and line formats.

const CHARACTER = String.raw`c'(?:\\(?<octal>[0-7]{1,3})|(?<char>[^\\]))'`;
const NUMBER = String.raw`(?<flags>[-'0]*)(?<width>\d{0,4})(?:\.(?<precision>\d{0,4}))?(?<base>[doxX])`;
const LINE_DIRECTIVE = new RegExp(`%(?:(?<simple>[%lL])|${CHARACTER}|${NUMBER}(?<letter>n))`, "g");
const GROUP_TOKEN = new RegExp(
  String.raw`%(?:(?<simple>[%<>=])|${CHARACTER}|${NUMBER}(?<letter>[eflmnEFLMN])|\((?<a>\d+|[eflmnEFLMN])=(?<b>\d+|[eflmnEFLMN])\?)|.`,
  "gs",
);

type Fields = Partial<Record<string, string>>;

function groupFormats({
  ifdef,
  oldGroup,
  newGroup,
  changedGroup,
  unchangedGroup = "%=",
}: DiffOptions): Record<string, Bytes> {
  const name = ifdef?.replaceAll("%", "%%");
  if (name !== undefined) {
    return {
      unchanged: unchangedGroup,
      old: `#ifndef ${name}\n%<#endif /* ! ${name} */\n`,
      new: `#ifdef ${name}\n%>#endif /* ${name} */\n`,
      changed: `#ifndef ${name}\n%<#else /* ${name} */\n%>#endif /* ${name} */\n`,
    };
  }
  const old = oldGroup ?? changedGroup ?? "%<";
  const added = newGroup ?? changedGroup ?? "%>";
  return { unchanged: unchangedGroup, old, new: added, changed: changedGroup ?? old + added };
}

export function* merged(report: Report): Iterable<Bytes> {
  const formats = groupFormats(report.settings.options);
  for (const { common, change } of report.stretches()) {
    if (common.some((range) => sizeOf(range) > 0)) yield* group(report, formats.unchanged, common);
    if (!change) return;
    const [removed, added] = change.ranges.map(sizeOf);
    yield* group(report, added === 0 ? formats.old : removed === 0 ? formats.new : formats.changed, change.ranges);
  }
}

function* group(report: Report, format: Bytes, ranges: Pair<Range>): Iterable<Bytes> {
  const { oldLine, newLine, unchangedLine, line: anyLine = "%l\n" } = report.settings.options;
  const numberFor = (name: string): number => {
    const { start, end } = ranges[Number(name < "a")];
    return { e: start, f: start + 1, l: end, m: end + 1, n: end - start }[name.toLowerCase()] ?? Number(name);
  };
  // The open `%(A=B?T:E)`, innermost last.
  const conditions: { holds: boolean; inElse: boolean }[] = [];
  for (const { 0: token, groups } of format.matchAll(GROUP_TOKEN)) {
    const fields: Fields = groups ?? {};
    const innermost = conditions.at(-1);
    if (fields.a && fields.b) conditions.push({ holds: numberFor(fields.a) === numberFor(fields.b), inElse: false });
    else if (token === ":" && innermost?.inElse === false) innermost.inElse = true;
    else if (token === ")" && innermost?.inElse) conditions.pop();
    else if (conditions.some(({ holds, inElse }) => holds === inElse)) continue;
    else if (fields.simple === "<") yield* lines(report, 0, ranges[0], oldLine ?? anyLine);
    else if (fields.simple === ">") yield* lines(report, 1, ranges[1], newLine ?? anyLine);
    else if (fields.simple === "=") yield* lines(report, 0, ranges[0], unchangedLine ?? anyLine);
    else yield fields.letter ? formatNumber(numberFor(fields.letter), fields) : (character(fields) ?? token);
  }
}

function* lines(report: Report, side: number, { start, end }: Range, format: Bytes): Iterable<Bytes> {
  for (let at = start; at < end; at++) {
    const line = report.text(report.files[side].line(at));
    yield format.replace(LINE_DIRECTIVE, (...parts) => {
      const fields: Fields = parts.at(-1);
      if (fields.letter) return formatNumber(at + 1, fields);
      return character(fields) ?? (fields.simple === "l" && line.endsWith("\n") ? line.slice(0, -1) : line);
    });
  }
}

function character({ simple, octal, char }: Fields): Bytes | undefined {
  return simple === "%" ? simple : octal ? String.fromCharCode(Number.parseInt(octal, 8) & 0xff) : char;
}

function formatNumber(number: number, { flags = "", width, precision, base }: Fields): Bytes {
  const digits = number.toString(base === "d" ? 10 : base === "o" ? 8 : 16).padStart(Number(precision ?? 0), "0");
  const text = base === "X" ? digits.toUpperCase() : digits;
  if (flags.includes("-")) return text.padEnd(Number(width));
  return text.padStart(Number(width), flags.includes("0") && precision === undefined ? "0" : " ");
}
