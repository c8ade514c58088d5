import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname, isWithin, joinPath, trimTrailingSlashes } from "../../base/path.ts";
import { hasCode, SystemError } from "../../kernel/errno.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Output } from "../../kernel/streams.ts";
import { confine } from "../compression/confine.ts";
import { parseCount } from "../shared/counts.ts";
import { replaceEntry, writeNewFile } from "../shared/draft.ts";
import { quoteValue } from "../shared/options.ts";
import { stem } from "./compression.ts";
import { kindOf, type Member, SPARSE, TYPES } from "./header.ts";
import { enter, type TarContext } from "./job.ts";
import { wrongUsage } from "./options.ts";
import type { ArchiveReader } from "./reader.ts";
import { shown } from "./reporter.ts";
import { scan } from "./scan.ts";
import { pipeMember } from "./to-command.ts";
import type { Role } from "./transform.ts";

const OWNER_ACCESS = 0o700;

/** Gives a member the names that it has on disk. Its own is "" if nothing is left of it. */
export function localiser({ options, report, rename, archive }: TarContext): (member: Member) => Promise<Member> {
  const strip = parseCount(options.strip ?? "0");
  if (strip === undefined) throw wrongUsage(`${options.strip}: Invalid number of elements`);
  const top = options.topLevel === "" ? stem(basename(archive)) : options.topLevel;
  const localise = async (name: Bytes, role: Role): Promise<Bytes> => {
    const relative = await report.relative(
      await rename(name, role),
      role === "r" ? "member names" : "hard link targets",
    );
    const rest = strip === 0 ? relative : relative.replace(/^\/+/, "").split(/\/+/).slice(strip).join("/");
    return top === undefined || rest === "" || isWithin(top, rest.replace(/^\.\//, "")) ? rest : joinPath(top, rest);
  };
  return async (member) => {
    const name = await localise(member.name, "r");
    if (member.type === TYPES.hardLink) return { ...member, name, link: await localise(member.link, "h") };
    return { ...member, name, link: member.type === TYPES.symlink ? await rename(member.link, "s") : "" };
  };
}

export function list(job: TarContext): Promise<void> {
  const localise = localiser(job);
  return scan(job, async (member) => {
    const local = await localise(member);
    await job.report.list(local, (job.options.showTransformed ? local : member).name);
  });
}

export async function extract(job: TarContext): Promise<void> {
  const { process, options, report } = job;
  const localise = localiser(job);
  const extractor = new Extractor(job);
  let current: Bytes | undefined;
  await scan(job, async (member, reader, directory) => {
    const local = await localise(member);
    if (!options.absolute && member.name.split("/").includes("..")) {
      return report.error(`${shown(member.name)}: Member name contains '..'`);
    }
    if (local.name === "") return;
    if (directory !== current) await enter(job, directory);
    current = directory;
    await report.list(local, (options.showTransformed ? local : member).name);
    if (member.type === SPARSE)
      await report.error(`${shown(member.name)}: Cannot extract: sparse members are not supported`);
    else if (options.toStdout) await reader.copyData((data) => process.stdout.write(data));
    else if (options.toCommand !== undefined) await pipeMember(job, options.toCommand, local, reader);
    else await extractor.extract({ ...local, name: trimTrailingSlashes(local.name) }, reader);
  });
  await extractor.settleDirectories();
}

/**
 * Puts members below the current directory, and nowhere else: the directory of each is resolved and checked first,
 * and whatever has its name is replaced, never written through.
 */
class Extractor {
  readonly #job: TarContext;
  /** Their modes and times are set last, since their contents would change the one and might be barred by the other. */
  readonly #directories: { path: Bytes; member: Member }[] = [];

  constructor(job: TarContext) {
    this.#job = job;
  }

  async extract(member: Member, reader: ArchiveReader): Promise<void> {
    const { process } = this.#job;
    const { fs } = process;
    try {
      const path = await confine(process, member.name);
      await fs.mkdirAll(dirname(path));
      const existing = await fs.tryLstat(path);
      if (member.type === TYPES.directory) return await this.#makeDirectory(path, member, existing);
      const source = member.type === TYPES.hardLink ? await confine(process, member.link) : undefined;
      if (source === path || (existing && !(await this.#mayReplace(path, member, existing)))) return;
      if (existing?.kind === "directory") await this.#remove(path, existing);
      const isTaken = existing !== undefined && existing.kind !== "directory";
      if (source === undefined && kindOf(member) === "file") await this.#write(path, member, reader, isTaken);
      else {
        const make = (name: Bytes): Promise<void> => (source ? fs.link(source, name) : this.#make(name, member));
        await (isTaken ? replaceEntry(process, path, make) : make(path));
      }
      if (source === undefined) await this.#restore(path, member);
    } catch (caught) {
      await this.#job.report.cannot(actionFor(member), member.name, caught);
    }
  }

  async settleDirectories(): Promise<void> {
    const { process, report } = this.#job;
    for (const { path, member } of this.#directories.reverse()) {
      try {
        // A later member may have put a link in its place.
        const intact =
          (await process.fs.tryLstat(path))?.kind === "directory" && (await process.fs.realpath(path)) === path;
        if (intact) await this.#restore(path, member);
      } catch (caught) {
        await report.cannot("utime", member.name, caught);
      }
    }
  }

  async #mayReplace(path: Bytes, member: Member, existing: Stat): Promise<boolean> {
    const { process, options, report } = this.#job;
    if (options.keepOld || path === process.cwd) throw new SystemError("EEXIST");
    if (options.skipOld) {
      if (options.verbose) await report.warn(`${shown(member.name)}: skipping existing file`);
      return false;
    }
    if (options.keepNewer && existing.mtimeMs >= member.mtime * 1000) {
      await report.warn(`Current ${quoteValue(member.name)} is newer or same age`);
      return false;
    }
    if (!(await process.fs.allows(dirname(path), "write"))) throw new SystemError("EEXIST");
    return true;
  }

  async #remove(path: Bytes, existing: Stat): Promise<void> {
    const { process } = this.#job;
    try {
      await (existing.kind === "directory" ? process.fs.rmdir(path) : process.fs.unlink(path));
    } catch (caught) {
      throw hasCode(caught, "ENOTEMPTY", "EACCES") ? new SystemError("EEXIST") : caught;
    }
  }

  async #makeDirectory(path: Bytes, member: Member, existing: Stat | undefined): Promise<void> {
    const { process, options } = this.#job;
    if (existing?.kind === "directory") {
      if (options.keepDirectories || options.keepOld || options.skipOld) return;
    } else {
      if (existing && !(await this.#mayReplace(path, member, existing))) return;
      if (existing) await this.#remove(path, existing);
      await process.fs.mkdir(path, member.mode | OWNER_ACCESS);
    }
    process.hold(2 * path.length + 256);
    this.#directories.push({ path, member });
  }

  async #make(path: Bytes, member: Member): Promise<void> {
    const { fs } = this.#job.process;
    const kind = kindOf(member);
    if (kind === "symlink") await fs.symlink(member.link, path);
    else if (kind === "fifo") await fs.mkfifo(path, member.mode);
    else throw new SystemError("EPERM");
  }

  #write(path: Bytes, member: Member, reader: ArchiveReader, isTaken: boolean): Promise<void> {
    const fill = (output: Output): Promise<unknown> => reader.copyData((data) => output.write(data));
    return writeNewFile(this.#job.process, path, member.mode & 0o777, isTaken, fill);
  }

  async #restore(path: Bytes, { type, mode, mtime }: Member): Promise<void> {
    const { process, options } = this.#job;
    if (!options.touch) await process.fs.setTimes(path, Date.now(), mtime * 1000, false);
    if (type !== TYPES.symlink)
      await process.fs.chmod(path, options.permissions ? mode : mode & 0o777 & ~process.umask);
  }
}

function actionFor(member: Member): Bytes {
  if (member.type === TYPES.hardLink) return `hard link to ${quoteValue(member.link)}`;
  const kind = kindOf(member);
  if (kind === "symlink") return `create symlink to ${quoteValue(member.link)}`;
  return kind === "file" ? "open" : kind === "directory" ? "mkdir" : kind === "fifo" ? "mkfifo" : "mknod";
}
