import { Failure } from "../../kernel/unwind.ts";
import { GZIP_OPTIONS, GzipRun } from "./gzip-run.ts";
import { variants } from "./variants.ts";

const variant = variants({
  follows: "gzip 1.12",
  options: GZIP_OPTIONS,
  notes:
    "Differences:\n- zlib does the work, so the compressed bytes and their size may differ.\n- Only the gzip format is read.",
  async run(process, args) {
    const { suffix } = args.options;
    if (suffix === "" || (suffix?.length ?? 0) > 30) throw new Failure(`invalid suffix '${suffix}'`);
    const speed = args.last("level", "fast", "best");
    const level = speed === "fast" ? 1 : speed === "best" ? 9 : Number(args.options.level?.at(-1) ?? 6);
    if (level === 0) throw new Failure("invalid option -- '0'");
    const run = new GzipRun(process, args.options, level, args.last("name", "noName"));
    return run.all(args.operands.length > 0 ? args.operands : ["-"]);
  },
});

export const gzip = variant("Compress files, replacing each FILE with FILE.gz.", []);
export const gunzip = variant("Expand files, replacing each FILE.gz with FILE.", ["-d"]);
export const zcat = variant("Print the expanded contents of compressed files.", ["-cd"]);
