import type { Bytes } from "../../base/bytes.ts";
import { LargeMap } from "../../base/large-map.ts";
import { each, type Maybe } from "../../base/maybe.ts";
import { trimTrailingSlashes } from "../../base/path.ts";
import { complete } from "../../base/steps.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileGlob, type Glob } from "../../pattern/glob.ts";
import {
  CLASS_OUTSIDE_BRACKETS,
  compileRegex,
  LineFinder,
  type Match,
  type Regex,
  RegexError,
  type RegexOptions,
  usesBytes,
} from "../../pattern/regex.ts";
import { explain } from "../shared/failures.ts";
import { openOperand, splitLines } from "../shared/inputs.ts";
import { type GrepArguments, TROUBLE } from "./options.ts";
import { alternativesOf, PatternList } from "./pattern-list.ts";

export interface Matcher {
  /** The start of the first line of a chunk that matches, from the start of a line on. -1 if there is none. */
  find(chunk: Bytes, from: number): Maybe<number>;
  all(line: Bytes): Maybe<Match[]>;
  /** The text of every match in a chunk, if that can be had in one step. */
  tryAllMatches?(chunk: Bytes): Maybe<Bytes[] | undefined>;
  /** It is plain without reading that no line will be selected. */
  readonly futile?: boolean;
}

/** `regex` selects the lines, and `shown` finds the parts of them to print or colour. */
function matcherOf(process: Process, regex: Regex, shown: Regex, separator: Bytes, futile: boolean): Matcher {
  const finder = new LineFinder(regex, separator);
  return {
    find: (chunk, from) => finder.find(process, chunk, from),
    all: (line) => shown.all(process, line),
    tryAllMatches: (chunk) => (shown === regex ? finder.tryAllMatches(process, chunk) : undefined),
    futile,
  };
}

const SYNTAXES = ["egrep", "fixed", "basic", "perl"] as const;
/** The memory that a pattern takes besides its text. */
const PATTERN_SIZE = 128;

type Distinct = LargeMap<Bytes, true>;

/** The distinct lines of a file. */
async function readList(process: Process, path: Bytes, into: Distinct = new LargeMap()): Promise<Distinct> {
  const input = await explain(openOperand(process, path), path, TROUBLE);
  for (;;) {
    const chunk = await explain(async () => input.readLines(), path, TROUBLE);
    if (chunk === "") return into;
    const known = into.size;
    await each(splitLines(chunk), (line) => {
      into.set(line, true);
      return process.tick();
    });
    process.hold(chunk.length + (into.size - known) * PATTERN_SIZE);
  }
}

/** Compiles the patterns of -e and -f, together with `given`. */
export async function compilePatterns(
  process: Process,
  { options, last }: GrepArguments,
  given: Bytes[],
): Promise<Matcher> {
  const distinct: Distinct = new LargeMap();
  for (const text of [...given, ...options.regexp]) for (const line of text.split("\n")) distinct.set(line, true);
  for (const path of options.file) await readList(process, path, distinct);
  const patterns = distinct.keys();
  const [syntax = "basic", conflicting] = SYNTAXES.filter((name) => options[name]);
  if (conflicting) throw new Failure("conflicting matchers specified", TROUBLE);
  if (syntax === "perl" && patterns.length > 1)
    throw new Failure("the -P option only supports a single pattern", TROUBLE);
  const warnings: Bytes[] = [];
  const settings: RegexOptions = {
    syntax,
    ignoreCase: last("ignoreCase", "matchCase") === "ignoreCase",
    whole: options.whole,
    words: options.words,
    bytes: usesBytes(process.env),
    warn: (message) => warnings.push(message),
  };
  const separator = options.nullData ? "\0" : "\n";
  // GNU grep has two matchers, and the one that finds the parts skips a brace that has nothing to repeat.
  const differs = syntax === "egrep" && patterns.some((pattern) => /(^|[(|^])\{/.test(pattern));
  let matcher: Matcher;
  const alternatives = syntax === "egrep" ? patterns.flatMap(alternativesOf) : patterns;
  if (PatternList.suits(alternatives) && !differs) {
    const list = new PatternList(process, settings, separator, compile);
    await complete(process, list.load(alternatives));
    matcher = list;
  } else {
    const regex = compile(patterns, settings);
    const shown = differs ? compile(patterns, { ...settings, skipsLeadingBrace: true, warn() {} }) : regex;
    const takesAll = patterns.length === 1 && patterns[0] === "" && !options.whole && !options.words;
    matcher = matcherOf(process, regex, shown, separator, options.invert ? takesAll : patterns.length === 0);
  }
  if (warnings.includes(CLASS_OUTSIDE_BRACKETS)) throw new Failure(CLASS_OUTSIDE_BRACKETS, TROUBLE);
  for (const warning of warnings) await process.warn(`warning: ${warning}`);
  return matcher;
}

function compile(patterns: readonly Bytes[], options: RegexOptions): Regex {
  try {
    return compileRegex(patterns, options);
  } catch (error) {
    throw error instanceof RegexError ? new Failure(error.message, TROUBLE) : error;
  }
}

/** Says whether to skip a file or directory. An operand goes by every tail of its path, and others by their name. */
export type Exclusion = (name: Bytes, isDirectory: boolean) => boolean;

export async function compileExclusion(process: Process, { options, given }: GrepArguments): Promise<Exclusion> {
  const files: { glob: Glob; include: boolean }[] = [];
  for (const { key, value } of given) {
    const sources =
      key === "excludeFrom"
        ? (await readList(process, value)).keys()
        : key === "include" || key === "exclude"
          ? [value]
          : [];
    for (const source of sources) files.push({ glob: compileGlob(source), include: key === "include" });
  }
  const directories = options.excludeDir.map((source) => compileGlob(trimTrailingSlashes(source)));
  return (name, isDirectory) => {
    if (isDirectory) return directories.some((glob) => matchesTail(glob, name));
    const rule = files.findLast(({ glob }) => matchesTail(glob, name));
    return rule ? !rule.include : files[0]?.include === true;
  };
}

function matchesTail(glob: Glob, path: Bytes): boolean {
  for (let start = 0; !glob.matches(path.slice(start)); ) {
    start = path.indexOf("/", start) + 1;
    if (start === 0) return false;
  }
  return true;
}
