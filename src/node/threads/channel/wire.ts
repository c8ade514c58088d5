import { nextTick } from "node:process";
import { setImmediate } from "node:timers";
import type { MessagePort } from "node:worker_threads";

/** A batch of this weight is posted at once. Weights are about bytes, or the time that so many take to receive. */
const BATCH_WEIGHT = 64 * 1024;
/** How long all of a thread's wires together may deliver messages before the event loop has its turn. */
const TURN_MS = 2;

let turnEnd: number | undefined;

function isTurnOver(): boolean {
  if (turnEnd !== undefined) return performance.now() > turnEnd;
  turnEnd = performance.now() + TURN_MS;
  setImmediate(() => (turnEnd = undefined));
  return false;
}

/** Carries messages over a port, in order. It posts them in batches, and delivers them in short turns. */
export class Wire<Message> {
  /** The weight of all that has been sent. */
  sent = 0;
  readonly #port: MessagePort;
  readonly #deliver: (message: Message) => void;
  #posted = 0;
  #batch: Message[] = [];
  #transfers: ArrayBuffer[] = [];
  #inbox: Message[] = [];
  #isPaused = false;

  /** The port does not keep the thread alive. */
  constructor(port: MessagePort, deliver: (message: Message) => void) {
    this.#port = port;
    this.#deliver = deliver;
    this.#listen();
  }

  send(message: Message, weight: number, transfers?: readonly ArrayBuffer[]): void {
    if (transfers) this.#transfers.push(...transfers);
    if (this.#batch.push(message) === 1) nextTick(this.#flush);
    this.sent += weight;
    if (this.sent - this.#posted >= BATCH_WEIGHT) this.#flush();
  }

  readonly #flush = (): void => {
    if (this.#batch.length === 0) return;
    this.#posted = this.sent;
    this.#port.postMessage(this.#batch.splice(0), this.#transfers.splice(0));
  };

  #listen(): void {
    this.#port.on("message", this.#receive).unref();
  }

  readonly #receive = (batch: Message[]): void => {
    this.#inbox.push(...batch);
    if (!this.#isPaused) this.#drain();
  };

  #drain(): void {
    const inbox = this.#inbox;
    let count = 0;
    while (count < inbox.length && !isTurnOver()) this.#deliver(inbox[count++]);
    this.#inbox = inbox.slice(count);
    if (this.#inbox.length === 0) return;
    // Node would go on to decode up to a thousand batches in this turn. It stops while a port has no listener.
    this.#port.off("message", this.#receive);
    this.#isPaused = true;
    setImmediate(() => {
      this.#isPaused = false;
      this.#listen();
      this.#drain();
    });
  }
}
