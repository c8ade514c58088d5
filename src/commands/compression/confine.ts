import type { Bytes } from "../../base/bytes.ts";
import { basename, dirname, isWithin, joinPath } from "../../base/path.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";

/** The absolute path for a member's name, with no link before its last part. It must lie in the current directory. */
export async function confine({ fs, cwd }: Process, name: Bytes): Promise<Bytes> {
  const last = basename(name);
  const path = /^(\.\.?|\/)$/.test(last)
    ? await fs.realpath(name, "any")
    : joinPath(await fs.realpath(dirname(name), "any"), last);
  if (!isWithin(cwd, path)) throw new SystemError("EPERM", name, "It leads outside the target directory");
  return path;
}
