import type { Bytes } from "../../base/bytes.ts";
import { attempt } from "../../base/maybe.ts";
import { hasCode } from "../../kernel/errno.ts";
import { startFilter } from "../shared/filter.ts";
import { type Member, TYPES } from "./header.ts";
import type { TarContext } from "./job.ts";
import type { ArchiveReader } from "./reader.ts";

/** For `--to-command`: feeds the data of a regular file to a command, which learns the rest from its environment. */
export async function pipeMember(
  job: TarContext,
  command: Bytes,
  member: Member,
  reader: ArchiveReader,
): Promise<void> {
  const { process, archive, report } = job;
  if (member.type !== TYPES.file) return;
  const facts = {
    ARCHIVE: archive,
    FILETYPE: "f",
    FILENAME: member.name,
    REALNAME: member.name,
    MODE: member.mode.toString(8).padStart(4, "0"),
    SIZE: member.size,
    MTIME: member.mtime,
    UID: member.uid,
    GID: member.gid,
    UNAME: member.user,
    GNAME: member.group,
  };
  const env = new Map(process.env);
  for (const [name, value] of Object.entries(facts)) env.set(`TAR_${name}`, String(value));
  await process.flush();
  const filter = startFilter(process, ["bash", "-c", command], "stdin", { env });
  // A command need not read all that it is given.
  process.setDisposition("PIPE", () => {});
  await reader.copyData((data) =>
    attempt(
      () => process.writeTo(filter.file, data),
      (error) => {
        if (!hasCode(error, "EPIPE")) throw error;
      },
    ),
  );
  process.setDisposition("PIPE", undefined);
  const status = await filter.finish();
  if (status !== 0) await report.error(`Child returned status ${status}`);
}
