import type { Bytes } from "../../base/bytes.ts";
import { isAbsolute, joinPath, trimTrailingSlashes } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { compileGlob, escapeGlob } from "../../pattern/glob.ts";
import { openOperand, splitLines } from "../shared/inputs.ts";
import { quoteValue } from "../shared/options.ts";
import { type TarArguments, unrecoverable } from "./options.ts";
import { shown } from "./reporter.ts";

const VCS_FILES = `CVS .cvsignore RCS SCCS .svn .git .gitignore .gitattributes .gitmodules .arch-ids {arch} =RELEASE-ID
=meta-update =update .bzr .bzrignore .bzrtags .hg .hgignore .hgtags _darcs`.split(/\s/);
const BACKUP_FILES = [".#*", "*~", "#*#"];

export type Matcher = (name: Bytes) => boolean;

/** An operand, with the options that were in force where it stood. */
export interface Name {
  readonly text: Bytes;
  /** As `-C` gave it; "" for where tar started. */
  readonly directory: Bytes;
  readonly recursive: boolean;
  readonly matches: Matcher;
  readonly excludes: Matcher;
}

interface Matching {
  wildcards?: boolean;
  anchored?: boolean;
  ignoreCase?: boolean;
  pathname?: boolean;
  recursive: boolean;
}

const SWITCHES: Partial<Record<keyof TarArguments["options"], Partial<Matching>>> = {
  wildcards: { wildcards: true },
  noWildcards: { wildcards: false },
  anchored: { anchored: true },
  noAnchored: { anchored: false },
  ignoreCase: { ignoreCase: true },
  noIgnoreCase: { ignoreCase: false },
  matchSlash: { pathname: false },
  noMatchSlash: { pathname: true },
  recursion: { recursive: true },
  noRecursion: { recursive: false },
};

/** The operands in order. Options such as `-C` and `--exclude` apply to those that follow them. */
export class Names {
  readonly all: Name[] = [];
  directory: Bytes = "";
  /** The options of that kind that no name followed. */
  unused: Bytes[] = [];
  readonly #process: Process;
  readonly #matching: Matching = { recursive: true };
  readonly #exclusions: Matcher[] = [];
  #listEnd = "\n";
  #verbatim = false;

  constructor(process: Process) {
    this.#process = process;
  }

  async read({ given, operands }: TarArguments): Promise<void> {
    let next = 0;
    for (const { key, value, position } of given) {
      while (next < position) this.#add(operands[next++]);
      await this.#apply(key, value);
    }
    while (next < operands.length) this.#add(operands[next++]);
  }

  /** Whether any of the first `count` exclusions matches. */
  excludes(name: Bytes, count = this.#exclusions.length): boolean {
    return this.#exclusions.some((matches, i) => i < count && matches(name));
  }

  #add(text: Bytes): void {
    const matching = { wildcards: false, anchored: true, ...this.#matching };
    const count = this.#exclusions.length;
    this.#process.hold(text.length + 256);
    this.all.push({
      text,
      directory: this.directory,
      recursive: matching.recursive,
      matches: matcher(trimTrailingSlashes(text), matching),
      excludes: (name) => this.excludes(name, count),
    });
    this.unused = [];
  }

  #exclude(patterns: readonly Bytes[]): void {
    const matching = { wildcards: true, anchored: false, ...this.#matching };
    for (const pattern of patterns) this.#exclusions.push(matcher(pattern, matching));
  }

  async #apply(key: keyof TarArguments["options"], text: Bytes): Promise<void> {
    Object.assign(this.#matching, SWITCHES[key]);
    if (key === "directory") this.directory = isAbsolute(text) ? text : joinPath(this.directory, text);
    else if (key === "exclude") this.#exclude([text]);
    else if (key === "excludeFile") this.#exclude(await this.#lines(text, "\n"));
    else if (key === "excludeVcs") this.#exclude(VCS_FILES);
    else if (key === "excludeBackups") this.#exclude(BACKUP_FILES);
    else if (key === "addFile") this.#add(text);
    else if (key === "null") this.#listEnd = "\0";
    else if (key === "verbatim") this.#verbatim = true;
    else if (key === "nameFile") await this.#addListed(await this.#lines(text, this.#listEnd));
    if (key === "directory" || key === "exclude")
      this.unused.push(`${key === "exclude" ? "--exclude" : "-C"} ${quoteValue(text)}`);
  }

  async #addListed(lines: readonly Bytes[]): Promise<void> {
    const literal = this.#verbatim || this.#listEnd === "\0";
    for (const line of lines) {
      const [, option, text] = (!literal && /^(-C ?|--directory=|--exclude=)(.+)/s.exec(line)) || [];
      if (option) await this.#apply(option === "--exclude=" ? "exclude" : "directory", text);
      else this.#add(line);
      await this.#process.tick();
    }
  }

  async #lines(file: Bytes, end: Bytes): Promise<Bytes[]> {
    try {
      const text = await (await openOperand(this.#process, file)).readAll();
      if (text.includes("\0") && end !== "\0")
        await this.#process.warn(`${shown(file)}: file name read contains nul character`);
      return splitLines(text, text.includes("\0") ? "\0" : end).filter((line) => line !== "");
    } catch (caught) {
      throw unrecoverable(`${shown(file)}: Cannot open: ${systemError(caught).message}`);
    }
  }
}

/** Matches a name, or with `recursive` any directory that it lies in. */
function matcher(
  pattern: Bytes,
  { wildcards, anchored, ignoreCase = false, pathname = false, recursive }: Matching,
): Matcher {
  if (!wildcards && anchored && !ignoreCase) {
    return (name) => name === pattern || (recursive && name.startsWith(joinPath(pattern, "")));
  }
  const glob = compileGlob(wildcards ? pattern : escapeGlob(pattern), { ignoreCase, pathname });
  const below = compileGlob(`${wildcards ? pattern : escapeGlob(pattern)}/`, { ignoreCase, pathname });
  return (name) => {
    for (let start = 0; ; ) {
      const rest = name.slice(start);
      if (glob.matches(rest) || (recursive && below.prefix(rest, false) >= 0)) return true;
      start = name.indexOf("/", start) + 1;
      if (anchored || start === 0) return false;
    }
  };
}
