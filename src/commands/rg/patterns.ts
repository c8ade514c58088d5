import { type Bytes, decode } from "../../base/bytes.ts";
import { contains, type Node } from "../../pattern/regex/tree.ts";
import { compileRegex, escapeRegex, type Match, type Regex, RegexError } from "../../pattern/regex.ts";
import { choiceOption, type RgArguments, RgError } from "./options.ts";

const PCRE_ADVICE =
  "\n\nConsider enabling PCRE2 with the --pcre2 flag, which can handle backreferences\nand look-around.";
const MULTILINE_ADVICE =
  "\n\nConsider enabling multiline mode with the --multiline flag (or -U for short).\n" +
  "When multiline mode is enabled, new line characters can be matched.";

export interface Matcher {
  readonly regex: Regex;
  /** A match may hold line ends, so each file is searched whole. */
  readonly spansLines: boolean;
}

export function compileMatcher(args: RgArguments, patterns: readonly Bytes[]): Matcher {
  const { options, last } = args;
  const engines = { pcre: "pcre2", noPcre: "default", hybrid: "auto", engine: options.engine };
  const engine = choiceOption("engine <ENGINE>", engines[last("pcre", "noPcre", "hybrid", "engine") ?? "noPcre"], [
    "default",
    "pcre2",
    "auto",
  ]);
  const sources = last("fixed", "noFixed") === "fixed" ? patterns.map(escapeRegex) : patterns;
  const attempt = (syntax: "perl" | "rust"): Matcher => {
    try {
      return compileAs(syntax, sources, args);
    } catch (error) {
      if (!(error instanceof RegexError)) throw error;
      if (engine === "auto" && syntax === "rust") return attempt("perl");
      throw new RgError(describe(error, sources.join("|"), syntax === "perl"));
    }
  };
  return attempt(engine === "pcre2" ? "perl" : "rust");
}

function compileAs(syntax: "perl" | "rust", sources: readonly Bytes[], { options, last }: RgArguments): Matcher {
  const casing = last("ignoreCase", "smartCase", "matchCase");
  const bounds = last("words", "whole");
  const separator = options.nullData ? "\0" : "\n";
  const adjusted = sources.map((source) => {
    const line = bounds === "whole" ? `^(?:${source})$` : source;
    return options.multiline && options.dotAll ? `(?s)${line}` : line;
  });
  const settings = {
    syntax,
    ignoreCase: casing === "ignoreCase" || (casing === "smartCase" && !sources.some(hasCapital)),
    words: bounds === "words",
    // In a single line, `^` can only hold at the start, which is quicker to search for.
    multiline: options.crlf ? "\r\n" : options.multiline || options.nullData ? "\n" : undefined,
    bytes: options.noUnicode,
  };
  const regex = compileRegex(adjusted, settings);
  if (options.multiline && regex.canMatch(separator)) return { regex, spansLines: true };
  const spellsNewline = (node: Node): boolean => node.kind === "char" && node.code === 0x0a;
  if (syntax === "rust" && separator === "\n" && contains(regex.shape.tree, spellsNewline)) {
    throw new RegexError(`the literal '"\\n"' is not allowed in a regex`);
  }
  return { regex, spansLines: false };
}

function hasCapital(source: Bytes): boolean {
  return /\p{Lu}/u.test(decode(source).replace(/\\[pPx]\{\w*\}|\\[pP]?.|\(\?P<\w*/g, ""));
}

function describe({ message, span }: RegexError, source: Bytes, pcre: boolean): Bytes {
  if (pcre) return `PCRE2: error compiling pattern at offset ${span?.[1] ?? 0}: ${message}`;
  if (!span) return message + (message.startsWith("the literal") ? MULTILINE_ADVICE : "");
  const marks = " ".repeat(span[0]) + "^".repeat(Math.max(1, span[1] - span[0]));
  return `regex parse error:\n    ${source}\n    ${marks}\nerror: ${message}${/not supported/.test(message) ? PCRE_ADVICE : ""}`;
}

/** Fills in `$1`, `$name` and `${name}`. */
export function expandReplacement(template: Bytes, regex: Regex, match: Match): Bytes {
  return template.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return "$";
    const index = /^\d+$/.test(name) ? Number(name) : regex.names.get(name);
    return index === undefined ? "" : (match.group(index) ?? "");
  });
}
