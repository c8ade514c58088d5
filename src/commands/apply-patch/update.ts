import { type Bytes, decode } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Chunk } from "./parse.ts";

const BYTE_ORDER_MARK = "\xef\xbb\xbf";

/** The ways in which lines are compared, from the strictest on. The last makes typographic punctuation plain. */
const COMPARISONS: readonly ((line: Bytes) => string)[] = [
  (line) => line,
  (line) => decode(line).trimEnd(),
  (line) => decode(line).trim(),
  (line) =>
    decode(line)
      .trim()
      .replace(/[\u2010-\u2015\u2212]/g, "-")
      .replace(/[\u2018-\u201b]/g, "'")
      .replace(/[\u201c-\u201f]/g, '"')
      .replace(/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, " "),
];

/** Applies chunks, in order, to a file's text. Lines that stay keep their bytes, and new ones get the file's line ending. */
export async function updated(process: Process, path: Bytes, text: Bytes, chunks: readonly Chunk[]): Promise<Bytes> {
  if (chunks.length === 0) return text;
  const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const newline = /\r?\n/.exec(text)?.[0] ?? "\n";
  const body = text.slice(mark.length);
  const whole = body === "" ? [] : (body.endsWith("\n") ? body : body + newline).split(/(?<=\n)/);
  const seek = seeker(process, whole);
  let [result, appended, copied, from] = [mark, "", 0, 0];
  for (const chunk of chunks) {
    for (const anchor of chunk.anchors) {
      from = (await seek([anchor], from, false)) + 1;
      if (from === 0) throw new Failure(`cannot find the line '${anchor}' in ${path}`);
    }
    if (chunk.lines.every(({ mark }) => mark === "+")) {
      for (const { text } of chunk.lines) appended += text + newline;
      continue;
    }
    let { lines } = chunk;
    let at = await seek(oldLines(lines), from, chunk.endsFile);
    // A blank last line may stand for the file's final newline, or only separate this chunk from the next.
    const blank = lines.findLastIndex(({ mark }) => mark !== "+");
    if (at < 0 && lines[blank].text === "") {
      lines = lines.toSpliced(blank, 1);
      at = await seek(oldLines(lines), from, chunk.endsFile);
    }
    if (at < 0) throw new Failure(`cannot find these lines in ${path}:\n${oldLines(chunk.lines).join("\n")}`);
    result += whole.slice(copied, at).join("");
    for (const { mark, text } of lines) {
      if (mark === "+") result += text + newline;
      else if (mark === " ") result += whole[at++];
      else at++;
    }
    copied = from = at;
  }
  return result + whole.slice(copied).join("") + appended;
}

function oldLines(lines: Chunk["lines"]): Bytes[] {
  return lines.filter(({ mark }) => mark !== "+").map(({ text }) => text);
}

/** Gives a search for the first place, at or after `from`, where `wanted` stands. It gives -1 if there is none. */
function seeker(process: Process, whole: readonly Bytes[]) {
  const forms: string[][] = [];
  return async (wanted: readonly Bytes[], from: number, endsFile: boolean): Promise<number> => {
    const last = whole.length - wanted.length;
    for (const [way, compared] of COMPARISONS.entries()) {
      forms[way] ??= whole.map((line) => compared(line.replace(/\r?\n$/, "")));
      const [lines, pattern] = [forms[way], wanted.map(compared)];
      for (let at = endsFile ? Math.max(from, last) : from; at <= last; at++) {
        const differs = pattern.findIndex((line, offset) => line !== lines[at + offset]);
        if (differs < 0) return at;
        const turn = process.tick(1 + (differs >> 4));
        if (turn) await turn;
      }
    }
    return -1;
  };
}
