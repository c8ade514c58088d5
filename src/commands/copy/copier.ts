import type { Bytes } from "../../base/bytes.ts";
import { joinPath } from "../../base/path.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain, survive } from "../shared/failures.ts";
import { quoteName } from "../shared/quote.ts";
import { type Entry, isSameFile, type Problem, type Step, walk } from "../shared/walk.ts";
import { FileCopier } from "./file-copier.ts";
import { describeTransfer, entryPath, type Located, requireSameKind, statIfPresent } from "./overwrite.ts";
import type { CopyRules } from "./rules.ts";
import { sameFile } from "./same-file.ts";

/** A directory that is being filled. */
interface Filling extends Located {
  readonly created: boolean;
}

/** Copies files and trees for cp and install, and for mv across mounts. */
export class Copier {
  readonly #process: Process;
  readonly #rules: CopyRules;
  readonly #files: FileCopier;
  /** The absolute path of each operand so far, with its target. */
  readonly #operands = new Set<Bytes>();

  constructor(process: Process, rules: CopyRules) {
    this.#process = process;
    this.#rules = rules;
    this.#files = new FileCopier(process, rules);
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
      if (!parent && (await this.#isRepeated(source, target))) return;
      if (entry.kind !== "directory") return this.#files.copy(source, target, !parent);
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

  async #isRepeated({ path, stat }: Located, target: Bytes): Promise<boolean> {
    const process = this.#process;
    const isDirectory = stat.kind === "directory";
    if (process.name !== "cp" || (isDirectory ? !this.#rules.recursive : this.#rules.backup)) return false;
    const key = `${await entryPath(process, path)}\0${target}`;
    const isRepeated = this.#operands.has(key);
    this.#operands.add(key);
    const kind = isDirectory ? "directory" : "file";
    if (isRepeated) await process.warn(`warning: source ${kind} ${quoteName(path)} specified more than once`);
    return isRepeated;
  }

  /** Gives `path` those attributes of `source` that the rules preserve. */
  preserve(source: Stat, path: Bytes): Promise<void> {
    return this.#files.preserve(source, path);
  }
}

function describeProblem({ stage, path, error }: Problem): Failure {
  if (stage === "loop") return new Failure(`cannot copy cyclic symbolic link ${quoteName(path)}`);
  return new Failure(`cannot ${stage === "list" ? "access" : "stat"} ${quoteName(path)}: ${error.message}`);
}
