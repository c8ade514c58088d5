import { type Bytes, incompleteTail } from "../../base/bytes.ts";
import { andThen, attempt, ensure, type Maybe, repeat } from "../../base/maybe.ts";
import type { Timer } from "../../base/timers.ts";
import { startTimer } from "../../base/timers.ts";
import { CHUNK_SIZE, type OpenFile, type Waiter } from "../../kernel/open-file.ts";
import type { Shell } from "../evaluation/shell.ts";

/** Marks the next byte as escaped. `read` drops the NULs of its input, so it is free for this. */
export const ESCAPE = "\0";

const FIRST_READ_SIZE = 1024;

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

class RecordReader implements InputRecord {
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

  /** Most records end in the first chunk, which is there at once. */
  fill(waiter: Waiter): Maybe<InputRecord> {
    const first = this.#file.front.read(FIRST_READ_SIZE, waiter);
    if (typeof first !== "string") return this.#fillOn(waiter, first.then(this.#wantsMoreAfter.bind(this)));
    return this.#wantsMoreAfter(first) ? this.#fillOn(waiter, true) : this;
  }

  #fillOn(waiter: Waiter, wantsMore: Maybe<boolean>): Maybe<InputRecord> {
    const { process } = this.#shell;
    const readMore = (): Maybe<boolean> => {
      process.system.memory.require(this.text.length);
      // Reads grow with the record, so that little has to be handed back.
      const size = Math.min(Math.max(FIRST_READ_SIZE, this.text.length * 2), CHUNK_SIZE);
      const chunk = andThen(process.tick(size >> 6), () => this.#file.front.read(size, waiter));
      return andThen(chunk, (data) => this.#wantsMoreAfter(data));
    };
    return andThen(wantsMore, (more) => (more ? andThen(repeat(readMore), () => this) : this));
  }

  #wantsMoreAfter(chunk: Bytes): boolean {
    const used = this.#take(chunk);
    if (used < chunk.length) this.#file.front.unread(chunk.slice(used));
    return chunk !== "" && this.ending !== "complete";
  }

  /** Gives how much of the chunk it used. */
  #take(chunk: Bytes): number {
    const { delimiter, raw, limit } = this.#request;
    if (limit !== undefined || delimiter === undefined || this.#afterBackslash) return this.#takeBytes(chunk);
    const end = chunk.indexOf(delimiter);
    const text = end < 0 ? chunk : chunk.slice(0, end);
    if (text.includes("\0") || (!raw && (delimiter === "\\" || text.includes("\\")))) return this.#takeBytes(chunk);
    this.text += text;
    if (end >= 0) this.ending = "complete";
    return end < 0 ? chunk.length : end + 1;
  }

  #takeBytes(chunk: Bytes): number {
    const { delimiter, raw, limit } = this.#request;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      const isEscaped = this.#afterBackslash;
      this.#afterBackslash = !raw && !isEscaped && byte === "\\";
      if (this.#afterBackslash || (isEscaped && byte === "\n")) continue;
      if (byte !== delimiter || isEscaped) {
        if (byte === "\0") continue;
        this.text += isEscaped ? ESCAPE + byte : byte;
        if (limit === undefined || !this.#endsCharacter(byte) || ++this.#characters < limit) continue;
      }
      this.ending = "complete";
      return at + 1;
    }
    return chunk.length;
  }

  #endsCharacter(byte: Bytes): boolean {
    const bytes = this.#partial + byte;
    this.#partial = incompleteTail(bytes) > 0 && this.#shell.state.utf8 ? bytes : "";
    return this.#partial === "";
  }
}
