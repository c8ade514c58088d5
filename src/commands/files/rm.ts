import type { Bytes } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { confirm } from "../shared/confirm.ts";
import { eachOperand, explain, requireOperands } from "../shared/failures.ts";
import { describeKind } from "../shared/kinds.ts";
import { type Arguments, choose, flag, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";
import { type Entry, type Problem, type Step, type Visitor, walk } from "../shared/walk.ts";

const OPTIONS = {
  force: flag("-f, --force", "ignore missing files, and never ask"),
  askEach: flag("-i", "ask before each removal"),
  askOnce: flag("-I", "ask once before removing more than three files, or recursively"),
  interactive: value("--interactive[=WHEN]", "ask never, once or always"),
  oneFileSystem: flag("--one-file-system", "leave directories on other mounts alone"),
  noPreserveRoot: flag("--no-preserve-root", "do not treat / specially"),
  preserveRoot: value("--preserve-root[=all]", "refuse to remove / (the default)"),
  recursive: flag("-r, -R, --recursive", "remove directories and their contents"),
  emptyDirectories: flag("-d, --dir", "remove empty directories"),
  verbose: flag("-v, --verbose", "name each file removed"),
};

export const rm = utility({
  usage: "[OPTION]... [FILE]...",
  summary: "Remove files or directories.",
  splitsPaths: true,
  options: OPTIONS,
  async run(process, args) {
    const { options, operands } = args;
    const asking = whenToAsk(args);
    const force = options.force && asking === "never";
    if (!force) requireOperands(operands, 1);
    if (asking === "once" && (options.recursive || operands.length > 3)) {
      const what = `${operands.length} argument${operands.length === 1 ? "" : "s"}`;
      if (!(await confirm(process, `rm: remove ${what}${options.recursive ? " recursively" : ""}? `))) return 0;
    }
    const guardsRoot = args.last("preserveRoot", "noPreserveRoot") !== "noPreserveRoot";
    return eachOperand(process, operands, async (path) => {
      if (options.recursive) await refuseDangerous(process, path, guardsRoot);
      return removeTree(process, path, { ...options, force, ask: asking === "always" });
    });
  },
});

function whenToAsk({ options, last }: Arguments<typeof OPTIONS>): "never" | "once" | "always" {
  const key = last("force", "askEach", "askOnce", "interactive");
  if (key !== "interactive") return key === "askEach" ? "always" : key === "askOnce" ? "once" : "never";
  const when = choose("--interactive", options.interactive || "yes", ["never", "no", "none", "once", "always", "yes"]);
  return when === "once" ? when : when.startsWith("n") ? "never" : "always";
}

async function refuseDangerous(process: Process, path: Bytes, guardsRoot: boolean): Promise<void> {
  if ((await process.fs.tryLstat(path))?.kind !== "directory") return;
  if (/^\.\.?$/.test(basename(path))) {
    throw new Failure(`refusing to remove '.' or '..' directory: skipping ${quoteName(path)}`);
  }
  if (guardsRoot) await refuseRoot(process, path);
}

export async function refuseRoot(process: Process, path: Bytes): Promise<void> {
  if ((await explain(process.fs.realpath(path), `cannot access ${quoteName(path)}`)) !== "/") return;
  const named = path === "/" ? "'/'" : `${quoteName(path)} (same as '/')`;
  await process.warn(`it is dangerous to operate recursively on ${named}`);
  throw new Failure("use --no-preserve-root to override this failsafe");
}

interface RemovalRules {
  readonly recursive: boolean;
  readonly emptyDirectories?: boolean;
  readonly oneFileSystem?: boolean;
  readonly force?: boolean;
  readonly ask?: boolean;
  readonly verbose: boolean;
}

/** Gives false if something could not be removed, which has then been reported. */
export async function removeTree(process: Process, path: Bytes, rules: RemovalRules): Promise<boolean> {
  const removal = new Removal(process, rules);
  await walk(process, path.replace(/(?<=[^/]\/)\/+$/, ""), removal);
  return removal.succeeded;
}

class Removal implements Visitor {
  succeeded = true;
  readonly #process: Process;
  readonly #rules: RemovalRules;
  /** Directories in which something stays. Trying to remove them would only repeat the complaint. */
  readonly #kept = new Set<Entry>();
  #current: Entry | undefined;
  #unreadable: SystemError | undefined;

  constructor(process: Process, rules: RemovalRules) {
    this.#process = process;
    this.#rules = rules;
  }

  async enter(entry: Entry): Promise<Step> {
    const { recursive, emptyDirectories, oneFileSystem, ask } = this.#rules;
    this.#current = entry;
    if (entry.kind !== "directory") return this.#remove(entry);
    if (!recursive) {
      if (!emptyDirectories) await this.#complain(entry.path, new SystemError("EISDIR"));
      return "skip";
    }
    if (oneFileSystem && entry.parent && (await entry.stat()).dev !== (await entry.parent.stat()).dev) {
      await this.#process.warn(`skipping ${quoteName(entry.path)}, since it's on a different device`);
      this.succeeded = false;
      return this.#keep();
    }
    if (!ask || (await this.#isEmpty(entry))) return "continue";
    return (await this.#confirm("descend into", entry)) ? "continue" : this.#keep();
  }

  async leave(directory: Entry): Promise<Step> {
    this.#current = directory;
    if (!this.#kept.has(directory)) await this.#remove(directory);
    this.#unreadable = undefined;
    return "continue";
  }

  async fail({ stage, path, error }: Problem): Promise<void> {
    // A directory that cannot be listed may yet be empty.
    if (stage === "list") this.#unreadable = error;
    else await this.#complain(path, error);
  }

  async #remove(entry: Entry): Promise<Step> {
    const { fs } = this.#process;
    const isDirectory = entry.kind === "directory";
    try {
      if (this.#rules.ask && !(await this.#confirm("remove", entry))) return "continue";
      await (isDirectory ? fs.rmdir(entry.path) : fs.unlink(entry.path));
    } catch (caught) {
      await this.#complain(entry.path, this.#unreadable ?? systemError(caught));
      return "continue";
    }
    if (this.#rules.verbose) {
      await this.#process.stdout.write(`removed ${isDirectory ? "directory " : ""}${quoteName(entry.path)}\n`);
    }
    return "continue";
  }

  async #isEmpty({ path }: Entry): Promise<boolean> {
    const { fs } = this.#process;
    return (await fs.allows(path, "read")) && (await fs.list(path)).length === 0;
  }

  async #confirm(verb: string, entry: Entry): Promise<boolean> {
    const writable = entry.kind === "symlink" || (await this.#process.fs.allows(entry.path, "write"));
    const what = `${writable ? "" : "write-protected "}${describeKind(await entry.stat())}`;
    return confirm(this.#process, `rm: ${verb} ${what} ${quoteName(entry.path)}? `);
  }

  async #complain(path: Bytes, error: SystemError): Promise<void> {
    if (this.#rules.force && (error.code === "ENOENT" || error.code === "ENOTDIR")) return;
    await this.#process.warn(`cannot remove ${quoteName(path)}: ${error.message}`);
    this.succeeded = false;
    this.#keep();
  }

  #keep(): Step {
    for (let entry = this.#current; entry; entry = entry.parent) this.#kept.add(entry);
    return "skip";
  }
}
