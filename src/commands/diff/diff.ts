import { type Bytes, compareBytes } from "../../base/bytes.ts";
import { basename, joinPath } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { FileKind, Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileGlob, type Glob } from "../../pattern/glob.ts";
import { explain } from "../shared/failures.ts";
import { splitLines } from "../shared/inputs.ts";
import { describeKind } from "../shared/kinds.ts";
import { UsageError } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { type Below, branch, traverse } from "../shared/traverse.ts";
import { utility, versionText } from "../shared/utility.ts";
import { Entry, isSameFile } from "../shared/walk.ts";
import type { Pair } from "./changes.ts";
import { DIFFERENT, FileComparer, headerName, SAME, type Side, TROUBLE } from "./files.ts";
import { type DiffArguments, type DiffOptions, OPTIONS, type Style, settle } from "./options.ts";

const FOLLOWS = "GNU diffutils 3.8";

export const diff = utility({
  usage: "[OPTION]... FILE1 FILE2",
  summary: "Compare files or directories line by line. Exits with 0 if they are the same, 1 if not, and 2 on trouble.",
  follows: FOLLOWS,
  usageStatus: TROUBLE,
  errorStatus: TROUBLE,
  options: OPTIONS,
  usageHint: "diff: Try 'diff --help' for more information.",
  notes: "Differences:\n- There is no --paginate.",
  async run(process, args) {
    if (args.options.version) {
      await process.stdout.write(versionText("diff", FOLLOWS));
      return SAME;
    }
    const settings = settle(args);
    const comparer = new FileComparer(process, settings);
    const pairs = pairsOf(process, args);
    const trees = new TreeComparer(
      process,
      args,
      comparer,
      await readExclusions(process, args.options),
      settings.style,
    );
    await traverse(process, branch({ items: pairs, visit: (pair) => trees.visit(pair, undefined) }));
    return trees.status;
  },
});

function pairsOf({ argv }: Process, { options: { fromFile, toFile }, operands }: DiffArguments): Pair<Bytes>[] {
  if (fromFile !== undefined && toFile !== undefined)
    throw new Failure("--from-file and --to-file both specified", TROUBLE);
  if (fromFile !== undefined || toFile !== undefined) return operands.map((path) => [fromFile ?? path, toFile ?? path]);
  if (operands.length === 2) return [[operands[0], operands[1]]];
  const problem = operands.length < 2 ? `missing operand after '${argv.at(-1)}'` : `extra operand '${operands[2]}'`;
  throw new UsageError(problem);
}

async function readExclusions(process: Process, { exclude, excludeFrom, foldNames }: DiffOptions): Promise<Glob[]> {
  let sources = exclude;
  for (const path of excludeFrom)
    sources = sources.concat(splitLines(await explain(process.fs.readFile(path), path, TROUBLE)));
  return sources.map((source) => compileGlob(source, { ignoreCase: foldNames }));
}

/** The options as they were given, for the line that introduces each pair of files in a directory. */
function switchesOf(argv: readonly Bytes[], operands: readonly Bytes[]): Bytes[] {
  const words = argv.slice(1);
  for (const operand of operands) words.splice(words.lastIndexOf(operand), 1);
  return words.map(quoteIfNeeded);
}

/** A file of one tree. Standard input and a missing file have no entry. */
interface TreeSide extends Side {
  readonly entry?: Entry;
}

/** A pair of directories that is being compared, and the pair above it. */
interface Level {
  readonly sides: Pair<TreeSide>;
  readonly above: Level | undefined;
}

class TreeComparer {
  /** The worst outcome so far. */
  status = SAME;
  readonly #process: Process;
  readonly #options: DiffOptions;
  readonly #files: FileComparer;
  readonly #excluded: readonly Glob[];
  readonly #switches: readonly Bytes[];
  readonly #foldsNames: boolean;
  /** Whether two files with the same bytes give no output. */
  readonly #omitsSame: boolean;

  constructor(
    process: Process,
    { options, operands, last }: DiffArguments,
    files: FileComparer,
    excluded: readonly Glob[],
    style: Style,
  ) {
    this.#omitsSame = ["normal", "context", "unified"].includes(style) && !options.reportSame;
    this.#process = process;
    this.#options = options;
    this.#files = files;
    this.#excluded = excluded;
    this.#switches = switchesOf(process.argv, operands);
    this.#foldsNames = last("foldNames", "keepNames") === "foldNames";
  }

  /** Trouble with one pair does not stop the others. */
  async visit(paths: Pair<Bytes>, above: Level | undefined): Promise<Below> {
    try {
      const sides = await this.#examine(paths);
      if (!sides) return this.#note(TROUBLE);
      const areDirectories = kindsOf(sides).every((kind) => kind === "directory");
      if (areDirectories && (!above || this.#options.recursive)) return await this.#open({ sides, above });
      return this.#note(await this.#compareSides(sides, above !== undefined));
    } catch (caught) {
      if (!(caught instanceof Failure)) throw caught;
      await this.#process.warn(caught.message);
      return this.#note(TROUBLE);
    }
  }

  #note(status: number): undefined {
    this.status = Math.max(this.status, status);
  }

  #mayLack(side: number): boolean {
    return this.#options.newFile || (this.#options.newSecond && side === 0);
  }

  async #find(path: Bytes): Promise<TreeSide | SystemError> {
    const { fs, fds } = this.#process;
    try {
      if (path === "-") return { path, stat: await fds.get(0).stat() };
      const entry = await Entry.at(fs, path, !this.#options.noDereference);
      return { path, stat: await entry.stat(), entry };
    } catch (caught) {
      return systemError(caught);
    }
  }

  async #examine(paths: Pair<Bytes>): Promise<Pair<TreeSide> | undefined> {
    const found = [await this.#find(paths[0]), await this.#find(paths[1])];
    const sides: TreeSide[] = [];
    for (const [index, side] of found.entries()) {
      const path = paths[index];
      if (!(side instanceof SystemError)) sides.push(side);
      else if (side.code === "ENOENT" && this.#mayLack(index) && !(found[1 - index] instanceof SystemError))
        sides.push({ path, stat: undefined });
      else await this.#process.warn(`${path}: ${side.message}`);
    }
    return sides.length === 2 ? [sides[0], sides[1]] : undefined;
  }

  async #say(message: Bytes, status: number): Promise<number> {
    await this.#process.stdout.write(`${message}\n`);
    return status;
  }

  async #compareSides(sides: Pair<TreeSide>, nested: boolean): Promise<number> {
    const [old, next] = sides;
    const kinds = kindsOf(sides);
    if (kinds.every((kind) => kind === "directory"))
      return this.#say(`Common subdirectories: ${old.path} and ${next.path}`, SAME);
    if (!nested && kinds.includes("directory")) return this.#compareWithNamesake(sides, kinds.indexOf("directory"));
    if (kinds.every((kind) => kind === "symlink") && old.stat && next.stat) {
      const { fs } = this.#process;
      const same = (await fs.readlink(old.path)) === (await fs.readlink(next.path));
      return same ? SAME : this.#say(`Symbolic links ${old.path} and ${next.path} differ`, DIFFERENT);
    }
    if (old.stat && next.stat && kinds.some((kind) => kind === "symlink" || (nested && kind !== "file"))) {
      return this.#say(
        `File ${old.path} is a ${describeKind(old.stat)} while file ${next.path} is a ${describeKind(next.stat)}`,
        DIFFERENT,
      );
    }
    // Most files of two trees are short, and the same.
    const text = nested && this.#omitsSame && old.stat?.size === next.stat?.size ? old.entry?.peek() : undefined;
    if (text !== undefined && text === next.entry?.peek()) return SAME;
    const names = sides.map(({ path }, side) => this.#options.label[side] ?? headerName(path));
    return this.#files.compare(sides, nested ? `${["diff", ...this.#switches, ...names].join(" ")}\n` : "");
  }

  /** A file against a directory means against the file of that name in it. */
  async #compareWithNamesake(sides: Pair<Side>, directory: number): Promise<number> {
    const file = sides[1 - directory].path;
    if (file === "-") throw new Failure("cannot compare '-' to a directory");
    const namesake = joinPath(sides[directory].path, basename(file));
    const pair = await this.#examine(directory === 0 ? [namesake, file] : [file, namesake]);
    return pair ? this.#files.compare(pair, "") : TROUBLE;
  }

  async #open(level: Level): Promise<Below> {
    const { sides, above } = level;
    if (sides.every(({ stat }, side) => !stat || liesAbove(stat, side, above)))
      throw new Failure(`${sides[sides[0].stat ? 0 : 1].path}: recursive directory loop`);
    const isOneDirectory = sides[0].stat && sides[1].stat && isSameFile(sides[0].stat, sides[1].stat);
    if (isOneDirectory && this.#omitsSame) return undefined;
    const listings = [await this.#list(sides[0]), await this.#list(sides[1])];
    const first = above ? "" : (this.#options.startingFile ?? "");
    const keys = [...new Set(listings.flatMap((names) => [...names.keys()]))];
    const visit = async (key: Bytes): Promise<Below> => {
      const [old, next] = listings.map((names) => names.get(key));
      const name = old ?? next ?? key;
      const lacking = [old, next].indexOf(undefined);
      if (lacking >= 0 && !this.#mayLack(lacking))
        return this.#note(await this.#say(`Only in ${sides[1 - lacking].path}: ${name}`, DIFFERENT));
      return this.visit([joinPath(sides[0].path, name), joinPath(sides[1].path, next ?? name)], level);
    };
    return branch({ items: keys.filter((key) => key >= first).sort(compareBytes), visit });
  }

  /** The names in a directory, by the key that pairs them up. */
  async #list({ path, stat, entry }: TreeSide): Promise<Map<Bytes, Bytes>> {
    const entries = stat ? await explain(entry?.list() ?? this.#process.fs.list(path), path) : [];
    const names = entries.map(({ name }) => name).filter((name) => !this.#excluded.some((glob) => glob.matches(name)));
    return new Map(names.map((name) => [this.#foldsNames ? name.toLowerCase() : name, name]));
  }
}

/** A missing file counts as of the other's kind. */
function kindsOf([old, next]: Pair<Side>): (FileKind | undefined)[] {
  return [(old.stat ?? next.stat)?.kind, (next.stat ?? old.stat)?.kind];
}

function liesAbove(stat: Stat, side: number, lowest: Level | undefined): boolean {
  for (let level = lowest; level; level = level.above) {
    const ancestor = level.sides[side].stat;
    if (ancestor && isSameFile(stat, ancestor)) return true;
  }
  return false;
}
