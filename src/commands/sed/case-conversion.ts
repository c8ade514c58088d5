// Replacements with \U, \L, \u, \l or \E.

import { type Bytes, charLength } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { toCase } from "../../pattern/letter-case.ts";
import type { Match } from "../../pattern/regex.ts";
import { convertInPieces } from "../shared/convert.ts";
import type { ReplacementPart } from "./script.ts";

export function expandWithCase(parts: readonly ReplacementPart[], match: Match): Bytes {
  let result = "";
  for (const [text, mode] of stretchesOf(parts, match)) result += convertCase(text, mode);
  return result;
}

/** The same for a match that may be huge. */
export async function expandInPieces(
  process: Process,
  parts: readonly ReplacementPart[],
  match: Match,
): Promise<Bytes> {
  let result = "";
  for (const [text, mode] of stretchesOf(parts, match)) {
    result += await convertInPieces(process, text, (piece) => convertCase(piece, mode));
    process.system.memory.requireValue(result.length);
  }
  return result;
}

/** The replacement's text, cut where its mode changes: U, L or E. */
function stretchesOf(parts: readonly ReplacementPart[], match: Match): [text: Bytes, mode: string][] {
  const stretches: [Bytes, string][] = [];
  let lasting = "E";
  let once: string | undefined;
  for (const part of parts) {
    if (typeof part === "object") {
      if (part.convert === "l" || part.convert === "u") once = part.convert.toUpperCase();
      else [lasting, once] = [part.convert, undefined];
      continue;
    }
    const text = typeof part === "number" ? (match.group(part) ?? "") : part;
    if (text === "") continue;
    const head = once ? charLength(text, 0) : 0;
    if (once) stretches.push([text.slice(0, head), once]);
    stretches.push([text.slice(head), lasting]);
    once = undefined;
  }
  return stretches;
}

function convertCase(text: Bytes, mode: string): Bytes {
  return mode === "E" ? text : toCase(text, mode === "U" ? "upper" : "lower");
}
