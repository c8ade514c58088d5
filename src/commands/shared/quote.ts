import { type Bytes, splitChars } from "../../base/bytes.ts";
import { escapeSingleQuotes } from "../../base/quoting.ts";
import { charWidth } from "./width.ts";

const PLAIN_NAME = /^[\w%+,./@\]{}\x80-\xff-][\w%+,./@\]{}#~\x80-\xff-]*$/;
const CONTROL_ESCAPES: Readonly<Record<string, string>> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\t": "\\t",
  "\n": "\\n",
  "\v": "\\v",
  "\f": "\\f",
  "\r": "\\r",
};

/** Far longer than any path. Quoting megabytes for a message would hold the event loop, and help nobody. */
const LONGEST_SHOWN = 16 * 1024;

export function abridged(text: Bytes): Bytes {
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text;
}

/** A file name as GNU's messages show it: always in shell quotes. */
export function quoteName(whole: Bytes): Bytes {
  const name = abridged(whole);
  if (!/[^ -&(-~]/.test(name)) return `'${name}'`;
  const chars = splitChars(name);
  if (name.includes("'") && !/["$`\\!]/.test(name) && chars.every(isPrintable)) return `"${name}"`;
  let quoted = "'";
  let escaping = false;
  for (const char of chars) {
    const printable = isPrintable(char);
    if (char === "'") quoted += escapeSingleQuotes(char);
    else if (printable) quoted += escaping ? `''${char}` : char;
    else quoted += (escaping ? "" : "'$'") + escapeByte(char);
    escaping = !printable;
  }
  return `${quoted}'`;
}

/** The same, but bare where a shell would need no quotes. */
export function quoteIfNeeded(name: Bytes): Bytes {
  return name.length <= LONGEST_SHOWN && PLAIN_NAME.test(name) && splitChars(name).every(isPrintable)
    ? name
    : quoteName(name);
}

function isPrintable(char: Bytes): boolean {
  return char.length > 1 || (char >= " " && char <= "~");
}

function escapeByte(byte: Bytes): string {
  return CONTROL_ESCAPES[byte] ?? octalEscapes(byte);
}

/** Escapes as C does, and the characters of `also` too. */
export function backslashed(name: Bytes, also: Bytes): Bytes {
  const chars = splitChars(name).map((char) => {
    if (char === "\\" || also.includes(char)) return `\\${char}`;
    return charWidth(char) < 0 ? escapeByte(char) : char;
  });
  return chars.join("");
}

export function octalEscapes(bytes: Bytes): Bytes {
  return bytes.replace(/./gs, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
}
