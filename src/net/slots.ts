/** A semaphore. Those who must wait get their slots in the order that they asked. */
export class Slots {
  readonly #size: number;
  readonly #holders = new Set<object>();
  readonly #waiting = new Map<object, () => void>();

  constructor(size: number) {
    this.#size = size;
  }

  take(holder: object): Promise<void> {
    return new Promise((admit) => {
      this.#waiting.set(holder, admit);
      this.#admit();
    });
  }

  /** Gives up a slot, or a place in the queue. */
  leave(holder: object): void {
    this.#holders.delete(holder);
    this.#waiting.delete(holder);
    this.#admit();
  }

  #admit(): void {
    for (const [holder, admit] of this.#waiting) {
      if (this.#holders.size >= this.#size) return;
      this.#waiting.delete(holder);
      this.#holders.add(holder);
      admit();
    }
  }
}
