import type { Bytes } from "../../base/bytes.ts";
import { andThen, attempt, type Maybe } from "../../base/maybe.ts";
import { dirname, joinPath } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { DirectoryEntry } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { parseIgnoreFile, Rule } from "../shared/ignore-rules.ts";
import type { Entry } from "../shared/walk.ts";
import { type RgArguments, RgError } from "./options.ts";
import { fileTypes, globsOfType } from "./types.ts";

/** The rules of one ignore file. */
interface Layer {
  /** A higher rank wins, and within a rank the deeper directory. */
  readonly rank: number;
  /** How many names lead from the root of the filesystem to its directory. */
  readonly depth: number;
  readonly rules: readonly Rule[];
}

/** What holds in one directory. */
interface Scope {
  readonly names: readonly Bytes[];
  readonly inRepository: boolean;
  /** The strongest first. */
  readonly layers: readonly Layer[];
}

const RANKS = { global: 0, exclude: 1, git: 2, ignore: 3, rgignore: 4 };
const RULE_SOURCES = /^\.(?:git|gitignore|ignore|rgignore)$/i;

/** Decides which files and directories a walk passes over. */
export class Filter {
  readonly #process: Process;
  readonly #options: RgArguments["options"];
  readonly #globs: Rule[] = [];
  readonly #types: Rule[] = [];
  readonly #showsHidden: boolean;
  readonly #obeysIgnores: boolean;
  readonly #scopes = new WeakMap<Entry, Scope>();
  #extraRules: Rule[] = [];

  constructor(process: Process, args: RgArguments) {
    const { options, last } = args;
    this.#process = process;
    this.#options = options;
    this.#showsHidden = last("hidden", "noHidden") === "hidden" || options.unrestricted >= 2;
    this.#obeysIgnores = last("noIgnore", "ignore") !== "noIgnore" && options.unrestricted === 0;
    for (const glob of options.glob) this.#globs.push(new Rule(glob, options.foldGlobs));
    for (const glob of options.iglob) this.#globs.push(new Rule(glob, true));
    const types = fileTypes(args);
    for (const [names, mark] of [
      [options.type, ""],
      [options.typeNot, "!"],
    ] as const) {
      for (const glob of names.flatMap((name) => globsOfType(types, name)))
        this.#types.push(new Rule(mark + glob, false));
    }
  }

  async loadIgnoreFiles(): Promise<void> {
    for (const path of this.#options.noIgnoreFiles ? [] : this.#options.ignoreFile) {
      const rules = await this.#readRules(path);
      if (!rules) throw new RgError(`${path}: No such file or directory (os error 2)`);
      this.#extraRules = this.#extraRules.concat(rules);
    }
  }

  /** For an entry below a root. The first to have a say decides: globs, ignore files, types, then being hidden. */
  skips(entry: Entry): boolean {
    const isDirectory = entry.kind === "directory";
    const hasRules = this.#globs.length + this.#extraRules.length + this.#types.length > 0;
    const names = hasRules ? this.#namesOf(entry.path) : [];
    const glob = this.#globs.findLast((rule) => rule.matches(names, isDirectory));
    if (glob) return glob.negated;
    if (!isDirectory && this.#globs.some((rule) => !rule.negated)) return true;
    const ignore = this.#ignoreRule(entry) ?? this.#extraRules.findLast((rule) => rule.matches(names, isDirectory));
    if (ignore && !ignore.negated) return true;
    const type = isDirectory ? undefined : this.#types.findLast((rule) => rule.matches(names, false));
    if (type) return type.negated;
    if (!isDirectory && this.#options.type.length > 0) return true;
    return !ignore && !this.#showsHidden && entry.name.startsWith(".");
  }

  /** The names that lead to a path from the working directory. */
  #namesOf(path: Bytes): Bytes[] {
    const prefix = [`${this.#process.cwd}/`, "./"].find((start) => path.startsWith(start)) ?? "";
    return path.slice(prefix.length).split("/");
  }

  /** Reads the ignore files of a directory that is about to be listed; for a root, those above it too. */
  enter(directory: Entry): Maybe<unknown> {
    if (!this.#obeysIgnores) return;
    const outer = directory.parent && this.#scopes.get(directory.parent);
    const scope = outer
      ? this.#innerScope(directory, outer)
      : this.#process.fs.realpath(directory.path).then((real) => this.#rootScope(real, true));
    return andThen(scope, (found) => this.#scopes.set(directory, found));
  }

  /** Ignore files are looked for only where the listing shows one, or cannot be had. */
  #innerScope(directory: Entry, outer: Scope): Maybe<Scope> {
    const names = [...outer.names, directory.name];
    const listing = attempt<readonly DirectoryEntry[] | undefined>(
      () => directory.list(),
      (caught) => void systemError(caught),
    );
    return andThen(listing, (entries) =>
      entries?.every(({ name }) => !RULE_SOURCES.test(name))
        ? { ...outer, names }
        : this.#scopeOf(directory.path, names, outer, true),
    );
  }

  #ignoreRule({ parent, name, kind }: Entry): Rule | undefined {
    const scope = parent && this.#scopes.get(parent);
    for (const { depth, rules } of scope?.layers ?? []) {
      const names = [...(scope?.names.slice(depth) ?? []), name];
      const rule = rules.findLast((candidate) => candidate.matches(names, kind === "directory"));
      if (rule) return rule;
    }
  }

  async #rootScope(path: Bytes, isRoot: boolean): Promise<Scope> {
    const top = { names: [], inRepository: this.#options.noRequireGit, layers: [] };
    const outer = path === "/" ? top : await this.#rootScope(dirname(path), false);
    return this.#scopeOf(path, path.split("/").filter(Boolean), outer, isRoot || !this.#options.noIgnoreParent);
  }

  async #scopeOf(path: Bytes, names: readonly Bytes[], outer: Scope, reads: boolean): Promise<Scope> {
    const { fs, env } = this.#process;
    const { noIgnoreVcs, noIgnoreDot, noIgnoreExclude, noIgnoreGlobal } = this.#options;
    const isRepository = (await fs.tryLstat(joinPath(path, ".git"))) !== undefined;
    const inRepository = outer.inRepository || isRepository;
    const obeysGit = inRepository && !noIgnoreVcs;
    const configuration = env.get("XDG_CONFIG_HOME") || `${env.get("HOME")}/.config`;
    const files = [
      [RANKS.global, obeysGit && isRepository && !noIgnoreGlobal, `${configuration}/git/ignore`],
      [RANKS.exclude, obeysGit && isRepository && !noIgnoreExclude, joinPath(path, ".git/info/exclude")],
      [RANKS.git, obeysGit, joinPath(path, ".gitignore")],
      [RANKS.ignore, !noIgnoreDot, joinPath(path, ".ignore")],
      [RANKS.rgignore, !noIgnoreDot, joinPath(path, ".rgignore")],
    ] as const;
    // A repository inside another does not answer to the outer one's rules.
    const layers = outer.layers.filter(({ rank }) => !isRepository || rank > RANKS.git);
    for (const [rank, wanted, file] of files) {
      const rules = wanted && reads ? await this.#readRules(file) : undefined;
      if (rules) layers.unshift({ rank, depth: names.length, rules });
    }
    return { names, inRepository, layers: layers.sort((a, b) => b.rank - a.rank) };
  }

  async #readRules(path: Bytes): Promise<Rule[] | undefined> {
    const { fs } = this.#process;
    try {
      return (await fs.tryStat(path)) && parseIgnoreFile(await fs.readFile(path), this.#options.foldIgnores);
    } catch (caught) {
      systemError(caught);
      return undefined;
    }
  }
}
