import { type Bytes, toBytes } from "../../base/bytes.ts";
import { Condition, lazy } from "../../base/maybe.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { Pacer } from "../../kernel/pacer.ts";
import { createPipe } from "../../kernel/pipe.ts";
import type { Process } from "../../kernel/process.ts";
import { CTRL_C, CTRL_D, type Terminal } from "../../kernel/terminal.ts";
import type { Remembered } from "../calls/approval.ts";
import type { CallOptions } from "../calls/call.ts";
import type { JobRecord } from "../calls/job.ts";
import type { ApprovalRequest, Approver } from "../options/options.ts";
import type { Capture } from "../output/capture.ts";
import type { Session } from "../session.ts";
import type { InputPolicy } from "./input-policy.ts";
import { InputRefused } from "./input-refused.ts";
import type { Screen } from "./screen.ts";

/** How much of a line that was typed in pieces is judged again with the next piece. */
const LONGEST_LINE = 4096;
const TYPED_AT_ONCE = 4096;

const inputPolicy = lazy(() => import("./input-policy.ts"));

export interface Sender {
  readonly approve?: Approver | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The way into a job that has a terminal or an open stdin. Input passes the policy, and arrives in the order sent. */
export class JobInput {
  /** Present once a job with a terminal has started. */
  screen: Screen | undefined;
  readonly #session: Session;
  readonly #job: JobRecord;
  readonly #options: CallOptions;
  readonly #opened = new Condition();
  #policy: InputPolicy | undefined;
  #cwd: string | undefined;
  #terminal: Terminal | undefined;
  #pipe: OpenFile | undefined;
  #sending: Promise<unknown>;
  /** What has been sent since the last line ended. */
  #line = "";
  #isEnded = false;

  constructor(session: Session, job: JobRecord, options: CallOptions) {
    this.#session = session;
    this.#job = job;
    this.#options = options;
    this.#sending = Promise.race([this.#opened.next(), job.done]);
  }

  /** Gives the job's first process its terminal or its pipe. */
  async open(root: Process, capture: Capture, cwd: string): Promise<void> {
    this.#cwd = cwd;
    if (this.#options.tty) await this.#openTerminal(root, capture);
    else {
      const { reader, writer } = createPipe();
      root.fds.set(0, reader);
      this.#pipe = writer;
    }
    this.#opened.notify();
  }

  /** Settles once all that the job wrote has been delivered. */
  async close(): Promise<void> {
    this.#closePipe();
    await this.#terminal?.close();
    this.#terminal = undefined;
  }

  /** Rejects with `InputRefused`. */
  write(data: string | Uint8Array, { approve, signal }: Sender = { approve: this.#options.approve }): Promise<void> {
    const bytes = toBytes(data);
    const text = typeof data === "string" ? data : new TextDecoder().decode(data);
    return this.#inTurn(async () => {
      this.#requireOpen();
      const policy = await this.#loadPolicy();
      const approver = approve ?? this.#session.parts.settings.options.approve;
      await policy
        .admit({ text, line: this.#line, cwd: this.#cwd }, approver, signal)
        .finally(() => this.#requireOpen());
      this.#line = lastLine(this.#line + text);
      await this.#deliver(bytes);
    });
  }

  /** On a terminal this is Ctrl-D, twice if the first only ends a line. */
  end(): Promise<void> {
    return this.#inTurn(async () => {
      this.#terminal?.type(CTRL_D.repeat(this.#line === "" ? 1 : 2));
      this.#line = "";
      this.#closePipe();
    });
  }

  /** What the user would be asked before `text` is sent, if anything. */
  async question(text: string): Promise<ApprovalRequest | undefined> {
    return (await this.#loadPolicy()).question({ text, line: this.#line, cwd: this.#cwd });
  }

  /** Present once the user has answered "always" about its input. */
  get remembered(): Remembered | undefined {
    return this.#policy?.remembered;
  }

  async #loadPolicy(): Promise<InputPolicy> {
    const { InputPolicy } = await inputPolicy();
    this.#policy ??= new InputPolicy(this.#session, this.#job, this.#options);
    return this.#policy;
  }

  async #openTerminal(root: Process, capture: Capture): Promise<void> {
    const { host, settings } = this.#session.parts;
    const { Screen } = await import("./screen.ts");
    const { VirtualTerminal } = await import("./virtual-terminal.ts");
    const output = capture.open("stdout");
    const display = (data: Bytes) => output.write(data, { wait: (promise) => promise });
    this.screen = new Screen(settings.limits.maxOutputSize, (keys) => this.#terminal?.type(keys));
    capture.screen = this.screen;
    this.#terminal = host
      ? await host.openTerminal(root, display, this.#options.outside ?? false)
      : new VirtualTerminal(root.run, display);
    root.run.terminal = this.#terminal;
    root.run.stderr = this.#terminal.file;
    root.run.mergedOutput = undefined;
    for (const fd of [0, 1, 2]) root.fds.set(fd, this.#terminal.file.retain());
  }

  #inTurn(send: () => Promise<void>): Promise<void> {
    const sent = this.#sending.then(send);
    this.#sending = sent.catch(() => undefined);
    return sent;
  }

  #requireOpen(): void {
    if (this.#job.isClosed) throw new InputRefused(`Job ${this.#job.id} has ended, so it takes no input.`);
    if (this.#isEnded) throw new InputRefused(`The input of job ${this.#job.id} has been closed.`);
  }

  #closePipe(): void {
    this.#isEnded ||= this.#pipe !== undefined;
    this.#pipe?.release();
    this.#pipe = undefined;
  }

  async #deliver(data: Bytes): Promise<void> {
    const [keys, pacer] = [this.screen?.translate(data) ?? "", new Pacer()];
    for (let at = 0; at < keys.length; at += TYPED_AT_ONCE) {
      this.#terminal?.type(keys.slice(at, at + TYPED_AT_ONCE));
      await pacer.tick(TYPED_AT_ONCE);
    }
    try {
      await this.#pipe?.write(data, { wait: (promise) => promise });
    } catch {
      throw new InputRefused(`Job ${this.#job.id} no longer reads its input.`);
    }
  }
}

function lastLine(text: string): string {
  return text.slice(Math.max(...["\n", "\r", CTRL_C].map((end) => text.lastIndexOf(end))) + 1).slice(-LONGEST_LINE);
}
