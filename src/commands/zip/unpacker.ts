import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { dirname, joinPath, trimTrailingSlashes } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { confine } from "../compression/confine.ts";
import { Corrupt, inflate, store, type Writer } from "../compression/deflate.ts";
import { writeNewFile } from "../shared/draft.ts";
import { DEFLATED, ENCRYPTED, type Entry, isSymlink, STORED, seekData } from "./format.ts";
import { hex, shown } from "./listing.ts";
import { type Options, STATUS } from "./unzip-options.ts";

const NAME_WIDTH = 22;
const LONGEST_LINK = 4095;

/** Reads the data of entries: to test it, to print it, or to make files below the target directory and nowhere else. */
export class Unpacker {
  status = 0;
  readonly #process: Process;
  readonly #options: Options;
  readonly #archive: Input;
  /** Made last, so that no entry can be written through one. */
  readonly #links: { name: Bytes; target: Bytes }[] = [];
  readonly #directories: { path: Bytes; entry: Entry }[] = [];
  #replaces: boolean | undefined;

  constructor(process: Process, options: Options, archive: Input) {
    this.#process = process;
    this.#options = options;
    this.#archive = archive;
    this.#replaces = options.never ? false : options.overwrite || undefined;
  }

  async unpack(entries: readonly Entry[]): Promise<void> {
    const { test, pipe, show, directory } = this.#options;
    if (directory !== undefined && !test && !pipe && !show) await this.#enter(directory);
    for (const entry of entries) {
      if (entry.flags & ENCRYPTED || (entry.method !== STORED && entry.method !== DEFLATED)) {
        const feature = entry.flags & ENCRYPTED ? "encryption" : `compression method ${entry.method}`;
        await this.complain(
          `   skipping: ${shown(entry.name).padEnd(NAME_WIDTH)}  unsupported ${feature}`,
          STATUS.unsupported,
        );
      } else if (test) await this.#test(entry);
      else if (pipe || show) await this.#print(entry);
      else await this.#trying(entry.name, () => this.#extract(entry));
    }
    for (const { path, entry } of this.#directories.reverse())
      await this.#trying(entry.name, () => this.#restore(path, entry));
    if (this.#links.length > 0) await this.#say("finishing deferred symbolic links:\n");
    for (const { name, target } of this.#links) {
      await this.#say(`  ${this.#label(name).padEnd(NAME_WIDTH)} -> ${shown(target)}\n`);
      await this.#trying(name, async () => this.#process.fs.symlink(target, await confine(this.#process, name)));
    }
  }

  complain(line: Bytes, status: number): Maybe<void> {
    this.status = Math.max(this.status, status);
    return this.#options.test ? this.#process.stdout.write(`${line}\n`) : this.#process.printError(`${line}\n`);
  }

  async #enter(directory: Bytes): Promise<void> {
    const { fs } = this.#process;
    try {
      if ((await fs.tryStat(directory))?.kind !== "directory") await fs.mkdir(directory);
      this.#process.cwd = await fs.realpath(directory);
    } catch (caught) {
      throw new Failure(
        `cannot create extraction directory: ${directory}: ${systemError(caught).message}`,
        STATUS.error,
      );
    }
  }

  async #trying(name: Bytes, action: () => Promise<void>): Promise<void> {
    try {
      await action();
    } catch (caught) {
      const reason = systemError(caught).message;
      await this.complain(`error:  cannot create ${this.#label(name)}\n        ${reason}`, STATUS.cannotWrite);
    }
  }

  async #test(entry: Entry): Promise<void> {
    await this.#announce("testing", shown(entry.name));
    if (await this.#read(entry, () => {})) await this.#say(" OK\n");
  }

  async #print(entry: Entry): Promise<void> {
    await this.#announce(verbFor(entry), shown(entry.name), "\n");
    await this.#read(entry, (data) => this.#process.stdout.write(data));
    await this.#say("\n");
  }

  async #extract(entry: Entry): Promise<void> {
    const [process, options] = [this.#process, this.#options];
    const isDirectory = entry.name.endsWith("/");
    const name = await this.#localName(entry.name);
    if (name === "" || (isDirectory && options.junk)) return;
    const path = await confine(process, name);
    const existing = await process.fs.tryLstat(path);
    if (existing ? isDirectory || !(await this.#mayReplace(name, entry, existing)) : options.freshen) return;
    await process.fs.mkdirAll(isDirectory ? path : dirname(path));
    if (isDirectory) {
      this.#directories.push({ path, entry });
      return this.#say(`   creating: ${this.#label(name)}/\n`);
    }
    if (existing?.kind === "directory") throw new SystemError("EISDIR");
    if (isSymlink(entry)) {
      if (existing) await process.fs.unlink(path);
      return this.#deferLink(name, entry);
    }
    await writeNewFile(process, path, 0o666, existing !== undefined, async (output) => {
      await this.#announce(verbFor(entry), this.#label(name));
      if (await this.#read(entry, (data) => output.write(data))) await this.#say("\n");
    });
    await this.#restore(path, entry);
  }

  async #deferLink(name: Bytes, entry: Entry): Promise<void> {
    if (entry.plain > LONGEST_LINK) throw new SystemError("ENAMETOOLONG");
    let target = "";
    await this.#announce("linking", this.#label(name));
    const keep = (data: Bytes): void => {
      target += data;
    };
    if (!(await this.#read(entry, keep))) return;
    this.#process.hold(target.length);
    this.#links.push({ name, target });
    await this.#say(`-> ${shown(target)} \n`);
  }

  /** The name without a leading slash, without any `..`, and without control characters. */
  async #localName(name: Bytes): Promise<Bytes> {
    const parts = trimTrailingSlashes(name)
      .replace(/[^ -\xff]/g, "")
      .split("/");
    const kept = parts.filter((part) => !/^\.{0,2}$/.test(part));
    if (this.#options.junk) return kept.at(-1) ?? "";
    if (name.startsWith("/"))
      await this.complain(`warning:  stripped absolute path spec from ${shown(name)}`, STATUS.warning);
    if (parts.includes("..") && !this.#options.quiet) {
      await this.#say(`warning:  skipped "../" path component(s) in ${shown(name)}\n`);
      this.status ||= STATUS.warning;
    }
    return kept.join("/");
  }

  async #mayReplace(name: Bytes, entry: Entry, existing: Stat): Promise<boolean> {
    const process = this.#process;
    const { update, freshen } = this.#options;
    if ((update || freshen) && Math.floor(existing.mtimeMs / 1000) >= entry.mtime) return false;
    if (this.#replaces !== undefined) return this.#replaces;
    await process.printError(`replace ${this.#label(name)}? [y]es, [n]o, [A]ll, [N]one, [r]ename: `);
    const [answer] = await process.stdin.readLine();
    if (answer === undefined)
      await this.complain(' NULL\n(EOF or read error, treating as "[N]one" ...)', STATUS.warning);
    if (answer === undefined || answer === "A" || answer === "N") this.#replaces = answer === "A";
    return this.#replaces ?? /y/i.test(answer);
  }

  /** Gives false if the data is not what the directory promised. No more than that size is ever written. */
  async #read(entry: Entry, write: Writer): Promise<boolean> {
    let left = entry.plain;
    const bounded: Writer = (data) => {
      left -= data.length;
      if (left < 0) throw new Corrupt("more data than its size");
      return write(data);
    };
    try {
      await seekData(this.#archive, entry);
      const { crc } = await (entry.method === STORED
        ? store(this.#archive, bounded, entry.packed)
        : inflate(this.#process, this.#archive, bounded));
      if (crc !== entry.crc) throw new Corrupt(`bad CRC ${hex(crc)}  (should be ${hex(entry.crc)})`);
      return true;
    } catch (caught) {
      if (!(caught instanceof Corrupt)) throw caught;
      const subject = this.#options.quiet || this.#options.pipe ? `${shown(entry.name).padEnd(NAME_WIDTH)} ` : "";
      await this.complain(`${subject} ${caught.message}`, STATUS.error);
      return false;
    }
  }

  async #restore(path: Bytes, { mode, mtime }: Entry): Promise<void> {
    const { fs } = this.#process;
    await fs.setTimes(path, mtime * 1000, mtime * 1000, false);
    if (mode !== 0) await fs.chmod(path, mode & 0o777);
  }

  #label(name: Bytes): Bytes {
    return shown(joinPath(this.#options.directory ?? "", name));
  }

  #announce(verb: string, name: Bytes, end = ""): Maybe<void> {
    return this.#say(`${verb.padStart(11)}: ${name.padEnd(NAME_WIDTH)}  ${end}`);
  }

  #say(text: Bytes): Maybe<void> {
    if (!this.#options.quiet && !this.#options.pipe) return this.#process.stdout.write(text);
  }
}

function verbFor({ method }: Entry): string {
  return method === STORED ? "extracting" : "inflating";
}
