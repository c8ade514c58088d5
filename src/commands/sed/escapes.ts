import type { Bytes } from "../../base/bytes.ts";
import type { ReplacementPart } from "./script.ts";

const ESCAPE = /\\(?:d(\d{1,3})|o([0-7]{1,3})|x([\da-fA-F]{1,2})|c(\\\\|[^\\])|(.))/gs;
export const CONTROLS: ReadonlyMap<string, Bytes> = new Map(
  Object.entries({ a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" }),
);

/** Turns escapes such as `\t` and `\x41` into bytes, which `protect` may quote. Others go to `keep`, less the backslash. */
function convertEscapes(text: Bytes, protect: (byte: Bytes) => Bytes, keep: (char: Bytes) => Bytes): Bytes {
  return text.replace(ESCAPE, (_, decimal?: string, octal?: string, hex?: string, control?: string, other?: string) => {
    if (other !== undefined) return CONTROLS.get(other) ?? keep(other);
    const code = control
      ? control.toUpperCase().charCodeAt(0) ^ 0x40
      : Number.parseInt(decimal ?? octal ?? hex ?? "", decimal ? 10 : octal ? 8 : 16);
    return protect(String.fromCharCode(code & 0xff));
  });
}

const same = (char: Bytes): Bytes => char;
const escaped = (char: Bytes): Bytes => `\\${char}`;

export function unescapeText(text: Bytes): Bytes {
  return convertEscapes(text, same, same);
}

export function unescapeRegex(text: Bytes): Bytes {
  return convertEscapes(text, same, escaped);
}

export function parseReplacement(source: Bytes): ReplacementPart[] {
  const text = convertEscapes(source, (byte) => (byte === "&" || byte === "\\" ? escaped(byte) : byte), escaped);
  return (text.match(/\\.?|&|[^\\&]+/gs) ?? []).map((token) => {
    if (token === "&") return 0;
    if (token[0] !== "\\" || token.length === 1) return token;
    if (/\d/.test(token[1])) return Number(token[1]);
    return "LUElu".includes(token[1]) ? { convert: token[1] } : token[1];
  });
}
