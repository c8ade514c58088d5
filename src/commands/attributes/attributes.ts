import type { Bytes } from "../../base/bytes.ts";
import type { Stat } from "../../kernel/filesystem.ts";
import type { Process } from "../../kernel/process.ts";
import { Failure } from "../../kernel/unwind.ts";
import { refuseRoot } from "../files/rm.ts";
import { eachOperand, explain } from "../shared/failures.ts";
import { flag, type OptionValues } from "../shared/options.ts";
import { quoteName } from "../shared/quote.ts";
import { type Follow, walk } from "../shared/walk.ts";

// What chmod, chown and chgrp have in common.

export const CHANGE_OPTIONS = {
  changes: flag("-c, --changes", "report each change made"),
  quiet: flag("-f, --silent, --quiet", "leave out most error messages"),
  verbose: flag("-v, --verbose", "report on every file"),
  noPreserveRoot: flag("--no-preserve-root", "do not treat / specially (the default)"),
  preserveRoot: flag("--preserve-root", "refuse to work recursively on /"),
  recursive: flag("-R, --recursive", "also change all that is below a directory"),
};

type Change = (path: Bytes, stat: Stat, isRoot: boolean) => Promise<{ changed: boolean; report: Bytes }>;

/** Applies `change`, which may throw a `Failure`, to each file. Gives the exit code. */
export function changeEach(
  process: Process,
  paths: readonly Bytes[],
  options: OptionValues<typeof CHANGE_OPTIONS>,
  follow: Follow,
  change: Change,
): Promise<number> {
  return eachOperand(process, paths, async (root) => {
    if (options.recursive && options.preserveRoot) await refuseRoot(process, root);
    let succeeded = true;
    const complain = async (message: Bytes): Promise<void> => {
      succeeded = false;
      if (!options.quiet) await process.warn(message);
    };
    await walk(process, root, {
      follow,
      async enter(entry) {
        try {
          const stat = await explain(entry.stat(), `cannot access ${quoteName(entry.path)}`);
          const { changed, report } = await change(entry.path, stat, entry.depth === 0);
          if (options.verbose || (options.changes && changed)) await process.stdout.write(`${report}\n`);
        } catch (caught) {
          if (!(caught instanceof Failure)) throw caught;
          await complain(caught.message);
          if (!(await process.fs.tryLstat(entry.path))) return "skip";
        }
        return options.recursive ? "continue" : "skip";
      },
      async fail({ stage, path, error }) {
        if (stage === "loop") return;
        await complain(`cannot ${stage === "list" ? "read directory" : "access"} ${quoteName(path)}: ${error.message}`);
        if (options.verbose) await process.stdout.write(`${quoteName(path)} could not be accessed\n`);
      },
    });
    return succeeded;
  });
}

export function statReference(process: Process, path: Bytes, follow = true): Promise<Stat> {
  const { fs } = process;
  return explain(follow ? fs.stat(path) : fs.lstat(path), `failed to get attributes of ${quoteName(path)}`);
}
