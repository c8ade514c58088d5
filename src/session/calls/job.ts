import { type Bytes, decode, encode } from "../../base/bytes.ts";
import { andThen, Condition, each, type Maybe } from "../../base/maybe.ts";
import { Pacer } from "../../kernel/pacer.ts";
import type { Halt } from "../../kernel/unwind.ts";
import type { OutputChunk, Result } from "../options/options.ts";
import type { OutputBlock, Piece, Stream } from "../output/output-block.ts";
import { OutputLog } from "../output/output-log.ts";
import type { JobInput } from "../terminal/job-input.ts";

const READ_AT_ONCE = 64 * 1024;

/** A script that runs while its caller goes on. Iterating gives its output from the start, then live until it ends. */
export interface Job extends AsyncIterable<OutputChunk> {
  readonly id: string;
  readonly script: string;
  readonly description: string | undefined;
  readonly status: "running" | Result["status"];
  /** Settles, and never rejects, once nothing that the script started is left. */
  readonly done: Promise<Result>;
  /** The output from `cursor` on; all of it by default. */
  read(cursor?: number): JobOutput;
  /** For a job with `tty` or `stdin: "open"`. The policy judges the input. It rejects if that refuses, or the job has ended. */
  write(data: string | Uint8Array): Promise<void>;
  /** Closes stdin after what has been written. On a terminal it types Ctrl-D. */
  endInput(): Promise<void>;
  /** Sends TERM to every process of the job, and KILL after 2 seconds. Settles once they are gone. */
  kill(): Promise<Result>;
}

export interface JobOutput {
  stdout: string;
  stderr: string;
  output: string;
  /** Where the next read should start. */
  cursor: number;
}

export interface JobIdentity {
  readonly id: string;
  readonly script: string;
  readonly description: string | undefined;
}

/** How far the model has got with one job. */
export interface Reading {
  /** The output before this has been shown, or is in `hidden`. */
  cursor: number;
  /** Where `wait_for` starts to look. It lags behind `cursor` for what came with the job's id. */
  watchFrom: number;
  /** The lines that a filter kept back. The next read offers them again. */
  hidden: string;
  endKnown: boolean;
}

/** The record of one run: its output, and how it ended. Every run has one; only some are listed as jobs. */
export class JobRecord implements Job {
  readonly id: string;
  readonly script: string;
  readonly description: string | undefined;
  readonly done: Promise<Result>;
  readonly log: OutputLog;
  /** Notified when there is more output, and at the end. */
  readonly changed = new Condition();
  /** When the script began, past its turn and its approval. */
  runningSince: number | undefined;
  /** Whether the output is complete, which it is a moment before there is a result. */
  isClosed = false;
  result: Result | undefined;
  /** The id of the checkpoint from before it, once it has ended, if one was taken. */
  checkpoint: string | undefined;
  /** Why it was stopped, if it was. */
  halt: Halt | undefined;
  reading: Reading | undefined;
  /** Present if it takes input. */
  input: JobInput | undefined;
  /** Whether it only shows a job that ran before a restore, or that runs in another process. */
  isCopy = false;
  #terminate: (() => void) | undefined;
  #settle: (result: Result) => void = () => {};
  #stderrEndsLine = true;
  #outputEndsLine = true;

  constructor({ id, script, description }: JobIdentity, capacity: number, terminate: () => void) {
    this.id = id;
    this.script = script;
    this.description = description;
    this.log = new OutputLog(capacity);
    this.#terminate = terminate;
    this.done = new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  get status(): Job["status"] {
    return this.result?.status ?? "running";
  }

  get elapsedMs(): number {
    return this.result?.durationMs ?? (this.runningSince === undefined ? 0 : performance.now() - this.runningSince);
  }

  read(cursor = 0): JobOutput {
    const texts = { stdout: "", stderr: "", output: "", cursor: this.log.end };
    for (const block of this.log.since(Math.max(0, cursor))) addTexts(texts, block);
    return texts;
  }

  /** The same, with turns for the event loop if there is much to decode. */
  readInTurns(cursor = 0): Maybe<JobOutput> {
    if (this.log.end - cursor < READ_AT_ONCE) return this.read(cursor);
    const texts = { stdout: "", stderr: "", output: "", cursor: this.log.end };
    const pacer = new Pacer();
    const reading = each(this.log.since(cursor), (block) => {
      addTexts(texts, block);
      return pacer.tick(1 + (block.data.length >> 8));
    });
    return andThen(reading, () => texts);
  }

  write(data: string | Uint8Array): Promise<void> {
    if (typeof data !== "string" && !(data instanceof Uint8Array))
      throw new TypeError(`the input must be a string or a Uint8Array, not ${typeof data}`);
    return this.#requireInput().write(data);
  }

  endInput(): Promise<void> {
    return this.#requireInput().end();
  }

  #requireInput(): JobInput {
    if (this.input) return this.input;
    throw new Error(`job ${this.id} takes no input: start it with tty: true or stdin: "open"`);
  }

  kill(): Promise<Result> {
    this.#terminate?.();
    return this.done;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<OutputChunk> {
    for (let cursor = 0; cursor < this.log.end || !this.result; ) {
      const blocks = this.log.since(cursor);
      cursor = this.log.end;
      if (blocks.length === 0) await this.changed.next();
      for (const block of blocks) for (const piece of block.pieces()) yield toChunk(piece);
    }
  }

  append(stream: Stream, data: Bytes): void {
    this.log.append(stream, data);
    this.#outputEndsLine = data.endsWith("\n");
    if (stream === "stderr") this.#stderrEndsLine = this.#outputEndsLine;
    this.changed.notify();
  }

  /** A message of Nacre's own for stderr, which starts on a line of its own. */
  notice(message: string): Bytes {
    return `${this.#stderrEndsLine && this.#outputEndsLine ? "" : "\n"}nacre: ${encode(message)}\n`;
  }

  finish(exitCode: number, halt: Halt | undefined, cwd: Bytes, changes?: Maybe<Result["changes"]>): Maybe<void> {
    this.isClosed = true;
    return andThen(changes, (changed) =>
      andThen(this.readInTurns(), (texts) => this.#conclude(texts, exitCode, halt, cwd, changed)),
    );
  }

  #conclude(
    { stdout, stderr, output }: JobOutput,
    exitCode: number,
    halt: Halt | undefined,
    cwd: Bytes,
    changes: Result["changes"],
  ): void {
    this.halt = halt;
    this.settle({
      stdout,
      stderr,
      output,
      exitCode: halt?.exitCode ?? exitCode,
      status: halt?.status ?? "exited",
      cwd: decode(cwd),
      durationMs: this.elapsedMs,
      droppedBytes: this.log.droppedBytes,
      ...(changes && { changes }),
    });
  }

  settle(result: Result): void {
    this.result = result;
    this.#terminate = undefined;
    this.#settle(result);
    this.changed.notify();
  }
}

export function toChunk({ stream, data }: Piece): OutputChunk {
  return { stream, text: decode(data) };
}

function addTexts(texts: JobOutput, block: OutputBlock): void {
  const { stdout, stderr, output } = block.texts();
  texts.stdout += stdout;
  texts.stderr += stderr;
  texts.output += output;
}
