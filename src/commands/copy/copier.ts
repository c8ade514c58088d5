import type { Bytes } from "../../base/bytes.ts";
import { dirname, isAbsolute, joinPath } from "../../base/path.ts";
import { hasCode } from "../../kernel/errno.ts";
import { OVERWRITE, type Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import type { Output } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain, survive } from "../shared/failures.ts";
import { quoteIfNeeded, quoteName } from "../shared/quote.ts";
import { type Entry, type Follow, isSameFile, type Problem, type Step, walk } from "../shared/walk.ts";
import {
  backUp,
  describeTransfer,
  entryPath,
  justCreated,
  type Located,
  mayOverwrite,
  type OverwriteRules,
  requireSameKind,
  sameFile,
  statIfPresent,
} from "./overwrite.ts";

export interface CopyRules extends OverwriteRules {
  readonly follow: Follow;
  readonly recursive?: boolean;
  /** Read special files even when recursive. */
  readonly copyContents?: boolean;
  readonly oneFileSystem?: boolean;
  /** Make links in place of copies. */
  readonly link?: "hard" | "symbolic";
  readonly attributesOnly?: boolean;
  /** `default` gives new files the usual mode, whatever their source has. */
  readonly mode?: "preserve" | "default";
  readonly preserveTimes?: boolean;
  readonly preserveLinks?: boolean;
  /** When an existing destination is unlinked: first of all, or only if it cannot be opened. */
  readonly unlink?: "first" | "ifNeeded";
  /** Words the line printed for each file; none is printed without it. */
  readonly verbose?: "copy" | "move";
}

/** A directory that is being filled. */
interface Filling extends Located {
  readonly created: boolean;
}

/** Copies files and trees for cp and install, and for mv across mounts. */
export class Copier {
  readonly #process: Process;
  readonly #rules: CopyRules;
  /** The copies of files that have several names, by device and inode. */
  readonly #copies = new Map<string, Bytes>();
  /** The source of each operand's copy. */
  readonly #operands = new Map<Bytes, Bytes>();

  constructor(process: Process, rules: CopyRules) {
    this.#process = process;
    this.#rules = rules;
  }

  /** Gives false if anything failed, which has then been reported. */
  async copy(root: Bytes, rootTarget: Bytes): Promise<boolean> {
    const process = this.#process;
    const fillings = new Map<Entry | undefined, Filling>();
    let top: Filling | undefined;
    let succeeded = true;
    const step = async (action: () => Promise<unknown>): Promise<void> => {
      if (!(await survive(process, action))) succeeded = false;
    };
    const visit = async (entry: Entry): Promise<void> => {
      const parent = fillings.get(entry.parent);
      const target = parent ? joinPath(parent.path, entry.name) : rootTarget;
      const source = { path: entry.path, stat: await this.#statSource(entry) };
      if (entry.kind !== "directory") return this.#copyFile(source, target, !parent);
      if (top && isSameFile(top.stat, source.stat)) {
        throw new Failure(`cannot copy a directory, ${quoteName(root)}, into itself, ${quoteName(rootTarget)}`);
      }
      const filling = await this.#startDirectory(source, target);
      top ??= filling;
      fillings.set(entry, filling);
    };
    await walk(process, root, {
      follow: this.#rules.follow,
      oneFileSystem: this.#rules.oneFileSystem,
      async enter(entry) {
        await step(() => visit(entry));
        return fillings.has(entry) ? "continue" : "skip";
      },
      leave: async (entry): Promise<Step> => {
        const filling = fillings.get(entry);
        fillings.delete(entry);
        if (filling) await step(async () => this.#finishDirectory(await entry.stat(), filling));
        return "continue";
      },
      fail: (problem) => step(() => Promise.reject(describeProblem(problem))),
    });
    return succeeded;
  }

  #statSource(entry: Entry): Promise<Stat> {
    const { follow } = this.#rules;
    const dangles = entry.kind === "symlink" && (follow === "always" || (follow === "roots" && entry.depth === 0));
    return explain(dangles ? this.#process.fs.stat(entry.path) : entry.stat(), `cannot stat ${quoteName(entry.path)}`);
  }

  async #startDirectory(source: Located, path: Bytes): Promise<Filling> {
    const { fs, stdout } = this.#process;
    const { recursive, verbose, mode } = this.#rules;
    if (!recursive) {
      const hint = this.#process.name === "cp" ? "-r not specified; " : "";
      throw new Failure(`${hint}omitting directory ${quoteName(source.path)}`);
    }
    const stat = await statIfPresent(path, fs.lstat(path));
    if (stat) {
      if (isSameFile(stat, source.stat)) throw sameFile(source.path, path);
      requireSameKind(source, { path, stat });
      return { path, stat, created: false };
    }
    const bits = mode === "default" ? 0o777 : source.stat.mode | 0o700;
    await explain(fs.mkdir(path, bits), `cannot create directory ${quoteName(path)}`);
    if (verbose === "move") await stdout.write(`created directory ${quoteName(path)}\n`);
    else if (verbose) await stdout.write(describeTransfer(source.path, path));
    return { path, stat: await fs.lstat(path), created: true };
  }

  async #finishDirectory(source: Stat, { path, stat, created }: Filling): Promise<void> {
    const lent = 0o700 & ~source.mode;
    if (created && lent && !this.#rules.mode) await this.#process.fs.chmod(path, stat.mode & ~lent);
    await this.preserve(source, path);
  }

  async #copyFile(source: Located, path: Bytes, isOperand: boolean): Promise<void> {
    const process = this.#process;
    const rules = this.#rules;
    const earlier = isOperand && rules.backup?.method !== "numbered" ? this.#operands.get(path) : undefined;
    if (earlier === source.path && !rules.backup) {
      return process.warn(`warning: source file ${quoteName(source.path)} specified more than once`);
    }
    const readsSpecial = !isLink(source) && (!rules.recursive || rules.copyContents === true);
    const writesData = !rules.link && (source.stat.kind === "file" || readsSpecial);
    const stat = await statIfPresent(path, process.fs.lstat(path));
    let backup: Bytes | undefined;
    if (stat) {
      if (rules.existing === "keep" || (await this.#isDone(source, { path, stat }, writesData))) return;
      if (!(await mayOverwrite(process, rules, source, { path, stat }))) return;
      if (earlier !== undefined) throw justCreated(source.path, path);
      requireSameKind(source, { path, stat });
      if (rules.backup) backup = await backUp(process, path, rules.backup);
      else await this.#clear({ path, stat }, writesData);
    }
    if (rules.verbose) {
      await process.stdout.write(
        (rules.verbose === "move" ? "copied " : "") + describeTransfer(source.path, path, backup),
      );
    }
    await this.#create(source, path, writesData);
    if (isOperand) this.#operands.set(path, source.path);
  }

  /** Refuses to copy a file onto itself. Gives true if the link that is asked for is there already. */
  async #isDone(source: Located, target: Located, writesData: boolean): Promise<boolean> {
    const process = this.#process;
    const { link, backup, unlink } = this.#rules;
    const writesThrough = writesData && !backup && unlink !== "first";
    const stat = (writesThrough && (await process.fs.tryStat(target.path))) || target.stat;
    const reached = isLink(source) && !isLink(target) ? await process.fs.tryStat(source.path) : source.stat;
    if (!reached || !isSameFile(reached, stat)) return false;
    if (link === "hard") return true;
    if (backup && (await entryPath(process, source.path)) !== (await entryPath(process, target.path))) return false;
    throw sameFile(source.path, target.path);
  }

  async #clear(target: Located, writesData: boolean): Promise<void> {
    const { fs } = this.#process;
    const { link, unlink, verbose } = this.#rules;
    const name = quoteName(target.path);
    if (unlink === "first" || (link ? unlink : !writesData)) {
      await explain(fs.unlink(target.path), `cannot remove ${name}`);
      if (verbose && !link) await this.#process.stdout.write(`removed ${name}\n`);
    } else if (writesData && isLink(target) && !(await fs.tryStat(target.path))) {
      throw new Failure(`not writing through dangling symlink ${name}`);
    }
  }

  async #create(source: Located, path: Bytes, writesData: boolean): Promise<void> {
    const { fs } = this.#process;
    const { link, preserveLinks } = this.#rules;
    const name = quoteName(path);
    const identity = `${source.stat.dev}:${source.stat.ino}`;
    const original = link === "hard" ? source.path : this.#copies.get(identity);
    if (original !== undefined) {
      const existing = isLink(source) ? original : await fs.realpath(original);
      return explain(fs.link(existing, path), `cannot create hard link ${name} to ${quoteName(original)}`);
    }
    if (link === "symbolic") {
      if (!isAbsolute(source.path) && (await fs.realpath(dirname(path), "any")) !== this.#process.cwd) {
        throw new Failure(`${quoteIfNeeded(path)}: can make relative symbolic links only in current directory`);
      }
      return explain(fs.symlink(source.path, path), `cannot create symbolic link ${name} to ${quoteName(source.path)}`);
    }
    if (writesData) await this.#copyData(source, path);
    else if (isLink(source))
      await explain(fs.symlink(await fs.readlink(source.path), path), `cannot create symbolic link ${name}`);
    else if (source.stat.kind === "fifo")
      await explain(fs.mkfifo(path, source.stat.mode), `cannot create fifo ${name}`);
    else throw new Failure(`cannot create special file ${name}: Operation not permitted`);
    if (preserveLinks && source.stat.nlink > 1) this.#copies.set(identity, path);
    await this.preserve(source.stat, path);
  }

  async #copyData(source: Located, path: Bytes): Promise<void> {
    const name = quoteName(source.path);
    const input = await explain(this.#process.openInput(source.path), `cannot open ${name} for reading`);
    let output: Output | undefined;
    try {
      const cannotCreate = `cannot create regular file ${quoteName(path)}`;
      if (path.endsWith("/")) throw new Failure(`${cannotCreate}: Not a directory`);
      output = await explain(this.#openTarget(path, source.stat), cannotCreate);
      const writing = `error writing ${quoteName(path)}`;
      while (!this.#rules.attributesOnly) {
        const chunk = await explain(() => input.read(), `error reading ${name}`);
        if (chunk === "") break;
        const { file } = output;
        await explain(() => this.#process.writeTo(file, chunk), writing);
      }
    } finally {
      input.close();
      await output?.close();
    }
  }

  async #openTarget(path: Bytes, source: Stat): Promise<Output> {
    const { mode, attributesOnly, unlink } = this.#rules;
    const flags = { ...OVERWRITE, truncate: !attributesOnly, mode: mode === "default" ? 0o666 : source.mode & 0o777 };
    try {
      return await this.#process.openOutput(path, flags);
    } catch (error) {
      if (!unlink || !hasCode(error, "EACCES", "ETXTBSY") || !(await this.#process.fs.tryLstat(path))) throw error;
      await this.#process.fs.unlink(path);
      return this.#process.openOutput(path, flags);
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

function isLink({ stat }: Located): boolean {
  return stat.kind === "symlink";
}

function describeProblem({ stage, path, error }: Problem): Failure {
  if (stage === "loop") return new Failure(`cannot copy cyclic symbolic link ${quoteName(path)}`);
  return new Failure(`cannot ${stage === "list" ? "access" : "stat"} ${quoteName(path)}: ${error.message}`);
}
