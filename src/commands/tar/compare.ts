import type { Bytes } from "../../base/bytes.ts";
import { trimTrailingSlashes } from "../../base/path.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { readExactly } from "../compression/read-exactly.ts";
import { isSameFile } from "../shared/walk.ts";
import { localiser } from "./extract.ts";
import { kindOf, type Member, TYPES } from "./header.ts";
import { enter, type TarContext } from "./job.ts";
import type { ArchiveReader } from "./reader.ts";
import { shown } from "./reporter.ts";
import { scan } from "./scan.ts";

/** `label` goes before each name that is listed. */
export function compare(job: TarContext, label = ""): Promise<void> {
  const { process, report } = job;
  const localise = localiser(job);
  return scan(job, async (member, reader, directory) => {
    const local = await localise(member);
    const name = shown(trimTrailingSlashes(local.name));
    await enter(job, directory);
    if (job.options.verbose) await report.print(label);
    await report.list(local, member.name);
    try {
      for (const difference of await differences(process, local, reader)) {
        report.status ||= 1;
        await process.stdout.write(`${name}: ${difference}\n`);
      }
    } catch (caught) {
      report.status ||= 1;
      await report.warn(`${name}: Warning: Cannot stat: ${systemError(caught).message}`);
    }
  });
}

async function differences(process: Process, member: Member, reader: ArchiveReader): Promise<Bytes[]> {
  const { fs } = process;
  const { name, link } = member;
  const stat = await fs.lstat(name);
  if (member.type === TYPES.hardLink)
    return isSameFile(stat, await fs.lstat(link)) ? [] : [`Not linked to ${shown(link)}`];
  if (stat.kind !== kindOf(member)) return ["File type differs"];
  if (stat.kind === "symlink") return (await fs.readlink(name)) === link ? [] : ["Symlink differs"];
  const found = stat.mode === member.mode ? [] : ["Mode differs"];
  if (stat.kind !== "file") return found;
  if (stat.uid !== member.uid) found.push("Uid differs");
  if (stat.gid !== member.gid) found.push("Gid differs");
  if (Math.floor(stat.mtimeMs / 1000) !== Math.floor(member.mtime)) found.push("Mod time differs");
  if (stat.size !== member.size) return [...found, "Size differs"];
  const input = await process.openInput(name);
  let same = true;
  await reader.copyData(async (data) => {
    same &&= data === (await readExactly(input, data.length));
  });
  input.close();
  return same ? found : [...found, "Contents differ"];
}
