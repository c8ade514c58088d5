import { type Bytes, countChars, encode, isAscii } from "../../base/bytes.ts";
import { compileGlob, type Glob, type GlobOptions } from "../../pattern/glob.ts";

const PRIVATE_USE = 0xe000;

/** Makes a character of each byte past ASCII, one that belongs to no class. */
function widen(text: Bytes): Bytes {
  if (isAscii(text)) return text;
  return text.replace(/[\x80-\xff]/g, (byte) => encode(String.fromCharCode(PRIVATE_USE + byte.charCodeAt(0))));
}

/** A glob for the C locale, in which `?` matches one byte. */
export function compileBytewiseGlob(pattern: Bytes, options: GlobOptions): Glob {
  const glob = compileGlob(widen(pattern), options);
  // Stars and plain ASCII text match the same bytes in every locale.
  if (!/[?[(\x80-\xff]/.test(pattern) && !options.ignoreCase) return glob;
  const narrowed = (subject: Bytes, find: (wide: Bytes) => number): number => {
    const wide = widen(subject);
    const offset = find(wide);
    return offset < 0 || wide === subject ? offset : countChars(wide.slice(0, offset));
  };
  return {
    matches: (subject) => glob.matches(widen(subject)),
    prefix: (subject, longest) => narrowed(subject, (wide) => glob.prefix(wide, longest)),
    suffix: (subject, longest) => narrowed(subject, (wide) => glob.suffix(wide, longest)),
    *search(subject) {
      const wide = widen(subject);
      let [wideEnd, end] = [0, 0];
      for (const [from, to] of glob.search(wide)) {
        const start = end + countChars(wide.slice(wideEnd, from));
        [wideEnd, end] = [to, start + countChars(wide.slice(from, to))];
        yield [start, end];
      }
    },
  };
}
