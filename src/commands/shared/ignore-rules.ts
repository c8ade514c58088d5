import type { Bytes } from "../../base/bytes.ts";
import { compileGlob, type Glob } from "../../pattern/glob.ts";

const MOST_ALTERNATIVES = 4096;

/** A glob for each name of a path. `undefined` is `**`: any number of names. */
type PathGlob = readonly (Glob | undefined)[];

export class RuleError {
  readonly message: Bytes;

  constructor(message: Bytes) {
    this.message = message;
  }
}

/** A line of a .gitignore, or the value of a -g. */
export class Rule {
  readonly negated: boolean;
  readonly #directoriesOnly: boolean;
  /** A rule with no slash in it is about the last name alone. */
  readonly #anchored: boolean;
  readonly #globs: readonly PathGlob[];

  constructor(source: Bytes, ignoreCase: boolean) {
    if (/\[[^\]]*$/.test(source.replace(/\\./g, ""))) {
      throw new RuleError(`error parsing glob '${source}': unclosed character class; missing ']'`);
    }
    this.negated = source.startsWith("!");
    this.#directoriesOnly = source.endsWith("/");
    const pattern = source.slice(this.negated ? 1 : 0, this.#directoriesOnly ? -1 : undefined);
    this.#anchored = pattern.includes("/");
    this.#globs = expandBraces(pattern.replace(/^\//, "").replace(/\/\*\*$/, "/**/*"), source).map((path) =>
      path.split("/").map((name) => (name === "**" ? undefined : compileGlob(name, { ignoreCase }))),
    );
  }

  /** `names` lead from the directory that the rule belongs to. */
  matches(names: readonly Bytes[], isDirectory: boolean): boolean {
    if (this.#directoriesOnly && !isDirectory) return false;
    const last = names[names.length - 1];
    return this.#globs.some((glob) => (this.#anchored ? matchesPath(glob, names) : (glob[0]?.matches(last) ?? true)));
  }
}

export function parseIgnoreFile(text: Bytes, ignoreCase: boolean): Rule[] {
  return text.split("\n").flatMap((line) => {
    let end = line.length;
    while (end > 0 && " \t\r".includes(line[end - 1]) && line[end - 2] !== "\\") end--;
    if (end === 0 || line.startsWith("#")) return [];
    try {
      return new Rule(line.slice(0, end), ignoreCase);
    } catch (error) {
      if (error instanceof RuleError) return [];
      throw error;
    }
  });
}

function expandBraces(pattern: Bytes, source: Bytes): Bytes[] {
  let results = [""];
  for (const [token] of pattern.matchAll(/\\.|\[[^\]]*\]|\{[^{}]*\}|./gs)) {
    if (token === "{")
      throw new RuleError(
        `error parsing glob '${source}': unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)`,
      );
    const options = token[0] === "{" ? token.slice(1, -1).split(",") : [token];
    if (results.length * options.length > MOST_ALTERNATIVES)
      throw new RuleError(`error parsing glob '${source}': too many alternatives`);
    results = results.flatMap((start) => options.map((option) => start + option));
  }
  return results;
}

/** On a mismatch, only the latest `**` need take one more name. */
function matchesPath(globs: PathGlob, names: readonly Bytes[]): boolean {
  let retry: [glob: number, name: number] | undefined;
  let glob = 0;
  for (let name = 0; name < names.length; ) {
    if (glob < globs.length && globs[glob] === undefined) retry = [++glob, name];
    else if (globs[glob]?.matches(names[name])) [glob, name] = [glob + 1, name + 1];
    else if (retry) [glob, name] = [retry[0], ++retry[1]];
    else return false;
  }
  return glob === globs.length;
}
