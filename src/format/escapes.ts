import type { Bytes } from "../kernel/bytes.ts";

/** Where backslash escapes are read: `echo -e`, printf's `%b`, printf's format, or `$'…'`. */
export type Dialect = "echo" | "argument" | "format" | "ansi-c";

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
const OCTAL: Readonly<Record<Dialect, RegExp>> = {
  echo: /^0[0-7]{0,3}/,
  argument: /^(?:0[0-7]{0,3}|[0-7]{1,3})/,
  format: /^[0-7]{1,3}/,
  "ansi-c": /^[0-7]{1,3}/,
};
const HEXADECIMAL = /^(?:x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})/;
const BRACED = /^x\{([\da-fA-F]*)\}?/;
const LONGEST_ESCAPE = 24;

/** Reads the escape whose backslash is at `at`. One that means nothing gives the backslash alone. */
export function readEscape(source: Bytes, at: number, dialect: Dialect, utf8 = true): Escape {
  const rest = source.slice(at + 1, at + LONGEST_ESCAPE);
  const taking = (length: number, text: Bytes): Escape => ({ text, end: at + 1 + length });
  if (rest === "") return taking(0, "\\");
  const letter = rest[0];
  if (LETTERS.includes(letter)) return taking(1, MEANINGS[LETTERS.indexOf(letter)]);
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

/** Expands every escape. `stopped` says that `\c` cut the text short. */
export function expandEscapes(
  source: Bytes,
  dialect: Dialect,
  utf8 = true,
): { text: Bytes; stopped: boolean; warnings: Bytes[] } {
  const warnings: Bytes[] = [];
  let text = "";
  let from = 0;
  for (let at = source.indexOf("\\"); at >= 0; at = source.indexOf("\\", from)) {
    const found = readEscape(source, at, dialect, utf8);
    text += source.slice(from, at) + found.text;
    if (found.stop) return { text, stopped: true, warnings };
    if (found.warning) warnings.push(found.warning);
    from = found.end;
  }
  return { text: text + source.slice(from), stopped: false, warnings };
}

/** The value of `$'source'`, and of `${x@E}`. It ends at a NUL, as a C string does. */
export function expandAnsiC(source: Bytes, utf8 = true): Bytes {
  return expandEscapes(source, "ansi-c", utf8).text.split("\0", 1)[0];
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
