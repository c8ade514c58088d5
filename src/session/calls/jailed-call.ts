import type { Run } from "../../kernel/run.ts";
import type { CallEvents } from "../events/call-events.ts";
import type { Approver } from "../options/options.ts";
import type { Settings } from "../options/settings.ts";
import type { Capture } from "../output/capture.ts";
import type { Secrets } from "../output/secrets.ts";
import type { CallerHandle, SessionJail } from "../programs/host-programs.ts";
import { approverOfHosts, askAboutHost, type Subject } from "./questions.ts";

export interface JailUse extends Subject {
  readonly run: Run;
  readonly capture: Capture;
  readonly approve: Approver | undefined;
  readonly outside: boolean;
  readonly events: CallEvents | undefined;
}

export function jailUser(jail: SessionJail, settings: Settings, secrets: Secrets): (use: JailUse) => JailedCall {
  return (use) => new JailedCall(jail, settings, secrets, use);
}

/** A call's use of the session's jail, from its start until the last of its processes is gone. */
export class JailedCall {
  readonly #jail: SessionJail;
  readonly #handle: CallerHandle;
  readonly #use: JailUse;
  #questions: AbortController | undefined;

  constructor(jail: SessionJail, settings: Settings, secrets: Secrets, use: JailUse) {
    const { run, capture, outside, events } = use;
    const approver = approverOfHosts(use.approve, settings.options.approve);
    const approve = events ? events.approver(approver) : approver;
    const ask = (host: string, port: number) => {
      this.#questions ??= new AbortController();
      return askAboutHost({ host, port }, use, approve, secrets, this.#questions.signal);
    };
    this.#jail = jail;
    this.#use = use;
    capture.tail = "";
    this.#handle = jail.enter({
      run,
      outside,
      ask: settings.auto ? ask : undefined,
      onRequest: events?.request.bind(events),
      notice: (text) => capture.notice(text),
    });
  }

  /** The script has ended, and it `goesOn` if it has left something running. Otherwise `end` comes next. */
  async afterScript(exitCode: number, goesOn: boolean): Promise<void> {
    const { capture, outside } = this.#use;
    const { tail = "" } = capture;
    if (goesOn) {
      await this.#jail.refresh();
      this.#handle.settle();
    }
    const hint = exitCode === 0 || outside ? undefined : this.#handle.explain(tail);
    if (hint) capture.notice(hint);
  }

  async end(): Promise<void> {
    this.#questions?.abort();
    await this.#jail.refresh();
    this.#handle.leave();
  }
}
