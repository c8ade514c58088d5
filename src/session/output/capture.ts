import type { Bytes } from "../../base/bytes.ts";
import { attempt, type Maybe } from "../../base/maybe.ts";
import { systemError } from "../../kernel/errno.ts";
import { type OpenFile, Sink } from "../../kernel/open-file.ts";
import { type JobRecord, toChunk } from "../calls/job.ts";
import type { OutputChunk } from "../options/options.ts";
import type { Screen } from "../terminal/screen.ts";
import type { Stream } from "./output-block.ts";
import { type Secrets, StreamMask } from "./secrets.ts";

const TAIL_LENGTH = 2048;

export interface OutputListeners {
  readonly onOutput?: ((chunk: OutputChunk) => void) | undefined;
  /** For the command line, which passes bytes on undecoded. A promise makes the script wait. */
  readonly onBytes?: ((stream: Stream, data: Bytes) => Maybe<void>) | undefined;
}

/** What has been sent to listeners on another thread, and has not reached them yet. */
export interface Backlog {
  /** Gives a promise if there is so much that the sender should wait. */
  room(): Maybe<void>;
  /** Settles once they have been called with all that has been sent so far. */
  emptied(): Maybe<void>;
}

/** Carries a run's stdout and stderr, with secrets masked, to its job and to whoever listens. */
export class Capture {
  job: JobRecord;
  listeners: OutputListeners;
  /** The last bytes written to either stream. Set it to "" to start collecting them. */
  tail: Bytes | undefined;
  /** Present in a `tty` job, whose stderr holds only Nacre's own notices. */
  screen: Screen | undefined;
  backlog: Backlog | undefined;
  readonly #masks: Record<Stream, StreamMask>;
  readonly #secrets: Secrets;
  readonly #onListenerError: (error: unknown) => void;

  constructor(job: JobRecord, secrets: Secrets, listeners: OutputListeners, onListenerError: (error: unknown) => void) {
    this.job = job;
    this.listeners = listeners;
    this.#secrets = secrets;
    this.#masks = { stdout: new StreamMask(secrets), stderr: new StreamMask(secrets) };
    this.#onListenerError = onListenerError;
  }

  open(stream: Stream): OpenFile {
    return new Sink((data) => this.#deliver(stream, this.#masks[stream].push(data)));
  }

  /** Delivers the bytes that were held back as the possible start of a secret or a character. */
  flush(): void {
    this.#deliverLast("stdout", this.#masks.stdout.flush());
    this.#deliverLast("stderr", this.#masks.stderr.flush());
  }

  notice(message: string): void {
    this.#deliverLast("stderr", this.#secrets.mask(this.job.notice(message)));
  }

  /** The run has ended, so this neither waits for a slow listener nor reports a closed one. */
  #deliverLast(stream: Stream, data: Bytes): void {
    void attempt(
      () => this.#deliver(stream, data),
      (error) => void systemError(error),
    );
  }

  #deliver(stream: Stream, data: Bytes): Maybe<void> {
    if (data === "" || this.job.isClosed) return;
    const drawing = this.screen?.write(stream === "stderr" ? data.replaceAll("\n", "\r\n") : data);
    this.job.append(stream, data);
    if (this.tail !== undefined) this.tail = (data.length < TAIL_LENGTH ? this.tail + data : data).slice(-TAIL_LENGTH);
    const { onOutput, onBytes } = this.listeners;
    try {
      const outcome: unknown = onOutput?.(toChunk({ stream, data }));
      if (outcome instanceof Promise) outcome.catch((error: unknown) => this.#dismissListeners(error));
    } catch (error) {
      this.#dismissListeners(error);
    }
    return onBytes?.(stream, data) ?? drawing ?? (onOutput && this.backlog?.room());
  }

  #dismissListeners(error: unknown): void {
    this.listeners = {};
    this.#onListenerError(error);
  }
}
