import { type Bytes, toBytes } from "../../base/bytes.ts";
import { Condition } from "../../base/maybe.ts";
import { describeThrown } from "../../kernel/errno.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { Pacer } from "../../kernel/pacer.ts";
import { createPipe } from "../../kernel/pipe.ts";
import type { Process } from "../../kernel/process.ts";
import { CTRL_C, CTRL_D, type Terminal } from "../../kernel/terminal.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { Judgement, Remembered } from "../calls/approval.ts";
import type { CallOptions } from "../calls/call.ts";
import type { JobRecord } from "../calls/job.ts";
import { describeSubject, LEAVES_JAIL } from "../calls/questions.ts";
import type { ApprovalRequest, Approver } from "../options/options.ts";
import type { Capture } from "../output/capture.ts";
import type { Session } from "../session.ts";
import { shellPart } from "./readers.ts";
import type { Screen } from "./screen.ts";

/** Keys that can only stop a program or end its input. */
const HARMLESS = new RegExp(`^[${CTRL_C}${CTRL_D}]*$`);
/** How much of a line that was typed in pieces is judged again with the next piece. */
const LONGEST_LINE = 4096;
const TYPED_AT_ONCE = 4096;

/** Why a job did not take some input. */
export class InputRefused extends Error {}

export interface Sender {
  readonly approve?: Approver | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The way into a job that has a terminal or an open stdin. Input passes the policy, and arrives in the order sent. */
export class JobInput {
  /** Present once a job with a terminal has started. */
  screen: Screen | undefined;
  /** Present once the user has answered "always" about its input. */
  remembered: Remembered | undefined;
  readonly #session: Session;
  readonly #job: JobRecord;
  readonly #options: CallOptions;
  readonly #opened = new Condition();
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
      await this.#admit(text, approve ?? this.#session.parts.settings.options.approve, signal);
      this.#requireOpen();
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
    const judgement = await this.#judge(text);
    return judgement?.verdict === "ask" ? this.#request(text, judgement) : undefined;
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

  async #admit(text: string, approve: Approver | undefined, signal: AbortSignal | undefined): Promise<void> {
    const judgement = await this.#judge(text);
    if (!judgement || judgement.verdict === "allow") return;
    const refuse = (why: string): InputRefused => new InputRefused(`denied: ${judgement.reasons.join("; ")}.${why}`);
    if (judgement.verdict === "deny") throw refuse("");
    if (!approve) throw refuse(" That needs approval, and nobody is there to ask.");
    const request = this.#request(text, judgement);
    const over = new AbortController();
    const withdraw = (): void => over.abort(new Halt("interrupted", "interrupted"));
    const withdrawn = new Promise<undefined>((resolve) =>
      over.signal.addEventListener("abort", () => resolve(undefined)),
    );
    void this.#job.done.then(withdraw);
    signal?.addEventListener("abort", withdraw);
    if (signal?.aborted) withdraw();
    const answer = await Promise.race([withdrawn, (async () => approve(request, { signal: over.signal }))()])
      .catch((error: unknown) => {
        throw refuse(` That needs approval, and asking for it failed: ${describeThrown(error)}.`);
      })
      .finally(() => signal?.removeEventListener("abort", withdraw));
    this.#requireOpen();
    if (answer !== "once" && answer !== "always")
      throw refuse(" The user did not approve it. Do not retry it in another form: ask the user how to go on.");
    const forget = (): void => {
      this.remembered = undefined;
    };
    if (answer === "always" && request.remembers) this.remembered = { allows: request.remembers, forget };
  }

  /**
   * Input that a shell may read is judged as a script. But text that is harmless to a shell may be code to a debugger
   * or an editor, so where no jail bounds the job, it is asked about whatever it says.
   */
  async #judge(text: string): Promise<Judgement | undefined> {
    const { approvals, settings } = this.#session.parts;
    const { outside, tty } = this.#options;
    if ((!approvals && !outside) || (tty && HARMLESS.test(text)) || text === "") return undefined;
    const typed = (this.#line + text).replaceAll("\r", "\n");
    const own = await this.#session.judge(this.#job.script, this.#cwd);
    const script = shellPart(tty ? afterEditing(typed) : typed, own.commands);
    const judgement = await this.#session.judge(script, this.#cwd);
    if (judgement.verdict === "deny") return judgement;
    if (this.remembered) return undefined;
    if (settings.auto && !outside) return judgement;
    // A script that needs no approval could as well have been given the same input in a here-document.
    if (!tty && !outside && own.verdict === "allow") return undefined;
    const reason = `it is input for job ${this.#job.id}, which may run it as code`;
    return { ...judgement, verdict: "ask", reasons: outside ? [reason, LEAVES_JAIL] : [reason] };
  }

  #request(text: string, { commands, reasons }: Judgement): ApprovalRequest {
    const { secrets, settings } = this.#session.parts;
    const { id, script } = this.#job;
    const { outside } = this.#options;
    const description = `Input for job ${id}: ${script}`;
    const subject = { script: toBytes(text), description, cwd: toBytes(this.#cwd ?? "") };
    return {
      kind: outside ? "outside" : "command",
      ...describeSubject(subject, secrets),
      commands,
      reasons,
      remembers: outside || settings.auto ? undefined : `Until job ${id} ends, allows any input to it.`,
    };
  }
}

function lastLine(text: string): string {
  return text.slice(Math.max(...["\n", "\r", CTRL_C].map((end) => text.lastIndexOf(end))) + 1).slice(-LONGEST_LINE);
}

/** The text that a terminal makes of keys: Backspace and Ctrl-U are applied, and other control keys dropped. */
function afterEditing(keys: string): string {
  const kept: string[] = [];
  for (const key of keys.replace(/\x1b[[O][\d;]*[A-Z~]/g, "")) {
    const erases = (): boolean => kept.length > 0 && kept.at(-1) !== "\n";
    if (key === "\x7f" || key === "\b") {
      if (erases()) kept.pop();
    } else if (key === "\x15" || key === CTRL_C) {
      while (erases()) kept.pop();
    } else if (key >= " " || key === "\n" || key === "\t") kept.push(key);
  }
  return kept.join("");
}
