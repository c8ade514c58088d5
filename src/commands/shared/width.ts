import { type Bytes, charLength } from "../../base/bytes.ts";
import { codeAt } from "../../pattern/chars.ts";

/** By code point: the width plus 2, or 0 until it has been asked for. */
const knownWidths = new Uint8Array(0x110000);

/** The columns that one character takes on a terminal; -1 if it is not printable, or not valid. */
export function charWidth(char: Bytes): number {
  if (char.length === 1) return char >= " " && char <= "~" ? 1 : -1;
  return codeWidth(codeAt(char, 0));
}

/** The same for a code point. */
export function codeWidth(code: number): number {
  knownWidths[code] ||= findWidth(String.fromCodePoint(code)) + 2;
  return knownWidths[code] - 2;
}

/** The patterns stand in here, since making them loads Unicode's tables, which most runs never need. */
function findWidth(text: string): number {
  const unprintable = /[\p{Cc}\p{Cn}\p{Zl}\p{Zp}]/u;
  const zeroWidth = /(?!\u00ad)[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/u;
  const eastAsian =
    /[\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3041-\ua4cf\ua960-\ua97f\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{16fe0}-\u{1b2ff}\u{1f200}-\u{1f265}\u{20000}-\u{3fffd}]/u;
  const emoji = /(?!\p{Regional_Indicator})\p{Emoji_Presentation}/u;
  if (unprintable.test(text)) return -1;
  if (zeroWidth.test(text)) return 0;
  return eastAsian.test(text) || emoji.test(text) ? 2 : 1;
}

/** The columns that a string takes. What is not printable takes none. */
export function displayWidth(data: Bytes): number {
  if (!/[^ -~]/.test(data)) return data.length;
  let width = 0;
  for (let at = 0; at < data.length; ) {
    const end = at + charLength(data, at);
    width += Math.max(0, charWidth(data.slice(at, end)));
    at = end;
  }
  return width;
}
