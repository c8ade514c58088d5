import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { signalStatus } from "../../kernel/signals.ts";
import type { Command } from "../../kernel/system.ts";
import { Failure } from "../../kernel/unwind.ts";
import { explain } from "../shared/failures.ts";
import { startFilter } from "../shared/filter.ts";
import { openOperand, splitLines } from "../shared/inputs.ts";
import { helpText, versionText } from "../shared/utility.ts";

const TROUBLE = 2;
const GZIP_WARNING = 2;
const TAKES_NEXT =
  /^(-[^-ABCDXdefm]*[ABCDXdefm]|--(regexp|file|max-count|(after-|before-)?context|binary-files|devices|label))$/;
const UNSUPPORTED = /^(-[^-ABCDXefm]*[drRzZ]|--(directories|exclude|include|null|recursive|dereference))/;

const HELP = {
  usage: "[OPTION]... [-e] PATTERN [FILE]...",
  summary: "Search files that may be compressed. The options are those of grep, except for recursion and NULs.",
  options: {},
};

export const zgrep: Command = (process) => search(process, "grep");
export const zegrep: Command = (process) => search(process, "egrep");
export const zfgrep: Command = (process) => search(process, "fgrep");

/** Its options are grep's, so it only tells them from the operands and hands them on. */
async function search(process: Process, grep: Bytes): Promise<number> {
  const { options, operands, hasPattern } = await sortArguments(process);
  if (options.includes("--help") || options.includes("--version")) {
    await process.stdout.write(
      options.includes("--help") ? helpText(process.name, HELP) : versionText(process.name, "gzip 1.12"),
    );
    return 0;
  }
  if (!hasPattern && operands.length === 0) throw new Failure("missing pattern; try `zgrep --help' for help", TROUBLE);
  const pattern = hasPattern ? [] : ["-e", operands[0]];
  const names = operands.slice(hasPattern ? 0 : 1);
  let result = 1;
  for (const name of names.length > 0 ? names : ["-"]) {
    const labels = [`--label=${name}`, ...(names.length > 1 ? ["-H"] : [])];
    const gzip = startFilter(process, ["gzip", "-cdfq", "--", name], "stdout");
    const found = await process.spawn([grep].concat(labels, options, pattern), { stdin: gzip.file });
    const expanded = [0, GZIP_WARNING, signalStatus("PIPE")].includes(await gzip.finish());
    const status = expanded ? found : TROUBLE;
    result = Math.max(status, result) > 1 ? Math.max(status, result) : Math.min(status, result);
  }
  return result;
}

async function sortArguments(process: Process): Promise<{ options: Bytes[]; operands: Bytes[]; hasPattern: boolean }> {
  const args = process.argv.slice(1);
  let options: Bytes[] = [];
  const operands: Bytes[] = [];
  let hasPattern = false;
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    if (arg === "--") return { options, operands: operands.concat(args.slice(i + 1)), hasPattern };
    if (UNSUPPORTED.test(arg)) throw new Failure(`${arg}: option not supported`, TROUBLE);
    hasPattern ||= /^(-[^-ABCDXm]*[ef]|--(regexp|file)(=|$))/.test(arg);
    if (!/^-./.test(arg)) operands.push(arg);
    else if (arg === "-f" && i + 1 < args.length) options = options.concat(await patternsIn(process, args[++i]));
    else options = options.concat(TAKES_NEXT.test(arg) ? args.slice(i, ++i + 1) : arg);
  }
  return { options, operands, hasPattern };
}

/** Read once, since the file may be a pipe and grep runs many times. */
async function patternsIn(process: Process, name: Bytes): Promise<Bytes[]> {
  const lines = splitLines(await (await explain(openOperand(process, name), name, TROUBLE)).readAll());
  return lines.length > 0 ? ["-e", lines.join("\n")] : ["-f", "/dev/null"];
}
