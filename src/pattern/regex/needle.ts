import type { Bytes } from "../../base/bytes.ts";

/** For a text no longer than this, V8 lets `memchr` find the first byte, which is very quick if that byte is rare. */
const LONGEST_PROBE = 6;
const SAMPLE_SIZE = 2048;

/** A text to look for in long subjects. It is found by whichever of its bytes is rarest in the first of them. */
export class Needle {
  readonly #text: Bytes;
  #probe: Bytes | undefined;
  #offset = 0;
  /** Where the probe is often found without the text, V8's own search of the whole text is better. */
  #credit = 0;

  constructor(text: Bytes) {
    this.#text = text;
  }

  find(subject: Bytes, from: number): number {
    const text = this.#text;
    if (this.#probe === undefined && subject.length >= SAMPLE_SIZE) this.#chooseProbe(subject);
    const probe = this.#probe;
    if (probe === undefined || probe === text) return subject.indexOf(text, from);
    const offset = this.#offset;
    for (let at = from; ; ) {
      const start = subject.indexOf(probe, at + offset) - offset;
      if (start < at) return -1;
      if (subject.startsWith(text, start)) return start;
      this.#credit += start - at - 16 * text.length;
      if (this.#credit < -SAMPLE_SIZE) {
        this.#probe = text;
        return subject.indexOf(text, start);
      }
      at = start + 1;
    }
  }

  #chooseProbe(subject: Bytes): void {
    const text = this.#text;
    const counts = new Uint16Array(0x100);
    for (let at = 0; at < SAMPLE_SIZE; at++) counts[subject.charCodeAt(at)]++;
    for (let at = 1; at < Math.min(text.length, SAMPLE_SIZE); at++) {
      if (counts[text.charCodeAt(at)] < counts[text.charCodeAt(this.#offset)]) this.#offset = at;
    }
    this.#probe = text.slice(this.#offset, this.#offset + LONGEST_PROBE);
  }
}
