import { type Bytes, countOccurrences, decode, encode } from "../base/bytes.ts";
import type { Process } from "../kernel/process.ts";
import { StreamMask } from "../session/output/secrets.ts";
import type { Session } from "../session/session.ts";
import { summariseBinary } from "./binary.ts";
import { CONTROL, render } from "./terminal.ts";
import { MOST_SHOWN } from "./tool.ts";

const USUAL_ESCAPE_LENGTH = 32;
const BLOCK_LENGTH = 64 * 1024;
/** To clean more than this would make the answer late. */
const MOST_CLEANED = 2 * 2 ** 20;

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
  const note = await leaveOut(session, text, headEnd, tailStart, dropped);
  return text.slice(0, headEnd) + note + text.slice(tailStart);
}

/** Saves all of the text, and gives the note that stands for its middle. */
async function leaveOut(
  session: Session,
  text: string,
  from: number,
  to: number,
  dropped: Dropped | undefined,
): Promise<string> {
  let lines = dropped?.droppedLines ?? 0;
  let whole: Bytes = "";
  await session.perform(async (process) => {
    await eachBlock(process, text.slice(from, to), (block) => {
      lines += countOccurrences(block, "\n");
    });
    await eachBlock(process, text, (block) => {
      whole += encode(block);
    });
  });
  // ASCII is its own encoding, which spares joining the blocks.
  const isAllAscii = whole.length === text.length;
  const characters = to - from + (dropped?.droppedBytes ?? 0);
  const path = await session.parts.logs.save(isAllAscii ? text : whole);
  const extent = dropped?.droppedBytes ? "Log (its own middle dropped too)" : "Full log";
  const where = path === undefined ? "There was no room to save a full log" : `${extent}: ${decode(path)}`;
  return `\n\n[${lines} lines, ${characters} characters left out. ${where} ]\n\n`;
}

export async function present(session: Session, output: string, dropped?: Dropped): Promise<string> {
  // Escape codes may have split a secret, which only cleaning finds.
  const isFlood = output.length > MOST_CLEANED && (session.parts.secrets.isEmpty || !CONTROL.test(output));
  if (isFlood) return withoutFinalNewlines(await presentEnds(session, output, dropped));
  const text = await session.perform((process) => clean(session, process, output));
  return withoutFinalNewlines(await shorten(session, text, dropped));
}

/** Cleans only what is shown of a flood. Its log has the output as it was printed. */
async function presentEnds(session: Session, output: string, dropped: Dropped | undefined): Promise<string> {
  const headEnd = beforeEscape(output, boundaryNear(output, MOST_SHOWN / 2, -1));
  const tailStart = beforeEscape(output, boundaryNear(output, output.length - MOST_SHOWN / 2, 1));
  const [head, tail] = await session.perform(async (process) => [
    await clean(session, process, output.slice(0, headEnd)),
    await clean(session, process, output.slice(tailStart)),
  ]);
  // A jump of the cursor is shorter than the blanks that it leaves.
  const shownHead = head.slice(0, boundaryNear(head, MOST_SHOWN / 2, -1));
  const shownTail = tail.slice(boundaryNear(tail, Math.max(0, tail.length - MOST_SHOWN / 2), 1));
  return shownHead + (await leaveOut(session, output, headEnd, tailStart, dropped)) + shownTail;
}

/** Moves a cut back to the start of an escape code that it might split. */
function beforeEscape(text: string, cut: number): number {
  const from = cut - USUAL_ESCAPE_LENGTH;
  const found = text.slice(from, cut).lastIndexOf("\x1b");
  return found < 0 ? cut : from + found;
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
