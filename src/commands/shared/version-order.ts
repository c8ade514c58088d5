import type { Bytes } from "../../base/bytes.ts";

const SUFFIX_PART = /^[A-Za-z~][A-Za-z\d~]*$/;

/** The order of `ls -v` and `sort -V`: runs of digits compare as numbers, and file suffixes only break ties. */
export function compareVersions(a: Bytes, b: Bytes): number {
  return rank(a) - rank(b) || compareRuns(withoutSuffix(a), withoutSuffix(b)) || compareRuns(a, b);
}

/** First the empty name, then `.`, `..`, hidden names, and the rest. */
function rank(name: Bytes): number {
  return name === "" || name === "." || name === ".." ? name.length : name[0] === "." ? 3 : 4;
}

function withoutSuffix(name: Bytes): Bytes {
  let end = name.length;
  for (;;) {
    const dot = name.lastIndexOf(".", end - 1);
    if (dot <= 0 || !SUFFIX_PART.test(name.slice(dot + 1, end))) return name.slice(0, end);
    end = dot;
  }
}

function compareRuns(a: Bytes, b: Bytes): number {
  let i = 0;
  let j = 0;
  while (i < a.length || j < b.length) {
    while ((i < a.length && !isDigit(a, i)) || (j < b.length && !isDigit(b, j))) {
      const difference = weight(a, i++) - weight(b, j++);
      if (difference !== 0) return difference;
    }
    while (a[i] === "0") i++;
    while (b[j] === "0") j++;
    let firstDifference = 0;
    while (isDigit(a, i) && isDigit(b, j)) {
      firstDifference ||= a.charCodeAt(i) - b.charCodeAt(j);
      i++;
      j++;
    }
    const difference = Number(isDigit(a, i)) - Number(isDigit(b, j)) || firstDifference;
    if (difference !== 0) return difference;
  }
  return 0;
}

function isDigit(text: Bytes, at: number): boolean {
  const code = text.charCodeAt(at);
  return code >= 0x30 && code <= 0x39;
}

/** A tilde comes before the end, which comes before digits, letters, and then all else. */
function weight(text: Bytes, at: number): number {
  if (at >= text.length) return -1;
  if (text[at] === "~") return -2;
  if (isDigit(text, at)) return 0;
  const code = text.charCodeAt(at);
  return (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a ? code : code + 0x100;
}
