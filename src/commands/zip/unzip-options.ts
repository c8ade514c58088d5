import { count, flag, list, type OptionValues, value } from "../shared/options.ts";

export const OPTIONS = {
  list: flag("-l", "list the entries"),
  verbose: flag("-v", "list them with their compression and checksums"),
  info: flag("-Z", "with -1, list only their names"),
  namesOnly: flag("-1", "see -Z"),
  test: flag("-t", "check the data"),
  pipe: flag("-p", "extract to standard output"),
  show: flag("-c", "the same, with the name before each file"),
  directory: value("-d DIR", "extract into DIR"),
  exclude: list("-x PATTERN...", "leave out the entries that match"),
  ignoreCase: flag("-C", "patterns ignore case"),
  junk: flag("-j", "make no directories: keep only the last part of each name"),
  overwrite: flag("-o", "replace files without asking"),
  never: flag("-n", "never replace a file"),
  update: flag("-u", "replace only files that are older than their entries"),
  freshen: flag("-f", "the same, and make no new files"),
  quiet: count("-q", "say less; twice, even less"),
};
export type Options = OptionValues<typeof OPTIONS>;

export const STATUS = { warning: 1, error: 2, noArchive: 9, usage: 10, noMatch: 11, cannotWrite: 50, unsupported: 81 };
