import type { Bytes } from "../../base/bytes.ts";
import { andThen } from "../../base/maybe.ts";
import { compileRegex, escapeRegex, type Regex, RegexError } from "../../pattern/regex.ts";
import type { Word } from "../../syntax/ast.ts";
import { compileProtected } from "../expansion/word.ts";
import { IndexedArray } from "../state/arrays.ts";
import type { Comparison } from "./conditional.ts";

const BAD_REGEX_STATUS = 2;
/** Stands before each quoted character until it is known whether that lies in brackets. No value holds a NUL. */
const QUOTED = "\0";
const BRACKETS_OR_QUOTED = /\\[^\0]|\[\^?\]?(?:\[:\w*:\]|\0.|[^\]\0])*\]|\0(.)/gs;

const BRACKETS_OR_PARENTHESES = /\\.|\[\^?\]?(?:\[:\w*:\]|[^\]])*\]?|[()]/gs;

/** `[[ text =~ regex ]]` */
export function regexComparison(word: Word): Comparison<Bytes> {
  const markedIn = compileProtected(word, (text) => text.replace(/./gs, `${QUOTED}$&`));
  let last: { marked: Bytes; ignoreCase: boolean; bytes: boolean; regex: Regex | undefined } | undefined;
  return {
    rightIn: markedIn,
    show: toSource,
    compare({ state, process }, text, marked) {
      const ignoreCase = state.options.nocasematch;
      const bytes = !state.utf8;
      if (last?.marked !== marked || last.ignoreCase !== ignoreCase || last.bytes !== bytes) {
        last = { marked, ignoreCase, bytes, regex: tryCompile(toSource(marked), ignoreCase, bytes) };
      }
      const { regex } = last;
      if (!regex) return BAD_REGEX_STATUS;
      return andThen(regex.exec(process, text), (match) => {
        const groups = match
          ? Array.from({ length: regex.groupCount + 1 }, (_, group) => match.group(group) ?? "")
          : [];
        state.variables.store(state.variables.declare("BASH_REMATCH", 0), new IndexedArray(groups));
        return match ? 0 : 1;
      });
    },
  };
}

/** Quoted characters get a backslash, except in brackets, where that would be a member of the set. */
function toSource(marked: Bytes): Bytes {
  if (!marked.includes(QUOTED)) return marked;
  return marked.replace(BRACKETS_OR_QUOTED, (found, char?: Bytes) =>
    char === undefined ? found.replaceAll(QUOTED, "") : escapeRegex(char),
  );
}

function tryCompile(source: Bytes, ignoreCase: boolean, bytes: boolean): Regex | undefined {
  try {
    return compileRegex(withLoneClosersEscaped(source), { syntax: "extended", ignoreCase, bytes });
  } catch (error) {
    if (error instanceof RegexError) return undefined;
    throw error;
  }
}

/** To the C library, a `)` that closes nothing is an ordinary character. */
function withLoneClosersEscaped(source: Bytes): Bytes {
  let depth = 0;
  return source.replace(BRACKETS_OR_PARENTHESES, (found) => {
    if (found === ")" && depth === 0) return "\\)";
    depth += found === "(" ? 1 : found === ")" ? -1 : 0;
    return found;
  });
}
