// A loop often gives `eval` the same short command again, and parsing takes ten times as long as running.

import { type Bytes, detach } from "../../base/bytes.ts";
import type { Options } from "../state/options.ts";
import type { Runner, Shell } from "./shell.ts";

const MOST_ENTRIES = 64;
const MOST_SEEN = 256;
const LONGEST_TEXT = 200;

/** Texts that have come once are only noted. Most never come again, and would push out those that do. */
export interface EvalCache {
  readonly seen: Set<Bytes>;
  readonly compiled: Map<Bytes, Evaluated>;
}

interface Evaluated {
  readonly line: number | undefined;
  readonly options: Options;
  readonly run: Runner;
}

export function recall({ state }: Shell, text: Bytes, line: number | undefined): Runner | undefined {
  const known = text.length <= LONGEST_TEXT ? state.evaluated?.compiled.get(text) : undefined;
  return known?.options === state.options && known.line === line ? known.run : undefined;
}

/** `text` is one complete command. It is not kept if reading it may print something, or depends on an alias. */
export function remember({ state }: Shell, text: Bytes, line: number | undefined, run: Runner): void {
  const { options } = state;
  if (text.length > LONGEST_TEXT || text.includes("<<") || options.verbose || options.expand_aliases) return;
  state.evaluated ??= { seen: new Set(), compiled: new Map() };
  const { seen, compiled } = state.evaluated;
  if (seen.size >= MOST_SEEN) seen.clear();
  if (!seen.has(text)) seen.add(detach(text));
  else {
    if (compiled.size >= MOST_ENTRIES) compiled.clear();
    compiled.set(detach(text), { line, options, run });
  }
}
