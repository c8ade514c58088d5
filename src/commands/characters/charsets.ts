import { type Bytes, charLength, incompleteTail, toBuffer } from "../../base/bytes.ts";
import type { Steps } from "../../base/steps.ts";
import { encodeCodePoint } from "../../format/escapes.ts";
import { codeAt } from "../../pattern/chars.ts";

export const INVALID = -1;
export const INCOMPLETE = -2;

/** A code point, `INVALID` or `INCOMPLETE`, and the bytes that it takes. */
export type Decoded = readonly [code: number, length: number];

export interface Charset {
  /** Whether ASCII stands for itself. */
  readonly extendsAscii: boolean;
  /** What output starts with. */
  readonly mark?: Bytes;
  /** Gives the form that a byte order mark at the start of the input calls for, and the length of the mark. */
  detect?(start: Bytes): readonly [Charset, number];
  /** Must be run before `encode`. */
  prepare?(): Steps;
  decode(data: Bytes, at: number): Decoded;
  encode(code: number): Bytes | undefined;
}

const BYTE_ORDER_MARK = 0xfeff;
const isSurrogate = (code: number): boolean => code >= 0xd800 && code <= 0xdfff;

const UTF8: Charset = {
  extendsAscii: true,
  decode(data, at) {
    const length = charLength(data, at);
    if (length > 1 || data[at] < "\x80") return [codeAt(data, at), length];
    return [
      at === data.length - incompleteTail(data) && data[at] >= "\xc2" && data[at] < "\xf8" ? INCOMPLETE : INVALID,
      1,
    ];
  },
  encode: encodeCodePoint,
};

/** ASCII or Latin-1: each byte below `limit` is its own code point. */
function direct(limit: number): Charset {
  return {
    extendsAscii: true,
    decode: (data, at) => [data.charCodeAt(at) < limit ? data.charCodeAt(at) : INVALID, 1],
    encode: (code) => (code < limit ? String.fromCharCode(code) : undefined),
  };
}

/** The upper halves of the DOS code pages, which the platform lacks. */
const DOS_PAGES = new Map([
  [
    "437",
    "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0",
  ],
  [
    "850",
    "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐└┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u00ad±‗¾¶§÷¸°¨·¹³²■\u00a0",
  ],
]);

function withUpperHalf(chars: string): Charset {
  return {
    extendsAscii: true,
    decode: (data, at) => [data[at] < "\x80" ? data.charCodeAt(at) : chars.charCodeAt(data.charCodeAt(at) - 0x80), 1],
    encode(code) {
      if (code < 0x80) return String.fromCharCode(code);
      const place = chars.indexOf(String.fromCodePoint(code));
      return place < 0 ? undefined : String.fromCharCode(0x80 + place);
    },
  };
}

/** UTF-16, UTF-32, or without `pairs` UCS-2. */
function wide(size: number, bigEndian: boolean, pairs: boolean): Charset {
  const shifts = Array.from({ length: size }, (_, i) => 8 * (bigEndian ? size - 1 - i : i));
  const weights = shifts.map((shift) => 2 ** shift);
  const read = (data: Bytes, at: number): number =>
    weights.reduce((unit, weight, i) => unit + data.charCodeAt(at + i) * weight, 0);
  const write = (unit: number): Bytes =>
    shifts.reduce((bytes, shift) => bytes + String.fromCharCode((unit >> shift) & 0xff), "");
  return {
    extendsAscii: false,
    decode(data, at) {
      const unit = read(data, at);
      if (Number.isNaN(unit)) return [INCOMPLETE, size];
      if (!isSurrogate(unit)) return [unit > 0x10ffff ? INVALID : unit, size];
      if (!pairs || unit >= 0xdc00) return [INVALID, size];
      const low = read(data, at + size);
      if (Number.isNaN(low)) return [INCOMPLETE, size];
      return low >> 10 === 0x37 ? [0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff), 2 * size] : [INVALID, size];
    },
    encode(code) {
      if (code <= 0xffff || size === 4) return write(code);
      return pairs ? write(0xd7c0 + (code >> 10)) + write(0xdc00 + (code & 0x3ff)) : undefined;
    },
  };
}

/** Little-endian after a mark, unless the input's own mark says otherwise. */
function marked(size: number): Charset {
  const forms = [false, true].map((bigEndian) => wide(size, bigEndian, size === 2));
  return {
    ...forms[0],
    mark: forms[0].encode(BYTE_ORDER_MARK) ?? "",
    detect(start) {
      const form = forms.find((each) => each.decode(start, 0)[0] === BYTE_ORDER_MARK);
      return form ? [form, size] : [forms[0], 0];
    },
  };
}

/** A character set that the platform can decode. Encoding goes by a table made from decoding every character. */
function legacy(label: string): Charset | undefined {
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(label);
  } catch {
    return undefined;
  }
  if (/^(utf|iso-2022|gb18030)/.test(decoder.encoding)) return undefined;
  const longest = /^(gbk|big5|euc|shift)/.test(decoder.encoding) ? 2 : 1;
  const codeOf = (bytes: Bytes): number => {
    const text = bytes < "\x80" ? bytes : decoder.decode(toBuffer(bytes), { stream: true }) + decoder.decode();
    const unassigned = decoder.encoding.startsWith("windows") && /[\x80-\x9f]/.test(text);
    return text.length !== 1 || text === "\ufffd" || unassigned ? INVALID : text.charCodeAt(0);
  };
  const singles = Array.from({ length: 256 }, (_, byte) => codeOf(String.fromCharCode(byte)));
  const encodings = new Map<number, Bytes>();
  return {
    extendsAscii: true,
    *prepare() {
      for (const [byte, code] of singles.entries()) {
        const lead = String.fromCharCode(byte);
        encodings.set(code, lead);
        for (let trail = 0x40; code === INVALID && longest > 1 && trail < 0xff; trail++) {
          const pair = lead + String.fromCharCode(trail);
          const paired = codeOf(pair);
          if (!encodings.has(paired)) encodings.set(paired, pair);
          yield 2;
        }
      }
    },
    decode(data, at) {
      const single = singles[data.charCodeAt(at)];
      if (single !== INVALID || longest === 1) return [single, 1];
      const code = at + 1 < data.length ? codeOf(data.slice(at, at + 2)) : INCOMPLETE;
      return [code, code < 0 ? 1 : 2];
    },
    encode: (code) => encodings.get(code),
  };
}

export const CHARSET_NAMES =
  `ASCII BIG5 CP437 CP850 CP866 CP1250 CP1251 CP1252 CP1253 CP1254 CP1255 CP1256 CP1257 CP1258 EUC-JP EUC-KR GBK
ISO-8859-1 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 ISO-8859-10 ISO-8859-13
ISO-8859-14 ISO-8859-15 KOI8-R KOI8-U LATIN1 MACINTOSH SHIFT_JIS UCS-2 UCS-4 US-ASCII UTF-8 UTF-16 UTF-16BE UTF-16LE
UTF-32 UTF-32BE UTF-32LE WINDOWS-1250 WINDOWS-1251 WINDOWS-1252`.split(/\s/);

/** An empty name is the locale's: UTF-8. */
export function findCharset(name: Bytes): Charset | undefined {
  const key = name.toUpperCase().replace(/[-_]/g, "");
  if (key === "" || key === "UTF8") return UTF8;
  if (/^((US)?ASCII|ANSIX3\.41968|US)$/.test(key)) return direct(0x80);
  if (/^(ISO88591|LATIN1|L1|CP819)$/.test(key)) return direct(0x100);
  const page = DOS_PAGES.get(key.replace(/^(CP|IBM)/, ""));
  if (page) return withUpperHalf(page);
  const [, family, order] = /^(UTF16|UTF32|UCS2|UCS4)(BE|LE)?$/.exec(key) ?? [];
  if (family === undefined) return legacy(key === "LATIN9" ? "l9" : key === "CP932" ? "sjis" : name);
  const size = family === "UTF16" || family === "UCS2" ? 2 : 4;
  if (!order && family.startsWith("UTF")) return marked(size);
  return wide(size, order ? order === "BE" : family === "UCS4", family === "UTF16");
}
