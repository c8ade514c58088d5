import { AsyncResource } from "node:async_hooks";
import type { MessagePort } from "node:worker_threads";
import type { Maybe } from "../../../base/maybe.ts";
import type { Backlog } from "../../../session/output/capture.ts";
import { sendableThrown } from "./codecs.ts";
import { type Callable, type Inlet, joinParts, type Outlet, Packer, unpack } from "./packing.ts";
import { Wire } from "./wire.ts";

/** The weight that may be on its way before a sender is asked to wait. */
const WINDOW = 1024 * 1024;
/** The functions that each side has from the start. */
const [ROOT, PING] = [0, 1];
const ID = Symbol("id");

type Message =
  | [kind: "call", id: number, target: number, args: unknown, cause: number | undefined]
  | [kind: "return" | "throw", id: number, value: unknown, isLasting: boolean]
  | [kind: "part", id: number, part: unknown]
  | [kind: "abort", id: number, reason: unknown]
  | [kind: "release", id: number]
  /** The call will never be answered. */
  | [kind: "abandon", id: number];

type Answer = (kind: "return" | "throw", outcome: unknown) => void;

/** A function returns this in place of `value` to keep the callbacks and signals in its arguments usable until `until` settles. */
export class Lasting<T> {
  readonly value: T;
  readonly until: Promise<unknown>;

  constructor(value: T, until: Promise<unknown>) {
    this.value = value;
    this.until = until;
  }
}

interface Export {
  readonly action: Callable;
  readonly self?: unknown;
  /** So that an `AsyncLocalStorage` holds what it did when the function was passed. */
  readonly context?: AsyncResource;
}

interface Pending {
  readonly target: number;
  readonly context: AsyncResource;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * Calls between two threads. Functions and signals anywhere in a value cross by reference, and a function is async on the
 * other side. Those in a call's arguments last as long as the call. Those in a result last until they are collected.
 */
export class Channel implements Backlog {
  /** Told whenever a call begins or ends. */
  onActivity: (() => void) | undefined;
  readonly #wire: Wire<Message>;
  readonly #exports = new Map<number, Export>();
  /** By the id of a call, or of a function in a result: what lets go of the exports. */
  readonly #releases = new Map<number, (() => void)[]>();
  readonly #pending = new Map<number, Pending>();
  readonly #signals = new Map<number, AbortController>();
  readonly #parts = new Map<number, unknown>();
  readonly #collected = new FinalizationRegistry((id: number) => this.#wire.send(["release", id], 0));
  /** A promise that is collected before it has settled never will, so the caller need not keep waiting. */
  readonly #unsettled = new FinalizationRegistry((id: number) => this.#wire.send(["abandon", id], 0));
  #lastId = PING;
  /** The ids of what came with the message that is being unpacked. */
  #imports: number[] = [];
  /** The incoming call that is running, until its first `await`. Callbacks that it makes get its caller's async context. */
  #running: number | undefined;
  #delivered = 0;
  #makingRoom: Maybe<void> | undefined;
  #failure: Error | undefined;

  constructor(port: MessagePort, root: (...args: never) => unknown) {
    this.#wire = new Wire(port, (message) => this.#receive(message));
    this.#exports.set(ROOT, { action: root as Callable }).set(PING, { action: () => undefined });
  }

  /** How many calls wait for their answers. */
  get load(): number {
    return this.#pending.size;
  }

  /** Calls the function that the other side's channel was made with. */
  callRoot(...args: unknown[]): Promise<unknown> {
    return this.#call(ROOT, args);
  }

  /** Lets the other side forget a function from a result now, without waiting until it is collected. */
  release(proxy: object): void {
    this.#wire.send(["release", Reflect.get(proxy, ID)], 0);
  }

  room(): Maybe<void> {
    if (this.#wire.sent - this.#delivered < WINDOW) return;
    this.#makingRoom ??= this.emptied().finally(() => (this.#makingRoom = undefined));
    return this.#makingRoom;
  }

  emptied(): Promise<void> {
    const { sent } = this.#wire;
    const note = (): void => {
      this.#delivered = sent;
    };
    return this.#call(PING, []).then(note, note);
  }

  /** The other thread has gone. Every call rejects, and every signal from there aborts. */
  fail(error: Error): void {
    this.#failure = error;
    for (const id of [...this.#releases.keys()]) this.#release(id);
    for (const id of [...this.#pending.keys()]) this.#take(id)?.reject(error);
    for (const controller of this.#signals.values()) controller.abort(error);
    this.#signals.clear();
    this.#parts.clear();
  }

  #call(target: number, args: unknown[]): Promise<unknown> {
    const answer = new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      const id = ++this.#lastId;
      const context = new AsyncResource("nacre");
      this.#send(args, (packed) => ["call", id, target, packed, this.#running], id, context);
      this.#pending.set(id, { target, context, resolve, reject });
      this.onActivity?.();
    });
    // On one thread, a write that a command does not wait for is no unhandled rejection either.
    answer.catch(ignore);
    return answer;
  }

  /** `call` is given if `value` is a call's arguments. */
  #send(value: unknown, toMessage: (packed: unknown) => Message, call?: number, context?: AsyncResource): void {
    const onRelease = (id: number, release: () => void): void => {
      const releases = this.#releases.get(call ?? id);
      if (releases) releases.push(release);
      else this.#releases.set(call ?? id, [release]);
    };
    const outlet: Outlet = {
      exportFunction: (action, self) => {
        const id = ++this.#lastId;
        this.#exports.set(id, { action, self, context });
        onRelease(id, () => this.#exports.delete(id));
        return [id, call === undefined];
      },
      exportSignal: (signal) => {
        const id = ++this.#lastId;
        const abort = (): void => this.#send(sendableThrown(signal.reason), (reason) => ["abort", id, reason]);
        signal.addEventListener("abort", abort);
        onRelease(id, () => signal.removeEventListener("abort", abort));
        return [id, signal.aborted];
      },
      sendPart: (id, part, weight, transfers) => this.#wire.send(["part", id, part], weight, transfers),
    };
    const packer = new Packer(outlet);
    try {
      this.#wire.send(toMessage(packer.pack(value)), packer.weight, packer.transfers);
    } catch (error) {
      // A message that does nothing has the other side drop the parts that were sent ahead.
      this.#wire.send(["release", ROOT], 0);
      this.#release(call ?? ROOT);
      throw error;
    }
  }

  readonly #inlet: Inlet = {
    importFunction: ([id, isResult]: [number, boolean]) => {
      const call: Callable = (...args) => this.#call(id, args);
      const proxy = Object.assign(call, { [ID]: id });
      if (isResult) this.#collected.register(proxy, id);
      this.#imports.push(id);
      return proxy;
    },
    importSignal: ([id, isAborted]: [number, boolean]) => {
      if (isAborted) return AbortSignal.abort();
      const controller = new AbortController();
      this.#signals.set(id, controller);
      this.#imports.push(id);
      return controller.signal;
    },
    joinedParts: (id) => this.#parts.get(id),
  };

  #receive(message: Message): void {
    if (this.#failure) return;
    const [kind, id] = message;
    const value = unpack(kind === "call" ? message[3] : message[2], this.#inlet);
    if (kind === "part") {
      this.#parts.set(id, joinParts(this.#parts.get(id), value));
      return;
    }
    const imports = this.#imports;
    this.#imports = [];
    if (this.#parts.size > 0) this.#parts.clear();
    if (kind === "call") this.#run(id, message[2], value as unknown[], message[4], imports);
    else if (kind === "abort") this.#abort(id, value);
    else if (kind === "abandon") this.#abandon(id);
    else if (kind === "release") this.#release(id);
    else {
      if (!message[3]) this.#release(id);
      this.#take(id)?.[kind === "return" ? "resolve" : "reject"](value);
    }
  }

  #run(id: number, target: number, args: unknown[], cause: number | undefined, imports: readonly number[]): void {
    const answer: Answer = (kind, outcome) => {
      const isLasting = outcome instanceof Lasting;
      try {
        const sent = kind === "throw" ? sendableThrown(outcome) : isLasting ? outcome.value : outcome;
        this.#send(sent, (value) => [kind, id, value, isLasting]);
      } catch (error) {
        answer("throw", new TypeError(`a value cannot be passed to another thread: ${error}`));
      }
      if (isLasting) void outcome.until.catch(ignore).then(() => this.#endLasting(id, imports));
      else for (const imported of imports) this.#signals.delete(imported);
    };
    try {
      const exported = this.#exports.get(target);
      if (!exported) throw new Error("the call that this function was given to has ended");
      const { action, self } = exported;
      const context = (cause && this.#pending.get(cause)?.context) || exported.context;
      this.#running = id;
      const outcome = context ? context.runInAsyncScope(action, self, ...args) : action.apply(self, args);
      if (typeof Object(outcome).then !== "function") answer("return", outcome);
      else this.#answerLater(id, Promise.resolve(outcome), answer);
    } catch (error) {
      answer("throw", error);
    } finally {
      this.#running = undefined;
    }
  }

  #answerLater(id: number, outcome: Promise<unknown>, answer: Answer): void {
    const settle = (kind: "return" | "throw") => (value: unknown) => {
      this.#unsettled.unregister(answer);
      answer(kind, value);
    };
    this.#unsettled.register(outcome, id, answer);
    outcome.then(settle("return"), settle("throw"));
  }

  /** Stops waiting for the callbacks that came with the call. One may never answer, as when its question was withdrawn. */
  #endLasting(id: number, imports: readonly number[]): void {
    for (const imported of imports) this.#signals.delete(imported);
    for (const [call, { target }] of this.#pending) if (imports.includes(target)) this.#abandon(call);
    this.#wire.send(["release", id], 0);
  }

  #abandon(call: number): void {
    this.#release(call);
    this.#take(call);
  }

  #abort(id: number, reason: unknown): void {
    this.#signals.get(id)?.abort(reason);
    this.#signals.delete(id);
  }

  #take(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    this.onActivity?.();
    return pending;
  }

  #release(id: number): void {
    for (const release of this.#releases.get(id) ?? []) release();
    this.#releases.delete(id);
  }
}

function ignore(): void {}
