import { type Bytes, isAscii, toBuffer } from "../../base/bytes.ts";
import { bytesOf, casesOf, codeAt, widthOf } from "../../pattern/chars.ts";

const CAPITAL_A = 0x41;
const CAPITAL_Z = 0x5a;
const TO_SMALL = 0x20;
/** No later character has two cases. */
const LAST_CASED = 0x1e943;

/** By code point: 1 more than the index in `SMALL_LETTERS`, or 0 until it has been met. */
let known: Uint16Array | undefined;
/** The first stands for every character that stays as it is. */
const SMALL_LETTERS: Bytes[] = [""];

/** Makes letters small where that keeps their width, so that offsets in the result are those in the text. */
export function fold(text: Bytes, bytes: boolean | undefined): Bytes {
  if (isAscii(text)) return text.toLowerCase();
  const data = toBuffer(text);
  for (let at = 0; at < data.length; at++) {
    const byte = data[at];
    if (byte >= CAPITAL_A && byte <= CAPITAL_Z) data[at] += TO_SMALL;
    if (byte < 0xc2 || bytes) continue;
    const small = smallLetter(codeAt(text, at));
    for (let index = 0; index < small.length; index++) data[at + index] = small.charCodeAt(index);
  }
  return data.toString("latin1");
}

/** Whether `fold` makes all the cases of each character the same. It does not for a few, such as ς and ſ. */
export function foldsFully(text: Bytes): boolean {
  for (let at = 0; at < text.length; ) {
    const code = codeAt(text, at);
    if (code >= 0x80 && !foldsAlike(code)) return false;
    at += widthOf(code);
  }
  return true;
}

const alike = new Map<number, boolean>();

function foldsAlike(code: number): boolean {
  if (code > LAST_CASED) return true;
  let same = alike.get(code);
  same ??= new Set(casesOf(code).map((other) => fold(bytesOf(other), false))).size === 1;
  if (alike.size < 4096) alike.set(code, same);
  return same;
}

function smallLetter(code: number): Bytes {
  if (code > LAST_CASED) return "";
  known ??= new Uint16Array(LAST_CASED + 1);
  if (known[code] === 0) {
    const char = String.fromCodePoint(code);
    const small = char.toLowerCase();
    const bytes = bytesOf(small.codePointAt(0) ?? code);
    const changes = small !== char && small.toUpperCase() === char && bytes.length === widthOf(code);
    known[code] = changes ? SMALL_LETTERS.push(bytes) : 1;
  }
  return SMALL_LETTERS[known[code] - 1];
}
