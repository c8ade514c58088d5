import { hmac } from "@noble/hashes/hmac.js";
import { md5, ripemd160, sha1 } from "@noble/hashes/legacy.js";
import { pbkdf2 } from "@noble/hashes/pbkdf2.js";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { sha3_256, sha3_512 } from "@noble/hashes/sha3.js";
import { Buffer } from "#runtime/buffer";

const HASHES = { md5, ripemd160, sha1, sha224, sha256, sha384, sha512, "sha3-256": sha3_256, "sha3-512": sha3_512 };
const LONGEST_KEY = 65_536;
const LONGEST_INTL_REQUEST = 1024 * 1024;
const LONGEST_SEGMENTED = 65_536;
const INTL_CLASSES = ["NumberFormat", "DateTimeFormat", "Collator", "PluralRules", "RelativeTimeFormat", "ListFormat"];
const INTL_METHODS = ["format", "formatToParts", "compare", "select", "resolvedOptions"];

type Encoding = Parameters<Buffer["toString"]>[0];

function hashNamed(name: string) {
  if (!Object.hasOwn(HASHES, name)) throw new Error("Digest method not supported");
  return HASHES[name as keyof typeof HASHES];
}

let last: { key: string; formatter: object } | undefined;

/**
 * What the worker computes for the library, as QuickJS lacks it or is slow at it. Each is a function of its
 * arguments alone, and takes memory in proportion to them. Data comes first, and the rest is JSON from a script.
 */
export const SERVICES = {
  encode: (text: string, encoding: Encoding) => Buffer.from(String(text), encoding),
  decode: (data: Buffer, encoding: Encoding) => data.toString(encoding),
  clock: () => performance.now(),
  random: (size: number) => crypto.getRandomValues(new Uint8Array(Math.min(size, LONGEST_KEY))),
  hashes: () => Object.keys(HASHES),
  hash: (data: Buffer, name: string) => hashNamed(name)(data),
  hmac: (data: Buffer, name: string, key: string) => hmac(hashNamed(name), Buffer.from(String(key), "hex"), data),

  pbkdf2(password: Buffer, name: string, salt: string, rounds: number, size: number) {
    if (!(size <= LONGEST_KEY)) throw new RangeError("The key is too long");
    return pbkdf2(hashNamed(name), password, Buffer.from(String(salt), "hex"), { c: rounds, dkLen: size });
  },

  segment(text: string, locale: string, options: Intl.SegmenterOptions) {
    if (String(text).length > LONGEST_SEGMENTED) throw new RangeError("The text is too long to segment");
    const segments = new Intl.Segmenter([locale, "en-US"], options).segment(text);
    return Array.from(segments, ({ segment, index, isWordLike }) => ({ segment, index, isWordLike }));
  },

  /** The locale and the time zone are always given, so the host's own never show. */
  intl(kind: string, locale: string, options: { timeZone?: string }, method: string, args: unknown[]): unknown {
    if (!INTL_CLASSES.includes(kind) || !INTL_METHODS.includes(method)) throw new TypeError("No such formatter");
    const key = JSON.stringify([kind, locale, options]);
    if (key.length > LONGEST_INTL_REQUEST) throw new RangeError("The options are too long");
    if (last?.key !== key) {
      const locales = [locale, "en-US"].flat();
      last = { key, formatter: Reflect.construct(Reflect.get(Intl, kind), [locales, { timeZone: "UTC", ...options }]) };
    }
    const { formatter } = last;
    return Reflect.apply(Reflect.get(formatter, method), formatter, args);
  },
};
