import { hasCode } from "../../kernel/errno.ts";
import { READ_WRITE } from "../../kernel/filesystem.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { Input, type Output } from "../../kernel/streams.ts";
import { commit, draftOf, openDraft } from "../shared/draft.ts";
import { openOperand } from "../shared/inputs.ts";
import { Archiver } from "./archiver.ts";
import { compare } from "./compare.ts";
import { chosenCompressor, compressing, detectCompressor, finishFilter } from "./compression.ts";
import { enter, mustOpen, type TarContext } from "./job.ts";
import { unrecoverable, wrongUsage } from "./options.ts";
import { ArchiveReader } from "./reader.ts";
import { Selection } from "./scan.ts";
import { ArchiveWriter } from "./writer.ts";

// The operations that write an archive.

export async function create(job: TarContext): Promise<void> {
  const { process, archive, names, options } = job;
  if (names.all.length === 0 && options.nameFile.length === 0)
    throw wrongUsage("Cowardly refusing to create an empty archive");
  if (options.verify && archive === "-") throw unrecoverable("Cannot verify stdin/stdout archive");
  if (options.verify && chosenCompressor(options) !== undefined) throw wrongUsage("Cannot verify compressed archives");
  const output = archive === "-" ? process.stdout : await mustOpen(archive, () => openDraft(process, archive));
  const { file } = output;
  const filter = compressing(job, file);
  const writer = new ArchiveWriter(job, filter?.file ?? file);
  const archiver = new Archiver(job, writer, await file.stat());
  try {
    await archiver.addAll();
    await writer.finish();
  } catch (caught) {
    if (hasCode(caught, "EPIPE")) await finishFilter(filter);
    throw caught;
  }
  await finishFilter(filter);
  await commit(output);
  if (options.verify) {
    process.cwd = job.home;
    await compare(job, "Verify ");
  }
  await archiver.removeStored();
}

async function requirePlain({ options }: TarContext, input: Input): Promise<void> {
  if (chosenCompressor(options) !== undefined) throw wrongUsage("Cannot update compressed archives");
  if (await detectCompressor(input)) throw unrecoverable("Cannot update compressed archives");
}

/** Opens the archive after its last member, and gives the time of each. */
async function openAtEnd(
  job: TarContext,
): Promise<{ output: Output; writer: ArchiveWriter; times: Map<string, number> }> {
  const { process, archive } = job;
  if (archive === "-") throw wrongUsage("Options '-Aru' are incompatible with '-f -'");
  const file = process.own(await mustOpen(archive, () => process.fs.open(archive, READ_WRITE)));
  const input = new Input(process, file);
  await requirePlain(job, input);
  const reader = new ArchiveReader(job, input);
  const times = new Map<string, number>();
  for (let member = await reader.next(); member; member = await reader.next()) {
    process.hold(member.name.length + 64);
    times.set(member.name, member.mtime);
  }
  file.seek(reader.end);
  const output = await draftOf(process, file.retain(), archive, reader.end);
  return { output, writer: new ArchiveWriter(job, output.file, reader.end), times };
}

export async function append(job: TarContext): Promise<void> {
  const { output, writer, times } = await openAtEnd(job);
  const archiver = new Archiver(job, writer, await output.file.stat(), job.options.update ? times : undefined);
  await archiver.addAll();
  await writer.finish();
  await commit(output);
  await archiver.removeStored();
}

export async function concatenate(job: TarContext): Promise<void> {
  const { output, writer } = await openAtEnd(job);
  for (const { text, directory } of job.names.all) {
    await enter(job, directory);
    const input = await mustOpen(text, () => job.process.openInput(text));
    const reader = new ArchiveReader(job, input);
    for (let member = await reader.next(); member; member = await reader.next()) await writer.copy(member, reader);
    input.close();
  }
  await writer.finish();
  await commit(output);
}

/** The archive is replaced only once all that stays has been copied. */
export async function remove(job: TarContext): Promise<void> {
  const { process, archive, names } = job;
  const input = await mustOpen(archive, () => openOperand(process, archive));
  await requirePlain(job, input);
  const selection = new Selection(job);
  const copyOthers = async (file: OpenFile): Promise<void> => {
    const [reader, writer] = [new ArchiveReader(job, input), new ArchiveWriter(job, file)];
    for (let member = await reader.next(); member; member = await reader.next()) {
      if (names.all.length === 0 || (await selection.directoryFor(member)) === undefined)
        await writer.copy(member, reader);
    }
    await writer.finish();
  };
  const output = archive === "-" ? process.stdout : await mustOpen(archive, () => openDraft(process, archive));
  await copyOthers(output.file);
  await commit(output);
  await selection.reportMissing();
}
