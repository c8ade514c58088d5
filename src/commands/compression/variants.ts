import type { Command } from "../../kernel/system.ts";
import type { OptionTable } from "../shared/options.ts";
import { type Utility, utility } from "../shared/utility.ts";

/** Makes commands that differ only in their summary and in the options that they imply, as gzip, gunzip and zcat do. */
export function variants<Table extends OptionTable>(spec: Omit<Utility<Table>, "usage" | "summary" | "rewrite">) {
  return (summary: string, implied: readonly string[]): Command =>
    utility({ ...spec, usage: "[OPTION]... [FILE]...", summary, rewrite: (args) => [...implied, ...args] });
}
