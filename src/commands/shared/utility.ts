import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";
import { type Arguments, flag, OptionParser, type OptionTable, UsageError } from "./options.ts";

export interface Utility<Table extends OptionTable> {
  /** What follows the name in the synopsis, such as `[OPTION]... [FILE]...`. */
  readonly usage: string;
  readonly summary: string;
  readonly options: Table;
  /** More text for `--help`, after the options. */
  readonly notes?: string;
  /** The package whose behaviour it follows, for `--version`. GNU coreutils by default. */
  readonly follows?: string;
  /** The exit code for a wrong command line; 1 by default. */
  readonly usageStatus?: number;
  /** The exit code for a failed write, or another system error that `run` does not catch; 1 by default. */
  readonly errorStatus?: number;
  /** What follows the message about a wrong command line, in place of the usual pointer to `--help`. */
  readonly usageHint?: string;
  /** The first operand ends the options: for a utility that runs another command. */
  readonly stopAtOperand?: boolean;
  /** The operands are paths that it takes apart, so the host's own spellings (`C:\src`) are turned into POSIX ones first. */
  readonly splitsPaths?: boolean;
  /** Turns traditional forms (`tail +5`, `tar xf`) into ordinary options. */
  rewrite?(args: readonly Bytes[]): readonly Bytes[];
  /** Gives the exit code. It may throw a `Failure` or a `UsageError`. */
  run(process: Process, args: Arguments<Table>): Maybe<number>;
}

const STANDARD_OPTIONS = {
  showHelp: flag("--help", "show this help"),
  showVersion: flag("--version", "show the version"),
};

/** Makes a command from an option table and the logic over it. */
export function utility<Table extends OptionTable>(spec: Utility<Table>): Command {
  const table = { ...STANDARD_OPTIONS, ...spec.options };
  const parser = new OptionParser(table);
  return async (process) => {
    process.errorStatus = spec.errorStatus ?? 1;
    try {
      const words = process.argv.slice(1);
      const args = parser.parse(spec.rewrite?.(words) ?? words, spec.stopAtOperand);
      if (spec.splitsPaths)
        for (const [at, path] of args.operands.entries()) args.operands[at] = process.fs.toPosix(path);
      if (args.options.showHelp) await process.stdout.write(helpText(process.name, spec));
      else if (args.options.showVersion) await process.stdout.write(versionText(process.name, spec.follows));
      else return await spec.run(process, args as Arguments<Table>);
      return 0;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const hint = spec.usageHint ?? `Try '${process.name} --help' for more information.`;
      await process.warn(`${error.message}\n${hint}`);
      return spec.usageStatus ?? 1;
    }
  };
}

export function helpText(
  name: Bytes,
  spec: Pick<Utility<OptionTable>, "usage" | "summary" | "options" | "notes">,
): Bytes {
  const rows = Object.values({ ...spec.options, ...STANDARD_OPTIONS }).map(
    ({ spelling, help }) => `  ${spelling.padEnd(28)}  ${help}\n`,
  );
  return `Usage: ${name} ${spec.usage}\n${spec.summary}\n\n${rows.join("")}${spec.notes ? `\n${spec.notes}\n` : ""}`;
}

export function versionText(name: Bytes, follows = "GNU coreutils 9.1"): Bytes {
  return `${name} (Nacre), compatible with ${follows}\n`;
}
