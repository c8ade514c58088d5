import type { Bytes } from "../../base/bytes.ts";
import { dirname, isAbsolute, joinPath, resolvePath } from "../../base/path.ts";
import { SystemError, systemError } from "../../kernel/errno.ts";
import type { FileSystem } from "../../kernel/filesystem.ts";
import { Failure } from "../../kernel/unwind.ts";
import { isName } from "../../syntax/index.ts";
import type { Shell } from "../evaluation/shell.ts";
import { assign } from "../expansion/assign.ts";
import { printable } from "../state/describe.ts";
import { type Flags, lastOf, parseFlags, printLines } from "./builtin.ts";

const LONGEST_PATH = 4095;

function isPhysical({ state }: Shell, flags: Flags["flags"]): boolean {
  return (lastOf(flags, "LP") ?? (state.options.physical ? "P" : "L")) === "P";
}

export async function cd(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { flags, operands } = parseFlags(args, "LPe");
  if (operands.length > 1) throw new Failure("too many arguments");
  const named = operands.length === 0 ? "HOME" : operands[0] === "-" ? "OLDPWD" : undefined;
  const path = named ? shell.state.variables.text(named) : operands[0];
  if (path === undefined) throw new Failure(`${named} not set`);
  const wasSearchedFor = await changeDirectory(shell, path, isPhysical(shell, flags));
  return named === "OLDPWD" ? printLines(shell, [path]) : wasSearchedFor ? printLines(shell, [shell.state.cwd]) : 0;
}

/** Says whether CDPATH or a variable led there, in which case `cd` prints where it went. */
export async function changeDirectory(shell: Shell, given: Bytes, physical: boolean): Promise<boolean> {
  const path = shell.process.fs.toPosix(given);
  const { variables, options } = shell.state;
  const searched = /^(\/|\.\.?(\/|$))/.test(path) ? [] : (variables.text("CDPATH")?.split(":") ?? []);
  for (const directory of searched)
    if (!(await enter(shell, joinPath(directory, path), physical))) return directory !== "";
  const error = await enter(shell, path, physical);
  if (!error) return false;
  const named = options.cdable_vars && isName(path) ? variables.text(path) : undefined;
  if (named && !(await enter(shell, named, physical))) return true;
  throw new Failure(`${printable(given)}: ${error.message}`);
}

/** Gives the reason if it cannot. */
async function enter(shell: Shell, path: Bytes, physical: boolean): Promise<SystemError | undefined> {
  const { state, process } = shell;
  const { fs } = process;
  if (path.length > LONGEST_PATH) return new SystemError("ENAMETOOLONG");
  const logical = physical ? undefined : await foldDots(fs, isAbsolute(path) ? path : joinPath(state.cwd, path));
  try {
    const real = await fs.realpath(logical ?? (await escapeFromRemoved(shell, path || ".")));
    if ((await fs.stat(real)).kind !== "directory") return new SystemError("ENOTDIR");
    if (!(await fs.allows(real, "execute"))) return new SystemError("EACCES");
    process.cwd = real;
  } catch (caught) {
    return systemError(caught);
  }
  const previous = state.variables.text("PWD");
  state.cwd = logical ?? process.cwd;
  if (previous === undefined) state.variables.set("OLDPWD", undefined);
  else await assign(shell, "OLDPWD", previous);
  await assign(shell, "PWD", state.cwd);
}

/** On Linux, `..` still leads out of a directory that has been removed. */
async function escapeFromRemoved({ process: { fs, cwd } }: Shell, path: Bytes): Promise<Bytes> {
  return path.startsWith("..") && !(await fs.tryStat(cwd)) ? resolvePath(cwd, path) : path;
}

/** Takes `..` by the text of the path. Undefined if that would step out of, or end at, no directory. */
async function foldDots(fs: FileSystem, path: Bytes): Promise<Bytes | undefined> {
  const isDirectory = async (candidate: Bytes): Promise<boolean> => (await fs.tryStat(candidate))?.kind === "directory";
  let folded = "/";
  for (const name of path.split("/")) {
    if (name === "..") {
      if (!(await isDirectory(folded))) return undefined;
      folded = dirname(folded);
    } else if (name !== "" && name !== ".") folded = joinPath(folded, name);
  }
  if (!(await isDirectory(folded))) return undefined;
  // POSIX leaves exactly two leading slashes alone.
  return /^\/\/(?!\/)/.test(path) ? `/${folded}` : folded;
}

export async function pwd(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { flags } = parseFlags(args, "LP");
  if (!isPhysical(shell, flags)) return printLines(shell, [shell.state.cwd]);
  const real = await shell.process.fs.realpath(shell.process.cwd).catch((caught: unknown) => {
    const reason = systemError(caught).message;
    throw new Failure(`error retrieving current directory: getcwd: cannot access parent directories: ${reason}`);
  });
  return printLines(shell, [real]);
}
