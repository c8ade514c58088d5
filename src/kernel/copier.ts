import { type Bytes, detach } from "../base/bytes.ts";

/** A shorter text is copied at once, since that costs less than running a command does. */
export const LONG_TEXT = 1024;
/** How much is copied at the end of each time slice. It takes only a small part of the slice. */
const BYTES_PER_SLICE = 2 ** 20;
/** To copy this much takes longer than a time slice. */
const HUGE_TEXT = 4 * 2 ** 20;
const LONGEST_BACKLOG = 64 * 2 ** 20;

/** A variable or an element, whose text can be copied later. */
export interface TextHolder {
  /** Replaces the text with a copy, and gives the number of bytes copied. */
  copyText(): number;
}

/**
 * V8 keeps a slice as a view of the whole string, and a join as a tree of its pieces. A short value could so keep
 * megabytes alive that nothing counts. Every text that a script assigns is therefore copied here.
 *
 * Copying at each turn of a loop such as `s="$s $line"` would take quadratic time. So when one long text replaces
 * another, the copy waits for the end of a time slice, or of the run.
 */
export class Copier {
  /** Oldest first, each with its length when it began to wait. */
  readonly #waiting = new Map<TextHolder, number>();
  #backlog = 0;
  /** Bytes copied beyond the allowance of the slices so far. */
  #debt = 0;
  #awaitsHuge = false;

  /** Whether the next copy may be so long that it needs a turn of the event loop to itself. */
  get needsOwnTurn(): boolean {
    return this.#awaitsHuge && this.#debt < 2 * BYTES_PER_SLICE;
  }

  /** Gives what `holder` should store for `text`, which replaces a text of `oldLength` bytes. */
  keep(text: Bytes, holder: TextHolder, oldLength: number): Bytes {
    if (text.length < LONG_TEXT || oldLength < LONG_TEXT) return detach(text);
    this.#awaitsHuge ||= text.length >= HUGE_TEXT;
    if (this.#waiting.has(holder)) return text;
    if (this.#backlog > LONGEST_BACKLOG) return detach(text);
    this.#waiting.set(holder, text.length);
    this.#backlog += text.length;
    return text;
  }

  /** Makes one time slice's share of the waiting copies. */
  copySome(): void {
    this.#debt = Math.max(0, this.#debt - BYTES_PER_SLICE);
    for (const holder of this.#waiting.keys()) {
      if (this.#debt >= BYTES_PER_SLICE) return;
      this.copy(holder);
    }
  }

  copyAll(): void {
    for (const holder of this.#waiting.keys()) this.copy(holder);
    this.#debt = 0;
  }

  /** Makes the copy now, if `holder` is waiting for one. */
  copy(holder: TextHolder): void {
    const length = this.#waiting.get(holder);
    if (length === undefined) return;
    this.#waiting.delete(holder);
    if (this.#waiting.size === 0) this.#awaitsHuge = false;
    this.#backlog -= length;
    this.#debt += holder.copyText();
  }
}
