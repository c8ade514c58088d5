import type { Process } from "../kernel/process.ts";

/** What text hardly ever holds. A lone NUL is not among them: `find -print0` is still worth reading. */
const ODD_RUN = /[\0-\x06\x0e-\x1a\x1c-\x1f\x7f\ufffd]{1,8192}/g;
const LONGEST_GAP = 64;
const FEWEST_ODD = 16;
const LEAST_DENSITY = 0.25;

interface Span {
  start: number;
  end: number;
  odd: number;
}

/** Puts a note in place of each stretch of binary data, and keeps the text around it. */
export async function summariseBinary(process: Process, text: string): Promise<string> {
  const spans: Span[] = [];
  for (const { index, 0: run } of text.matchAll(ODD_RUN)) {
    const turn = process.tick(1 + (run.length >> 8));
    if (turn) await turn;
    if (run === "\0") continue;
    const last = spans.at(-1);
    if (last && index - last.end <= LONGEST_GAP) {
      last.end = index + run.length;
      last.odd += run.length;
    } else {
      if (last && !isBinary(last)) spans.pop();
      spans.push({ start: index, end: index + run.length, odd: run.length });
    }
  }
  let summary = "";
  let from = 0;
  for (const { start, end } of joinIfMostlyBinary(spans.filter(isBinary))) {
    summary += `${text.slice(from, start)}[binary data, about ${end - start} bytes; look at it with xxd, strings or file]`;
    from = end;
  }
  return summary + text.slice(from);
}

function isBinary({ start, end, odd }: Span): boolean {
  return odd >= FEWEST_ODD && odd >= LEAST_DENSITY * (end - start);
}

/** An executable or an archive has strings between its binary parts, and is still one thing. */
function joinIfMostlyBinary(spans: Span[]): Span[] {
  if (spans.length < 3) return spans;
  const whole = {
    start: spans[0].start,
    end: spans[spans.length - 1].end,
    odd: spans.reduce((sum, { odd }) => sum + odd, 0),
  };
  return isBinary(whole) ? [whole] : spans;
}
