import { randomText } from "../base/random.ts";
import { startTimer, within } from "../base/timers.ts";
import type { Bash } from "../bash.ts";
import { HttpError } from "../node/http/guarded-server.ts";
import { internalsOf } from "../tool/internals.ts";

/** How long the calls that a closing shell interrupted have to be answered. */
const LAST_ANSWERS_MS = 2000;

/** A header's other bytes have no agreed meaning. */
const STORED_NAME = /^[ -~]{1,200}$/;

/** A client that keeps no connection open cannot be seen to exit. After this long without a request, it may have. */
const SILENCE_MS = 60_000;

const HANDLE = /^mcp-[a-z\d]{26}$/;

/** Where the shells of an HTTP server come from. */
export interface ShellSource {
  /** In a store, `name` is the session's. Opening makes it if need be. */
  open(name: string): Promise<Bash>;
  /** Present if shells are kept in a store, from which any replica can open them. */
  readonly isStored: ((name: string) => Promise<boolean>) | undefined;
  /** Told of a shell's client when a request of its arrives, and when it leaves. */
  readonly onPresence?: ((bash: Bash, presence: Presence) => void) | undefined;
}

export interface Presence {
  /** What the client calls itself. */
  readonly name: string | undefined;
  /** Whether it broke off its last connection, as happens when it exits, or has long been silent. */
  readonly hasLeft: boolean;
}

/** A name for a new shell, which nobody can guess. */
export function newHandle(): string {
  return `mcp-${randomText(26, "abcdefghijklmnopqrstuvwxyz0123456789")}`;
}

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
  #name: string | undefined;
  #wasCutOff = false;
  #idle: NodeJS.Timeout | undefined;
  #silence: NodeJS.Timeout | undefined;
  #opened: Bash | undefined;
  /** Whether closing it early would lose nothing that its client is known to want. */
  isExpendable = false;
  /** What to close with the shell. */
  onClose: (() => Promise<void>) | undefined;
  onPresence: ShellSource["onPresence"];

  constructor(bash: Promise<Bash>, idleMs: number, onExpiry: () => void) {
    this.bash = bash;
    bash.then((opened) => (this.#opened = opened)).catch(() => undefined);
    this.#idleMs = idleMs;
    this.#onExpiry = onExpiry;
  }

  get isOpen(): boolean {
    return this.#opened !== undefined;
  }

  get isLost(): boolean {
    return this.#opened !== undefined && internalsOf(this.#opened).isLost;
  }

  get isBusy(): boolean {
    return this.#requests > 0 || (this.#opened?.jobs.list().some(({ status }) => status === "running") ?? true);
  }

  /** Gives what to call when the request is over. */
  hold(name: string | undefined): (wasCutOff: boolean) => void {
    clearTimeout(this.#idle);
    clearTimeout(this.#silence);
    this.#requests++;
    this.#name ??= name;
    this.#wasCutOff = false;
    this.#announce(false);
    return (wasCutOff) => {
      this.#wasCutOff ||= wasCutOff;
      if (--this.#requests > 0) return;
      this.#idle = startTimer(this.#idleMs, this.#onExpiry)?.unref();
      if (this.#wasCutOff) this.#announce(true);
      else if (this.onPresence) this.#silence = startTimer(SILENCE_MS, () => this.#announce(true))?.unref();
    };
  }

  #announce(hasLeft: boolean): void {
    this.bash.then((bash) => this.onPresence?.(bash, { name: this.#name, hasLeft })).catch(() => undefined);
  }

  /** Keeps the connection until this answer has gone out, though the shell closes. */
  owe(answer: Promise<void>): void {
    this.#answers.add(answer);
    void answer.then(() => this.#answers.delete(answer));
  }

  async close(): Promise<void> {
    clearTimeout(this.#idle);
    clearTimeout(this.#silence);
    // A shell that failed to open has been reported to its client.
    await (await this.bash.catch(() => undefined))?.close();
    await within(LAST_ANSWERS_MS, Promise.all(this.#answers));
    await this.onClose?.();
  }
}

/** The shells of an HTTP server, by name. */
export class Clients {
  readonly #source: ShellSource;
  readonly #limits: ClientLimits;
  readonly #clients = new Map<string, Client>();
  readonly #closing = new Set<Promise<void>>();
  #isStopping = false;

  constructor(source: ShellSource, limits: ClientLimits) {
    this.#source = source;
    this.#limits = limits;
  }

  /** A shell that has gone with its worker counts as ended, so that its client gets a new one. */
  find(key: string): Client | undefined {
    if (this.#clients.get(key)?.isLost) this.remove(key);
    return this.#clients.get(key);
  }

  /** The shell that a handle of this server or of another replica names, unless it has ended. */
  async resume(handle: unknown): Promise<Client | undefined> {
    if (typeof handle !== "string" || !HANDLE.test(handle)) return undefined;
    if (!this.#source.isStored) return this.find(handle);
    return (await this.#isStillStored(handle)) ? this.open(handle) : undefined;
  }

  /** The shell that a client has named itself, which is made if need be. */
  async named(name: string): Promise<Client> {
    if (this.#source.isStored && !STORED_NAME.test(name))
      throw new HttpError(400, "the Nacre-Session header must have 1 to 200 printable ASCII characters");
    if (this.#source.isStored && this.find(name)) await this.#isStillStored(name);
    return this.open(name);
  }

  /** A shell that has been removed from the store is closed here too, so that every replica answers alike. */
  async #isStillStored(name: string): Promise<boolean> {
    const client = this.find(name);
    const wasOpen = client?.isOpen;
    const isStored = await this.#source.isStored?.(name).catch((error: Error) => {
      throw new HttpError(503, `the server cannot reach its store: ${error.message}`);
    });
    if (!isStored && wasOpen && this.find(name) === client) this.remove(name);
    return isStored === true;
  }

  open(key: string): Client {
    return this.find(key) ?? this.#add(key);
  }

  #add(key: string): Client {
    const { maxSessions } = this.#limits;
    if (this.#isStopping) throw new HttpError(503, "the server is stopping");
    if (this.#clients.size >= maxSessions) {
      const [spare] = [...this.#clients].find(([, { isExpendable, isBusy }]) => isExpendable && !isBusy) ?? [];
      if (!spare) throw new HttpError(503, `there are ${maxSessions} sessions already (raise it with --max-sessions)`);
      this.remove(spare);
    }
    const client: Client = new Client(this.#source.open(key), this.#limits.idleMs, () => {
      if (this.find(key) === client) this.remove(key);
    });
    client.isExpendable = this.#source.isStored !== undefined;
    client.onPresence = this.#source.onPresence;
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
    this.#isStopping = true;
    for (const key of [...this.#clients.keys()]) this.remove(key);
    await Promise.all(this.#closing);
  }
}
