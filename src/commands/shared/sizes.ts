import type { Bytes } from "../../base/bytes.ts";

const POWERS = "KMGTPEZY";
const SIZE = /^[ \t\n]*\+?(\d*)(?:(b)|([kmKMGTPEZY])(B|D|iB)?)?$/;

/**
 * A count with GNU's optional suffix: `b` is 512; `K`, `M`, `G`… and `KiB`… are powers of 1024; `KB`, `MB`… of 1000.
 * A suffix alone means one of it. Gives undefined for anything else.
 */
export function parseSize(text: Bytes): number | undefined {
  const [, digits, blocks, letter, base] = SIZE.exec(text) ?? [];
  if (!(digits || blocks || letter)) return undefined;
  const count = digits ? Number(digits) : 1;
  if (!letter) return blocks ? count * 512 : count;
  return count * (base === "B" || base === "D" ? 1000 : 1024) ** (POWERS.indexOf(letter.toUpperCase()) + 1);
}
