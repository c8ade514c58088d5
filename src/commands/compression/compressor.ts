import type { Bytes } from "../../base/bytes.ts";
import { systemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Input } from "../../kernel/streams.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain } from "../shared/failures.ts";
import { openOperand } from "../shared/inputs.ts";
import { flag } from "../shared/options.ts";
import { Corrupt, type Writer } from "./deflate.ts";

// What bzip2, xz and zstd share: which files are read, written and removed.

export const COMPRESSOR_OPTIONS = {
  compress: flag("-z, --compress", "compress"),
  expand: flag("-d, --decompress, --uncompress", "expand"),
  test: flag("-t, --test", "only check the data"),
  stdout: flag("-c, --stdout, --to-stdout", "write to standard output, and keep the files"),
  keep: flag("-k, --keep", "keep the files"),
  force: flag("-f, --force", "replace files that exist, and take links too"),
  quiet: flag("-q, --quiet", "give no warnings"),
  verbose: flag("-v, --verbose", "name each file when it is done"),
};

export interface Format {
  /** What compressing adds to a name. */
  readonly suffix: Bytes;
  /** All that expanding takes off. One that starts with `.t` stands for `.tar`. */
  readonly suffixes: RegExp;
  /** The exit code for data that is not sound. */
  readonly corruptStatus: number;
  readonly messages: {
    unreadable(name: Bytes, reason: string): Failure;
    directory(name: Bytes): Failure;
    /** A link or a device, which is not replaced unless that is forced. */
    special(name: Bytes, otherLinks: number): Failure;
    exists(target: Bytes): Failure;
    /** These two give nothing where the program goes on all the same. */
    compressed(name: Bytes, suffix: Bytes): Failure | undefined;
    unknownSuffix(name: Bytes): Failure | undefined;
  };
}

export interface Plan {
  readonly format: Format;
  readonly mode: "compress" | "expand" | "test";
  readonly options: Readonly<Record<"stdout" | "keep" | "force" | "quiet" | "verbose", boolean>>;
  /** In place of the name that the suffix would give. */
  readonly output?: Bytes | undefined;
  /** `label` names the input in messages. */
  convert(input: Input, write: Writer, label: Bytes): Promise<void>;
}

/** Gives the exit code. Trouble with one file does not stop the others. */
export async function convertFiles(process: Process, plan: Plan, operands: readonly Bytes[]): Promise<number> {
  let status = 0;
  for (const name of operands.length > 0 ? operands : ["-"]) {
    const label = name === "-" ? "(stdin)" : name;
    try {
      await convertFile(process, plan, name, label);
      if (plan.options.verbose) await process.printError(`  ${label}: ${plan.mode === "test" ? "ok" : "done"}\n`);
    } catch (caught) {
      const failure =
        caught instanceof Corrupt ? new Failure(`${label}: ${caught.message}`, plan.format.corruptStatus) : caught;
      if (!(failure instanceof Failure)) throw failure;
      await process.warn(failure.message);
      status = Math.max(status, failure.exitCode);
    }
  }
  return status;
}

async function convertFile(process: Process, plan: Plan, name: Bytes, label: Bytes): Promise<void> {
  const { format, mode, options, output } = plan;
  const input = await openOperand(process, name).catch((caught: unknown) => {
    throw format.messages.unreadable(name, systemError(caught).message);
  });
  try {
    if (input.file.kind === "directory") throw format.messages.directory(name);
    if (mode === "test") await plan.convert(input, () => {}, label);
    else if (options.stdout || (name === "-" && output === undefined)) {
      await plan.convert(input, (data) => process.stdout.write(data), label);
    } else await replace(process, plan, name, input);
  } finally {
    input.close();
  }
}

/** The new file appears only once it is whole, and only then does the old one go. */
async function replace(process: Process, plan: Plan, name: Bytes, input: Input): Promise<void> {
  const { fs } = process;
  const { options, format } = plan;
  const stat = await input.file.stat();
  const isFile = name !== "-";
  const target = plan.output ?? (await targetName(process, plan, name));
  if (isFile && !options.force && !options.keep) {
    const { kind, nlink } = await fs.lstat(name);
    if (kind !== "file" || nlink > 1) throw format.messages.special(name, kind === "file" ? nlink - 1 : 0);
  }
  const existing = await fs.tryLstat(target);
  if (existing && !options.force) throw format.messages.exists(target);
  if (existing?.ino === stat.ino && existing.dev === stat.dev) throw new Failure(`${target} is the input as well`);
  const making = fs.replace(target, isFile ? stat.mode : 0o666 & ~process.umask, (file) =>
    plan.convert(input, (data) => process.writeTo(file, data), name),
  );
  await explain(making, `Can't create output file ${target}`);
  if (isFile) await fs.setTimes(target, stat.atimeMs, stat.mtimeMs);
  if (isFile && !options.keep) await fs.unlink(name);
}

async function targetName(process: Process, { format, mode, options }: Plan, name: Bytes): Promise<Bytes> {
  const suffix = format.suffixes.exec(name)?.[0];
  if (mode !== "compress" && suffix) return name.slice(0, -suffix.length) + (suffix[1] === "t" ? ".tar" : "");
  const { compressed, unknownSuffix } = format.messages;
  const refusal = mode === "compress" ? suffix && compressed(name, suffix) : unknownSuffix(name);
  if (refusal) throw refusal;
  if (mode === "compress") return name + format.suffix;
  if (!options.quiet) await process.warn(`Can't guess original name for ${name} -- using ${name}.out`);
  return `${name}.out`;
}
