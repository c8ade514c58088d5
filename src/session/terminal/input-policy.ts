import { toBytes } from "../../base/bytes.ts";
import { describeThrown } from "../../kernel/errno.ts";
import { CTRL_C, CTRL_D } from "../../kernel/terminal.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { Judgement, Remembered } from "../calls/approval.ts";
import type { CallOptions } from "../calls/call.ts";
import type { JobRecord } from "../calls/job.ts";
import { describeSubject, LEAVES_JAIL } from "../calls/questions.ts";
import type { ApprovalRequest, Approver } from "../options/options.ts";
import type { Session } from "../session.ts";
import { InputRefused } from "./input-refused.ts";
import { shellPart } from "./readers.ts";

/** Keys that can only stop a program or end its input. */
const HARMLESS = new RegExp(`^[${CTRL_C}${CTRL_D}]*$`);

export interface Input {
  readonly text: string;
  /** What has been sent since the last line ended. */
  readonly line: string;
  readonly cwd: string | undefined;
}

/** Judges the input for one job, and asks about it. */
export class InputPolicy {
  /** Present once the user has answered "always". */
  remembered: Remembered | undefined;
  readonly #session: Session;
  readonly #job: JobRecord;
  readonly #options: CallOptions;

  constructor(session: Session, job: JobRecord, options: CallOptions) {
    this.#session = session;
    this.#job = job;
    this.#options = options;
  }

  /** What the user would be asked, if anything. */
  async question(input: Input): Promise<ApprovalRequest | undefined> {
    const judgement = await this.#judge(input);
    return judgement?.verdict === "ask" ? this.#request(input, judgement) : undefined;
  }

  /** Rejects with `InputRefused`. */
  async admit(input: Input, approve: Approver | undefined, signal: AbortSignal | undefined): Promise<void> {
    const judgement = await this.#judge(input);
    if (!judgement || judgement.verdict === "allow") return;
    const refuse = (why: string): InputRefused => new InputRefused(`denied: ${judgement.reasons.join("; ")}.${why}`);
    if (judgement.verdict === "deny") throw refuse("");
    if (!approve) throw refuse(" That needs approval, and nobody is there to ask.");
    const request = this.#request(input, judgement);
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
  async #judge({ text, line, cwd }: Input): Promise<Judgement | undefined> {
    const { approvals, settings } = this.#session.parts;
    const { outside, tty } = this.#options;
    if ((!approvals && !outside) || (tty && HARMLESS.test(text)) || text === "") return undefined;
    const typed = (line + text).replaceAll("\r", "\n");
    const own = await this.#session.judge(this.#job.script, cwd);
    const script = shellPart(tty ? afterEditing(typed) : typed, own.commands);
    const judgement = await this.#session.judge(script, cwd);
    if (judgement.verdict === "deny") return judgement;
    if (this.remembered) return undefined;
    if (settings.auto && !outside) return judgement;
    // A script that needs no approval could as well have been given the same input in a here-document.
    if (!tty && !outside && own.verdict === "allow") return undefined;
    const reason = `it is input for job ${this.#job.id}, which may run it as code`;
    return { ...judgement, verdict: "ask", reasons: outside ? [reason, LEAVES_JAIL] : [reason] };
  }

  #request({ text, cwd }: Input, { commands, reasons }: Judgement): ApprovalRequest {
    const { secrets, settings } = this.#session.parts;
    const { id, script } = this.#job;
    const { outside } = this.#options;
    const description = `Input for job ${id}: ${script}`;
    const subject = { script: toBytes(text), description, cwd: toBytes(cwd ?? "") };
    return {
      kind: outside ? "outside" : "command",
      ...describeSubject(subject, secrets),
      commands,
      reasons,
      remembers: outside || settings.auto ? undefined : `Until job ${id} ends, allows any input to it.`,
    };
  }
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
