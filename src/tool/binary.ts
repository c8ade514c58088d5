import type { Process } from "../kernel/process.ts";

/** What text hardly ever holds. A lone NUL is not among them: `find -print0` is still worth reading. */
const ODD = /[\0-\x06\x0e-\x1a\x1c-\x1f\x7f\ufffd]/;
const BLOCK_LENGTH = 16 * 1024;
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
  for (let start = 0; start < text.length; start += BLOCK_LENGTH) {
    await process.tick(BLOCK_LENGTH >> 6);
    const block = text.slice(start, start + BLOCK_LENGTH);
    if (ODD.test(block)) addRuns(spans, block, start);
  }
  let summary = "";
  let from = 0;
  for (const { start, end } of joinIfMostlyBinary(spans.filter(isBinary))) {
    summary += `${text.slice(from, start)}[binary data, about ${end - start} bytes; look at it with xxd, strings or file]`;
    from = end;
  }
  return summary + text.slice(from);
}

function addRuns(spans: Span[], block: string, offset: number): void {
  for (let at = 0; at < block.length; at++) {
    const start = at;
    while (at < block.length && isOdd(block.charCodeAt(at))) at++;
    if (at > start && (at > start + 1 || block[start] !== "\0")) addRun(spans, offset + start, at - start);
  }
}

const ODD_ASCII = Array.from({ length: 0x80 }, (_, code) => ODD.test(String.fromCharCode(code)));

function isOdd(code: number): boolean {
  return code < 0x80 ? ODD_ASCII[code] : code === 0xfffd;
}

function addRun(spans: Span[], start: number, length: number): void {
  const last = spans.at(-1);
  if (last && start - last.end <= LONGEST_GAP) {
    last.end = start + length;
    last.odd += length;
  } else {
    if (last && !isBinary(last)) spans.pop();
    spans.push({ start, end: start + length, odd: length });
  }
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
