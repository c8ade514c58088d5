import { Condition } from "../base/maybe.ts";
import { nodeHost } from "../node/host.ts";
import { openSession } from "../session/open.ts";
import type { Approval, ApprovalRequest, Approver, BashOptions } from "../session/options/options.ts";
import type { Session } from "../session/session.ts";
import { Client } from "./client.ts";
import type { Overview, Question } from "./protocol.ts";
import type { Entry } from "./runs.ts";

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
    this.#clients = this.#clients.filter((client) => !client.session.closed || withRuns.has(client));
    return this.#clients;
  }

  /** Opens a session and watches it. Its questions come here, unless `options` say who answers them. */
  async open(options: BashOptions): Promise<Session> {
    let session: Session | undefined;
    const approve: Approver = (request, { signal }) => (session ? this.ask(session, request, signal) : "deny");
    session = await openSession(nodeHost, { ...options, approve: options.approve ?? approve });
    this.#watch(session);
    return session;
  }

  #watch(session: Session): void {
    const client = new Client(++this.#clientCount, session);
    this.#clients = [...this.clients, client];
    session.onRun = (job) => {
      this.runs.set(String(++this.#count), { job, client, isTyped: false, undoing: undefined });
      this.#prune();
      this.changed.notify();
    };
    this.changed.notify();
  }

  /** The questions of a client that has left fail, since nobody would learn what came of them. */
  setPresence(session: Session, presence: Pick<Client, "name" | "hasLeft">): void {
    const client = this.#clientOf(session);
    if (!client) return;
    Object.assign(client, presence);
    for (const { question, isTyped, answer } of this.#questions.values())
      if (client.hasLeft && question.client === client.id && !isTyped) answer(clientIsGone());
    this.changed.notify();
  }

  /** Puts a question on the page, until it is answered or `signal` aborts. */
  async ask(session: Session, request: ApprovalRequest, signal: AbortSignal, isTyped = false): Promise<Approval> {
    const client = this.#clientOf(session);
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

  #clientOf(session: Session): Client | undefined {
    return this.#clients.find((client) => client.session === session);
  }

  #prune(): void {
    const ended = [...this.runs].filter(([, { job }]) => job.result);
    let bytes = ended.reduce((sum, [, { job }]) => sum + job.log.size, 0);
    for (const [index, [key, { job }]] of ended.entries()) {
      if (ended.length - index <= ENDED_RUNS_KEPT && bytes <= ENDED_BYTES_KEPT) return;
      this.runs.delete(key);
      bytes -= job.log.size;
    }
  }
}

function clientIsGone(): Promise<never> {
  return Promise.reject(new Error("the client has gone"));
}
