import type { Bytes } from "../../../base/bytes.ts";
import { failure, unsupported } from "../errors.ts";
import { unquotePath } from "../text.ts";

export interface Hunk {
  /** The first line of the old side and of the new, counted from 1. */
  readonly starts: number[];
  /** Each starts with a space, `-` or `+`. */
  readonly lines: Bytes[];
  /** Its text in the patch. */
  source?: Bytes;
}

/** Each pair is of the old side and the new. A file that is created or deleted lacks one path. */
export interface FilePatch {
  readonly paths: (Bytes | undefined)[];
  readonly modes: (number | undefined)[];
  readonly hunks: Hunk[];
  /** The old blob's name, or the start of it. */
  base?: string;
  similarity?: number;
  isCopy?: boolean;
}

/** Reads git's patches and plain unified ones. `strip` is `-p`. */
export function parsePatch(lines: readonly Bytes[], strip: number): FilePatch[] {
  const patches: FilePatch[] = [];
  const pathOf = (text: Bytes): Bytes | undefined => {
    const parts = unquotePath(text.replace(/(\t.*)?\r?$/, "")).split("/");
    return parts.join("/") === "/dev/null" ? undefined : parts.slice(Math.min(strip, parts.length - 1)).join("/");
  };
  let patch: FilePatch | undefined;
  let inGitHeader = false;
  const begin = (paths: (Bytes | undefined)[]): FilePatch => patches[patches.push({ paths, modes: [], hunks: [] }) - 1];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at].replace(/\n$/, "");
    const header =
      /^(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) (?:from|to)|similarity index|index) (.*)/.exec(
        line,
      );
    const range = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (line.startsWith("diff --git ")) {
      const path = pathOf(line.slice(11 + Math.ceil((line.length - 11) / 2)));
      [patch, inGitHeader] = [begin([path, path]), true];
    } else if (line.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ")) {
      const paths = [pathOf(line.slice(4)), pathOf(lines[++at].slice(4, -1))];
      if (patch && inGitHeader) patch.paths.splice(0, 2, ...paths);
      else patch = begin(paths.every(Boolean) ? [paths[1], paths[1]] : paths);
      inGitHeader = false;
    } else if (patch && inGitHeader && header) {
      const [, name, value] = header;
      const side = /^new|to$/.test(name) ? 1 : 0;
      if (name.endsWith("mode")) patch.modes[side] = Number.parseInt(value, 8);
      else if (name === "index") patch.base = value.split(".")[0];
      else if (name === "similarity index") patch.similarity = Number.parseInt(value, 10);
      else [patch.paths[side], patch.isCopy] = [unquotePath(value), name.startsWith("copy")];
      if (name.includes(" file ")) patch.paths[1 - side] = undefined;
    } else if (inGitHeader && /^(Binary files |GIT binary patch)/.test(line))
      throw unsupported("applying a binary patch");
    else if (range) {
      if (!patch) throw failure(`patch fragment without header at line ${at + 1}: ${line}`, 128);
      const first = at;
      const hunk: Hunk = { starts: [Number(range[1]), Number(range[3])], lines: [] };
      for (let [old, next] = [Number(range[2] ?? 1), Number(range[4] ?? 1)]; old > 0 || next > 0; ) {
        const text = lines[++at] === "\n" ? " \n" : (lines[at] ?? "");
        if (text[0] !== "+") old--;
        if (text[0] !== "-") next--;
        if (!/^[-+ ]/.test(text) || !text.endsWith("\n") || old < 0 || next < 0)
          throw failure(`corrupt patch at line ${at + 1}`, 128);
        const lacksNewline = lines[at + 1]?.startsWith("\\ ");
        hunk.lines.push(lacksNewline ? text.slice(0, -1) : text);
        if (lacksNewline) at++;
      }
      patch.hunks.push({ ...hunk, source: lines.slice(first, at + 1).join("") });
    }
  }
  return patches;
}
