import { decode } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { randomText } from "../../base/random.ts";
import { isRecord } from "../../base/shape.ts";
import { describeThrown } from "../../kernel/errno.ts";
import type { Network, Transfer } from "../../kernel/network.ts";
import type { Process } from "../../kernel/process.ts";
import type { Guard } from "../../kernel/system.ts";
import { Halt } from "../../kernel/unwind.ts";
import type { JobRecord } from "../calls/job.ts";
import type { Approval, Approver, Check } from "../options/options.ts";
import type { Backlog } from "../output/capture.ts";
import type { Secrets } from "../output/secrets.ts";
import type { EventDetails, EventListener } from "./events.ts";

/** Builtins that reach nothing outside the shell but its open descriptors. They need not wait for a listener on another thread. */
const RUN_AHEAD = new Set(
  ": [ test true false echo printf read local declare let shift return break continue".split(" "),
);

/** Where a session's events go. */
interface EventSink {
  readonly listener: EventListener;
  readonly session: string;
  readonly secrets: Secrets;
}

/** `halt` stops the call, if the listener throws. */
export type CallReporter = (halt: (reason: Halt) => void, backlog: Backlog | undefined) => CallEvents;

/** A session without a name gets a random one. */
export function callReporter(listener: EventListener, name: string | undefined, secrets: Secrets): CallReporter {
  const sink = { listener, session: name ?? randomText(32, "0123456789abcdef"), secrets };
  return (halt, backlog) => new CallEvents(sink, halt, backlog);
}

/** Reports one call, by wrapping its guard, its network and its approver. Without `onEvent` nothing is wrapped. */
export class CallEvents {
  readonly #sink: EventSink;
  readonly #halt: (reason: Halt) => void;
  readonly #backlog: Backlog | undefined;
  #call: string | undefined;

  constructor(sink: EventSink, halt: (reason: Halt) => void, backlog: Backlog | undefined) {
    this.#backlog = backlog;
    this.#sink = sink;
    this.#halt = halt;
  }

  /** Reports the start and the end of the call's record, or of the job that takes over from it. */
  follow(job: JobRecord): void {
    const { id, script, description } = job;
    const adoptedFrom = this.#call;
    this.#call = id;
    this.#emit({ type: "call.start", script, description, adoptedFrom });
    void job.done.then(({ status, exitCode, cwd, durationMs, changes }) => {
      if (changes?.length) this.#emit({ type: "changes", changes }, id);
      this.#emit({ type: "call.end", status, exitCode, cwd, durationMs, reason: job.halt?.reason }, id);
    });
  }

  #emit({ type, ...details }: EventDetails, call = this.#call): void {
    const { listener, session, secrets } = this.#sink;
    const event = { type, time: Date.now(), session, call, ...Object(masked(details, secrets)) };
    try {
      const outcome = listener(event);
      if (outcome instanceof Promise) outcome.catch(this.#fail);
    } catch (error) {
      this.#fail(error);
    }
  }

  verdict({ verdict, reasons, commands }: Check): void {
    this.#emit({ type: "verdict", verdict, reasons, commands });
  }

  /** Reports each command that `inner`, the policy's guard, lets through. */
  guard(inner: Guard | undefined): Guard {
    return {
      command: (process, argv, assigned) =>
        andThen(inner?.command(process, argv, assigned), () => {
          this.#emit({
            type: "command",
            argv: this.#sink.secrets.maskWords(argv).map(decode),
            cwd: decode(process.cwd),
          });
          const backlog = this.#backlog;
          return goOnAfter(backlog && (RUN_AHEAD.has(argv[0]) ? backlog.room() : backlog.emptied()), process);
        }),
      redirect: (process, ...redirect) =>
        andThen(goOnAfter(this.#backlog?.emptied(), process), () => inner?.redirect(process, ...redirect)),
      forSourcedCode: () => this.guard(inner?.forSourcedCode()),
    };
  }

  approver(approve: Approver | undefined): Approver | undefined {
    if (!approve) return undefined;
    return async (request, context) => {
      const { kind, host, port, reasons } = request;
      let answer: Approval = "deny";
      try {
        const given = await approve(request, context);
        if (given === "once" || given === "always") answer = given;
        return answer;
      } finally {
        this.#emit({ type: "answer", answer, kind, host, port, reasons });
      }
    };
  }

  network(inner: Network): Network {
    return { userAgent: inner.userAgent, begin: async (wishes) => this.#transfer(await inner.begin(wishes)) };
  }

  request(url: URL, method: string, outcome?: { status: number } | { error: unknown }): void {
    const ending = outcome && "error" in outcome ? { error: messageOf(outcome.error) } : outcome;
    this.#emit({
      type: "request",
      method,
      url: `${url.origin}${this.#sink.secrets.maskPath(url.pathname)}`,
      ...ending,
    });
  }

  #transfer(inner: Transfer): Transfer {
    return {
      close: () => inner.close(),
      send: async (request) => {
        try {
          const response = await inner.send(request);
          this.request(request.url, request.method, { status: response.status });
          return response;
        } catch (error) {
          this.request(request.url, request.method, { error });
          throw error;
        }
      },
    };
  }

  readonly #fail = (error: unknown): void =>
    this.#halt(new Halt("interrupted", `interrupted, because onEvent threw: ${describeThrown(error)}`));
}

/** Throws if the listener has interrupted the call. */
function goOnAfter(delivery: Maybe<void>, process: Process): Maybe<void> {
  return andThen(delivery && process.wait(delivery), () => process.checkAlive());
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : describeThrown(error);
}

/** A copy with every string masked, and without the fields that are undefined. */
function masked(value: unknown, secrets: Secrets): unknown {
  if (typeof value === "string") return secrets.maskText(value);
  if (Array.isArray(value)) return value.map((item) => masked(item, secrets));
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields.map(([name, field]) => [name, masked(field, secrets)]));
}
