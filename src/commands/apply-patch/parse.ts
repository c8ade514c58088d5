import type { Bytes } from "../../base/bytes.ts";
import { type Header, readHeader, trimBlanks } from "../../base/codex-patch.ts";
import { Failure } from "../../kernel/unwind.ts";

/** One run of changed lines, with the lines around it. */
export interface Chunk {
  /** The texts after `@@`: lines that come before it, such as its class and its function. */
  readonly anchors: Bytes[];
  readonly lines: { readonly mark: " " | "-" | "+"; readonly text: Bytes }[];
  endsFile: boolean;
}

export type Change =
  | { readonly kind: "Add File"; readonly path: Bytes; readonly lines: Bytes[] }
  | { readonly kind: "Delete File"; readonly path: Bytes }
  | { readonly kind: "Update File"; readonly path: Bytes; moveTo?: Bytes; readonly chunks: Chunk[] };

/** Reads a patch in the format of OpenAI's Codex. */
export function parsePatch(patch: Bytes): Change[] {
  let lines = trimBlanks(patch).split(/\r?\n/);
  // Some models put the here-document's own markers in the argument.
  if (/^<<(['"]?)EOF\1$/.test(lines[0]) && lines.at(-1)?.endsWith("EOF")) lines = lines.slice(1, -1);
  if (trimBlanks(lines[0] ?? "") !== "*** Begin Patch") throw new Failure("the first line must be '*** Begin Patch'");
  if (trimBlanks(lines.at(-1) ?? "") !== "*** End Patch") throw new Failure("the last line must be '*** End Patch'");
  const changes: Change[] = [];
  for (const [index, line] of lines.slice(1, -1).entries()) {
    const current = changes.at(-1);
    // In an update, a line that starts with a space is context, even if it looks like a header.
    const isContext = current?.kind === "Update File" && line.startsWith(" ");
    const header = isContext ? undefined : readHeader(line);
    const problem = header ? addHeader(changes, header) : addLine(current, line);
    if (problem) throw new Failure(`line ${index + 2}: ${problem}`);
  }
  if (changes.length === 0) throw new Failure("the patch changes no file");
  for (const change of changes) {
    if (change.kind !== "Update File") continue;
    if (change.chunks.some(({ lines }) => lines.length === 0) || (change.chunks.length === 0 && !change.moveTo))
      throw new Failure(`an update of ${change.path} has no lines`);
  }
  return changes;
}

/** This and `addLine` give what is wrong, if anything. */
function addHeader(changes: Change[], { kind, path }: Header): string | undefined {
  const current = changes.at(-1);
  if (kind === "Add File") changes.push({ kind, path, lines: [] });
  else if (kind === "Delete File") changes.push({ kind, path });
  else if (kind === "Update File") changes.push({ kind, path, chunks: [] });
  else if (current?.kind === "Update File" && current.chunks.length === 0 && !current.moveTo) current.moveTo = path;
  else return "'*** Move to:' must directly follow '*** Update File:'";
}

function addLine(change: Change | undefined, line: Bytes): string | undefined {
  if (change?.kind === "Update File") return addToChunk(change.chunks, line);
  if (change?.kind === "Add File" && line.startsWith("+")) return void change.lines.push(line.slice(1));
  if (change?.kind === "Add File") return `each line of a new file must start with '+', and '${line}' does not`;
  return `expected '*** Add File: ', '*** Delete File: ' or '*** Update File: ', and found '${line}'`;
}

function addToChunk(chunks: Chunk[], line: Bytes): string | undefined {
  const last = chunks.at(-1);
  if (line === "@@" || line.startsWith("@@ ")) {
    if (!last || last.lines.length > 0) chunks.push({ anchors: [], lines: [], endsFile: false });
    if (trimBlanks(line) !== "@@") chunks.at(-1)?.anchors.push(line.slice("@@ ".length));
    return;
  }
  if (last && line.trimEnd() === "*** End of File") {
    last.endsFile = true;
    return;
  }
  if (trimBlanks(line) === "" && (!last || last.endsFile)) return;
  if (last?.endsFile) return `expected '@@' after '*** End of File', and found '${line}'`;
  const mark = line[0] ?? " ";
  if (mark !== " " && mark !== "-" && mark !== "+")
    return `each line of an update must start with ' ', '-', '+' or '@@', and '${line}' does not`;
  if (!last) chunks.push({ anchors: [], lines: [], endsFile: false });
  chunks.at(-1)?.lines.push({ mark, text: line.slice(1) });
}
