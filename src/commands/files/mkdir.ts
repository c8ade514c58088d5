import type { Bytes } from "../../base/bytes.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { SECURITY_CONTEXT } from "../attributes/contexts.ts";
import { eachOperand, explain, requireOperands } from "../shared/failures.ts";
import { parseMode } from "../shared/modes.ts";
import { flag, quoteValue, value } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { utility } from "../shared/utility.ts";

export const mkdir = utility({
  usage: "[OPTION]... DIRECTORY...",
  summary: "Create directories.",
  splitsPaths: true,
  options: {
    mode: value("-m, --mode=MODE", "give them this mode, as chmod reads it"),
    parents: flag("-p, --parents", "create missing parents; an existing directory is no error"),
    verbose: flag("-v, --verbose", "name each directory created"),
    context: SECURITY_CONTEXT,
  },
  run(process, { options, operands }) {
    requireOperands(operands, 1);
    const mode = options.mode === undefined ? undefined : parseMode(options.mode)?.(0o777, true, process.umask);
    if (options.mode !== undefined && mode === undefined) throw new Failure(`invalid mode ${quoteValue(options.mode)}`);
    const announce = async (path: Bytes): Promise<void> => {
      if (options.verbose) await process.stdout.write(`${process.name}: created directory ${quoteName(path)}\n`);
    };
    return eachOperand(process, operands, async (path) => {
      if (options.parents) await makeParents(process, path, announce);
      if (!(await makeDirectory(process, path, options.parents))) return;
      if (mode !== undefined)
        await explain(process.fs.chmod(path, mode), `cannot set permissions of ${quoteValue(path)}`);
      await announce(path);
    });
  },
});

/** No directory has a longer path, so what lies beyond need not be taken apart. */
const PATH_MAX = 4096;

/** The directories that lead to `path`, outermost first, as it spells them. */
export function ancestorsOf(path: Bytes): Bytes[] {
  return [...path.slice(0, PATH_MAX).matchAll(/[^/](?=\/+[^/])/g)].map(({ index }) => path.slice(0, index + 1));
}

export async function makeParents(process: Process, path: Bytes, made: (path: Bytes) => Promise<void>): Promise<void> {
  for (const ancestor of ancestorsOf(path)) {
    const existing = await process.fs.tryStat(ancestor);
    if (existing?.kind === "directory") continue;
    if (existing) throw cannotCreate(ancestor, new SystemError("ENOTDIR"));
    if (!(await makeDirectory(process, ancestor, true))) continue;
    // Whatever the umask, the owner must be able to create the next one.
    if (process.umask & 0o300) await process.fs.chmod(ancestor, (0o777 & ~process.umask) | 0o300);
    await made(ancestor);
  }
}

/** Gives false if the directory was there already. */
export async function makeDirectory(process: Process, path: Bytes, mayExist: boolean): Promise<boolean> {
  try {
    await process.fs.mkdir(path);
    return true;
  } catch (caught) {
    const error = systemError(caught);
    if (mayExist && (await process.fs.tryStat(path))?.kind === "directory") return false;
    throw cannotCreate(path, error);
  }
}

function cannotCreate(path: Bytes, error: SystemError): Failure {
  return new Failure(`cannot create directory ${quoteValue(path)}: ${error.message}`);
}
