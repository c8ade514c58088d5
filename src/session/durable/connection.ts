import { within } from "../../base/timers.ts";
import { describeThrown } from "../../kernel/errno.ts";
import { checkFormat, damaged, hashOf } from "../snapshots/format/objects.ts";
import type { Lease, SessionStore } from "./store.ts";

/** A process that dies holds a session up for this long. */
const LEASE_MS = 5000;
const RENEW_MS = 1000;
const HASH = /^[\da-f]{64}$/;
const LONGEST_POLL_MS = 100;
const ANSWER_MS = 15_000;
/** A commit or a collection may move a whole session. */
const BULK_ANSWER_MS = 300_000;

/** What a store keeps as a session's head. */
export interface Head {
  readonly format: number;
  /** The hash of the document that all else hangs from. */
  readonly root: string;
  /** About how many bytes have been written since the last collection, and how many that left. */
  readonly written: number;
  readonly kept: number;
  /** By the holders with running jobs. */
  readonly pins: Readonly<Record<string, Pin>>;
}

/** What a holder's jobs work from. It is kept until the holder has been silent too long. */
interface Pin {
  readonly root: string;
  /** The root from before the jobs began. They may have its files open, which have lost their names and are not loaded. */
  readonly start?: string | undefined;
  readonly until: number;
}

/** One session's way to its store. Every failure becomes an error that names the session, with the code `ESTORE`. */
export class Connection {
  readonly title: string;
  readonly #store: SessionStore;
  readonly #name: string;

  constructor(store: SessionStore, name: string) {
    this.#store = store;
    this.#name = name;
    this.title = `the session ${JSON.stringify(name)}`;
  }

  head(): Promise<string | undefined> {
    return this.#ask(() => this.#store.head(this.#name));
  }

  parse(text: string): Head {
    let head: Head;
    try {
      head = JSON.parse(text);
    } catch {
      throw damaged(this.title, "its head is not JSON");
    }
    checkFormat(this.title, head?.format);
    if (!HASH.test(head.root) || !head.pins) throw damaged(this.title, "its head is incomplete");
    return head;
  }

  async read(hash: string): Promise<Uint8Array> {
    if (!HASH.test(hash)) throw damaged(this.title, "it names an object by what is no hash");
    const object = await this.#ask(() => this.#store.read(this.#name, hash));
    if (object && hashOf(object) === hash) return object;
    throw damaged(this.title, `its object ${hash} ${object ? "does not match its checksum" : "is missing"}`);
  }

  /** Waits for the session to be free, and keeps it for as long as `use` takes. `requireWanted` throws to end the wait. */
  async hold<T>(patienceMs: number, requireWanted: () => void, use: (lease: Lease) => Promise<T>): Promise<T> {
    const lease = await this.#acquire(patienceMs, requireWanted);
    // A lease that could not be renewed shows at the commit.
    const renewing = setInterval(() => void lease.renew().catch(() => false), RENEW_MS);
    try {
      return await use(lease);
    } finally {
      clearInterval(renewing);
      // One that cannot be released runs out.
      await this.#ask(() => lease.release(), LEASE_MS).catch(() => undefined);
    }
  }

  async commit(lease: Lease, head: string, objects: ReadonlyMap<string, Uint8Array>): Promise<void> {
    if (!(await this.#ask(() => lease.commit(head, objects), BULK_ANSWER_MS)))
      throw this.#failure("was taken over or removed while this process was stalled, so nothing was stored");
  }

  keepOnly(lease: Lease, hashes: ReadonlySet<string>): Promise<boolean> {
    return this.#ask(() => lease.keepOnly(hashes), BULK_ANSWER_MS);
  }

  async #acquire(patienceMs: number, requireWanted: () => void): Promise<Lease> {
    const deadline = performance.now() + patienceMs + LEASE_MS;
    for (let pauseMs = 2; performance.now() < deadline; pauseMs = Math.min(pauseMs * 2, LONGEST_POLL_MS)) {
      requireWanted();
      const lease = await this.#ask(() => this.#store.lease(this.#name, LEASE_MS));
      if (lease) return lease;
      await new Promise((resolve) => setTimeout(resolve, pauseMs * (0.5 + Math.random())));
    }
    throw this.#failure("is busy with another call, so nothing was run");
  }

  async #ask<T>(request: () => Promise<T>, limitMs = ANSWER_MS): Promise<T> {
    try {
      const answer = request();
      const settled = answer.catch(() => undefined);
      if (!(await within(limitMs, settled))) throw new Error(`it gave no answer in ${limitMs / 1000} s`);
      return await answer;
    } catch (cause) {
      // Node gives an AggregateError with no message when each of a host's addresses refuses.
      const first: unknown = cause instanceof AggregateError ? cause.errors[0] : cause;
      const reason = first instanceof Error ? first.message : describeThrown(first);
      throw this.#failure(`cannot reach its store: ${reason}`, cause);
    }
  }

  #failure(problem: string, cause?: unknown): Error {
    return Object.assign(new Error(`${this.title} ${problem}`, { cause }), { code: "ESTORE" });
  }
}
