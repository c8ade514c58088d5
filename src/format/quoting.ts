import { type Bytes, decode, splitChars } from "../kernel/bytes.ts";

// The ways in which bash quotes a string so that it can be read back.

const UNUSUAL = /[^ -~]/;
const UNPRINTABLE = /[\p{Cc}\p{Cn}\p{Zl}\p{Zp}]/u;
const NAMED = "\x07\b\x1b\f\n\r\t\v\\'";
const NAMES = "abEfnrtv\\'";
const METACHARACTER = /[ \t\n'"\\|&;()<>!{}*[?\]^$`]|^#|(?:^|[=:])~/;

function isPrintable(char: Bytes): boolean {
  return char.length === 1 ? !UNUSUAL.test(char) : !UNPRINTABLE.test(decode(char));
}

/** Whether the text holds something that only `$'…'` can show. */
export function needsAnsiC(text: Bytes): boolean {
  return UNUSUAL.test(text) && !splitChars(text).every(isPrintable);
}

/** `$'a\nb'` */
export function quoteAnsiC(text: Bytes): Bytes {
  const chars = splitChars(text).map((char) => {
    if (NAMED.includes(char)) return `\\${NAMES[NAMED.indexOf(char)]}`;
    return isPrintable(char) ? char : char.replace(/./gs, (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, "0")}`);
  });
  return `$'${chars.join("")}'`;
}

/** `a\ b`, as `printf %q` gives. */
export function quoteWithBackslashes(text: Bytes): Bytes {
  if (text === "") return "''";
  if (needsAnsiC(text)) return quoteAnsiC(text);
  return text.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]|^#|(?<=^|[=:])~/g, "\\$&");
}

/** `'a b'` whatever it holds, as `alias` and `trap` print. */
export function quoteSingle(text: Bytes): Bytes {
  return text === "'" ? "\\'" : `'${text.replaceAll("'", "'\\''")}'`;
}

/** `'a b'` or `$'a\nb'`, as `${x@Q}` gives. */
export function quoteForReuse(text: Bytes): Bytes {
  return needsAnsiC(text) ? quoteAnsiC(text) : quoteSingle(text);
}

/** `"a b"` or `$'a\nb'`, as `declare -p` prints. */
export function quoteDouble(text: Bytes): Bytes {
  return needsAnsiC(text) ? quoteAnsiC(text) : `"${text.replace(/["$\\`]/g, "\\$&")}"`;
}

/** Whether the shell would treat something in the text specially. */
export function hasMetacharacters(text: Bytes): boolean {
  return METACHARACTER.test(text);
}
