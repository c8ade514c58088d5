import { joinPath, trimTrailingSlashes } from "../../base/path.ts";
import { Input } from "../../kernel/streams.ts";
import { hasGlob } from "../../pattern/glob.ts";
import { parseCount } from "../shared/counts.ts";
import { openOperand } from "../shared/inputs.ts";
import { expanding, finishFilter } from "./compression.ts";
import { BLOCK, type Member } from "./header.ts";
import { mustOpen, type TarContext } from "./job.ts";
import type { Name } from "./names.ts";
import { unrecoverable, wrongUsage } from "./options.ts";
import { Progress } from "./progress.ts";
import { ArchiveReader, NOT_AN_ARCHIVE } from "./reader.ts";
import { shown } from "./reporter.ts";

/** Picks the members that the operands name: all, if there are none. */
export class Selection {
  readonly #job: TarContext;
  /** How many members each name has matched. */
  readonly #found = new Map<Name, number>();
  readonly #occurrence: number | undefined;

  constructor(job: TarContext) {
    const { occurrence } = job.options;
    this.#job = job;
    this.#occurrence = occurrence === undefined ? undefined : parseCount(occurrence || "1");
    if (occurrence === undefined) return;
    if (this.#occurrence === undefined) throw wrongUsage(`${occurrence}: Invalid number`);
    if (job.names.all.length === 0) throw wrongUsage("--occurrence is meaningless without a file list");
  }

  /** The directory that `-C` gave for the member, or undefined if it is not wanted. */
  async directoryFor(member: Member): Promise<string | undefined> {
    const { names, process, options } = this.#job;
    const name = trimTrailingSlashes(member.name);
    await process.tick(1 + (names.all.length >> 4) + (name.length >> 4));
    const matching = names.all.filter((each) => {
      if (!each.matches(name)) return false;
      // What lies within a directory is part of the same occurrence.
      const within = this.#found.has(each) && name.startsWith(joinPath(each.text, ""));
      const nth = (this.#found.get(each) ?? 0) + Number(!within);
      this.#found.set(each, nth);
      return nth === (this.#occurrence ?? nth);
    });
    const wanted = matching.length > 0 || (names.all.length === 0 && options.nameFile.length === 0);
    return wanted && !names.excludes(name) ? (matching[0] ?? names).directory : undefined;
  }

  async reportMissing(): Promise<void> {
    const { names, report, options } = this.#job;
    let advised = options.wildcards || options.noWildcards;
    for (const { text } of names.all.filter((name) => !this.#found.has(name))) {
      if (!advised && hasGlob(text)) {
        advised = true;
        await report.warn("Pattern matching characters used in file names");
        await report.warn("Use --wildcards to enable pattern matching, or --no-wildcards to suppress this warning");
      }
      await report.error(`${shown(text)}: Not found in archive`);
    }
    for (const [{ text }, count] of this.#found) {
      if (count < (this.#occurrence ?? 0))
        await report.error(`${shown(text)}: Required occurrence not found in archive`);
    }
  }
}

/** Visits each wanted member of the archive, which may be compressed. */
export async function scan(
  job: TarContext,
  visit: (member: Member, reader: ArchiveReader, directory: string) => Promise<void>,
): Promise<void> {
  const { process, archive } = job;
  const { file } = await mustOpen(archive, () => openOperand(process, archive));
  if (file.kind === "directory") {
    await job.report.error(`${shown(archive)}: Cannot read: Is a directory`);
    throw unrecoverable("At beginning of tape, quitting now");
  }
  const filter = await expanding(job, file);
  const input = new Input(process, filter?.file ?? file);
  const reader = new ArchiveReader(job, input);
  const progress = new Progress(job, "read");
  const selection = new Selection(job);
  for (let member = await reader.next(); member; member = await reader.next()) {
    const directory = await selection.directoryFor(member);
    if (directory !== undefined) await visit(member, reader, directory);
    await progress.reach(reader.end);
  }
  await progress.finish(reader.end + BLOCK);
  // Whoever writes into the pipe is let finish, so that it does not die of SIGPIPE.
  if (input.file.kind === "fifo") while ((await input.read()) !== "");
  await finishFilter(filter);
  if (reader.sawNothing) await job.report.error(NOT_AN_ARCHIVE);
  await selection.reportMissing();
}
