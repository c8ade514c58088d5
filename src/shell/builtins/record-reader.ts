import { type Bytes, incompleteTail } from "../../base/bytes.ts";
import { attempt, ensure, type Maybe } from "../../base/maybe.ts";
import type { Timer } from "../../base/timers.ts";
import { startTimer } from "../../base/timers.ts";
import type { OpenFile, Waiter } from "../../kernel/open-file.ts";
import { type Gatherer, LINE_READ_SIZE, readUntil } from "../../kernel/read-until.ts";
import type { Shell } from "../evaluation/shell.ts";

/** Marks the next byte as escaped. `read` drops the NULs of its input, so it is free for this. */
export const ESCAPE = "\0";

export interface RecordRequest {
  readonly delimiter: Bytes | undefined;
  /** Whether backslashes are ordinary. */
  readonly raw: boolean;
  /** In characters. */
  readonly limit: number | undefined;
  readonly timeoutMs: number | undefined;
}

export interface InputRecord {
  readonly text: Bytes;
  readonly ending: "complete" | "end of input" | "timeout";
}

class TimedOut {}

/** Reads what `read` takes, and leaves the rest in the file. */
export function readRecord(shell: Shell, file: OpenFile, request: RecordRequest): Maybe<InputRecord> {
  const record = new RecordReader(shell, file, request);
  if (request.limit === 0) return { text: "", ending: "complete" };
  if (request.timeoutMs === undefined) return record.fill(shell.process);
  return fillInTime(shell, record, request.timeoutMs);
}

function fillInTime(shell: Shell, record: RecordReader, timeoutMs: number): Maybe<InputRecord> {
  let timer: Timer | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = startTimer(timeoutMs, () => reject(new TimedOut()));
  });
  deadline.catch(() => undefined);
  const impatient: Waiter = { wait: (promise) => shell.process.wait(Promise.race([promise, deadline])) };
  const giveUp = (error: unknown): InputRecord => {
    if (!(error instanceof TimedOut)) throw error;
    record.ending = "timeout";
    return record;
  };
  return ensure(
    () => attempt(() => record.fill(impatient), giveUp),
    () => clearTimeout(timer),
  );
}

class RecordReader implements InputRecord, Gatherer {
  text: Bytes = "";
  ending: InputRecord["ending"] = "end of input";
  readonly #shell: Shell;
  readonly #file: OpenFile;
  readonly #request: RecordRequest;
  #characters = 0;
  #afterBackslash = false;
  /** The bytes so far of a character that is not complete. */
  #partial: Bytes = "";

  constructor(shell: Shell, file: OpenFile, request: RecordRequest) {
    this.#shell = shell;
    this.#file = file;
    this.#request = request;
  }

  fill(waiter: Waiter): Maybe<InputRecord> {
    const blocked = readUntil(this.#shell.process, this.#file, this, LINE_READ_SIZE, waiter);
    return blocked ? blocked.then(() => this) : this;
  }

  take(chunk: Bytes): number {
    const { delimiter, raw, limit } = this.#request;
    if (limit !== undefined || delimiter === undefined || this.#afterBackslash) return this.#takeBytes(chunk);
    const end = chunk.indexOf(delimiter);
    const text = end < 0 ? chunk : chunk.slice(0, end);
    if (text.includes("\0") || (!raw && (delimiter === "\\" || text.includes("\\")))) return this.#takeBytes(chunk);
    this.text += text;
    if (end >= 0) this.ending = "complete";
    return end + 1;
  }

  #takeBytes(chunk: Bytes): number {
    const { delimiter, raw, limit } = this.#request;
    // Joined once, since a string that grows by millions of single bytes is slow to collect.
    const taken: Bytes[] = [];
    let used = 0;
    for (let at = 0; at < chunk.length && used === 0; at++) {
      const byte = chunk[at];
      const isEscaped = this.#afterBackslash;
      this.#afterBackslash = !raw && !isEscaped && byte === "\\";
      if (this.#afterBackslash || (isEscaped && byte === "\n")) continue;
      if (byte !== delimiter || isEscaped) {
        if (byte === "\0") continue;
        taken.push(isEscaped ? ESCAPE + byte : byte);
        if (limit === undefined || !this.#endsCharacter(byte) || ++this.#characters < limit) continue;
      }
      this.ending = "complete";
      used = at + 1;
    }
    this.text += taken.join("");
    return used;
  }

  #endsCharacter(byte: Bytes): boolean {
    const bytes = this.#partial + byte;
    this.#partial = incompleteTail(bytes) > 0 && this.#shell.state.utf8 ? bytes : "";
    return this.#partial === "";
  }
}
