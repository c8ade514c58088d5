import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import { dirname, isAbsolute, joinPath, resolvePath } from "../../base/path.ts";
import { complete, type Steps, settled } from "../../base/steps.ts";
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

export function cd(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { flags, operands } = parseFlags(args, "LPe");
  if (operands.length > 1) throw new Failure("too many arguments");
  const named = operands.length === 0 ? "HOME" : operands[0] === "-" ? "OLDPWD" : undefined;
  const path = named ? shell.state.variables.text(named) : operands[0];
  if (path === undefined) throw new Failure(`${named} not set`);
  return andThen(changeDirectory(shell, path, isPhysical(shell, flags)), (wasSearchedFor) =>
    named === "OLDPWD" ? printLines(shell, [path]) : wasSearchedFor ? printLines(shell, [shell.state.cwd]) : 0,
  );
}

/** Says whether CDPATH or a variable led there, in which case `cd` prints where it went. */
export function changeDirectory(shell: Shell, given: Bytes, physical: boolean): Maybe<boolean> {
  return complete(shell.process, search(shell, given, physical));
}

function* search(shell: Shell, given: Bytes, physical: boolean): Steps<boolean> {
  const path = shell.process.fs.toPosix(given);
  const { variables, options } = shell.state;
  const searched = /^(\/|\.\.?(\/|$))/.test(path) ? [] : (variables.text("CDPATH")?.split(":") ?? []);
  for (const directory of searched)
    if (!(yield* enter(shell, joinPath(directory, path), physical))) return directory !== "";
  const error = yield* enter(shell, path, physical);
  if (!error) return false;
  const named = options.cdable_vars && isName(path) ? variables.text(path) : undefined;
  if (named && !(yield* enter(shell, named, physical))) return true;
  throw new Failure(`${printable(given)}: ${error.message}`);
}

/** Gives the reason if it cannot. */
function* enter(shell: Shell, path: Bytes, physical: boolean): Steps<SystemError | undefined> {
  const { state, process } = shell;
  const { fs } = process;
  if (path.length > LONGEST_PATH) return new SystemError("ENAMETOOLONG");
  const logical = physical ? undefined : yield* foldDots(fs, isAbsolute(path) ? path : joinPath(state.cwd, path));
  try {
    const real = yield* settled(fs.realDirectory(logical ?? (yield* escapeFromRemoved(shell, path || "."))));
    if (!(yield* settled(fs.allows(real, "execute")))) return new SystemError("EACCES");
    process.cwd = real;
  } catch (caught) {
    return systemError(caught);
  }
  const previous = state.variables.text("PWD");
  state.cwd = logical ?? process.cwd;
  if (previous === undefined) state.variables.set("OLDPWD", undefined);
  else yield* settled(assign(shell, "OLDPWD", previous));
  yield* settled(assign(shell, "PWD", state.cwd));
}

/** On Linux, `..` still leads out of a directory that has been removed. */
function* escapeFromRemoved({ process: { fs, cwd } }: Shell, path: Bytes): Steps<Bytes> {
  return path.startsWith("..") && !(yield* settled(fs.tryStat(cwd))) ? resolvePath(cwd, path) : path;
}

/** Takes `..` by the text of the path. Undefined if that would step out of, or end at, no directory. */
function* foldDots(fs: FileSystem, path: Bytes): Steps<Bytes | undefined> {
  const isDirectory = (candidate: Bytes): Maybe<boolean> =>
    andThen(fs.tryStat(candidate), (stat) => stat?.kind === "directory");
  let folded = "/";
  const runs = path.includes("..") ? path.split(/\/\.\.(?=\/|$)/) : [path];
  for (const [index, run] of runs.entries()) {
    if (index > 0) {
      if (!(yield* settled(isDirectory(folded)))) return undefined;
      folded = dirname(folded);
    }
    if (run !== "") folded = resolvePath(folded, run.replace(/^\/+/, ""));
  }
  if (!(yield* settled(isDirectory(folded)))) return undefined;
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
