import { ByteBuffer } from "../../base/byte-buffer.ts";
import type { Bytes } from "../../base/bytes.ts";
import { type Charset, INCOMPLETE } from "./charsets.ts";

/** Spellings in ASCII for what does not simply decompose into a letter and its accents. */
const LOOKALIKES = new Map(
  `ß:ss æ:ae Æ:AE œ:oe Œ:OE ø:o Ø:O đ:d Đ:D ð:d Ð:D þ:th Þ:TH ł:l Ł:L ı:i €:EUR £:GBP ¥:JPY ¢:c ©:(C) ®:(R) ™:(TM)
‘:' ’:' ‚:, “:" ”:" „:,, «:<< »:>> ‹:< ›:> ‐:- ‑:- –:- —:-- −:- •:o ·:. ×:x ÷:/ ±:+/- ¡:! µ:u →:-> ←:<- ≤:<= ≥:>= ≠:!=`
    .split(/\s/)
    .map((entry) => [entry[0], entry.slice(2)]),
);
const ASCII_RUN = /[\0-\x7f]+/y;
const REMEMBERED_CODES = 0x800;

export interface Conversion {
  readonly from: Charset;
  readonly to: Charset;
  readonly approximate: boolean;
  /** Leave out what cannot be converted, and go on. */
  readonly skip: boolean;
}

/** Converts one input from a character set to another, piece by piece. */
export class Converter {
  readonly out = new ByteBuffer();
  /** It left something out. */
  skipped = false;
  /** It stopped at something that it can neither convert nor leave out. */
  failed = false;
  readonly #conversion: Conversion;
  #from: Charset;
  readonly #encodings = new Array<Bytes | undefined>(REMEMBERED_CODES);

  constructor(conversion: Conversion) {
    this.#conversion = conversion;
    this.#from = conversion.from;
  }

  /** Adds to `out`, and gives how many bytes it used. It leaves a last character that is not complete. */
  convert(data: Bytes): number {
    let at = 0;
    if (this.#from.detect && this.#from.decode(data, 0)[0] !== INCOMPLETE) [this.#from, at] = this.#from.detect(data);
    const from = this.#from;
    const keepsAscii = from.extendsAscii && this.#conversion.to.extendsAscii;
    while (at < data.length) {
      let code = data.charCodeAt(at);
      if (keepsAscii && code < 0x80) {
        at = this.#copyAscii(data, at);
        continue;
      }
      let length = 1;
      if (code >= 0x80 || !from.extendsAscii) [code, length] = from.decode(data, at);
      if (code === INCOMPLETE) break;
      const bytes = code < 0 ? undefined : this.#encode(code);
      if (bytes !== undefined) this.out.add(bytes);
      else if (this.#conversion.skip) this.skipped = true;
      else {
        this.failed = true;
        break;
      }
      at += length;
    }
    return at;
  }

  /** Gives where the run ends. */
  #copyAscii(data: Bytes, start: number): number {
    ASCII_RUN.lastIndex = start;
    ASCII_RUN.test(data);
    this.out.add(data.slice(start, ASCII_RUN.lastIndex));
    return ASCII_RUN.lastIndex;
  }

  #encode(code: number): Bytes | undefined {
    if (code >= REMEMBERED_CODES) return encode(code, this.#conversion);
    this.#encodings[code] ??= encode(code, this.#conversion);
    return this.#encodings[code];
  }
}

function encode(code: number, { to, approximate }: Conversion): Bytes | undefined {
  const exact = to.encode(code);
  if (exact !== undefined || !approximate) return exact;
  const char = String.fromCodePoint(code);
  const plain =
    LOOKALIKES.get(char) ??
    char
      .normalize("NFKD")
      .replace(/\p{Mn}/gu, "")
      .replace(/(.+)⁄(.+)/, " $1/$2 ");
  return Array.from(/^[ -~]*$/.test(plain) ? plain : "?", (each) => to.encode(each.charCodeAt(0))).join("");
}
