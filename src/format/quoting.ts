import { type Bytes, decodeLossless, incompleteTail, splitChars } from "../base/bytes.ts";
import { escapeSingleQuotes } from "../base/quoting.ts";

// The ways in which bash quotes a string so that it can be read back.

const UNUSUAL = /[^ -~]/;
const CONTROL = /[^ -~\x80-\xff]/;
/** Bytes that are not UTF-8 are decoded as surrogates. As a literal, this would load Unicode's tables on import. */
const UNPRINTABLE = "[\\p{Cc}\\p{Cn}\\p{Cs}\\p{Zl}\\p{Zp}]";
let unprintable: RegExp | undefined;
const NAMED = "\x07\b\x1b\f\n\r\t\v\\'";
const NAMES = "abEfnrtv\\'";
const METACHARACTER = /[ \t\n'"\\|&;()<>!{}*[?\]^$`]|^#|(?:^|[=:])~/;

const PIECE_SIZE = 16 * 1024;

/** What stands around the text, and what is done to any stretch of it, given the byte before that. */
export interface QuoteStyle {
  readonly open: Bytes;
  readonly close: Bytes;
  escape(text: Bytes, before: Bytes): Bytes;
}

const ANSI_C: QuoteStyle = {
  open: "$'",
  close: "'",
  escape: (text) => text.replace(/[\x80-\xff]+|[^ -&(-[\]-~]/g, escapeAnsiC),
};
const SINGLE: QuoteStyle = { open: "'", close: "'", escape: escapeSingleQuotes };
const DOUBLE: QuoteStyle = { open: '"', close: '"', escape: (text) => text.replace(/["$\\`]/g, "\\$&") };
const BARE: QuoteStyle = { open: "", close: "", escape: (text) => text };
const BACKSLASHES: QuoteStyle = {
  ...BARE,
  escape(text, before) {
    const escaped = text.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]|(?<=[=:])~/g, "\\$&");
    const startsSpecially = text[0] === "#" ? before === "" : text[0] === "~" && /^[=:]?$/.test(before);
    return startsSpecially ? `\\${escaped}` : escaped;
  },
};

function inOctal(byte: Bytes): Bytes {
  return `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
}

/** In the C locale no byte past ASCII is printable. Undefined if the text has none. */
export function quoteHighBytes(text: Bytes): Bytes | undefined {
  return /[\x80-\xff]/.test(text) ? quoteAnsiC(text).replace(/[\x80-\xff]/g, inOctal) : undefined;
}

/** Of one ASCII character, or a run of bytes past ASCII. */
function escapeAnsiC(found: Bytes): Bytes {
  if (NAMED.includes(found)) return `\\${NAMES[NAMED.indexOf(found)]}`;
  if (!needsAnsiC(found)) return found;

  return splitChars(found)
    .map((char) => (needsAnsiC(char) ? char.replace(/./gs, inOctal) : char))
    .join("");
}

/** Whether the text holds something that only `$'…'` can show. */
export function needsAnsiC(text: Bytes): boolean {
  if (!UNUSUAL.test(text)) return false;
  if (CONTROL.test(text)) return true;
  unprintable ??= new RegExp(UNPRINTABLE, "u");
  return unprintable.test(decodeLossless(text));
}

function quote(text: Bytes, style: QuoteStyle): Bytes {
  return style.open + style.escape(text, "") + style.close;
}

/** Quotes a text that may be long, in pieces between which the caller can pause. */
export function* quoteInPieces(text: Bytes, style: QuoteStyle): Iterable<Bytes> {
  yield style.open;
  for (let from = 0, to = 0; from < text.length; from = to) {
    to = from + PIECE_SIZE;
    if (to < text.length) to -= incompleteTail(text.slice(from, to));
    yield style.escape(text.slice(from, to), text[from - 1] ?? "");
  }
  yield style.close;
}

export function backslashStyle(text: Bytes): QuoteStyle {
  return text === "" ? SINGLE : needsAnsiC(text) ? ANSI_C : BACKSLASHES;
}

export function doubleStyle(text: Bytes): QuoteStyle {
  return needsAnsiC(text) ? ANSI_C : DOUBLE;
}

/** Quotes only where it must, as `set` does. */
export function sparingStyle(text: Bytes): QuoteStyle {
  if (needsAnsiC(text)) return ANSI_C;
  return text === "'" ? BACKSLASHES : hasMetacharacters(text) ? SINGLE : BARE;
}

/** `$'a\nb'` */
export function quoteAnsiC(text: Bytes): Bytes {
  return quote(text, ANSI_C);
}

/** `a\ b`, as `printf %q` gives. */
export function quoteWithBackslashes(text: Bytes): Bytes {
  return quote(text, backslashStyle(text));
}

/** `'a b'` whatever it holds, as `alias` and `trap` print. */
export function quoteSingle(text: Bytes): Bytes {
  return text === "'" ? "\\'" : quote(text, SINGLE);
}

/** `'a b'` or `$'a\nb'`, as `${x@Q}` gives. */
export function quoteForReuse(text: Bytes): Bytes {
  return needsAnsiC(text) ? quoteAnsiC(text) : quoteSingle(text);
}

/** `"a b"` or `$'a\nb'`, as `declare -p` prints. */
export function quoteDouble(text: Bytes): Bytes {
  return quote(text, doubleStyle(text));
}

/** Whether the shell would treat something in the text specially. */
export function hasMetacharacters(text: Bytes): boolean {
  return METACHARACTER.test(text);
}
