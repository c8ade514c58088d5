import type { Bytes } from "../../base/bytes.ts";
import { flag, list, OptionParser, type OptionTable, UsageError, value } from "../shared/options.ts";
import { failure, fatal, GitError } from "./errors.ts";
import type { Repository } from "./repository.ts";
import { cut, joinLines } from "./text.ts";

/** Options by their spellings: `-q, --quiet` is a flag, `-b=NAME` and `-u[MODE]` take a value, and `-m=TEXT...` many. */
export type Spellings = Readonly<Record<string, string>>;

export type Options<Table extends Spellings> = {
  -readonly [Key in keyof Table]: Table[Key] extends `${string}...`
    ? Bytes[]
    : Table[Key] extends `${string}${"=" | "["}${string}`
      ? Bytes | undefined
      : boolean;
};

export interface Arguments<Table extends Spellings> {
  readonly options: Options<Table>;
  /** All of them, before and after `--`. */
  readonly operands: Bytes[];
  /** How many operands came before `--`, if it was given. */
  readonly dashes: number | undefined;
  readonly given: readonly { readonly key: keyof Table; readonly value: Bytes; readonly position: number }[];
}

export type Subcommand = (repo: Repository, words: readonly Bytes[], name: Bytes) => Promise<number>;

const SHORTHANDS = new Map([
  ["--patch-with-stat", ["-p", "--stat"]],
  ["--relative-date", ["--date=relative"]],
]);

/** What must be there for a command to run. */
type Needs = "nothing" | "repository" | "work tree";

/** Makes a subcommand. Its exit code is 0 unless `run` gives a number. */
export function command<const Table extends Spellings>(
  needs: Needs,
  table: Table,
  run: (repo: Repository, args: Arguments<Table>) => Promise<unknown>,
): Subcommand {
  return async (repo, words, name) => {
    if ((words[0] === "-h" && words.length === 1) || words[0] === "--help") {
      await repo.print(`usage: git ${name} [<options>]\n\n${joinLines(Object.values(table), "    ")}`);
      return words[0] === "-h" ? 129 : 0;
    }
    if (needs !== "nothing") repo.requireRepository();
    if (needs === "work tree") repo.requireWorkTree();
    const status = await run(
      repo,
      parseArguments(
        table,
        words.flatMap((word) => SHORTHANDS.get(word) ?? word),
        name,
      ),
    );
    return typeof status === "number" ? status : 0;
  };
}

export function parseArguments<const Table extends Spellings>(
  table: Table,
  words: readonly Bytes[],
  name: Bytes,
): Arguments<Table> {
  const rows = Object.entries(table).map(([key, spelling]) => {
    const kind = spelling.endsWith("...") ? list : /[=[]/.test(spelling) ? value : flag;
    return [key, kind(spelling, "")];
  });
  const end = words.indexOf("--");
  try {
    const parser = new OptionParser<OptionTable>(Object.fromEntries(rows));
    const { options, operands, given } = parser.parse(end < 0 ? words : words.slice(0, end));
    // An abbreviation might be the whole name of an option that only real git has, such as `--merge`.
    const names = new Set(Object.values(table).flatMap((spelling) => spelling.match(/--[\w-]+/g) ?? []));
    const values = new Set(given.map((option) => option.value));
    const unknown = words
      .slice(0, end < 0 ? undefined : end)
      .find((word) => word.startsWith("--") && !names.has(cut(word, "=")[0]) && !values.has(word));
    if (unknown) throw new UsageError(`unrecognized option '${unknown}'`);
    return {
      options: options as Options<Table>,
      operands: end < 0 ? operands : operands.concat(words.slice(end + 1)),
      dashes: end < 0 ? undefined : operands.length,
      given,
    };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const message = error.message
      .replace(/^unrecognized option '--/, "unknown option `")
      .replace(/^invalid option -- '/, "unknown switch `");
    throw failure(`${message}\nSee 'git ${name} -h' for the options that the sandbox's git has.`, 129);
  }
}

export function usage(synopsis: string): GitError {
  return new GitError(`usage: git ${synopsis}`, 129);
}

export function integer(text: Bytes): number {
  if (!/^-?\d+$/.test(text)) throw fatal(`'${text}': not an integer`);
  return Number(text);
}
