import { Failure } from "../../kernel/unwind.ts";
import { utility } from "../shared/utility.ts";
import { compare } from "./compare.ts";
import { append, concatenate, create, remove } from "./create.ts";
import { extract, list } from "./extract.ts";
import type { TarContext } from "./job.ts";
import { Names } from "./names.ts";
import { FATAL, type OPERATIONS, OPTIONS, rewriteOldStyle, wrongUsage } from "./options.ts";
import { Reporter } from "./reporter.ts";
import { renamer } from "./transform.ts";

type Operation = keyof typeof OPERATIONS;

const ACTIONS: Record<Operation, (job: TarContext) => Promise<void>> = {
  create,
  list,
  extract,
  append,
  update: append,
  concatenate,
  compare,
  delete: remove,
};

export const tar = utility({
  usage: "OPERATION [OPTION]... [FILE]...",
  summary: "Make, list and extract archives. The first word may be letters with no dash: tar czf a.tgz src.",
  follows: "GNU tar 1.34",
  options: OPTIONS,
  notes: `Differences:
- Nothing is ever extracted outside the target directory, not with -P and not through a link that was there before.
- Files are stored in the order of their names, and owners are never restored.
- Sparse members, devices, extended attributes, labels, and incremental and multi-volume archives are not supported.`,
  usageStatus: 64,
  errorStatus: 2,
  rewrite: rewriteOldStyle,
  async run(process, args) {
    const { options } = args;
    const chosen = (Object.keys(ACTIONS) as Operation[]).filter((operation) => options[operation]);
    if (chosen.length === 0)
      throw wrongUsage("You must specify one of the '-Acdtrux', '--delete' or '--test-label' options");
    if (chosen.length > 1)
      throw wrongUsage("You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option");
    const archive = options.file ?? process.env.get("TAPE") ?? "-";
    const report = new Reporter(process, options, options.toStdout || (options.create && archive === "-"));
    const rename = renamer(process, options.transform);
    const names = new Names(process);
    await names.read(args);
    await ACTIONS[chosen[0]]({ process, options, archive, names, report, rename, home: process.cwd });
    if (report.status === FATAL) throw new Failure("Exiting with failure status due to previous errors", FATAL);
    return report.status;
  },
});
