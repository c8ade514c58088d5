import { Buffer } from "#runtime/buffer";
import { type Bytes, fromBuffer, toBuffer } from "../../base/bytes.ts";

export interface Codec {
  /** So many bytes become so many digits. */
  readonly groupBytes: number;
  readonly groupDigits: number;
  /** Finds what is neither a digit nor padding. */
  readonly garbage: RegExp;
  /** Matches a whole group that ends in padding. */
  readonly padded: RegExp;
  /** Whether a last group that lacks its padding gives no bytes at all. */
  readonly dropsShortGroup: boolean;
  encode(data: Bytes): Bytes;
  /** Takes digits alone, and gives as many whole bytes as they hold. */
  decode(digits: Bytes): Bytes;
}

const base64: Codec = {
  groupBytes: 3,
  groupDigits: 4,
  dropsShortGroup: false,
  garbage: /[^A-Za-z0-9+/=]/g,
  padded: /^[^=]{2,3}=+$/,
  encode: (data) => toBuffer(data).toString("base64"),
  decode: (digits) => Buffer.from(digits, "base64").toString("latin1"),
};

const base64url: Codec = {
  ...base64,
  garbage: /[^\w=-]/g,
  encode: (data) =>
    toBuffer(data)
      .toString("base64url")
      .padEnd(Math.ceil(data.length / 3) * 4, "="),
};

export const CODECS = {
  base64,
  base64url,
  base32: withAlphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"),
  base32hex: withAlphabet("0123456789ABCDEFGHIJKLMNOPQRSTUV"),
  base16: withAlphabet("0123456789ABCDEF"),
  base2msbf: withAlphabet("01"),
};

function withAlphabet(alphabet: string): Codec {
  const bits = Math.log2(alphabet.length);
  const groupBytes = 8 % bits === 0 ? 1 : bits;
  const groupDigits = (8 * groupBytes) / bits;
  const letters = toBuffer(alphabet);
  const values = Uint8Array.from({ length: 256 }, (_, byte) => alphabet.indexOf(String.fromCharCode(byte)));
  return {
    groupBytes,
    groupDigits,
    dropsShortGroup: true,
    garbage: new RegExp(`[^${alphabet}${groupBytes > 1 ? "=" : ""}]`, "g"),
    padded: /^(?:[^=]{2}|[^=]{4,5}|[^=]{7})=+$/,
    encode(data) {
      const digits = translate(regroup(toBuffer(data), 8, bits), letters);
      return fromBuffer(digits).padEnd(Math.ceil(data.length / groupBytes) * groupDigits, "=");
    },
    decode(digits) {
      const bytes = regroup(translate(toBuffer(digits), values), bits, 8);
      return fromBuffer(bytes).slice(0, (digits.length * bits) >> 3);
    },
  };
}

/** Replaces each value by its entry in the table, in place. */
function translate(values: Uint8Array, table: Uint8Array): Uint8Array {
  for (let at = 0; at < values.length; at++) values[at] = table[values[at]];
  return values;
}

/** Cuts a run of values of `from` bits into values of `to` bits; zeros fill the last. */
function regroup(values: Uint8Array, from: number, to: number): Uint8Array {
  const result = new Uint8Array(Math.ceil((values.length * from) / to));
  let bits = 0;
  let held = 0;
  for (let read = 0, written = 0; written < result.length; written++) {
    for (; held < to; held += from) bits = (bits << from) | (read < values.length ? values[read++] : 0);
    held -= to;
    result[written] = (bits >> held) & ((1 << to) - 1);
  }
  return result;
}
