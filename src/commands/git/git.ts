import type { Bytes } from "../../base/bytes.ts";
import { resolvePath } from "../../base/path.ts";
import { editDistance } from "../../base/suggest.ts";
import { SystemError } from "../../kernel/errno.ts";
import type { Process } from "../../kernel/process.ts";
import type { Command } from "../../kernel/system.ts";
import { RegexError } from "../../pattern/regex.ts";
import { RuleError } from "../shared/ignore-rules.ts";
import { fatal, GitError } from "./errors.ts";
import { runShell } from "./programs.ts";
import { discover, Repository } from "./repository.ts";
import { normalizeKey, type Setting } from "./store/config.ts";
import { SUBCOMMANDS } from "./subcommands.ts";
import { cut } from "./text.ts";

const VERSION = "git version 2.39.5 (Nacre)\n";
const NAMES = [...SUBCOMMANDS.keys()].sort().join(", ");
const HELP = `Usage: git [-C PATH] [-c NAME=VALUE] [--git-dir=PATH] [--work-tree=PATH] COMMAND [ARG]...
Track changes to files, in repositories that real git can share.

Commands: ${NAMES}.
'git COMMAND -h' lists a command's options.

Differences: There is no colour, pager, submodules, signatures, SSH or filters. It pushes only to local paths. With no identity set, it commits as the sandbox's user.
`;

const VARIABLES: Readonly<Record<string, string>> = { "--git-dir": "GIT_DIR", "--work-tree": "GIT_WORK_TREE" };
const WITHOUT_EFFECT = ["--no-pager", "-P", "-p", "--paginate", "--no-optional-locks", "--no-replace-objects"];

export const git: Command = (process) => reporting(process, () => dispatch(process, process.argv.slice(1), [], []));

/** Turns what goes wrong into git's message and exit code. */
async function reporting(process: Process, run: () => Promise<number>): Promise<number> {
  try {
    return await run();
  } catch (caught) {
    let error = caught;
    if (error instanceof SystemError) error = fatal(`${error.path ?? "write error"}: ${error.message}`);
    else if (error instanceof RegexError || error instanceof RuleError) error = fatal(error.message);
    if (!(error instanceof GitError)) throw error;
    if (error.message) await process.printError(`${error.message}\n`);
    return error.exitCode;
  }
}

/** Acts on the options that come before the subcommand, and takes them out of `words`. */
async function takeGlobalOptions(process: Process, words: Bytes[], overrides: Setting[]): Promise<void> {
  while (words[0]?.startsWith("-") && !["-h", "--help", "-v", "--version"].includes(words[0])) {
    const [option, attached] = cut(words.shift() ?? "", "=");
    if (WITHOUT_EFFECT.includes(option)) continue;
    if (option !== "-C" && option !== "-c" && !VARIABLES[option]) throw new GitError(`unknown option: ${option}`, 129);
    const text = attached ?? words.shift();
    if (text === undefined) throw new GitError(`no value given for '${option}' option`, 129);
    if (option === "-c") overrides.push({ key: normalizeKey(cut(text, "=")[0]), value: cut(text, "=")[1] });
    else if (option !== "-C") process.env = new Map(process.env).set(VARIABLES[option], text);
    else {
      const kind = (await process.fs.tryStat(text || "."))?.kind;
      if (kind !== "directory")
        throw fatal(`cannot change to '${text}': ${new SystemError(kind ? "ENOTDIR" : "ENOENT").message}`);
      process.cwd = await process.fs.realpath(resolvePath(process.cwd, text));
    }
  }
}

async function dispatch(process: Process, words: Bytes[], overrides: Setting[], aliases: Bytes[]): Promise<number> {
  await takeGlobalOptions(process, words, overrides);
  const [name = "", ...rest] = words;
  if (name === "help" && SUBCOMMANDS.has(rest[0])) return dispatch(process, [rest[0], "--help"], overrides, aliases);
  if (/^(|-h|-v|(--)?(help|version))$/.test(name)) {
    await process.stdout.write(name.includes("v") ? VERSION : HELP);
    return name === "" ? 1 : 0;
  }
  const repo = await Repository.open(process, await discover(process), overrides);
  const subcommand = SUBCOMMANDS.get(name);
  if (subcommand) {
    const status = await reporting(process, () => subcommand(repo, rest, name));
    await repo.print("");
    return status;
  }
  const alias = repo.config.get(`alias.${name.toLowerCase()}`);
  if (alias === undefined) {
    const similar = [...SUBCOMMANDS.keys()].find((other) => name.length > 4 && editDistance(name, other) <= 2);
    throw new GitError(
      `git: '${name}' is not a git command. See 'git --help'.${similar ? `\n\nThe most similar command is\n\t${similar}` : ""}`,
    );
  }
  if (alias.startsWith("!")) return runShell(repo, alias.slice(1), rest);
  if (aliases.includes(name)) throw fatal(`alias loop detected: expansion of '${aliases[0]}' does not terminate`);
  const expansion = (alias.match(/(?:[^ \t'"]|'[^']*'|"[^"]*")+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"),
  );
  return dispatch(process, [...expansion, ...rest], overrides, [...aliases, name]);
}
