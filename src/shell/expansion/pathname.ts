import { type Bytes, compareBytes } from "../../base/bytes.ts";
import { each } from "../../base/maybe.ts";
import { basename } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { DirectoryEntry } from "../../kernel/filesystem.ts";
import { sortPaced } from "../../kernel/gradual-sort.ts";
import { compileGlob, type Glob, hasGlob, unescapeGlob } from "../../pattern/glob.ts";
import { weigh } from "../state/arrays.ts";
import type { Options } from "../state/options.ts";
import { compileBytewiseGlob } from "./bytewise.ts";
import type { Context } from "./context.ts";

const DOTS: readonly DirectoryEntry[] = [
  { name: ".", kind: "directory" },
  { name: "..", kind: "directory" },
];

/** The paths that match, sorted. */
export async function expandPathname(context: Context, pattern: Bytes): Promise<Bytes[]> {
  const { options, variables } = context.state;
  const ignored = variables.text("GLOBIGNORE");
  const search = new PathSearch(context, options.dotglob);
  const found = await search.find(splitOutsideGroups(pattern.replaceAll("\\/", "/"), "/"));
  const paths = ignored ? await without(context, found, compileIgnored(ignored, options)) : found;
  return sortPaced(context.process, paths, compareBytes);
}

/** Whether GLOBIGNORE, which is `ignored`, drops a path. */
function compileIgnored(ignored: Bytes, { extglob, nocaseglob }: Options): (path: Bytes) => boolean {
  const tests = splitOutsideGroups(ignored, ":").map((source) => {
    const glob = compileGlob(source, { extglob, ignoreCase: nocaseglob, pathname: !source.includes("!(") });
    // Besides `!(…)`, only a star at the end of the pattern reaches past a slash.
    const reachesOn = /(?<!\\)\*\??$/.test(source);
    return (path: Bytes) => glob.matches(path) || (reachesOn && directoriesOf(path).some((part) => glob.matches(part)));
  });
  return (path) => /^\.\.?$/.test(basename(path)) || tests.some((ignores) => ignores(path));
}

async function without({ process }: Context, paths: Bytes[], drops: (path: Bytes) => boolean): Promise<Bytes[]> {
  const kept: Bytes[] = [];
  await each(paths, (path) => {
    if (!drops(path)) kept.push(path);
    return process.tick();
  });
  return kept;
}

/** `a` and `a/b`, of `a/b/c`. */
function directoriesOf(path: Bytes): Bytes[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** A colon inside brackets is part of a pattern. A slash is so only inside an extglob group. */
function splitOutsideGroups(text: Bytes, separator: "/" | ":"): Bytes[] {
  const parts: Bytes[] = [];
  const lastClose = Math.max(text.lastIndexOf(")"), separator === ":" ? text.lastIndexOf("]") : -1);
  let from = 0;
  for (let at = 0, depth = 0; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (char === "(" ? /[?*+@!]/.test(text[at - 1] ?? "") : char === "[" && separator === ":") depth++;
    else if (depth > 0 && (char === ")" || (char === "]" && separator === ":"))) depth--;
    else if (char === separator && (depth === 0 || at > lastClose)) {
      parts.push(text.slice(from, at));
      from = at + 1;
    }
  }
  return [...parts, text.slice(from)];
}

class PathSearch {
  readonly #context: Context;
  readonly #options: Options;
  readonly #showsHidden: boolean;
  #weight = 0;

  constructor(context: Context, showsHidden: boolean) {
    this.#context = context;
    this.#options = context.state.options;
    this.#showsHidden = showsHidden;
  }

  /** Until the last name, each path so far is empty or ends in a slash. */
  async find(names: readonly Bytes[]): Promise<Bytes[]> {
    const { extglob, globstar } = this.#options;
    let paths = [""];
    let afterGlob = false;
    for (const [at, name] of names.entries()) {
      const isLast = at === names.length - 1;
      const found: Bytes[] = [];
      if (name === "" && afterGlob && !isLast) continue;
      if (globstar && name === "**") {
        if (names[at + 1] === "**") continue;
        for (const path of paths) await this.#addTree(path, names.slice(at + 1), afterGlob, found);
        afterGlob = true;
      } else if (hasGlob(name, extglob)) {
        await this.#addMatches(paths, name, isLast, found);
        afterGlob = true;
      } else {
        for (const path of paths) await this.#addLiteral(path + unescapeGlob(name), isLast, found);
      }
      paths = found;
    }
    return paths;
  }

  #add(path: Bytes, found: Bytes[]): void {
    const { memory } = this.#context.process.system;
    this.#weight += weigh(path);
    memory.require(this.#weight);
    memory.requireCount(found.push(path));
  }

  async #addLiteral(path: Bytes, isLast: boolean, found: Bytes[]): Promise<void> {
    await this.#context.process.tick();
    if (!isLast) this.#add(`${path}/`, found);
    else if (path !== "" && (await this.#context.process.fs.tryLstat(path))) this.#add(path, found);
  }

  async #addMatches(directories: readonly Bytes[], name: Bytes, isLast: boolean, found: Bytes[]): Promise<void> {
    const { extglob, nocaseglob, globskipdots } = this.#options;
    const compiler = this.#context.state.utf8 ? compileGlob : compileBytewiseGlob;
    const compile = (period: boolean): Glob => compiler(name, { extglob, ignoreCase: nocaseglob, period });
    const glob = compile(!this.#showsHidden);
    const dots = globskipdots ? [] : DOTS.filter((entry) => compile(true).matches(entry.name));
    for (const directory of directories) {
      for (const entry of dots.concat(await this.#list(directory))) {
        const turn = this.#context.process.tick();
        if (turn) await turn;
        if (!dots.includes(entry) && !glob.matches(entry.name)) continue;
        if (isLast) this.#add(directory + entry.name, found);
        else if (await this.#isDirectory(directory, entry)) this.#add(`${directory}${entry.name}/`, found);
      }
    }
  }

  /** `**` matches `root` and all below it. It may end at a link to a directory, but goes through none. */
  async #addTree(root: Bytes, rest: readonly Bytes[], afterGlob: boolean, found: Bytes[]): Promise<void> {
    const isLast = rest.length === 0;
    if (root !== "" && !(await this.#context.process.fs.tryStat(root))) return;
    if (!isLast || root !== "") this.#add(isLast && afterGlob ? root.slice(0, -1) : root, found);
    const pending = [root];
    for (const directory of pending) {
      for (const entry of await this.#list(directory)) {
        const turn = this.#context.process.tick();
        if (turn) await turn;
        if (entry.name.startsWith(".") && !this.#showsHidden) continue;
        const path = directory + entry.name;
        if (entry.kind === "directory") pending.push(`${path}/`);
        const mayEndAtLink = root !== "" || rest[0] === "";
        if (isLast) this.#add(path, found);
        else if (entry.kind === "directory" || (mayEndAtLink && (await this.#isDirectory(directory, entry)))) {
          this.#add(`${path}/`, found);
        }
      }
    }
  }

  async #isDirectory(directory: Bytes, { name, kind }: DirectoryEntry): Promise<boolean> {
    if (kind !== "symlink") return kind === "directory";
    return (await this.#context.process.fs.tryStat(directory + name))?.kind === "directory";
  }

  #list(directory: Bytes): Promise<DirectoryEntry[]> {
    return this.#context.process.fs.list(directory || ".").catch((caught: unknown) => systemError(caught) && []);
  }
}
