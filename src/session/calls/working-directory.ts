import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Session, SessionParts } from "../session.ts";
import type { Interpreter } from "./shells.ts";

/** Moves a call's shell and first process to where the call starts, and gives that path. If it is gone, nothing runs. */
export async function enterDirectory(
  session: Session,
  shell: Interpreter,
  root: Process,
  requested: string | undefined,
): Promise<Bytes> {
  const path = requested === undefined ? shell.cwd : session.absolute(requested, shell.cwd);
  try {
    root.cwd = await root.fs.realDirectory(path);
  } catch (caught) {
    const { message } = systemError(caught);
    if (requested !== undefined) throw new Failure(`cannot use ${path} as the working directory: ${message}`);
    throw new Failure(
      `the working directory ${path} is gone (${message}), so nothing was run.${await recover(session.parts, shell, root)}`,
    );
  }
  if (path !== shell.cwd) shell.setCwd(path);
  return path;
}

/** A sandbox gets its starting directory back. A workspace that has vanished is not ours to make again. */
async function recover(parts: SessionParts, shell: Interpreter, root: Process): Promise<Bytes> {
  shell.setCwd(parts.startDirectory);
  await parts.restoreStartDirectory();
  return (await root.fs.tryStat(parts.startDirectory)) ? ` The next command starts in ${parts.startDirectory}.` : "";
}
