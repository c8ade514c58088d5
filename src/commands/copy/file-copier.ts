import type { Bytes } from "../../base/bytes.ts";
import { dirname, isAbsolute } from "../../base/path.ts";
import { hasCode, systemError } from "../../kernel/errno.ts";
import { OVERWRITE, type Stat } from "../../kernel/filesystem.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { keepAs } from "../shared/backup.ts";
import { commit, openDraft, replaceEntry } from "../shared/draft.ts";
import { explain } from "../shared/failures.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { isSameFile } from "../shared/walk.ts";
import {
  describeTransfer,
  isLink,
  isUpToDate,
  justCreated,
  type Located,
  mayOverwrite,
  nameBackup,
  requireSameKind,
  statIfPresent,
} from "./overwrite.ts";
import type { CopyRules } from "./rules.ts";
import { judgeCopy, sameFile } from "./same-file.ts";

/** Where a copy goes, and what becomes of the file that is there. */
interface Target {
  readonly path: Bytes;
  /** The copy is a new file, which takes the name of the old one once it is whole. */
  readonly isReplaced?: boolean;
  /** The copy is a link to an earlier one, and -v reports the removal after it. */
  readonly isRelinked?: boolean;
  /** The name that the old file then gets. */
  readonly backup?: Bytes;
}

/** Copies anything but a directory. */
export class FileCopier {
  readonly #process: Process;
  readonly #rules: CopyRules;
  /** The copies of files that may be met again under another name, by device and inode. */
  readonly #copies = new Map<string, Bytes>();
  /** The copies of operands. */
  readonly #created = new Set<Bytes>();

  constructor(process: Process, rules: CopyRules) {
    this.#process = process;
    this.#rules = rules;
  }

  async copy(source: Located, path: Bytes, isOperand: boolean): Promise<void> {
    const { fs, stdout } = this.#process;
    const { verbose, preserveLinks, follow } = this.#rules;
    const stat = await statIfPresent(path, fs.lstat(path));
    const target: Target | undefined = stat ? await this.#planOverwrite(source, { path, stat }) : { path };
    if (!target) return;
    if (verbose) {
      await stdout.write((verbose === "move" ? "copied " : "") + describeTransfer(source.path, path, target.backup));
    }
    await this.#create(source, target);
    if (target.isRelinked) await this.#reportRemoval(path);
    if (isOperand) this.#created.add(path);
    const mayRecur = source.stat.nlink > 1 || follow === "always" || (follow === "roots" && isOperand);
    if (preserveLinks && mayRecur && !this.#copies.has(identity(source))) this.#copies.set(identity(source), path);
  }

  async #reportRemoval(path: Bytes): Promise<void> {
    if (this.#rules.verbose === "copy") await this.#process.stdout.write(`removed ${quoteName(path)}\n`);
  }

  #writesData(source: Located): boolean {
    const { link, recursive, copyContents } = this.#rules;
    return !link && !isLink(source) && (source.stat.kind === "file" || !recursive || copyContents === true);
  }

  /** Gives undefined if the existing file is to stay. */
  async #planOverwrite(source: Located, entry: Located): Promise<Target | undefined> {
    const process = this.#process;
    const rules = this.#rules;
    const { path } = entry;
    if (rules.existing === "keep") return undefined;
    const writesThrough = this.#writesData(source) && !rules.backup && rules.unlink !== "first";
    const target = writesThrough && isLink(entry) ? await this.#follow(entry) : entry;
    const verdict = await judgeCopy(process, rules, source, target);
    if (verdict === "same file") throw sameFile(source.path, path);
    if (verdict === "done") return undefined;
    if (isUpToDate(rules, source, target)) return void (await this.#keepLinked(source, target));
    if (!(await mayOverwrite(process, rules, source, target))) return undefined;
    if (this.#created.has(path) && rules.backup?.method !== "numbered") {
      if (target === entry) throw justCreated(source.path, path);
      throw new Failure(`will not copy ${quoteName(source.path)} through just-created symlink ${quoteName(path)}`);
    }
    requireSameKind(source, target);
    if (rules.backup)
      return { path, isReplaced: true, backup: await nameBackup(process, source.path, path, rules.backup) };
    if (this.#removesFirst(source, target)) {
      await this.#reportRemoval(path);
      return { path, isReplaced: true };
    }
    const isForced = rules.unlink !== undefined && (!writesThrough || isLink(target));
    const isRelinked = this.#copies.has(identity(source));
    return { path, isReplaced: isForced || isRelinked, isRelinked };
  }

  /** What a link leads to. With -f, a link in a loop is itself the target. */
  async #follow(link: Located): Promise<Located> {
    const { path } = link;
    try {
      return { path, stat: await this.#process.fs.stat(path) };
    } catch (caught) {
      const { code, message } = systemError(caught);
      if (code === "ELOOP" && this.#rules.unlink) return link;
      if (code === "ENOENT") throw new Failure(`not writing through dangling symlink ${quoteName(path)}`);
      throw new Failure(`cannot stat ${quoteName(path)}: ${message}`);
    }
  }

  #removesFirst(source: Located, target: Located): boolean {
    const { unlink, attributesOnly, preserveLinks, follow } = this.#rules;
    if (unlink === "first") return true;
    if (attributesOnly) return false;
    if (preserveLinks && target.stat.nlink > 1) return true;
    return source.stat.kind !== "file" && (follow === "never" || !this.#writesData(source));
  }

  /** A target that is up to date still joins the other names of its source. */
  async #keepLinked(source: Located, { path, stat }: Located): Promise<void> {
    if (!this.#rules.preserveLinks) return;
    const original = this.#copies.get(identity(source));
    if (original === undefined) this.#copies.set(identity(source), path);
    else if (!isSameFile(await this.#process.fs.lstat(original), stat)) {
      await this.#create(source, { path, isReplaced: true });
    }
  }

  async #create(source: Located, target: Target): Promise<void> {
    const { fs, cwd } = this.#process;
    const { link } = this.#rules;
    const name = quoteName(target.path);
    const original = link === "hard" ? source.path : link ? undefined : this.#copies.get(identity(source));
    if (original !== undefined) {
      const existing = isLink(source) ? original : await fs.realpath(original);
      return this.#make(target, (path) => fs.link(existing, path), `hard link ${name} to ${quoteName(original)}`);
    }
    if (link === "symbolic") {
      if (!isAbsolute(source.path) && (await fs.realpath(dirname(target.path), "any")) !== cwd) {
        throw new Failure(`${quoteIfNeeded(target.path)}: can make relative symbolic links only in current directory`);
      }
      const what = `symbolic link ${name} to ${quoteName(source.path)}`;
      return this.#make(target, (path) => fs.symlink(source.path, path), what);
    }
    if (this.#writesData(source)) await this.#copyData(source, target);
    else if (isLink(source)) {
      const text = await fs.readlink(source.path);
      await this.#make(target, (path) => fs.symlink(text, path), `symbolic link ${name}`);
    } else if (source.stat.kind === "fifo") {
      await this.#make(target, (path) => fs.mkfifo(path, source.stat.mode), `fifo ${name}`);
    } else throw new Failure(`cannot create special file ${name}: Operation not permitted`);
    await this.preserve(source.stat, target.path);
  }

  /** Makes a link or a FIFO. */
  #make(target: Target, make: (path: Bytes) => Promise<void>, what: Bytes): Promise<void> {
    const making = target.isReplaced
      ? replaceEntry(this.#process, target.path, (name) => make(name).then(() => this.#backUp(target)))
      : make(target.path);
    return explain(making, `cannot create ${what}`);
  }

  async #backUp({ path, backup }: Target): Promise<void> {
    if (backup !== undefined) await explain(keepAs(this.#process, path, backup), `cannot backup ${quoteName(path)}`);
  }

  async #copyData(source: Located, target: Target): Promise<void> {
    const process = this.#process;
    const { attributesOnly, unlink } = this.#rules;
    const { path } = target;
    const [from, to] = [quoteName(source.path), quoteName(path)];
    const mode = this.#rules.mode === "default" ? 0o666 : source.stat.mode & 0o777;
    const input = await explain(process.openInput(source.path), `cannot open ${from} for reading`);
    const fill = async (file: OpenFile): Promise<void> => {
      while (!attributesOnly) {
        const chunk = await explain(() => input.read(), `error reading ${from}`);
        if (chunk === "") break;
        await explain(() => process.writeTo(file, chunk), `error writing ${to}`);
      }
    };
    const noneIfForced = async (error: unknown): Promise<undefined> => {
      if (!unlink || !hasCode(error, "EACCES", "ETXTBSY") || !(await process.fs.tryLstat(path))) throw error;
      await this.#reportRemoval(path);
    };
    let output: Output | undefined;
    try {
      if (path.endsWith("/")) throw new Failure(`cannot create regular file ${to}: Not a directory`);
      if (!target.isReplaced) {
        const opening = openDraft(process, path, { ...OVERWRITE, truncate: !attributesOnly, mode });
        output = await explain(opening.catch(noneIfForced), `cannot create regular file ${to}`);
      }
      if (output) {
        await fill(output.file);
        await explain(commit(output), `error writing ${to}`);
      } else {
        const replacing = process.fs.replace(path, mode & ~process.umask, async (file) => {
          await fill(file);
          await this.#backUp(target);
        });
        await explain(replacing, `cannot ${target.backup === undefined ? "remove" : "backup"} ${to}`);
      }
    } finally {
      input.close();
      if (output) process.disown(output.file, output);
    }
  }

  /** Gives `path` those attributes of `source` that the rules preserve. */
  async preserve(source: Stat, path: Bytes): Promise<void> {
    const { fs } = this.#process;
    const follows = source.kind !== "symlink";
    if (this.#rules.preserveTimes) {
      await explain(
        fs.setTimes(path, source.atimeMs, source.mtimeMs, follows),
        `preserving times for ${quoteName(path)}`,
      );
    }
    if (this.#rules.mode === "preserve" && follows) {
      await explain(fs.chmod(path, source.mode), `preserving permissions for ${quoteName(path)}`);
    }
  }
}

function identity({ stat }: Located): string {
  return `${stat.dev}:${stat.ino}`;
}
