import type { Bytes } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { expandAnsiC } from "../../format/escapes.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Hunk } from "./hunks.ts";
import { type HunkReader, NORMAL_HEADER, type Notation } from "./reader.ts";

/** What the headers say of the old file or the new. */
export interface Version {
  /** As written. */
  name?: Bytes | undefined;
  time?: Bytes;
  mode?: number;
  absent?: boolean;
}

/** The changes to one file. */
export interface FilePatch {
  readonly versions: [old: Version, next: Version];
  index?: Bytes;
  /** Undefined if there are only git's headers. */
  notation?: Notation;
  git?: "edit" | "rename" | "copy" | "binary";
  /** The lines before its first hunk, and the number of the line where that starts. */
  leadingLines(): Iterable<Bytes>;
  firstLine: number;
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const NAME_AND_TIME = new RegExp(String.raw`^(${QUOTED}|[^\t]*(?=\t)|[^ \t]*)(.*)`, "s");
const GIT_NAMES = new RegExp(`^diff --git (${QUOTED}|[^ ]+) (${QUOTED}|[^ ]+)$`);
const EPOCH = /^\s*(?:1970-01-01 \d\d:\d0:00|1969-12-31 \d\d:\d0:00|Thu Jan {2}1 00:00:00 1970)/;

function unquote(name: Bytes): Bytes {
  return name.startsWith('"') ? expandAnsiC(name.slice(1, -1)) : name;
}

function readVersion(text: Bytes): Version {
  const [, written = "", time = ""] = NAME_AND_TIME.exec(text.replace(/^ +/, "")) ?? [];
  const name = unquote(written);
  if (name === "/dev/null") return { name: undefined, time, absent: true };
  return EPOCH.test(time) ? { name, time, absent: true } : { name, time };
}

/** Skips to the next patch and reads its headers, leaving the reader at its first hunk. */
export function* readHeaders(reader: HunkReader, namesOptional: boolean): Steps<FilePatch | undefined> {
  const { lines } = reader;
  const start = reader.at;
  const patch: FilePatch = {
    versions: [{}, {}],
    leadingLines: () => lines.lines(start, patch.firstLine - 1),
    firstLine: 0,
  };
  let extended = false;
  for (; reader.at < lines.length; reader.at++) {
    const whole = lines.line(reader.at);
    const [indentation = ""] = /^[ \tX]*/.exec(whole) ?? [];
    const line = whole.slice(indentation.length).replace(/\r?\n$/, "");
    if (line.startsWith("diff --git ") && extended) break;
    const named =
      namesOptional || patch.index !== undefined || patch.versions.some(({ name, absent }) => name || absent);
    const notation = notationAt(line, lines.line(reader.at + 1).slice(indentation.length));
    if (notation && (named || notation !== "normal")) {
      patch.notation = notation;
      reader.indent = [...indentation].reduce((column, char) => column + (char === "\t" ? 8 - (column % 8) : 1), 0);
      reader.stripsReturns = whole.endsWith("\r\n");
      break;
    }
    noteNames(patch, line, lines.line(reader.at - 1));
    if (patch.git && noteGitHeader(patch, line)) extended = true;
    yield 1;
  }
  patch.firstLine = reader.at + 1;
  return patch.notation || extended ? patch : undefined;
}

function notationAt(line: Bytes, following: Bytes): Notation | undefined {
  if (line.startsWith("@@ -")) return "unified";
  if (line.startsWith("********") && following.startsWith("*** ")) return "context";
  return NORMAL_HEADER.test(`${line}\n`) && /^[<>][ \n]/.test(following) ? "normal" : undefined;
}

function noteNames(patch: FilePatch, line: Bytes, previous: Bytes): void {
  const { versions } = patch;
  if (line.startsWith("diff --git ")) {
    const names = GIT_NAMES.exec(line)?.slice(1).map(unquote) ?? [];
    patch.git = "edit";
    versions.splice(0, 2, { name: names[0] }, { name: names[1] });
  } else if (line.startsWith("Index:")) {
    patch.index = readVersion(line.slice("Index:".length)).name;
  } else if (/^(?:\*\*\*|---|\+\+\+) /.test(line)) {
    const isNew = line[0] === "+" || (line[0] === "-" && /^[ \tX]*\*\*\* /.test(previous));
    Object.assign(versions[Number(isNew)], readVersion(line.slice(4)));
  }
}

function noteGitHeader(patch: FilePatch, line: Bytes): boolean {
  const [, age, file, mode] = /^(old|new|deleted)( file)? mode ([0-7]+)/.exec(line) ?? [];
  const move = /^(rename|copy) (?:from|to) /.exec(line)?.[1];
  if (mode) patch.versions[Number(age === "new")].mode = Number.parseInt(mode, 8);
  if (file) patch.versions[Number(age !== "new")].absent = true;
  if (move) patch.git = move === "copy" ? "copy" : "rename";
  if (line === "GIT binary patch") patch.git = "binary";
  return Boolean(mode || move) || line.startsWith("index ");
}

/** The hunks for one file. What is amiss in them is told only once those before have been tried. */
export interface Body {
  readonly hunks: readonly Hunk[];
  /** The last hunk ran into a final line with no newline, which does not count. */
  readonly cutShort: boolean;
  /** What is wrong with the hunk after the last. */
  readonly fault?: Failure;
}

export function* readBody(reader: HunkReader, { notation }: FilePatch): Steps<Body> {
  const hunks: Hunk[] = [];
  try {
    while (notation) {
      const hunk = yield* reader.read(notation);
      if (!hunk) break;
      hunks.push(hunk);
      yield 4;
    }
    return { hunks, cutShort: reader.overran };
  } catch (fault) {
    if (!(fault instanceof Failure)) throw fault;
    return { hunks, cutShort: reader.overran, fault };
  }
}
