import { Condition } from "../base/maybe.ts";
import { startTimer } from "../base/timers.ts";
import type { Approval, ApprovalRequest, Approver } from "../session/options/options.ts";
import type { ToolResult } from "../tool/tool.ts";

/** A client that has not come back by then has dropped the question. */
const PATIENCE_MS = 10 * 60_000;

interface Question {
  readonly request: ApprovalRequest;
  answer(approval: Approval): void;
}

/**
 * A tool call that can stop for a question while it runs, as it does for a host. MCP ends the request to ask, so the
 * call must outlive it, and be found again when the client sends the same input with the answer.
 */
export class PausableCall {
  readonly #stop = new AbortController();
  readonly #questions: Question[] = [];
  readonly #asked = new Condition();
  readonly #result: Promise<ToolResult>;
  #isOver = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(start: (signal: AbortSignal, ask: Approver) => Promise<ToolResult>) {
    this.#result = start(this.#stop.signal, (request) => {
      if (this.#isOver) throw new Error("a job cannot ask. Run the command in the foreground once");
      return new Promise((answer) => {
        this.#questions.push({ request, answer });
        this.#asked.notify();
      });
    });
  }

  /** Answers the open question, if there is one, and waits for the next or for the result. */
  async resume(
    answer: Approval | undefined,
    signal: AbortSignal,
    onDropped: () => void,
  ): Promise<ToolResult | ApprovalRequest> {
    clearTimeout(this.#timer);
    if (answer) this.#questions.shift()?.answer(answer);
    const stop = (): void => this.#stop.abort();
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    try {
      const result = this.#questions.length > 0 ? undefined : await Promise.race([this.#result, this.#asked.next()]);
      if (result) {
        this.#finish();
        return result;
      }
      this.#timer = startTimer(PATIENCE_MS, () => {
        this.#finish();
        onDropped();
      })?.unref();
      return this.#questions[0].request;
    } finally {
      signal.removeEventListener("abort", stop);
    }
  }

  #finish(): void {
    this.#isOver = true;
    for (const { answer } of this.#questions.splice(0)) answer("deny");
  }
}
