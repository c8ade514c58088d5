import type { Bytes } from "../../base/bytes.ts";
import type { Environment } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { WRAPPER_FAILED } from "./wrapper.ts";

const ESCAPES: Readonly<Record<string, string>> = { f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", _: " " };

/** Splits the argument of `env -S`, with its quotes, escapes, comments and `${NAME}`. */
export function splitString(text: Bytes, env: Environment): Bytes[] {
  const words: Bytes[] = [];
  let separated = true;
  let quote = "";
  const append = (piece: Bytes): void => {
    if (separated) words.push("");
    separated = false;
    words[words.length - 1] += piece;
  };
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (quote === "" ? char === "'" || char === '"' : char === quote) {
      quote = quote === "" ? char : "";
      append("");
    } else if (quote === "'") {
      append(char === "\\" && /['\\]/.test(text.charAt(at + 1)) ? text[++at] : char);
    } else if (char === "\\") {
      const letter = text.charAt(++at);
      if (letter === "c" && quote === "") break;
      if (letter === "_" && quote === "") separated = true;
      else append(escapedChar(letter));
    } else if (char === "$") {
      const name = /^\{([A-Za-z_]\w*)\}/.exec(text.slice(at + 1))?.[1];
      if (name === undefined) fail(`only \${VARNAME} expansion is supported, error at: ${text.slice(at)}`);
      if (env.has(name)) append(env.get(name) ?? "");
      at += name.length + 2;
    } else if (quote === "" && /[ \t-\r]/.test(char)) separated = true;
    else if (char === "#" && separated) break;
    else append(char);
  }
  if (quote !== "") fail("no terminating quote in -S string");
  return words;
}

function escapedChar(letter: Bytes): Bytes {
  if (letter === "") fail("invalid backslash at end of string in -S");
  return ESCAPES[letter] ?? (/["#$'\\]/.test(letter) ? letter : fail(`invalid sequence '\\${letter}' in -S`));
}

function fail(message: Bytes): never {
  throw new Failure(message, WRAPPER_FAILED);
}
