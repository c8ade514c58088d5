import type { Bytes } from "../../../kernel/bytes.ts";
import { trimTrailingSlashes } from "../../../kernel/path.ts";
import type { Process } from "../../../kernel/process.ts";
import { Failure } from "../../../kernel/unwind.ts";
import { compileGlob, type Glob } from "../../../pattern/glob.ts";
import {
  CLASS_OUTSIDE_BRACKETS,
  compileRegex,
  type Regex,
  RegexError,
  type RegexOptions,
  usesBytes,
} from "../../../pattern/regex.ts";
import { explain } from "../../shared/failures.ts";
import { openOperand, splitLines } from "../../shared/inputs.ts";
import { type GrepArguments, TROUBLE } from "./options.ts";
import { WordList } from "./word-list.ts";

export type Matcher = Pick<Regex, "locate" | "all">;

const SYNTAXES = ["egrep", "fixed", "basic", "perl"] as const;

async function readList(process: Process, path: Bytes): Promise<Bytes[]> {
  return splitLines(await explain(async () => (await openOperand(process, path)).readAll(), path, TROUBLE));
}

/** Compiles the patterns of -e and -f, together with `given`. */
export async function compilePatterns(
  process: Process,
  { options, last }: GrepArguments,
  given: Bytes[],
): Promise<Matcher> {
  let patterns = [...given, ...options.regexp].flatMap((text) => text.split("\n"));
  for (const path of options.file) patterns = patterns.concat(await readList(process, path));
  patterns = [...new Set(patterns)];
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
    lines: options.nullData ? "\0" : "\n",
    bytes: usesBytes(process.env),
    warn: (message) => warnings.push(message),
  };
  try {
    const regex = (await WordList.from(process, patterns, settings)) ?? compileRegex(patterns, settings);
    if (warnings.includes(CLASS_OUTSIDE_BRACKETS)) throw new RegexError(CLASS_OUTSIDE_BRACKETS);
    for (const warning of warnings) await process.warn(`warning: ${warning}`);
    return regex;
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
      key === "excludeFrom" ? await readList(process, value) : key === "include" || key === "exclude" ? [value] : [];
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
