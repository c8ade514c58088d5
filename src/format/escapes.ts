import { type Bytes, beforeNul } from "../base/bytes.ts";

/** Where backslash escapes are read: `echo -e`, printf's `%b`, printf's format, or `$'…'`. */
type BashDialect = "echo" | "argument" | "format" | "ansi-c";

/** The programs echo and printf know other escapes than the builtins. */
export type Dialect = BashDialect | "coreutils-echo" | "coreutils-argument" | "coreutils-format";

export interface Escape {
  readonly text: Bytes;
  readonly end: number;
  /** `\c`: nothing more is to be printed. */
  readonly stop?: boolean;
  /** What printf says about an escape that lacks its digits. */
  readonly warning?: Bytes;
}

const LETTERS = "abeEfnrtv\\";
const MEANINGS = "\x07\b\x1b\x1b\f\n\r\t\v\\";
const OCTAL: Readonly<Record<BashDialect, RegExp>> = {
  echo: /^0[0-7]{0,3}/,
  argument: /^(?:0[0-7]{0,3}|[0-7]{1,3})/,
  format: /^[0-7]{1,3}/,
  "ansi-c": /^[0-7]{1,3}/,
};
const HEXADECIMAL = /^(?:x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})/;
const BRACED = /^x\{([\da-fA-F]*)\}?/;
const LONGEST_ESCAPE = 24;
const PIECE_SIZE = 4096;

/** Reads the escape whose backslash is at `at`. One that means nothing gives the backslash alone. */
export function readEscape(source: Bytes, at: number, dialect: Dialect, utf8 = true): Escape {
  if (!isBash(dialect)) return readCoreutilsEscape(source, at, dialect, utf8);
  const named = LETTERS.indexOf(source[at + 1] ?? " ");
  if (named >= 0) return { text: MEANINGS[named], end: at + 2 };
  const rest = source.slice(at + 1, at + LONGEST_ESCAPE);
  const taking = (length: number, text: Bytes): Escape => ({ text, end: at + 1 + length });
  if (rest === "") return taking(0, "\\");
  const letter = rest[0];

  const printed = dialect === "echo" || dialect === "argument";
  if (!printed && `'"?`.includes(letter)) return taking(1, letter);
  if (printed && letter === "c") return { ...taking(1, ""), stop: true };
  const octal = OCTAL[dialect].exec(rest)?.[0];
  if (octal) return taking(octal.length, byte(Number.parseInt(octal, 8)));
  const hex = HEXADECIMAL.exec(rest)?.[0];
  if (hex) {
    const spell = letter === "x" ? byte : utf8 ? encodeCodePoint : spellInAscii;
    return taking(hex.length, spell(Number.parseInt(hex.slice(1), 16)));
  }
  if (dialect === "ansi-c") {
    const braced = BRACED.exec(rest);
    if (braced) return taking(braced[0].length, byte(Number.parseInt(braced[1].slice(-2), 16)));
    if (letter === "c" && rest.length > 1) {
      return taking(rest.startsWith("c\\\\") ? 3 : 2, byte(rest[1] === "?" ? 0x7f : rest.charCodeAt(1) & 0x1f));
    }
  } else if (dialect !== "echo" && "xuU".includes(letter)) {
    return { ...taking(0, "\\"), warning: `missing ${letter === "x" ? "hex" : "unicode"} digit for \\${letter}` };
  }
  return taking(0, "\\");
}

function isBash(dialect: Dialect): dialect is BashDialect {
  return !dialect.startsWith("coreutils");
}

/** printf ends at a warning from here. */
function readCoreutilsEscape(source: Bytes, at: number, dialect: Dialect, utf8: boolean): Escape {
  const letter = source[at + 1];
  const isEcho = dialect === "coreutils-echo";
  const refuse = (warning: Bytes): Escape => ({ text: "", end: source.length, warning });
  if (letter === "c") return { text: "", end: at + 2, stop: true };
  if (letter === '"' && !isEcho) return { text: letter, end: at + 2 };
  if (letter === undefined || (isEcho ? "EuU" : "E'?").includes(letter)) return { text: "\\", end: at + 1 };
  const found = readEscape(source, at, dialect === "coreutils-format" ? "format" : "argument", utf8);
  if (isEcho) return { text: found.text, end: found.end };
  const digits = letter === "u" ? 4 : letter === "U" ? 8 : 0;
  if (found.warning || (found.end < at + 2 + digits && digits > 0))
    return refuse("missing hexadecimal number in escape");
  const code = Number.parseInt(source.slice(at + 2, at + 2 + digits), 16);
  const isInvalid = (code < 0xa0 && !"$@`".includes(byte(code))) || (code >= 0xd800 && code <= 0xdfff);
  return isInvalid ? refuse(`invalid universal character name ${source.slice(at, found.end)}`) : found;
}

export interface Expansion {
  readonly text: Bytes;
  /** `\c` cut the text short. */
  readonly stopped: boolean;
  readonly warnings: readonly Bytes[];
}

/** Expands every escape. */
export function expandEscapes(source: Bytes, dialect: Dialect, utf8 = true): Expansion {
  return expandStretch(source, 0, source.length, dialect, utf8);
}

/** The same for a text that may be long, in pieces between which the caller can pause. */
export function* expandEscapesInPieces(source: Bytes, dialect: Dialect, utf8 = true): Iterable<Expansion> {
  for (let from = 0; from < source.length; ) {
    const piece = expandStretch(source, from, Math.min(source.length, from + PIECE_SIZE), dialect, utf8);
    yield piece;
    from = piece.stopped ? source.length : piece.end;
  }
}

/** It ends past `to` if an escape lies across that. */
function expandStretch(
  source: Bytes,
  start: number,
  to: number,
  dialect: Dialect,
  utf8: boolean,
): Expansion & { end: number } {
  const warnings: Bytes[] = [];
  const stretch = source.slice(start, to);
  let text = "";
  let from = 0;
  for (let at = stretch.indexOf("\\"); at >= 0; at = stretch.indexOf("\\", from)) {
    const found = readEscape(source, start + at, dialect, utf8);
    text += stretch.slice(from, at) + found.text;
    if (found.stop) return { text, stopped: true, warnings, end: found.end };
    if (found.warning) warnings.push(found.warning);
    from = found.end - start;
  }
  return { text: text + stretch.slice(from), stopped: false, warnings, end: Math.max(to, start + from) };
}

/** The value of `$'source'`, and of `${x@E}`. It ends at a NUL, as a C string does. */
export function expandAnsiC(source: Bytes, utf8 = true): Bytes {
  return beforeNul(expandEscapes(source, "ansi-c", utf8).text);
}

function byte(code: number): Bytes {
  return String.fromCharCode(code & 0xff);
}

/** A character that the C locale lacks stays an escape. */
function spellInAscii(code: number): Bytes {
  if (code < 0x80) return byte(code);
  const digits = code.toString(16).toUpperCase();
  return code > 0xffff ? `\\U${digits.padStart(8, "0")}` : `\\u${digits.padStart(4, "0")}`;
}

/** UTF-8 in its original form, which takes any value of up to 31 bits. */
export function encodeCodePoint(code: number): Bytes {
  if (code < 0x80) return byte(code);
  if (code > 0x7fffffff) return "";
  let tail = "";
  let left = code;
  for (; left >= 0x40 >> tail.length || tail === ""; left >>= 6) tail = byte(0x80 | (left & 0x3f)) + tail;
  return byte((0xff80 >> tail.length) | left) + tail;
}
