import type { Bytes } from "../../base/bytes.ts";
import { joinPath, trimTrailingSlashes } from "../../base/path.ts";
import { instantFromMs } from "../../format/strftime.ts";
import { zoneFor } from "../../format/zone.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import { CHUNK_SIZE } from "../../kernel/open-file.ts";
import type { Input } from "../../kernel/streams.ts";
import { parseCount } from "../shared/counts.ts";
import { type ModeChange, parseMode } from "../shared/modes.ts";
import { groupName, parseGroup, parseUser, userName } from "../shared/owners.ts";
import { parseDate } from "../shared/parse-date.ts";
import { type Entry, isSameFile, openEntry, type Step, walk } from "../shared/walk.ts";
import { type Member, TYPES } from "./header.ts";
import { enter, type TarContext } from "./job.ts";
import { Markers } from "./markers.ts";
import type { Name } from "./names.ts";
import { wrongUsage } from "./options.ts";
import { shown } from "./reporter.ts";
import type { ArchiveWriter } from "./writer.ts";

/** The times that options give, in seconds. */
interface Times {
  readonly stamp: number | undefined;
  readonly newerThan: number;
}

/** Stores the files that the operands name. */
export class Archiver {
  /** For `-u`: the time of each member that the archive has already. */
  readonly #present: ReadonlyMap<Bytes, number> | undefined;
  readonly #job: TarContext;
  readonly #writer: ArchiveWriter;
  readonly #self: Stat;
  readonly #markers: Markers;
  readonly #changeMode: ModeChange | undefined;
  readonly #linked = new Map<string, Bytes>();
  readonly #stored: { path: Bytes; kind: string }[] = [];

  constructor(job: TarContext, writer: ArchiveWriter, self: Stat, present?: ReadonlyMap<Bytes, number>) {
    this.#present = present;
    this.#job = job;
    this.#writer = writer;
    this.#self = self;
    this.#markers = new Markers(job);
    const { mode } = job.options;
    this.#changeMode = mode === undefined ? undefined : parseMode(mode);
    if (mode !== undefined && !this.#changeMode) throw wrongUsage("Invalid mode given on option");
  }

  async addAll(): Promise<void> {
    const { process, options, names, report } = this.#job;
    const newerThan = (await this.#time(options.newerMtime ?? options.newer)) ?? -Infinity;
    const times = { stamp: await this.#time(options.mtime), newerThan };
    for (const name of names.all) {
      await enter(this.#job, name.directory);
      await walk(process, trimTrailingSlashes(name.text), {
        follow: options.dereference ? "always" : "never",
        oneFileSystem: options.oneFileSystem,
        enter: (entry) => this.#visit(entry, name, times),
        fail: ({ stage, path, error }) =>
          name.excludes(path) || this.#unreadable(stage === "list" ? "open" : "stat", path, error),
      });
    }
    if (names.all.length === 0 || names.unused.length === 0) return;
    await report.error(
      "The following options were used after any non-optional arguments in archive create or update mode.  These options are positional and affect only arguments that follow them.  Please, rearrange them properly.",
    );
    for (const option of names.unused) await report.error(`${option} has no effect`);
  }

  /** For `--remove-files`, once the archive is safely written. */
  async removeStored(): Promise<void> {
    const { process, report } = this.#job;
    for (const { path, kind } of this.#stored.reverse()) {
      try {
        await (kind === "directory" ? process.fs.rmdir(path) : process.fs.unlink(path));
      } catch (caught) {
        await report.cannot(kind === "directory" ? "rmdir" : "unlink", path, caught);
      }
    }
  }

  /** A date, or the time of a file whose name starts with a slash or a dot. */
  async #time(text: Bytes | undefined): Promise<number | undefined> {
    if (text === undefined) return undefined;
    const { fs, env } = this.#job.process;
    const stat = /^[./]/.test(text) ? await fs.tryStat(text) : undefined;
    const seconds = stat
      ? stat.mtimeMs / 1000
      : parseDate(text, instantFromMs(Date.now()), zoneFor(env.get("TZ")))?.seconds;
    if (seconds === undefined) throw wrongUsage(`${text}: Invalid date`);
    return seconds;
  }

  async #unreadable(action: string, path: Bytes, caught: unknown): Promise<void> {
    const { options, report } = this.#job;
    if (!options.ignoreFailed) return report.cannot(action, path, caught);
    await report.warn(`${shown(path)}: Warning: Cannot ${action}: ${systemError(caught).message}`);
  }

  async #visit(entry: Entry, name: Name, times: Times): Promise<Step> {
    const { process, options, report } = this.#job;
    const { path, kind } = entry;
    if (name.excludes(path) || (await this.#markers.excludes(entry))) return "skip";
    let input: Input | undefined;
    let stat: Stat;
    try {
      // A link that is still one, though links are followed, leads nowhere.
      stat = await (kind === "symlink" && options.dereference ? process.fs.stat(path) : entry.stat());
      if (kind === "file") input = await openEntry(process, entry);
    } catch (caught) {
      await this.#unreadable(kind === "file" ? "open" : "stat", path, caught);
      return "skip";
    }
    const changedMs = options.newerMtime === undefined ? Math.max(stat.mtimeMs, stat.ctimeMs) : stat.mtimeMs;
    if (kind === "socket") await report.warn(`${shown(path)}: socket ignored`);
    else if (kind === "file" && this.#self.kind === "file" && isSameFile(stat, this.#self)) {
      await report.warn(`${shown(path)}: file is the archive; not dumped`);
    } else if (kind === "directory" || changedMs >= times.newerThan * 1000) {
      await this.#store(path, await this.#describe(path, stat, times), input);
      if (options.removeFiles)
        this.#stored.push({ path: path.startsWith("/") ? path : joinPath(process.cwd, path), kind });
    }
    input?.close();
    return name.recursive ? "continue" : "skip";
  }

  async #describe(path: Bytes, stat: Stat, { stamp }: Times): Promise<Member> {
    const { process, options, names, report, rename } = this.#job;
    const { identity } = process.system;
    const { kind } = stat;
    const name = await rename(await report.relative(path, "member names"), "r");
    const inode = `${stat.dev}:${stat.ino}`;
    // A file that is met twice is stored as a link too.
    const mayRecur = stat.nlink > 1 || options.dereference || names.all.length > 1;
    const shared = kind !== "directory" && mayRecur && !options.hardDereference;
    const first = shared ? this.#linked.get(inode) : undefined;
    if (shared && first === undefined) this.#linked.set(inode, path);
    const [user, uid] = account(
      options.owner,
      stat.uid,
      (id) => userName(identity, id),
      (text) => parseUser(identity, text),
    );
    const [group, gid] = account(
      options.group,
      stat.gid,
      (id) => groupName(identity, id),
      (text) => parseGroup(identity, text),
    );
    const mtime = Math.floor(stat.mtimeMs / 1000);
    const link = kind === "symlink" ? await rename(await process.fs.readlink(path), "s") : "";
    return {
      name: kind === "directory" ? joinPath(name, "") : name,
      type: first === undefined && kind !== "socket" ? TYPES[kind] : TYPES.hardLink,
      link: first === undefined ? link : await rename(await report.relative(first, "hard link targets"), "h"),
      size: kind === "file" && first === undefined ? stat.size : 0,
      mode: this.#changeMode?.(stat.mode, kind === "directory", process.umask) ?? stat.mode,
      mtime: options.clamp ? Math.min(mtime, stamp ?? mtime) : (stamp ?? mtime),
      uid,
      gid,
      user: options.numeric ? "" : user,
      group: options.numeric ? "" : group,
    };
  }

  async #store(path: Bytes, member: Member, input: Input | undefined): Promise<void> {
    const { options, report } = this.#job;
    if (member.mtime <= (this.#present?.get(member.name) ?? -Infinity)) return;
    if (!(await this.#writer.start(member))) return;
    const original = member.type === TYPES.directory ? joinPath(path, "") : path;
    await report.list(member, options.showTransformed ? member.name : original);
    if (member.type !== TYPES.directory && this.#job.names.all.length > 1)
      await report.relative(path, "hard link targets");
    let missing = 0;
    for (let left = member.size; left > 0; ) {
      const size = Math.min(left, CHUNK_SIZE);
      const chunk = missing > 0 ? "" : await input?.read(size);
      if (!chunk) missing += size;
      await this.#writer.write(chunk || "\0".repeat(size));
      left -= chunk?.length || size;
    }
    if (missing === 0) return;
    report.status ||= 1;
    await report.warn(`${shown(path)}: File shrank by ${missing} bytes; padding with zeros`);
  }
}

/** The name and number to store: the file's own, or those of `NAME`, `ID` or `NAME:ID`. */
function account(
  given: Bytes | undefined,
  own: number,
  nameOf: (id: number) => Bytes | undefined,
  idOf: (name: Bytes) => number | undefined,
): [name: Bytes, id: number] {
  const [first = "", second] = given?.split(":") ?? [];
  const id = (second === undefined ? idOf(first) : parseCount(second)) ?? own;
  return [first === "" || parseCount(first) !== undefined ? (nameOf(id) ?? "") : first, id];
}
