import { type Bytes, countOccurrences } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import { type Encoding, peculiarities } from "./encodings.ts";
import type { Verdict } from "./verdict.ts";

// Kinds of text. In a description, @ stands for the encoding: "ASCII text".

const SHELL = "text/x-shellscript";
const PYTHON = ["Python script, @ executable", "text/x-script.python"] as const;
/** Clues are sought near the start, which also bounds the time that a pattern can take. */
const CLUE_SPAN = 4096;

type Kind = readonly [description: Bytes, mime: string];

const INTERPRETERS: readonly [RegExp, Kind][] = [
  [/^bash$/, ["Bourne-Again shell script, @ executable", SHELL]],
  [/^zsh$/, ["Paul Falstad's zsh script, @ executable", SHELL]],
  [/^ksh$/, ["Korn shell script, @ executable", SHELL]],
  [/^python[\d.]*$/, PYTHON],
  [/^node(js)?$/, ["Node.js script executable, @", "application/javascript"]],
  [/^perl$/, ["Perl script text executable", "text/x-perl"]],
  [/^ruby$/, ["Ruby script, @ executable", "text/x-ruby"]],
  [/^php$/, ["PHP script, @ executable", "text/x-php"]],
  [/^awk$/, ["awk script, @ executable", "text/x-awk"]],
];

const CLUES: readonly [RegExp, Kind][] = [
  [/^(<\?xml[^>]*>\s*)?(<!DOCTYPE svg|<svg)/, ["SVG Scalable Vector Graphics image", "image/svg+xml"]],
  [/^<\?xml version=["']1\.0/, ["XML 1.0 document, @", "text/xml"]],
  [/^<\?php/, ["PHP script, @", "text/x-php"]],
  [/<!doctype html|<(html|head|title|script|style|table)[ >]|<a href=/i, ["HTML document, @", "text/html"]],
  [/^--- .*\n\+\+\+ .*\n@@/m, ["unified diff output, @", "text/x-diff"]],
  [/^diff /y, ["diff output, @", "text/x-diff"]],
  [
    /^(import|export)\b.* from ["']|^import ["']|^export (default|const|function|class|let|var) |^module\.exports\b|^(const|let|var) .*= require\(["']|^["']use strict["']/m,
    ["JavaScript source, @", "application/javascript"],
  ],
  [/^"""/y, [PYTHON[0], "text/plain"]],
  [
    /^from [\w.]+ import |^import [\w.]+( as \w+)?$|^[ \t]*def \w+ ?\(.*\):$|^class \w+(\(.*\))?:$|^if __name__/m,
    PYTHON,
  ],
  [/^using namespace |^template ?<|^#include <[a-z_]+>|^class \w+ ?\{/m, ["C++ source, @", "text/x-c++"]],
  [/^import [\w.*]+;$/m, ["Java source, @", "text/x-java"]],
  [/^#[ \t]*(include[ \t]*[<"]|pragma |ifn?def \w)|^(int )?main ?\(.*\)\s*\{|^struct \w/m, ["C source, @", "text/x-c"]],
  [/^(CFLAGS|LDFLAGS|VPATH|SUBDIRS|all:|\.PRECIOUS)/m, ["makefile script, @", "text/x-makefile"]],
  [/<!--|<!doctype/i, ["exported SGML document, @", "text/plain"]],
];

/** `whole` is all of the file, unless that is too large. */
export function describeText({ name, text }: Encoding, whole: Bytes | undefined): Verdict {
  const head = text.slice(0, CLUE_SPAN);
  const [description, mime] = dataKind(text, whole) ??
    scriptKind(head) ??
    CLUES.find(([clue]) => head.search(clue) >= 0)?.[1] ?? ["@", "text/plain"];
  return { mime, description: description.replace(/@( executable)?$/, `${name} text$1${peculiarities(text)}`) };
}

function scriptKind(text: Bytes): Kind | undefined {
  const [, viaEnv, command] = /^#! ?(\/usr\/bin\/env +)?([^\r\n]+)/.exec(text) ?? [];
  if (command === undefined) return undefined;
  const program = basename(command.split(" ", 1)[0]);
  if (program === "sh" && !viaEnv) return ["POSIX shell script, @ executable", SHELL];
  return INTERPRETERS.find(([name]) => name.test(program))?.[1] ?? [`a ${command} script, @ executable`, "text/plain"];
}

function dataKind(text: Bytes, whole: Bytes | undefined): Kind | undefined {
  if (whole !== undefined && isJson(whole)) return ["JSON text data", "application/json"];
  const lines = text.split("\n", 11).slice(0, -1);
  if (lines.length > 1 && lines.slice(0, 2).every(isJson))
    return ["New Line Delimited JSON text data", "application/x-ndjson"];
  const commas = lines.map((line) => countOccurrences(line.replace(/"[^"]*"/g, ""), ","));
  if (lines.length > 2 && commas.every((count) => count > 0 && count === commas[0])) return ["CSV text", "text/csv"];
  const section = /^(?:[;#][^\n]*\n|\r?\n)*\[[^\]\n]+\]\r\n[^[]*\n\[([^\]\n]+)\]/.exec(text.slice(0, CLUE_SPAN))?.[1];
  return section === undefined
    ? undefined
    : [`Generic INItialization configuration [${section}]`, "application/x-wine-extension-ini"];
}

function isJson(text: Bytes): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
