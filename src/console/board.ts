import { Condition } from "../base/maybe.ts";
import type { Bash } from "../bash.ts";
import { createBash } from "../index.ts";
import type { RunView } from "../session/monitor.ts";
import type { Approval, ApprovalRequest, Approver, BashOptions } from "../session/options/options.ts";
import { internalsOf } from "../tool/internals.ts";
import { Client } from "./client.ts";
import type { Overview, Question } from "./protocol.ts";
import { type Entry, elapsedMs } from "./runs.ts";

const ENDED_RUNS_KEPT = 200;
const ENDED_BYTES_KEPT = 32 * 1024 * 1024;

interface OpenQuestion {
  readonly question: Question;
  /** Whether it is about a command that the person typed, and so outlasts the client. */
  readonly isTyped: boolean;
  answer(approval: Approval | Promise<never>): void;
}

/** What the console shows. It lives in the server, so a page that reloads picks up where it was. */
export class Board {
  readonly runs = new Map<string, Entry>();
  readonly changed = new Condition();
  readonly #questions = new Map<number, OpenQuestion>();
  #clients: Client[] = [];
  #clientCount = 0;
  #count = 0;

  /** One whose session has ended stays as long as a run of its does, so that its work can still be seen. */
  get clients(): readonly Client[] {
    const withRuns = new Set([...this.runs.values()].map(({ client }) => client));
    this.#clients = this.#clients.filter((client) => !client.isClosed || withRuns.has(client));
    return this.#clients;
  }

  /** Opens a session and watches it. Its questions come here, unless `options` say who answers them. */
  async open(options: BashOptions): Promise<Bash> {
    let bash: Bash | undefined;
    const approve: Approver = (request, { signal }) => (bash ? this.ask(bash, request, signal) : "deny");
    bash = await createBash({ ...options, approve: options.approve ?? approve });
    const monitor = await internalsOf(bash).watch((run) => this.#note(client, run));
    const client = new Client(++this.#clientCount, bash, monitor);
    this.#clients = [...this.clients, client];
    this.changed.notify();
    return bash;
  }

  /** Brings every client and run up to date. */
  async refresh(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.refresh()));
    // Nothing more will be heard of a run whose worker has gone.
    for (const { client, run } of this.runs.values())
      if (run.status === "running" && internalsOf(client.bash).isLost)
        this.#note(client, { ...run, status: "interrupted", durationMs: elapsedMs(run) });
  }

  #note(client: Client, run: RunView): void {
    const key = `${client.id}-${run.id}`;
    this.runs.set(key, Object.assign(this.runs.get(key) ?? { client, undoing: undefined }, { run }));
    this.#prune();
    this.changed.notify();
  }

  /** The questions of a client that has left fail, since nobody would learn what came of them. */
  setPresence(bash: Bash, presence: Pick<Client, "name" | "hasLeft">): void {
    const client = this.#clientOf(bash);
    if (!client) return;
    Object.assign(client, presence);
    for (const { question, isTyped, answer } of this.#questions.values())
      if (client.hasLeft && question.client === client.id && !isTyped) answer(clientIsGone());
    this.changed.notify();
  }

  /** Puts a question on the page, until it is answered or `signal` aborts. */
  async ask(bash: Bash, request: ApprovalRequest, signal: AbortSignal, isTyped = false): Promise<Approval> {
    const client = this.#clientOf(bash);
    if (!client || signal.aborted) return "deny";
    if (client.hasLeft && !isTyped) return clientIsGone();
    return new Promise((resolve) => {
      const id = ++this.#count;
      const withdraw = (): void => answer("deny");
      const answer: OpenQuestion["answer"] = (approval) => {
        signal.removeEventListener("abort", withdraw);
        this.#questions.delete(id);
        this.changed.notify();
        resolve(approval);
      };
      this.#questions.set(id, { question: { ...request, id, client: client.id }, isTyped, answer });
      signal.addEventListener("abort", withdraw);
      this.changed.notify();
    });
  }

  /** Says whether the question was still open. */
  answer(id: number, approval: Approval): boolean {
    const open = this.#questions.get(id);
    open?.answer(approval);
    return open !== undefined;
  }

  overview(): Overview {
    return {
      clients: this.clients.map((client) => client.summary()),
      questions: [...this.#questions.values()].map(({ question }) => question),
    };
  }

  #clientOf(bash: Bash): Client | undefined {
    return this.#clients.find((client) => client.bash === bash);
  }

  #prune(): void {
    const ended = [...this.runs].filter(([, { run }]) => run.status !== "running");
    let bytes = ended.reduce((sum, [, { run }]) => sum + run.size, 0);
    for (const [index, [key, { run, client }]] of ended.entries()) {
      if (ended.length - index <= ENDED_RUNS_KEPT && bytes <= ENDED_BYTES_KEPT) return;
      this.runs.delete(key);
      client.monitor.drop(run.id).catch(() => undefined);
      bytes -= run.size;
    }
  }
}

function clientIsGone(): Promise<never> {
  return Promise.reject(new Error("the client has gone"));
}
