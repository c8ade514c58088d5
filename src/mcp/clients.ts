import { startTimer, within } from "../base/timers.ts";
import type { Bash } from "../bash.ts";

/** How long the calls that a closing shell interrupted have to be answered. */
const LAST_ANSWERS_MS = 2000;

export interface ClientLimits {
  readonly maxSessions: number;
  readonly idleMs: number;
}

/** One client's shell. It lasts while requests are open, and for the idle time after the last. */
export class Client {
  readonly bash: Promise<Bash>;
  readonly #idleMs: number;
  readonly #onExpiry: () => void;
  readonly #answers = new Set<Promise<void>>();
  #requests = 0;
  #idle: NodeJS.Timeout | undefined;
  /** What to close with the shell. */
  onClose: (() => Promise<void>) | undefined;

  constructor(bash: Promise<Bash>, idleMs: number, onExpiry: () => void) {
    this.bash = bash;
    this.#idleMs = idleMs;
    this.#onExpiry = onExpiry;
  }

  /** Gives what to call when the request is over. */
  hold(): () => void {
    clearTimeout(this.#idle);
    this.#requests++;
    return () => {
      if (--this.#requests === 0) this.#idle = startTimer(this.#idleMs, this.#onExpiry)?.unref();
    };
  }

  /** Keeps the connection until this answer has gone out, though the shell closes. */
  owe(answer: Promise<void>): void {
    this.#answers.add(answer);
    void answer.then(() => this.#answers.delete(answer));
  }

  async close(): Promise<void> {
    clearTimeout(this.#idle);
    // A shell that failed to open has been reported to its client.
    await (await this.bash.catch(() => undefined))?.close();
    await within(LAST_ANSWERS_MS, Promise.all(this.#answers));
    await this.onClose?.();
  }
}

/** The shells of an HTTP server, by session. */
export class Clients {
  readonly #open: () => Promise<Bash>;
  readonly #limits: ClientLimits;
  readonly #clients = new Map<string, Client>();
  readonly #closing = new Set<Promise<void>>();

  constructor(open: () => Promise<Bash>, limits: ClientLimits) {
    this.#open = open;
    this.#limits = limits;
  }

  find(key: string): Client | undefined {
    return this.#clients.get(key);
  }

  /** Gives undefined when there is no room. */
  add(key: string): Client | undefined {
    if (this.#clients.size >= this.#limits.maxSessions) return undefined;
    const client: Client = new Client(this.#open(), this.#limits.idleMs, () => {
      if (this.find(key) === client) this.remove(key);
    });
    client.bash.catch(() => this.remove(key));
    this.#clients.set(key, client);
    return client;
  }

  remove(key: string): void {
    const client = this.#clients.get(key);
    if (!client) return;
    this.#clients.delete(key);
    const closing = client
      .close()
      .catch((error: unknown) => console.error(`nacre: a session did not close cleanly: ${String(error)}`))
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  async closeAll(): Promise<void> {
    for (const key of [...this.#clients.keys()]) this.remove(key);
    await Promise.all(this.#closing);
  }
}
