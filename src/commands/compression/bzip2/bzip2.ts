import type { Bytes } from "../../../base/bytes.ts";
import { systemError } from "../../../kernel/errno.ts";
import type { Process } from "../../../kernel/process.ts";
import type { Input } from "../../../kernel/streams.ts";
import type { Command } from "../../../kernel/system.ts";
import { Failure } from "../../../kernel/unwind.ts";
import { explain } from "../../shared/failures.ts";
import { openOperand } from "../../shared/inputs.ts";
import { flag, type OptionValues, value } from "../../shared/options.ts";
import { utility } from "../../shared/utility.ts";
import { Corrupt, type Writer } from "../deflate.ts";
import { compress } from "./compress.ts";
import { expand } from "./expand.ts";

const OPTIONS = {
  compress: flag("-z, --compress", "compress"),
  expand: flag("-d, --decompress", "expand"),
  test: flag("-t, --test", "only check the data"),
  stdout: flag("-c, --stdout", "write to standard output, and keep the files"),
  keep: flag("-k, --keep", "keep the files"),
  force: flag("-f, --force", "replace files that exist, and take links too"),
  quiet: flag("-q, --quiet", "give no warnings"),
  verbose: flag("-v, --verbose", "name each file when it is done"),
  level: value("-NUM", "use blocks of NUM times 100,000 bytes, from 1 to 9 (the default)"),
  fast: flag("--fast", "the same as -1"),
  best: flag("--best", "the same as -9"),
  small: flag("-s, --small", "ignored"),
};
const BAD_DATA = 2;
const SUFFIX = /\.(bz2?|tbz2?)$/;

interface Bzip2Context {
  readonly process: Process;
  readonly options: OptionValues<typeof OPTIONS>;
  readonly mode: "compress" | "expand" | "test";
  readonly level: number;
}

export const bzip2 = variant("Compress files, replacing each FILE with FILE.bz2.", []);
export const bunzip2 = variant("Expand files, replacing each FILE.bz2 with FILE.", ["-d"]);
export const bzcat = variant("Print the expanded contents of files that bzip2 compressed.", ["-cd"]);

function variant(summary: string, implied: readonly string[]): Command {
  return utility({
    usage: "[OPTION]... [FILE]...",
    summary,
    follows: "bzip2 1.0.8",
    options: OPTIONS,
    notes: `Differences:
- The compressed bytes and their size may differ, and compressing is slower.
- The messages are shorter, -v gives no figures, and -cdf does not pass other data through.`,
    rewrite: (args) => [...implied, ...args],
    async run(process, args) {
      const { options, operands } = args;
      const speed = args.last("level", "fast", "best");
      const level = speed === "fast" ? 1 : speed === "level" ? Number(options.level?.at(-1)) : 9;
      if (level === 0) throw new Failure("Bad flag `-0'");
      const job: Bzip2Context = {
        process,
        options,
        level,
        mode: args.last("compress", "expand", "test") ?? "compress",
      };
      let status = 0;
      for (const name of operands.length > 0 ? operands : ["-"]) {
        try {
          await handle(job, name);
          if (options.verbose) await process.printError(`  ${name}: ${job.mode === "test" ? "ok" : "done"}\n`);
        } catch (caught) {
          const failure = caught instanceof Corrupt ? new Failure(`${name}: ${caught.message}`, BAD_DATA) : caught;
          if (!(failure instanceof Failure)) throw failure;
          await process.warn(failure.message);
          status = Math.max(status, failure.exitCode);
        }
      }
      return status;
    },
  });
}

async function handle(job: Bzip2Context, name: Bytes): Promise<void> {
  const { process, options, mode } = job;
  const input = await openOperand(process, name).catch((caught: unknown) => {
    throw new Failure(`Can't open input file ${name}: ${systemError(caught).message}.`);
  });
  try {
    if (input.file.kind === "directory") throw new Failure(`Input file ${name} is a directory.`);
    const suffix = mode === "compress" && SUFFIX.exec(name)?.[0];
    if (suffix) throw new Failure(`Input file ${name} already has ${suffix} suffix.`);
    if (mode === "test") await convert(job, name, input, () => {});
    else if (options.stdout || name === "-") await convert(job, name, input, (data) => process.stdout.write(data));
    else await replace(job, name, input);
  } finally {
    input.close();
  }
}

/** The new file appears only once it is whole, and only then does the old one go. */
async function replace(job: Bzip2Context, name: Bytes, input: Input): Promise<void> {
  const { process, options, mode } = job;
  const { fs } = process;
  const [link, stat] = [await fs.lstat(name), await input.file.stat()];
  if (!options.force && link.kind !== "file") throw new Failure(`Input file ${name} is not a normal file.`);
  if (!options.force && link.nlink > 1) {
    throw new Failure(`Input file ${name} has ${link.nlink - 1} other link${link.nlink > 2 ? "s" : ""}.`);
  }
  const target = mode === "compress" ? `${name}.bz2` : await originalName(job, name);
  if (!options.force && (await fs.tryLstat(target))) throw new Failure(`Output file ${target} already exists.`);
  const making = fs.replace(target, stat.mode, (file) =>
    convert(job, name, input, (data) => process.writeTo(file, data)),
  );
  await explain(making, `Can't create output file ${target}`);
  await fs.setTimes(target, stat.atimeMs, stat.mtimeMs);
  if (!options.keep) await fs.unlink(name);
}

async function originalName({ process, options }: Bzip2Context, name: Bytes): Promise<Bytes> {
  if (SUFFIX.test(name)) return name.replace(SUFFIX, (suffix) => (suffix[1] === "t" ? ".tar" : ""));
  if (!options.quiet) await process.warn(`Can't guess original name for ${name} -- using ${name}.out`);
  return `${name}.out`;
}

async function convert(
  { process, options, mode, level }: Bzip2Context,
  name: Bytes,
  input: Input,
  write: Writer,
): Promise<void> {
  if (mode === "compress") return compress(process, input, write, level);
  const label = name === "-" ? "(stdin)" : name;
  const stop = await expand(process, input, write);
  if (stop === "other format") throw new Failure(`${label} is not a bzip2 file.`, BAD_DATA);
  if (stop === "garbage" && !options.quiet) await process.warn(`${label}: trailing garbage after EOF ignored`);
}
