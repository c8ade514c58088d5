import { type Bytes, countChars, encode, incompleteTail, isAscii, isUtf8, toBuffer } from "../../base/bytes.ts";

export interface Encoding {
  readonly name: string;
  readonly charset: string;
  /** The content, as UTF-8 if it was UTF-16. */
  readonly text: Bytes;
}

const BINARY = /[\0-\x06\x0e-\x19\x1c-\x1f\x7f]/;
const BYTE_ORDER_MARK = "\xef\xbb\xbf";
const LONG_LINE = 300;

/** Gives undefined for data that is not text. */
export function detectEncoding(data: Bytes): Encoding | undefined {
  if (/^(\xff\xfe|\xfe\xff)/.test(data)) return utf16(data);
  if (data.length < 2 || BINARY.test(data)) return undefined;
  if (isAscii(data)) return { name: "ASCII", charset: "us-ascii", text: data };
  const whole = data.slice(0, data.length - incompleteTail(data));
  if (!isAscii(whole) && isUtf8(whole)) {
    const text = data.startsWith(BYTE_ORDER_MARK) ? data.slice(BYTE_ORDER_MARK.length) : data;
    return { name: `Unicode text, UTF-8${text === data ? "" : " (with BOM)"}`, charset: "utf-8", text };
  }
  if (/[\x80-\x84\x86-\x9f]/.test(data)) return { name: "Non-ISO extended-ASCII", charset: "unknown-8bit", text: data };
  return { name: "ISO-8859", charset: "iso-8859-1", text: data };
}

function utf16(data: Bytes): Encoding | undefined {
  const little = data[0] === "\xff";
  const units = toBuffer(data.slice(2, data.length - (data.length % 2)));
  const text = encode((little ? units : units.swap16()).toString("utf16le"));
  if (BINARY.test(text)) return undefined;
  return {
    name: `Unicode text, UTF-16, ${little ? "little" : "big"}-endian`,
    charset: little ? "utf-16le" : "utf-16be",
    text,
  };
}

/** What is unusual about the lines of a text, each point led by a comma. */
export function peculiarities(text: Bytes): Bytes {
  const longest = text
    .split(/[\r\n]/)
    .reduce((most, line) => Math.max(most, line.length > LONG_LINE ? countChars(line) : 0), 0);
  const ends = Object.entries({ CRLF: /\r\n/, CR: /\r(?!\n)/, LF: /(?<!\r)\n/ }).flatMap(([name, end]) =>
    end.test(text) ? name : [],
  );
  const points = [
    longest > LONG_LINE && `very long lines (${longest})`,
    ends.join() !== "LF" && `${ends.join(", ") || "no"} line terminators`,
    text.includes("\x1b") && "escape sequences",
    text.includes("\b") && "overstriking",
  ];
  return points.map((point) => (point ? `, with ${point}` : "")).join("");
}
