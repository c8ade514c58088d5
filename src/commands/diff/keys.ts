import type { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Steps } from "../../base/steps.ts";
import { LineTable } from "../shared/line-table.ts";
import { STRIDE } from "../shared/strides.ts";
import { ignoresTrailingBlanks, type Settings } from "./options.ts";

/** What becomes of a byte, other than another byte. */
const DROPPED = -1;
const ONE_SPACE = -2;
const TO_TAB_STOP = -3;

const isSpace = (byte: number): boolean => byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);

/** Makes keys: what is left of lines once all that the options ignore is taken out. */
export class KeyMaker {
  readonly #mapping = new Int16Array(256);
  readonly #trims: boolean;
  readonly #tabSize: number;

  constructor({ options, tabSize }: Settings) {
    this.#trims = ignoresTrailingBlanks(options);
    this.#tabSize = tabSize;
    for (let byte = 0; byte < 256; byte++) {
      if (isSpace(byte) && options.ignoreSpace) this.#mapping[byte] = DROPPED;
      else if (isSpace(byte) && options.ignoreAmount) this.#mapping[byte] = ONE_SPACE;
      else if (byte === 0x09 && options.ignoreTabs) this.#mapping[byte] = TO_TAB_STOP;
      else this.#mapping[byte] = options.ignoreCase && byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte;
    }
  }

  /** For the lines from `first` up to `end`. */
  *keysOf({ data, starts }: LineTable, first: number, end: number): Steps<LineTable> {
    const keys = new LineTable();
    yield* keys.makeRoom(starts[end] - starts[first], end - first);
    for (let line = first, pauseAt = starts[first] + STRIDE; line < end; line++) {
      let stop = starts[line + 1];
      while (this.#trims && stop > starts[line] && isSpace(data.bytes[stop - 1])) stop--;
      for (let at = starts[line]; at < stop; at += STRIDE) {
        if (at > starts[line]) yield STRIDE >> 6;
        this.#add(keys.data, keys.starts[keys.length], data.bytes, at, Math.min(stop, at + STRIDE));
      }
      keys.endLine();
      if (starts[line] < pauseAt) continue;
      pauseAt = starts[line] + STRIDE;
      yield STRIDE >> 6;
    }
    return keys;
  }

  #add(key: ByteBuffer, keyStart: number, source: Uint8Array, start: number, end: number): void {
    const mapping = this.#mapping;
    key.reserve(end - start);
    let { bytes, length } = key;
    for (let at = start; at < end; at++) {
      const mapped = mapping[source[at]];
      if (mapped >= 0) bytes[length++] = mapped;
      else if (mapped === ONE_SPACE && (length === keyStart || bytes[length - 1] !== 0x20)) bytes[length++] = 0x20;
      else if (mapped === TO_TAB_STOP) {
        key.length = length;
        key.addRepeated(0x20, this.#tabSize - ((length - keyStart) % this.#tabSize));
        key.reserve(end - at);
        ({ bytes, length } = key);
      }
    }
    key.length = length;
  }
}
