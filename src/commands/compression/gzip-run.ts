import type { Bytes } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import { zoneFor } from "../../format/zone.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { chunks } from "../shared/inputs.ts";
import { flag, type OptionValues, value } from "../shared/options.ts";
import { type Step, walk } from "../shared/walk.ts";
import { Corrupt, type Writer } from "./deflate.ts";
import { compress, expand, readHeader, type Totals } from "./gzip-format.ts";
import { Listing, savings } from "./gzip-list.ts";
import { readExactly } from "./read-exactly.ts";

export const GZIP_OPTIONS = {
  stdout: flag("-c, --stdout, --to-stdout", "write to standard output, and keep the files"),
  decompress: flag("-d, --decompress, --uncompress", "expand"),
  force: flag("-f, --force", "overwrite files and accept links; with -cd, copy what is not compressed"),
  keep: flag("-k, --keep", "keep the input files"),
  list: flag("-l, --list", "show the sizes of compressed files"),
  noName: flag("-n, --no-name", "neither store nor restore the name and time"),
  name: flag("-N, --name", "store and restore the name and time"),
  quiet: flag("-q, --quiet, --silent", "print no warnings"),
  recursive: flag("-r, --recursive", "go into directories"),
  suffix: value("-S, --suffix=SUFFIX", "use SUFFIX, not .gz"),
  test: flag("-t, --test", "only check that the files are sound"),
  verbose: flag("-v, --verbose", "report each file"),
  level: value("-NUM", "from -1 (fastest) to -9 (smallest); -6 by default"),
  fast: flag("--fast", "the same as -1"),
  best: flag("--best", "the same as -9"),
  rsyncable: flag("--rsyncable", "ignored"),
  synchronous: flag("--synchronous", "ignored"),
};
type Options = OptionValues<typeof GZIP_OPTIONS>;

const KNOWN_SUFFIXES = [".gz", ".z", ".taz", ".tgz", "-gz", "-z", "_z"];
const [ERROR, WARNING] = [1, 2];

/** An open input. `stat` is undefined for stdin. */
interface Source {
  readonly input: Input;
  readonly path: Bytes;
  readonly stat: Stat | undefined;
}

/** How a source is to be converted, and what the result is called. */
interface Plan {
  readonly target: Bytes;
  readonly mtimeMs: number;
  convert(write: Writer): Promise<Totals | undefined>;
}

/** One call of gzip, gunzip or zcat. All three sign their messages "gzip". */
export class GzipRun {
  readonly #process: Process;
  readonly #options: Options;
  readonly #level: number;
  readonly #naming: "name" | "noName" | undefined;
  readonly #expands: boolean;
  readonly #inPlace: boolean;
  readonly #listing: Listing;
  #status = 0;

  constructor(process: Process, options: Options, level: number, naming: "name" | "noName" | undefined) {
    this.#process = process;
    this.#options = options;
    this.#level = level;
    this.#naming = naming;
    this.#expands = options.decompress || options.test || options.list;
    this.#inPlace = !(options.stdout || options.test || options.list);
    this.#listing = new Listing(options, zoneFor(process.env.get("TZ")));
  }

  async all(operands: readonly Bytes[]): Promise<number> {
    for (const operand of operands) await this.#visit(operand);
    await this.#process.stdout.write(this.#listing.total());
    return this.#status;
  }

  async #report(status: number, message: Bytes, lead = ""): Promise<undefined> {
    if (this.#status !== ERROR && status !== 0) this.#status = status;
    if (status === ERROR || !this.#options.quiet) await this.#process.printError(`${lead}gzip: ${message}\n`);
  }

  async #visit(operand: Bytes): Promise<void> {
    let path = "stdin";
    let source: Source | undefined;
    try {
      if (operand !== "-") path = await this.#locate(operand);
      source = operand === "-" ? { input: this.#process.stdin, path, stat: undefined } : await this.#open(path);
      const plan = source && (await (this.#expands ? this.#planExpansion(source) : this.#planCompression(source)));
      if (source && plan) await this.#carryOut(source, plan);
    } catch (caught) {
      if (caught instanceof Corrupt) return this.#report(ERROR, `${path}: ${caught.message}`, "\n");
      const error = systemError(caught);
      await this.#report(ERROR, `${error.path ?? path}: ${error.message}`);
    } finally {
      source?.input.close();
    }
  }

  async #visitTree(root: Bytes): Promise<undefined> {
    await walk(this.#process, root, {
      follow: this.#inPlace && !this.#options.force ? "never" : "always",
      enter: async ({ kind, path }): Promise<Step> => {
        if (kind !== "directory") await this.#visit(path);
        return "continue";
      },
      fail: ({ path, error }) => this.#report(ERROR, `${path}: ${error.message}`),
    });
  }

  /** A file to expand may be named without its suffix. */
  async #locate(operand: Bytes): Promise<Bytes> {
    const complete = !this.#expands || this.#suffixOf(operand) || (await this.#process.fs.tryLstat(operand));
    return complete ? operand : operand + (this.#options.suffix ?? ".gz");
  }

  #suffixOf(path: Bytes): Bytes | undefined {
    const name = basename(path).toLowerCase();
    const suffixes = this.#options.suffix ? [this.#options.suffix.toLowerCase(), ...KNOWN_SUFFIXES] : KNOWN_SUFFIXES;
    return suffixes.find((suffix) => name.length > suffix.length && name.endsWith(suffix));
  }

  /** Gives nothing for a directory, or for a file that it would be unwise to replace. */
  async #open(path: Bytes): Promise<Source | undefined> {
    const { fs } = this.#process;
    const { force, recursive } = this.#options;
    const careful = this.#inPlace && !force;
    const stat = await (careful ? fs.lstat(path) : fs.stat(path));
    if (stat.kind === "symlink") throw new SystemError("ELOOP", path);
    if (stat.kind === "directory") {
      if (!recursive) return this.#report(WARNING, `${path} is a directory -- ignored`);
      return this.#visitTree(path);
    }
    if (this.#inPlace && stat.kind !== "file")
      return this.#report(WARNING, `${path} is not a directory or a regular file - ignored`);
    if (careful && stat.nlink > 1) {
      return this.#report(
        WARNING,
        `${path} has ${stat.nlink - 1} other link${stat.nlink > 2 ? "s" : ""} -- file ignored`,
      );
    }
    return { input: await this.#process.openInput(path), path, stat };
  }

  async #planCompression({ input, path, stat }: Source): Promise<Plan | undefined> {
    const { force, recursive, verbose, suffix = ".gz" } = this.#options;
    const present = stat && this.#inPlace && !force && this.#suffixOf(path);
    if (present) {
      if (verbose || !recursive)
        await this.#report(0, `${path} already has ${path.slice(-present.length)} suffix -- unchanged`);
      return undefined;
    }
    const { kind, mtimeMs } = stat ?? (await input.file.stat());
    const stores = this.#naming !== "noName";
    const origin = {
      name: stores && stat ? basename(path) : undefined,
      mtime: stores && kind === "file" ? mtimeMs / 1000 : 0,
    };
    return {
      target: path + suffix,
      mtimeMs,
      convert: (write) => compress(this.#process, input, write, this.#level, origin),
    };
  }

  async #planExpansion({ input, path, stat }: Source): Promise<Plan | undefined> {
    const { force, recursive, verbose, quiet, stdout } = this.#options;
    const suffix = this.#suffixOf(path) ?? "";
    if (stat && suffix === "" && (this.#inPlace || (recursive && !stdout))) {
      return verbose || !(recursive || quiet) ? this.#report(WARNING, `${path}: unknown suffix -- ignored`) : undefined;
    }
    const header = await readHeader(input);
    const copies = force && (stdout || !stat) && !this.#options.list;
    if (!header && !copies) {
      const start = await readExactly(input, 2);
      throw new Corrupt(start.length < 2 ? "unexpected end of file" : "not in gzip format");
    }
    const restored = this.#naming === "name" ? header : undefined;
    const stripped = path.slice(0, path.length - suffix.length) + (/^\.t[ag]z$/.test(suffix) ? ".tar" : "");
    const target = restored?.name ? path.slice(0, path.lastIndexOf("/") + 1) + basename(restored.name) : stripped;
    return {
      target: stat ? target : "stdout",
      mtimeMs: restored?.mtime ? restored.mtime * 1000 : (stat?.mtimeMs ?? Date.now()),
      convert: async (write) => {
        const totals = header && (await expand(this.#process, input, write, header.size));
        for await (const rest of chunks(input)) {
          if (copies) await write(rest);
          else if (/[^\0]/.test(rest)) {
            await this.#report(WARNING, `${path}: decompression OK, trailing garbage ignored`, "\n");
            break;
          }
        }
        return totals;
      },
    };
  }

  async #carryOut({ path, stat }: Source, plan: Plan): Promise<void> {
    const process = this.#process;
    const { test, list, verbose, keep } = this.#options;
    const replaces = this.#inPlace && stat !== undefined;
    const totals = await (replaces
      ? this.#replace(path, stat, plan)
      : plan.convert((data) => (test || list ? process.tick(data.length >> 8) : process.stdout.write(data))));
    if (!totals) return;
    if (list) return process.stdout.write(this.#listing.row(totals, plan.target, plan.mtimeMs));
    if (!verbose || (!stat && !test && this.#expands)) return;
    const outcome = stat ? ` -- ${keep ? "created" : "replaced with"} ${replaces ? plan.target : "stdout"}` : "";
    await process.printError(`${stat ? `${path}:\t` : ""}${test ? " OK" : savings(totals) + outcome}\n`);
  }

  /** The result appears whole or not at all, and only then is the input removed. */
  async #replace(path: Bytes, stat: Stat, { target, mtimeMs, convert }: Plan): Promise<Totals | undefined> {
    const process = this.#process;
    if (target === path || (!this.#options.force && (await process.fs.tryLstat(target)))) {
      return this.#report(WARNING, `${target} already exists;\tnot overwritten`);
    }
    let totals: Totals | undefined;
    await process.fs.replace(target, stat.mode, async (file) => {
      totals = await convert((data) => process.writeTo(file, data));
    });
    await process.fs.setTimes(target, stat.atimeMs, mtimeMs);
    if (!this.#options.keep) await process.fs.unlink(path);
    return totals;
  }
}
