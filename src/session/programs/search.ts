import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { basename, isAbsolute, joinPath } from "../../base/path.ts";
import { CommandStore } from "../../fs/command-store.ts";
import { MAX_PATH, type MountTable } from "../../fs/mount-table.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command, Programs } from "../../kernel/system.ts";
import type { Setup } from "../setup.ts";
import { sandboxAdvice } from "./advice.ts";
import type { CommandSet } from "./command-set.ts";
import type { HostPrograms } from "./host-programs.ts";
import { scriptCommand, startsWithShebang } from "./script-files.ts";

const STANDARD_DIRECTORIES: readonly Bytes[] = ["/usr/bin", "/bin"];
/**
 * Paths such as `/dev/fd/3` and `/proc/self` name one file to a script, and another to Node, so the host is not asked.
 */
const PER_PROCESS = /^\/(dev|proc)\//;
const LOOKUP_WORK = 16;
const FEW_DIRECTORIES = 8;
/**
 * To the host, every program is a child of the app's Node process. Only our own utilities know which shell started it,
 * so they run in place of the host's when a command depends on that.
 */
const ASKS_ABOUT_PARENTAGE = new Map<Bytes, (process: Process) => boolean>([
  ["pgrep", asksForChildrenOfShell],
  ["pkill", asksForChildrenOfShell],
  ["ps", asksForChildrenOfShell],
  ["sh", asksForParent],
  ["bash", asksForParent],
]);

interface Candidate {
  readonly path: Bytes;
  /** A command of the set, an executable file, or a file that only lacks the permission. */
  readonly kind: "named" | "file" | "forbidden";
}

/** Searches PATH as bash does, with the session's own commands standing in `/usr/bin`. */
export class ProgramSearch implements Programs {
  readonly #setup: Setup;
  readonly #commands: CommandSet;
  readonly #mounts: MountTable;
  readonly #host: HostPrograms | undefined;
  readonly #startingPath: Bytes;

  constructor(setup: Setup, commands: CommandSet, mounts: MountTable, host: HostPrograms | undefined, path: Bytes) {
    this.#setup = setup;
    this.#commands = commands;
    this.#mounts = mounts;
    this.#host = host;
    this.#startingPath = path;
  }

  async locate(name: Bytes, searchPath: Bytes | undefined, process: Process): Promise<Bytes[]> {
    if (name.includes("/")) return (await this.#atPath(name, process))?.kind === "file" ? [name] : [];
    const found = await this.#search(name, searchPath, process, Infinity);
    return found.filter(({ kind }) => kind !== "forbidden").map(({ path }) => path);
  }

  load(given: Bytes, process: Process, searchPath = process.env.get("PATH")): Maybe<Command> {
    const name = this.#setup.platform.acceptPath(given);
    if (name.includes("/")) return this.#loadPath(name, process);
    const command = this.#commands.has(name) && this.#isFoundFirst(name, searchPath) && this.#commands.load(name);
    return command || this.#loadFound(name, searchPath, process);
  }

  advice(name: Bytes): Bytes {
    return this.#setup.workspace || name.includes("/") || this.#commands.has(name)
      ? ""
      : sandboxAdvice(name, this.#commands);
  }

  /** Whether it is plain that a search would meet the session's own command before any file. */
  #isFoundFirst(name: Bytes, searchPath = ""): boolean {
    for (const directory of searchPath.split(":", FEW_DIRECTORIES)) {
      if (this.#listsCommands(directory)) return true;
      if (!this.#mounts.lacks(joinPath(directory, name))) break;
    }
    return false;
  }

  async #loadFound(name: Bytes, searchPath: Bytes | undefined, process: Process): Promise<Command> {
    const found = await this.#search(name, searchPath, process, 1);
    const best = found.find(({ kind }) => kind !== "forbidden") ?? found[0];
    if (!best) throw new SystemError("ENOENT", name);
    if (best.kind === "forbidden") throw new SystemError("EACCES", best.path);
    return best.kind === "named" ? this.#named(name) : this.#loadFile(best.path, process);
  }

  async #search(name: Bytes, searchPath: Bytes | undefined, process: Process, wanted: number): Promise<Candidate[]> {
    if (name.length > MAX_PATH) return [];
    const standard: Candidate = { path: joinPath(STANDARD_DIRECTORIES[0], name), kind: "named" };
    if (this.#overridesHost(name)) return [standard];
    const directories = searchPath?.split(":") ?? STANDARD_DIRECTORIES;
    const found: Candidate[] = [];
    let usable = 0;
    for (const directory of directories) {
      const path = joinPath(directory || ".", name);
      const looking = this.#listsCommands(directory) ? this.#listed(path) : this.#atPath(path, process);
      const candidate = looking instanceof Promise ? await looking : looking;
      const turn = process.tick(LOOKUP_WORK);
      if (turn) await turn;
      if (candidate) found.push(candidate);
      if (candidate && candidate.kind !== "forbidden" && ++usable >= wanted) break;
    }
    // A script that sets a PATH of its own hides our commands, as it would hide the system's.
    const isUsualPath = searchPath?.includes(this.#startingPath) || directories.some(isStandardDirectory);
    return usable === 0 && isUsualPath && this.#commands.has(name) ? [standard] : found;
  }

  /** In a workspace the host's programs come first, except where the app said otherwise. */
  #overridesHost(name: Bytes): boolean {
    const { workspace, settings } = this.#setup;
    if (!workspace) return false;
    return (
      this.#commands.isChosen(name) ||
      (name === "curl" && !settings.auto && Boolean(settings.options.network?.policy?.allow?.length))
    );
  }

  #listsCommands(directory: Bytes): boolean {
    return isStandardDirectory(directory) && this.#mounts.mountOf(directory).store instanceof CommandStore;
  }

  #listed(path: Bytes): Candidate | undefined {
    return this.#commands.has(basename(path)) ? { path, kind: "named" } : undefined;
  }

  #atPath(path: Bytes, process: Process): Maybe<Candidate | undefined> {
    const isExecutable = this.#host?.isExecutable;
    if (!isExecutable || !isAbsolute(path) || PER_PROCESS.test(path)) return this.#inMounts(path, process);
    const mayRun = isExecutable(path);
    return mayRun === undefined ? undefined : { path, kind: mayRun ? "file" : "forbidden" };
  }

  async #inMounts(given: Bytes, process: Process): Promise<Candidate | undefined> {
    const { fs } = process;
    const { platform, workspace } = this.#setup;
    for (const path of workspace ? platform.executableNames(given) : [given]) {
      if ((await fs.tryStat(path))?.kind !== "file" || platform.isNamesake(path)) continue;
      return { path, kind: (await fs.allows(path, "execute")) ? "file" : "forbidden" };
    }
    // Windows has no modes, so there a script is known by its first line.
    if (workspace && !platform.posix && (await startsWithShebang(given, process))) return { path: given, kind: "file" };
  }

  async #loadPath(path: Bytes, process: Process): Promise<Command> {
    const candidate = await this.#atPath(path, process);
    if (candidate?.kind === "file") return this.#loadFile(candidate.path, process);
    const name = basename(path);
    const isStandard = STANDARD_DIRECTORIES.some((directory) => path === joinPath(directory, name));
    if (isStandard && this.#setup.workspace && !this.#setup.platform.posix) return this.load(name, process);
    if (isStandard && this.#commands.has(name)) return this.#named(name);
    const { kind } = await process.fs.stat(path);
    if (kind === "file" && !candidate) return scriptCommand(path, process);
    throw new SystemError(kind === "directory" ? "EISDIR" : "EACCES", path);
  }

  async #loadFile(path: Bytes, process: Process): Promise<Command> {
    if (this.#setup.workspace) {
      const program = (await this.#host?.executable(path, process)) ?? (await scriptCommand(path, process));
      const name = basename(path);
      const asksAboutParentage = ASKS_ABOUT_PARENTAGE.get(name);
      if (!asksAboutParentage) return program;
      return async (running) => (asksAboutParentage(running) ? await this.#named(name) : program)(running);
    }
    const real = await process.fs.realpath(path);
    const isListed = this.#mounts.mountOf(real).store instanceof CommandStore;
    return isListed ? this.#named(basename(real)) : scriptCommand(path, process);
  }

  async #named(name: Bytes): Promise<Command> {
    const command = await this.#commands.load(name);
    if (!command) throw new SystemError("ENOENT", name);
    return command;
  }
}

function isStandardDirectory(directory: Bytes): boolean {
  return STANDARD_DIRECTORIES.includes(directory);
}

/** `sh -c 'kill $PPID'`, which would otherwise signal the app. */
function asksForParent({ argv, system }: Process): boolean {
  return system.processes.host !== undefined && argv.some((word) => /\$\{?PPID\b/.test(word));
}

/** `pgrep -P $$`, or `ps --ppid $!` of a subshell. */
function asksForChildrenOfShell({ argv, system }: Process): boolean {
  const parents = / (?:-[a-z]*P|--ppid|--parent)[ =]?([\d,]+)/.exec(argv.join(" "))?.[1].split(",") ?? [];
  return parents.some((pid) => system.processes.hasProxy(Number(pid)));
}
