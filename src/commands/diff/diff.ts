import { type Bytes, compareBytes } from "../../base/bytes.ts";
import { basename, joinPath } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { compileGlob, type Glob } from "../../pattern/glob.ts";
import { explain } from "../shared/failures.ts";
import { splitLines } from "../shared/inputs.ts";
import { describeKind } from "../shared/kinds.ts";
import { UsageError } from "../shared/options.ts";
import { quoteIfNeeded } from "../shared/quote.ts";
import { utility, versionText } from "../shared/utility.ts";
import { isSameFile } from "../shared/walk.ts";
import type { Pair } from "./changes.ts";
import { DIFFERENT, FileComparer, headerName, SAME, type Side, TROUBLE } from "./files.ts";
import { type DiffArguments, type DiffOptions, OPTIONS, settle } from "./options.ts";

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
    const comparer = new FileComparer(process, settle(args));
    const pairs = pairsOf(process, args);
    const trees = new TreeComparer(process, args, comparer, await readExclusions(process, args.options));
    let status = SAME;
    for (const pair of pairs) status = Math.max(status, await trees.compare(pair, []));
    return status;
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

class TreeComparer {
  readonly #process: Process;
  readonly #options: DiffOptions;
  readonly #files: FileComparer;
  readonly #excluded: readonly Glob[];
  readonly #switches: readonly Bytes[];
  readonly #foldsNames: boolean;

  constructor(
    process: Process,
    { options, operands, last }: DiffArguments,
    files: FileComparer,
    excluded: readonly Glob[],
  ) {
    this.#process = process;
    this.#options = options;
    this.#files = files;
    this.#excluded = excluded;
    this.#switches = switchesOf(process.argv, operands);
    this.#foldsNames = last("foldNames", "keepNames") === "foldNames";
  }

  /** `parents` are the pairs of directories above. Trouble with one pair does not stop the others. */
  async compare(paths: Pair<Bytes>, parents: readonly Pair<Side>[]): Promise<number> {
    try {
      const sides = await this.#examine(paths);
      return sides ? await this.#compareSides(sides, parents) : TROUBLE;
    } catch (caught) {
      if (!(caught instanceof Failure)) throw caught;
      await this.#process.warn(caught.message);
      return TROUBLE;
    }
  }

  #mayLack(side: number): boolean {
    return this.#options.newFile || (this.#options.newSecond && side === 0);
  }

  async #stat(path: Bytes): Promise<Stat | SystemError> {
    const { fs, fds } = this.#process;
    try {
      return await (path === "-" ? fds.get(0).stat() : this.#options.noDereference ? fs.lstat(path) : fs.stat(path));
    } catch (caught) {
      return systemError(caught);
    }
  }

  async #examine(paths: Pair<Bytes>): Promise<Pair<Side> | undefined> {
    const found = [await this.#stat(paths[0]), await this.#stat(paths[1])];
    const sides: Side[] = [];
    for (const [side, stat] of found.entries()) {
      const path = paths[side];
      if (!(stat instanceof SystemError)) sides.push({ path, stat });
      else if (stat.code === "ENOENT" && this.#mayLack(side) && !(found[1 - side] instanceof SystemError))
        sides.push({ path, stat: undefined });
      else await this.#process.warn(`${path}: ${stat.message}`);
    }
    return sides.length === 2 ? [sides[0], sides[1]] : undefined;
  }

  async #say(message: Bytes, status: number): Promise<number> {
    await this.#process.stdout.write(`${message}\n`);
    return status;
  }

  async #compareSides(sides: Pair<Side>, parents: readonly Pair<Side>[]): Promise<number> {
    const [old, next] = sides;
    const kinds = [(old.stat ?? next.stat)?.kind, (next.stat ?? old.stat)?.kind];
    const nested = parents.length > 0;
    if (kinds.every((kind) => kind === "directory")) {
      if (nested && !this.#options.recursive)
        return this.#say(`Common subdirectories: ${old.path} and ${next.path}`, SAME);
      return this.#compareDirectories(sides, parents);
    }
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

  async #compareDirectories(sides: Pair<Side>, parents: readonly Pair<Side>[]): Promise<number> {
    const loops = sides.every(
      ({ stat }, side) => !stat || parents.some((above) => above[side].stat && isSameFile(stat, above[side].stat)),
    );
    if (loops) throw new Failure(`${sides[sides[0].stat ? 0 : 1].path}: recursive directory loop`);
    const listings = [await this.#list(sides[0]), await this.#list(sides[1])];
    const first = parents.length === 0 ? (this.#options.startingFile ?? "") : "";
    let status = SAME;
    for (const key of [...new Set(listings.flatMap((names) => [...names.keys()]))].sort(compareBytes)) {
      if (key < first) continue;
      const [old, next] = listings.map((names) => names.get(key));
      const name = old ?? next ?? key;
      const lacking = [old, next].indexOf(undefined);
      const result =
        lacking >= 0 && !this.#mayLack(lacking)
          ? this.#say(`Only in ${sides[1 - lacking].path}: ${name}`, DIFFERENT)
          : this.compare([joinPath(sides[0].path, name), joinPath(sides[1].path, next ?? name)], [...parents, sides]);
      status = Math.max(status, await result);
    }
    return status;
  }

  /** The names in a directory, by the key that pairs them up. */
  async #list({ path, stat }: Side): Promise<Map<Bytes, Bytes>> {
    const entries = stat ? await explain(this.#process.fs.list(path), path) : [];
    const names = entries.map(({ name }) => name).filter((name) => !this.#excluded.some((glob) => glob.matches(name)));
    return new Map(names.map((name) => [this.#foldsNames ? name.toLowerCase() : name, name]));
  }
}
