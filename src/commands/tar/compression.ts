import type { Bytes } from "../../base/bytes.ts";
import type { OpenFile } from "../../kernel/open-file.ts";
import { Input } from "../../kernel/streams.ts";
import { readExactly } from "../compression/read-exactly.ts";
import { type Filter, startFilter } from "../shared/filter.ts";
import { BLOCK, decodeHeader } from "./header.ts";
import type { TarContext } from "./job.ts";
import { type Options, unrecoverable, wrongUsage } from "./options.ts";

// Compression is another program's work: the built-in gzip, or whatever else the session can run.

const FORMATS = [
  { program: "gzip", option: "-z", magic: "\x1f\x8b", suffix: /\.(gz|tgz|taz)$/ },
  { program: "bzip2", option: "-j", magic: "BZh", suffix: /\.(bz2|tbz2?|tz2)$/ },
  { program: "xz", option: "-J", magic: "\xfd7zXZ", suffix: /\.t?xz$/ },
  { program: "zstd", option: "--zstd", magic: "\x28\xb5\x2f\xfd", suffix: /\.t?zst$/ },
] as const;

/** The command that the options name. */
export function chosenCompressor(options: Options): Bytes | undefined {
  const chosen = FORMATS.map(({ program }) => program).filter((program) => options[program]);
  if (chosen.length + Number(options.program !== undefined) > 1) throw wrongUsage("Conflicting compression options");
  return options.program ?? chosen[0];
}

/** The archive's name without the suffixes of tar and of a compressor. */
export function stem(name: Bytes): Bytes {
  return FORMATS.reduce((rest, { suffix }) => rest.replace(suffix, ""), name).replace(/\.tar$/, "");
}

/** Looks at the start of the archive, and puts it back. */
export async function detectCompressor(input: Input): Promise<(typeof FORMATS)[number] | undefined> {
  const start = await readExactly(input, BLOCK);
  input.unread(start);
  return decodeHeader(start) ? undefined : FORMATS.find(({ magic }) => start.startsWith(magic));
}

/** The file to write the plain archive to. */
export function compressing(job: TarContext, archive: OpenFile): Filter | undefined {
  const bySuffix = job.options.auto ? FORMATS.find(({ suffix }) => suffix.test(job.archive)) : undefined;
  const command = bySuffix?.program ?? chosenCompressor(job.options);
  if (command === undefined) return undefined;
  // If the compressor fails, its status is to be reported.
  job.process.setDisposition("PIPE", () => {});
  return startFilter(job.process, command.split(/ +/), "stdin", { stdout: archive, complain: cannotExec(command) });
}

/** The file to read the plain archive from. */
export async function expanding(job: TarContext, archive: OpenFile): Promise<Filter | undefined> {
  let command = chosenCompressor(job.options);
  if (command === undefined) {
    const format = await detectCompressor(new Input(job.process, archive));
    if (format && job.archive === "-") throw unrecoverable(`Archive is compressed. Use ${format.option} option`);
    command = format?.program;
  }
  if (command === undefined) return undefined;
  return startFilter(job.process, [...command.split(/ +/), "-d"], "stdout", {
    stdin: archive,
    complain: cannotExec(command),
  });
}

function cannotExec(command: Bytes): (error: Error) => Bytes {
  return (error) => `tar (child): ${command}: Cannot exec: ${error.message}`;
}

export async function finishFilter(filter: Filter | undefined): Promise<void> {
  const status = (await filter?.finish()) ?? 0;
  if (status !== 0) throw unrecoverable(`Child returned status ${status}`);
}
