import type { JobRecord } from "../session/calls/job.ts";
import type { Session } from "../session/session.ts";
import type { Screen } from "../session/terminal/screen.ts";
import type { Sight } from "../session/terminal/sight.ts";

// What `wait_for` searches.

const LONGEST_UNFINISHED_LINE = 5000;

/** Where `wait_for` starts to look on a terminal, and the lines whose echo it passes over. */
export interface Typing {
  readonly before: Sight;
  readonly typed: readonly string[];
}

/** Each call gives what has been written since the last, from the start of its line. */
export function logNews(job: JobRecord, from: number): () => Promise<string> {
  let cursor = from;
  let unfinishedLine = "";
  return async () => {
    const fresh = await job.readInTurns(cursor);
    const text = unfinishedLine + fresh.output;
    cursor = fresh.cursor;
    unfinishedLine = text.slice(text.lastIndexOf("\n") + 1).slice(-LONGEST_UNFINISHED_LINE);
    return text;
  };
}

/** The same for a terminal. The prompt that was answered, and the echo of the answer, are not news. */
export function screenNews(session: Session, screen: Screen, { before, typed }: Typing): () => Promise<string> {
  const echoes = typed.map((line) => line.trim()).filter((line) => /^\P{Cc}+$/u.test(line));
  let seen = before;
  return async () => {
    await screen.drawn();
    const { text, added, sight } = screen.since(seen);
    const lines = session.parts.secrets.maskAcrossLines(seen === before ? added : text).split("\n");
    // Until a line has scrolled away the whole screen is looked at again, so that a half-drawn echo is known later.
    const awaited = sight.scrolled === seen.scrolled ? [...echoes] : echoes;
    if (awaited === echoes) seen = sight;
    const isEcho = (line: string, at: number): boolean => {
      const [echo] = awaited;
      if (echo === undefined) return false;
      if (line.trimEnd().endsWith(echo)) return awaited.shift() !== undefined;
      return at === lines.length - 1 && echo.startsWith(line.trim());
    };
    return lines.filter((line, at) => !isEcho(line, at)).join("\n");
  };
}
