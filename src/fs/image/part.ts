import { attempt, type Maybe } from "../../base/maybe.ts";

/** A piece of saved state that never changes. In a durable session it may lie in the store until it is first needed. */
export class Part<T> {
  /** Its hash in the session's store, once it is there. */
  address: string | undefined;
  #value: T | undefined;
  #fetch: (() => Maybe<T>) | undefined;
  #fetching: Promise<T> | undefined;

  constructor(value: T | undefined, fetch?: () => Maybe<T>) {
    this.#value = value;
    this.#fetch = fetch;
  }

  get loaded(): T | undefined {
    return this.#value;
  }

  /** For code that cannot wait. It must run under `whenLoaded`, and change nothing before it has all that it needs. */
  get value(): T {
    if (this.#value === undefined) throw new NotLoaded(async () => this.load());
    return this.#value;
  }

  load(): Maybe<T> {
    if (!this.#fetch) return this.value;
    if (this.#fetching) return this.#fetching;
    const fetched = this.#fetch();
    if (!(fetched instanceof Promise)) return this.#keep(fetched);
    this.#fetching = fetched
      .then((value) => this.#keep(value))
      .finally(() => {
        this.#fetching = undefined;
      });
    return this.#fetching;
  }

  #keep(value: T): T {
    this.#fetch = undefined;
    this.#value = value;
    return value;
  }
}

/** Whether two parts are known to be equal without a look at either. */
export function isSame(a: Part<unknown> | undefined, b: Part<unknown> | undefined): boolean {
  return a === b || (a?.address !== undefined && a.address === b?.address);
}

/** Thrown by work that needs a part which is still in the store. */
export class NotLoaded {
  readonly load: () => Promise<unknown>;

  constructor(load: () => Promise<unknown>) {
    this.load = load;
  }
}

/** Tries `work` again each time that it lacks a part, once that has been loaded. */
export function whenLoaded<T>(work: () => Maybe<T>): Maybe<T> {
  return attempt(work, (error) => {
    if (!(error instanceof NotLoaded)) throw error;
    return error.load().then(() => whenLoaded(work));
  });
}
