import type { Bytes } from "../../base/bytes.ts";
import { andThen, each, type Maybe } from "../../base/maybe.ts";
import { joinPath } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { DirectoryEntry, FileKind, Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { type Entry, walk } from "../shared/walk.ts";
import { type Item, sortItems } from "./item.ts";
import { OPTIONS } from "./options.ts";
import { Printer } from "./printer.ts";
import { type Defaults, readSettings, SERIOUS_TROUBLE, type Settings } from "./settings.ts";

export const ls = lister("List files, and the contents of directories.", { format: "single", quoting: "literal" });
export const dir = lister("The same as ls -C -b.", { format: "vertical", quoting: "escape" });
export const vdir = lister("The same as ls -l -b.", { format: "long", quoting: "escape" });

function lister(summary: string, defaults: Defaults): Command {
  return utility({
    usage: "[OPTION]... [FILE]...",
    summary,
    notes: "Differences:\nUnsorted means byte order. There are no birth times or device numbers.",
    usageStatus: SERIOUS_TROUBLE,
    errorStatus: SERIOUS_TROUBLE,
    options: OPTIONS,
    run: (process, args) => new Listing(process, readSettings(process, args, defaults)).run(args.operands),
  });
}

const DOTS: readonly DirectoryEntry[] = [
  { name: ".", kind: "directory" },
  { name: "..", kind: "directory" },
];

class Listing {
  readonly #process: Process;
  readonly #settings: Settings;
  readonly #printer: Printer;
  readonly #needsStat: boolean;
  #status = 0;

  constructor(process: Process, settings: Settings) {
    const { format, sort, indicators, follow, options } = settings;
    this.#process = process;
    this.#settings = settings;
    this.#printer = new Printer(process, settings);
    const showsStat = format === "long" || options.inode || options.blocks;
    const needsKind = options.recursive || options.directoriesFirst || indicators !== "none";
    this.#needsStat =
      showsStat ||
      settings.hyperlinks ||
      sort === "size" ||
      sort === "time" ||
      (follow === "followAll" && (needsKind || settings.palette !== undefined));
  }

  async run(operands: readonly Bytes[]): Promise<number> {
    const { directory, recursive } = this.#settings.options;
    const items: Item[] = [];
    for (const path of operands.length > 0 ? operands : ["."]) {
      const stat = await this.#report(this.#statOperand(path), `cannot access ${quoteName(path)}`, SERIOUS_TROUBLE);
      if (stat) items.push(await this.#describe(path, path, stat));
    }
    const opens = ({ kind }: Item): boolean => kind === "directory" && !directory;
    const sorted = await sortItems(this.#process, items, this.#settings);
    const directories = sorted.filter(opens);
    const files = sorted.filter((item) => !opens(item));
    await this.#printer.print(files, directories);
    if (files.length > 0 && directories.length > 0) await this.#printer.write(this.#settings.lineEnd);

    for (const { path } of directories) await this.#listTree(path, recursive || operands.length > 1);
    await this.#printer.finish();
    return this.#status;
  }

  async #statOperand(path: Bytes): Promise<Stat> {
    const { fs } = this.#process;
    const { follow } = this.#settings;
    if (follow === "followAll" || follow === "followOperands") return fs.stat(path);
    const stat = await fs.lstat(path);
    const target = follow === "followDirectories" && stat.kind === "symlink" ? await fs.tryStat(path) : undefined;
    return target?.kind === "directory" ? target : stat;
  }

  async #listTree(root: Bytes, heading: boolean): Promise<void> {
    const { follow, options } = this.#settings;
    const isBelow = ({ kind, name }: Item): boolean => kind === "directory" && name !== "." && name !== "..";
    await walk(this.#process, root, {
      follow: follow === "followAll" ? "always" : "roots",
      enter: () => "continue",
      contents: async (directory) => {
        const items = await this.#listDirectory(directory, heading);
        return options.recursive ? items.filter(isBelow) : [];
      },
      fail: ({ stage, path, error }) => {
        this.#status = SERIOUS_TROUBLE;
        return this.#process.warn(
          stage === "loop"
            ? `${quoteIfNeeded(path)}: not listing already-listed directory`
            : `cannot open directory ${quoteName(path)}: ${error.message}`,
        );
      },
    });
  }

  async #listDirectory(directory: Entry, heading: boolean): Promise<Item[]> {
    const { path, depth } = directory;
    const { fs } = this.#process;
    const { format, options, shows, hyperlinks } = this.#settings;
    const severity = depth > 0 ? 1 : SERIOUS_TROUBLE;
    const entries = await this.#report(directory.list(), `cannot open directory ${quoteName(path)}`, severity);
    if (!entries) return [];
    if (heading) {
      const realPath = hyperlinks ? await fs.realpath(path, "any") : undefined;
      await this.#printer.printHeading({ name: path, path, realPath, kind: "directory" });
    }
    const items: Item[] = [];
    const shown = DOTS.concat(entries).filter(({ name }) => shows(name));
    await each(shown, (known) => andThen(this.#examine(directory, known), (item) => items.push(item)));
    if (format === "long" || options.blocks) {
      const blocks = items.reduce((sum, { stat }) => sum + (stat?.blocks ?? 0), 0);
      await this.#printer.printTotal(blocks);
    }
    const sorted = await sortItems(this.#process, items, this.#settings);
    await this.#printer.print(sorted);
    return sorted;
  }

  #examine(directory: Entry, known: DirectoryEntry): Maybe<Item> {
    const { name, kind } = known;
    const path = joinPath(directory.path, name);
    const bare = { name, path, kind };
    if (!this.#needsStat && !this.#needsStatOf(kind)) return andThen(this.#process.tick(), () => bare);
    const { fs } = this.#process;
    const needsWalk = DOTS.includes(known) || (this.#settings.follow === "followAll" && kind === "symlink");
    const stat = andThen(this.#process.tick(8), () => (needsWalk ? fs.stat(path) : directory.child(known).stat()));
    const what = (): Bytes => `cannot access ${quoteName(directory.path === "." ? name : path)}`;
    const found = stat instanceof Promise ? this.#report(stat, what(), 1) : stat;
    return andThen(found, (given) => (given ? this.#describe(name, path, given) : bare));
  }

  /** Whether the kind, which the listing gives, is too little to mark, colour or group an entry. */
  #needsStatOf(kind: FileKind): boolean {
    const { indicators, palette, options } = this.#settings;
    if (kind === "file") return palette !== undefined || indicators === "classify";
    if (kind === "symlink") return palette !== undefined || options.directoriesFirst;
    return kind === "directory" && palette !== undefined;
  }

  #describe(name: Bytes, path: Bytes, stat: Stat): Maybe<Item> {
    const { fs } = this.#process;
    const withTarget = async (item: Item): Promise<Item> => ({
      ...item,
      target: await fs.readlink(path),
      targetStat: await fs.tryStat(path),
    });
    return andThen(this.#settings.hyperlinks ? fs.realpath(path, "any") : undefined, (realPath) => {
      const item = { name, path, realPath, kind: stat.kind, stat };
      return stat.kind === "symlink" ? withTarget(item) : item;
    });
  }

  async #report<T>(call: Maybe<T>, what: Bytes, severity: number): Promise<T | undefined> {
    try {
      return await call;
    } catch (caught) {
      await this.#process.warn(`${what}: ${systemError(caught).message}`);
      this.#status = Math.max(this.#status, severity);
      return undefined;
    }
  }
}
