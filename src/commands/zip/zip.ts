import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { basename, joinPath } from "../../base/path.ts";
import { type Zone, zoneFor } from "../../format/zone.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { Source } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import { Input } from "../../kernel/streams.ts";
import { Corrupt } from "../compression/deflate.ts";
import { splitLines } from "../shared/inputs.ts";
import { flag, list, type OptionValues, value } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";
import { isSameFile, walk } from "../shared/walk.ts";
import { type Entry, FILE_TYPES, readDirectory, STORED } from "./format.ts";
import { Patterns, spreadLists } from "./patterns.ts";
import { ZipWriter } from "./writer.ts";

const OPTIONS = {
  recurse: flag("-r, --recurse-paths", "add the contents of directories"),
  quiet: flag("-q, --quiet", "do not name the files"),
  junk: flag("-j, --junk-paths", "store only the last part of each name"),
  noDirectories: flag("-D, --no-dir-entries", "make no entries for directories"),
  symlinks: flag("-y, --symlinks", "store symbolic links, not what they lead to"),
  exclude: list("-x, --exclude=PATTERN...", "leave out the names that match"),
  include: list("-i, --include=PATTERN...", "take only the names that match"),
  update: flag("-u, --update", "replace an entry only if its file is newer"),
  freshen: flag("-f, --freshen", "the same, and add no new entries"),
  delete: flag("-d, --delete", "remove the entries that match the operands"),
  move: flag("-m, --move", "remove the files once they are in the archive"),
  listed: flag("-@, --names-stdin", "take more names from standard input"),
  level: value("-NUM", "from 0 (store) and 1 (fast) to 9 (small); 6 by default"),
  noExtra: flag("-X, --no-extra", "ignored: no owners are stored"),
};
type Options = OptionValues<typeof OPTIONS>;

const [BAD_ARCHIVE, NOTHING_TO_DO, CANNOT_WRITE, BAD_ARGUMENTS, CANNOT_READ] = [3, 12, 15, 16, 18];
const COMPRESSED_ALREADY = /\.(Z|zip|zoo|arc|lzh|arj)$/;

export const zip = utility({
  usage: "[OPTION]... ARCHIVE [FILE]... [-x PATTERN...]",
  summary: "Add files to a zip archive, which is made if need be. - is standard output, or as a FILE standard input.",
  follows: "Zip 3.0",
  options: OPTIONS,
  notes: `Differences:
- zlib does the work, so the compressed bytes and their size may differ.
- Files are added in the order of their names.
- There is no encryption, no splitting and no comments, and an archive must stay under 4 GiB and 65,536 entries.`,
  usageStatus: BAD_ARGUMENTS,
  rewrite: (args) => spreadLists(args, /^(-[xi]|--(ex|in)clude)$/),
  async run(process, { options, operands: [target = "-", ...names] }) {
    const archive = target === "-" || basename(target).includes(".") ? target : `${target}.zip`;
    const job = new ZipJob(process, options, archive);
    try {
      return await job.run(options.listed ? names.concat(splitLines(await process.stdin.readAll())) : names);
    } catch (caught) {
      if (caught instanceof Corrupt) return job.fail(`Zip file structure invalid (${archive})`, BAD_ARCHIVE);
      throw caught;
    }
  },
});

/** A file that is to go into the archive. */
interface Found {
  readonly path: Bytes;
  readonly stat: Stat;
}

class ZipJob {
  readonly #process: Process;
  readonly #options: Options;
  readonly #archive: Bytes;
  readonly #zone: Zone;
  readonly #excluded: Patterns;
  readonly #included: Patterns;
  /** By the name that each gets. */
  readonly #found = new Map<Bytes, Found>();
  readonly #added: Found[] = [];
  #clash: Bytes | undefined;
  #status = 0;

  constructor(process: Process, options: Options, archive: Bytes) {
    this.#process = process;
    this.#options = options;
    this.#archive = archive;
    this.#zone = zoneFor(process.env.get("TZ"));
    this.#excluded = new Patterns(options.exclude.map(entryName));
    this.#included = new Patterns(options.include.map(entryName));
  }

  async run(names: readonly Bytes[]): Promise<number> {
    const [process, options, archive] = [this.#process, this.#options, this.#archive];
    const self = archive === "-" ? undefined : await process.fs.tryStat(archive);
    const input = self && (await process.openInput(archive));
    const old = input ? await readDirectory(process, input, this.#zone) : [];
    if (!old) throw new Corrupt("no directory");
    const refreshes = options.update || options.freshen;
    const doomed = new Patterns(options.delete ? names : []);
    const implied = refreshes ? old.map(({ name }) => name) : archive === "-" ? ["-"] : [];
    if (!options.delete) for (const name of names.length > 0 ? names : implied) await this.#find(name, self);
    if (this.#clash !== undefined) {
      await this.#warn(this.#clash);
      return this.fail("Invalid command arguments (cannot repeat names in zip file)", BAD_ARGUMENTS);
    }
    const deleted = new Set<Entry>();
    for (const entry of old) {
      if (doomed.matches(entry.name) && this.#wants(entry.name)) deleted.add(entry);
      const file = this.#found.get(entry.name);
      if (refreshes && file && secondsOf(file.stat) <= entry.mtime) this.#found.delete(entry.name);
      await process.tick(1 + doomed.size);
    }
    for (const pattern of doomed.unmatched) await this.#warn(`name not matched: ${pattern}`);
    const present = new Set(old.map(({ name }) => name));
    if (options.freshen) for (const name of this.#found.keys()) if (!present.has(name)) this.#found.delete(name);
    if (this.#found.size + deleted.size === 0) {
      return refreshes ? NOTHING_TO_DO : this.fail(`Nothing to do! (${archive})`, NOTHING_TO_DO);
    }

    const fill = async (file: OpenFile): Promise<void> => {
      const writer = new ZipWriter(process, file, this.#zone);
      for (const entry of old) {
        if (deleted.has(entry)) await this.#say(`deleting: ${entry.name}`);
        else if (!(await this.#add(writer, entry.name, options.freshen ? "freshening" : "updating")) && input) {
          await writer.copy(entry, input);
        }
      }
      for (const name of this.#found.keys()) if (!present.has(name)) await this.#add(writer, name, "  adding");
      await writer.finish();
    };
    try {
      if (archive === "-") await fill(process.fds.get(1));
      else
        await process.fs.replace(
          await process.fs.realpath(archive, "last"),
          self?.mode ?? 0o666 & ~process.umask,
          fill,
        );
    } catch (caught) {
      await this.#print(`zip I/O error: ${systemError(caught).message}`);
      return this.fail(`Could not create output file (${archive})`, CANNOT_WRITE);
    }
    if (deleted.size > 0 && deleted.size === old.length) await this.#warn("zip file empty");
    if (options.move) await this.#removeAdded();
    return this.#status;
  }

  async fail(message: Bytes, status: number): Promise<number> {
    await this.#print(`\nzip error: ${message}\n`);
    return status;
  }

  async #find(root: Bytes, self: Stat | undefined): Promise<void> {
    const [process, options] = [this.#process, this.#options];
    if (root === "-") return void this.#found.set(root, { path: root, stat: await process.stdin.file.stat() });
    await walk(process, root, {
      follow: options.symlinks ? "never" : "always",
      fail: ({ path }) => this.#warn(`name not matched: ${path}`),
      enter: async (entry) => {
        const { path, kind } = entry;
        const stat = await entry.stat();
        const isDirectory = kind === "directory";
        const full = entryName(isDirectory ? joinPath(path, "") : path);
        const storable = isDirectory ? !options.junk && !options.noDirectories : !(self && isSameFile(stat, self));
        if (!isDirectory && kind !== "file" && !(kind === "symlink" && options.symlinks)) {
          await this.#warn(`${kind === "symlink" ? "name not matched" : "ignoring special file"}: ${path}`);
        } else if (storable && full !== "" && this.#wants(full))
          this.#note(options.junk ? entry.name : full, { path, stat });
        return options.recurse ? "continue" : "skip";
      },
    });
  }

  #wants(name: Bytes): boolean {
    return !this.#excluded.matches(name) && (this.#included.size === 0 || this.#included.matches(name));
  }

  #note(name: Bytes, file: Found): void {
    const first = this.#found.get(name);
    this.#process.hold(2 * file.path.length + 256);
    if (!first) this.#found.set(name, file);
    else if (entryName(first.path) !== entryName(file.path)) {
      const [one, other] = [first.path, file.path].sort();
      const lines = [`  first full name: ${one}`, ` second full name: ${other}`, `name in zip file repeated: ${name}`];
      if (this.#options.junk) lines.push("this may be a result of using -j");
      this.#clash ??= lines.join(`\n${" ".repeat(21)}`);
    }
  }

  /** Gives false if there is no file for the name, or if it cannot be read. */
  async #add(writer: ZipWriter, name: Bytes, action: string): Promise<boolean> {
    const process = this.#process;
    const file = this.#found.get(name);
    if (!file) return false;
    const { path, stat } = file;
    const kind = stat.kind === "directory" || stat.kind === "symlink" ? stat.kind : "file";
    if (kind === "file" && path !== "-" && !(await process.fs.allows(path, "read"))) {
      await this.#warn(`could not open for reading: ${name}`);
      this.#status = CANNOT_READ;
      return false;
    }
    let text: Bytes | undefined;
    if (path === "-") text = await process.stdin.readAll();
    else if (kind !== "file") text = kind === "symlink" ? await process.fs.readlink(path) : "";
    const open = async (): Promise<Input> =>
      text === undefined ? process.openInput(path) : new Input(process, new Source(text));
    const level = kind !== "file" || COMPRESSED_ALREADY.test(name) ? 0 : Number(this.#options.level?.at(-1) ?? 6);
    const { method, plain, packed } = await writer.add(
      { name, mtime: secondsOf(stat), mode: FILE_TYPES[kind] | stat.mode },
      open,
      level,
    );
    await this.#say(
      `${action}: ${name} (${method === STORED ? "stored 0" : `deflated ${Math.round((100 * (plain - packed)) / plain)}`}%)`,
    );
    if (path !== "-") this.#added.push(file);
    return true;
  }

  /** A directory that still holds something stays. */
  async #removeAdded(): Promise<void> {
    const { fs } = this.#process;
    for (const { path } of this.#added.reverse()) {
      try {
        await ((await fs.lstat(path)).kind === "directory" ? fs.rmdir(path) : fs.unlink(path));
      } catch (caught) {
        if (systemError(caught).code !== "ENOTEMPTY") await this.#warn(`error deleting ${path}`);
      }
    }
  }

  #warn(message: Bytes): Maybe<void> {
    return this.#say(`\tzip warning: ${message}`);
  }

  #say(line: Bytes): Maybe<void> {
    if (!this.#options.quiet) return this.#print(`${line}\n`);
  }

  /** Even errors go to stdout, unless the archive does. */
  #print(text: Bytes): Maybe<void> {
    return this.#archive === "-" ? this.#process.printError(text) : this.#process.stdout.write(text);
  }
}

function entryName(path: Bytes): Bytes {
  return path.replace(/^\/*(\.\/+)*/, "");
}

function secondsOf({ mtimeMs }: Stat): number {
  return Math.floor(mtimeMs / 1000);
}
