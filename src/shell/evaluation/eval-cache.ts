// A loop often gives `eval` the same short command again, and parsing takes ten times as long as running.

import { type Bytes, detach } from "../../base/bytes.ts";
import type { Options } from "../state/options.ts";
import type { Runner, Shell } from "./shell.ts";

const MOST_ENTRIES = 32;
const LONGEST_TEXT = 200;

export interface Evaluated {
  readonly line: number | undefined;
  readonly options: Options;
  readonly run: Runner;
}

export function recall({ state }: Shell, text: Bytes, line: number | undefined): Runner | undefined {
  const known = text.length <= LONGEST_TEXT ? state.evaluated?.get(text) : undefined;
  return known?.options === state.options && known.line === line ? known.run : undefined;
}

/** `text` is one complete command. It is not kept if reading it may print something, or depends on an alias. */
export function remember({ state }: Shell, text: Bytes, line: number | undefined, run: Runner): void {
  const { options } = state;
  if (text.length > LONGEST_TEXT || text.includes("<<") || options.verbose || options.expand_aliases) return;
  if (!state.evaluated || state.evaluated.size >= MOST_ENTRIES) state.evaluated = new Map();
  state.evaluated.set(detach(text), { line, options, run });
}
