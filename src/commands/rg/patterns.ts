import { type Bytes, decode } from "../../base/bytes.ts";
import { complete } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import { contains, type Node } from "../../pattern/regex/tree.ts";
import {
  compileRegex,
  escapeRegex,
  LineFinder,
  type Match,
  type Regex,
  RegexError,
  type RegexOptions,
} from "../../pattern/regex.ts";
import { mergeMatches } from "../grep/merge-matches.ts";
import { alternativesOf, batches, COMPILING_WORK, PatternList, REGEX_SIZE } from "../grep/pattern-list.ts";
import type { Matcher as LineMatcher } from "../grep/patterns.ts";
import { choiceOption, type RgArguments, RgError } from "./options.ts";

const PCRE_ADVICE =
  "\n\nConsider enabling PCRE2 with the --pcre2 flag, which can handle backreferences\nand look-around.";
const MULTILINE_ADVICE =
  "\n\nConsider enabling multiline mode with the --multiline flag (or -U for short).\n" +
  "When multiline mode is enabled, new line characters can be matched.";

export interface Matcher extends Pick<LineMatcher, "find" | "all" | "tryAllMatches"> {
  readonly regex: Regex;
  /** A match may hold line ends, so each file is searched whole. */
  readonly spansLines: boolean;
}

export async function compileMatcher(
  process: Process,
  args: RgArguments,
  patterns: readonly Bytes[],
): Promise<Matcher> {
  const { options, last } = args;
  const engines = { pcre: "pcre2", noPcre: "default", hybrid: "auto", engine: options.engine };
  const engine = choiceOption("engine <ENGINE>", engines[last("pcre", "noPcre", "hybrid", "engine") ?? "noPcre"], [
    "default",
    "pcre2",
    "auto",
  ]);
  const sources = last("fixed", "noFixed") === "fixed" ? patterns.map(escapeRegex) : patterns;
  const attempt = (syntax: "perl" | "rust"): Regex => {
    try {
      const { adjusted, settings } = prepare(syntax, sources, args);
      return compile(adjusted, settings, options);
    } catch (error) {
      if (!(error instanceof RegexError)) throw error;
      if (engine === "auto" && syntax === "rust") return attempt("perl");
      throw new RgError(describe(error, sources.join("|"), syntax === "perl"));
    }
  };
  const separator = options.nullData ? "\0" : "\n";
  const list = engine === "pcre2" ? undefined : await listMatcher(process, sources, args, () => attempt("rust"));
  if (list) return list;
  const regex = attempt(engine === "pcre2" ? "perl" : "rust");
  const finder = new LineFinder(regex, separator);
  return {
    regex,
    spansLines: options.multiline && regex.canMatch(separator),
    find: (chunk, from) => finder.find(process, chunk, from),
    all: (line) => regex.all(process, line),
    tryAllMatches: (chunk) => finder.tryAllMatches(process, chunk),
  };
}

/** Undefined unless the patterns are many, and each stands by itself. A mistake is left for the whole regex to report. */
async function listMatcher(
  process: Process,
  given: readonly Bytes[],
  args: RgArguments,
  compileWhole: () => Regex,
): Promise<Matcher | undefined> {
  const sources = given.flatMap(alternativesOf);
  if (!PatternList.suits(sources) || sources.some((source) => source.includes("(?"))) return undefined;
  const { adjusted, settings } = prepare("rust", sources, args);
  if (settings.multiline !== undefined || sources.some((source) => source.includes("\n"))) return undefined;
  const list = new PatternList(process, settings, "\n", (patterns, options) =>
    compile(patterns, options, args.options),
  );
  try {
    await complete(process, list.load(adjusted));
  } catch (error) {
    if (error instanceof RegexError) return undefined;
    throw error;
  }
  // Only some options need to know where in a line the matches lie, so these are compiled on first use.
  let parts: Regex[] | undefined;
  let whole: Regex | undefined;
  const wholeRegex = (): Regex => {
    whole ??= compileWhole();
    return whole;
  };
  return {
    spansLines: false,
    find: list.find,
    get regex() {
      return wholeRegex();
    },
    async all(line) {
      // A replacement numbers the groups across all the patterns.
      if (args.options.replace !== undefined) return wholeRegex().all(process, line);
      parts ??= await compileInParts(process, adjusted, settings);
      if (parts.some(({ canBeEmpty }) => canBeEmpty)) return wholeRegex().all(process, line);
      return mergeMatches(process, parts, line, { longest: false, bytes: settings.bytes });
    },
  };
}

/** One regex for thousands of patterns would take too long to compile in one step. */
async function compileInParts(process: Process, sources: readonly Bytes[], settings: RegexOptions): Promise<Regex[]> {
  const parts: Regex[] = [];
  for (const batch of batches(sources)) {
    parts.push(compileRegex(batch, settings));
    process.hold(batch.length * REGEX_SIZE);
    await process.tick(batch.length * COMPILING_WORK);
  }
  return parts;
}

function prepare(
  syntax: "perl" | "rust",
  sources: readonly Bytes[],
  { options, last }: RgArguments,
): { adjusted: Bytes[]; settings: RegexOptions } {
  const casing = last("ignoreCase", "smartCase", "matchCase");
  const bounds = last("words", "whole");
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
  return { adjusted, settings };
}

function compile(sources: readonly Bytes[], settings: RegexOptions, options: RgArguments["options"]): Regex {
  const regex = compileRegex(sources, settings);
  const spellsNewline = (node: Node): boolean => node.kind === "char" && node.code === 0x0a;
  const keepsToLines = settings.syntax === "rust" && !options.nullData && !options.multiline;
  if (keepsToLines && contains(regex.shape.tree, spellsNewline)) {
    throw new RegexError(`the literal '"\\n"' is not allowed in a regex`);
  }
  return regex;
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
