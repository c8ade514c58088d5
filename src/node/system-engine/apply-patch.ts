import type { Bytes } from "../../base/bytes.ts";
import { UNSTOPPABLE } from "../../fs/pace.ts";
import { systemError } from "../../kernel/errno.ts";
import { Sink, Source } from "../../kernel/open-file.ts";
import { createPipe } from "../../kernel/pipe.ts";
import type { Process } from "../../kernel/process.ts";

const REQUEST_FD = 195;
const ANSWER_FD = 196;

/** A request is a directory and a patch, and an answer an exit status and a text. A NUL ends each. */
const FUNCTION = `() { local patch status text
if (($#)); then patch=$1; else IFS= builtin read -r -d '' patch || :; fi
builtin printf '%s\\0' "$(builtin pwd -P)" "$patch" >&${REQUEST_FD} || return
builtin read -r -d '' -u ${ANSWER_FD} status && IFS= builtin read -r -d '' -u ${ANSWER_FD} text || return
if ((status)); then builtin printf %s "$text" >&2; else builtin printf %s "$text"; fi
return "$status"
}`;

/**
 * The host has no `apply_patch`. So its bash is given a function of that name, which has the built-in command do the work,
 * with the files that the built-in shell would see. Gives what to call once bash has ended.
 */
export function offerApplyPatch(shell: Process, env: Map<Bytes, Bytes>): () => void {
  const { reader, writer } = createPipe();
  const fields: Bytes[] = [""];
  const receive = async (data: Bytes): Promise<void> => {
    const [more, ...rest] = data.split("\0");
    fields[fields.length - 1] += more;
    fields.push(...rest);
    shell.system.memory.require(fields[fields.length - 1].length);
    while (fields.length > 2 && !shell.ended) {
      const [cwd, patch] = fields.splice(0, 2);
      await writer.write(await apply(shell, cwd, patch), UNSTOPPABLE);
    }
  };
  shell.fds.set(REQUEST_FD, new Sink(receive));
  shell.fds.set(ANSWER_FD, reader.retain());
  env.set("BASH_FUNC_apply_patch%%", FUNCTION);
  return () => {
    writer.release();
    reader.release();
  };
}

async function apply(shell: Process, directory: Bytes, patch: Bytes): Promise<Bytes> {
  const { applyPatch } = await import("../../commands/apply-patch/apply-patch.ts");
  let text = "";
  const output = new Sink((data) => {
    text += data;
  });
  const cwd = await shell.fs.realpath(directory).catch((error: unknown) => void systemError(error));
  if (cwd === undefined) return `1\0apply_patch: cannot enter ${directory}\n\0`;
  const child = shell.fork(["apply_patch"]);
  child.cwd = cwd;
  for (const [fd, file] of [new Source(patch), output, output.retain()].entries()) child.fds.set(fd, file);
  const status = await child.live(applyPatch);
  return `${status}\0${text.replaceAll("\0", "")}\0`;
}
