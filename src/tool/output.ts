import { countOccurrences, decode, encode } from "../kernel/bytes.ts";
import type { Process } from "../kernel/process.ts";
import type { Session } from "../session/session.ts";
import { summariseBinary } from "./binary.ts";
import { render } from "./terminal.ts";

export const MOST_SHOWN = 30_000;

/** Output as a model should see it, still whole. */
export async function clean(session: Session, process: Process, output: string): Promise<string> {
  const text = (await render(process, await summariseBinary(process, output))).toWellFormed();
  // With its escape codes gone, a secret that they had split is whole again.
  return session.parts.secrets.maskText(text);
}

/** What the job's log had to drop before the text was made. */
export interface Dropped {
  readonly droppedBytes: number;
  readonly droppedLines: number;
}

/** Keeps the head and the tail of a long text, and saves all of it where a later command can search it. */
export async function shorten(session: Session, text: string, dropped?: Dropped): Promise<string> {
  if (text.length <= MOST_SHOWN) return text;
  const headEnd = boundaryNear(text, MOST_SHOWN / 2, -1);
  const tailStart = boundaryNear(text, text.length - MOST_SHOWN / 2, 1);
  const lines = countOccurrences(text.slice(headEnd, tailStart), "\n") + (dropped?.droppedLines ?? 0);
  const characters = tailStart - headEnd + (dropped?.droppedBytes ?? 0);
  const path = await session.parts.logs.save(encode(text));
  const extent = dropped?.droppedBytes ? "Log (its own middle dropped too)" : "Full log";
  const where = path === undefined ? "There was no room to save a full log" : `${extent}: ${decode(path)}`;
  return `${text.slice(0, headEnd)}\n\n[${lines} lines, ${characters} characters left out. ${where} ]\n\n${text.slice(tailStart)}`;
}

export async function present(session: Session, output: string, dropped?: Dropped): Promise<string> {
  const text = await session.perform((process) => clean(session, process, output));
  return withoutFinalNewlines(await shorten(session, text, dropped));
}

export function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return text.slice(0, end);
}

function boundaryNear(text: string, index: number, direction: 1 | -1): number {
  const splitsPair = (text.charCodeAt(index) & 0xfc00) === 0xdc00;
  return splitsPair ? index + direction : index;
}
