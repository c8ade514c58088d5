import { type Bytes, countOccurrences, decode, encode } from "../base/bytes.ts";
import type { Process } from "../kernel/process.ts";
import { StreamMask } from "../session/output/secrets.ts";
import type { Session } from "../session/session.ts";
import { summariseBinary } from "./binary.ts";
import { render } from "./terminal.ts";
import { MOST_SHOWN } from "./tool.ts";

const BLOCK_LENGTH = 64 * 1024;

/** Output as a model should see it, still whole. */
export async function clean(session: Session, process: Process, output: string): Promise<string> {
  const rendered = await render(process, await summariseBinary(process, output));
  // With its escape codes gone, a secret that they had split is whole again.
  const { secrets } = session.parts;
  const mask = new StreamMask(secrets);
  let text = "";
  await eachBlock(process, rendered, (block) => {
    text += secrets.isEmpty ? block.toWellFormed() : decode(mask.push(encode(block)));
  });
  return text + decode(mask.flush());
}

/** Ten megabytes are too many to scan or recode in one go. No character is split. */
async function eachBlock(process: Process, text: string, visit: (block: string) => void): Promise<void> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = boundaryNear(text, start + BLOCK_LENGTH, 1);
    const block = text.slice(start, end);
    visit(block);
    await process.tick(block.length >> 8);
  }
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
  let lines = dropped?.droppedLines ?? 0;
  let whole: Bytes = "";
  await session.perform(async (process) => {
    await eachBlock(process, text.slice(headEnd, tailStart), (block) => {
      lines += countOccurrences(block, "\n");
    });
    await eachBlock(process, text, (block) => {
      whole += encode(block);
    });
  });
  const characters = tailStart - headEnd + (dropped?.droppedBytes ?? 0);
  const path = await session.parts.logs.save(whole);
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
