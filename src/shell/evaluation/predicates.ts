import type { Bytes } from "../../base/bytes.ts";
import { andThen, type Maybe } from "../../base/maybe.ts";
import type { Access, Stat } from "../../kernel/filesystem.ts";
import { terminalAt } from "../../kernel/terminal.ts";
import type { Int } from "../arithmetic/integer.ts";
import { isSet } from "../expansion/lookup.ts";
import { SET_OPTIONS } from "../state/options.ts";
import { NAMEREF } from "../state/variable.ts";
import type { Shell } from "./shell.ts";

// The operators that `test` and `[[` share.

type Unary = (shell: Shell, operand: Bytes) => Maybe<boolean>;
type Binary = (shell: Shell, left: Bytes, right: Bytes) => Maybe<boolean>;

function statOf({ process }: Shell, path: Bytes): Maybe<Stat | undefined> {
  return process.fs.tryStat(path);
}

function file(holds: (stat: Stat, shell: Shell) => boolean): Unary {
  return (shell, path) => andThen(statOf(shell, path), (stat) => stat !== undefined && holds(stat, shell));
}

function allows(access: Access): Unary {
  return (shell, path) => shell.process.fs.allows(path, access);
}

const isSymlink: Unary = (shell, path) => andThen(shell.process.fs.tryLstat(path), (stat) => stat?.kind === "symlink");

export const UNARY_TESTS: ReadonlyMap<Bytes, Unary> = new Map(
  Object.entries<Unary>({
    "-n": (_, text) => text !== "",
    "-z": (_, text) => text === "",
    "-v": isSet,
    "-R": ({ state }, name) => state.variables.find(name)?.is(NAMEREF) ?? false,
    "-o": ({ state }, name) => SET_OPTIONS.some((option) => option === name && state.options[option]),
    "-t": ({ process }, fd) => /^\s*\+?\d+\s*$/.test(fd) && terminalAt(process, Number(fd)) !== undefined,
    "-a": file(() => true),
    "-e": file(() => true),
    "-f": file(({ kind }) => kind === "file"),
    "-d": file(({ kind }) => kind === "directory"),
    "-b": file(({ kind }) => kind === "block"),
    "-c": file(({ kind }) => kind === "character"),
    "-p": file(({ kind }) => kind === "fifo"),
    "-S": file(({ kind }) => kind === "socket"),
    "-s": file(({ size }) => size > 0),
    "-u": file(({ mode }) => (mode & 0o4000) !== 0),
    "-g": file(({ mode }) => (mode & 0o2000) !== 0),
    "-k": file(({ mode }) => (mode & 0o1000) !== 0),
    "-O": file(({ uid }, { process }) => uid === process.system.identity.uid),
    "-G": file(({ gid }, { process }) => gid === process.system.identity.gid),
    "-N": file(({ mtimeMs, atimeMs }) => mtimeMs > atimeMs),
    "-h": isSymlink,
    "-L": isSymlink,
    "-r": allows("read"),
    "-w": allows("write"),
    "-x": allows("execute"),
  }),
);

export const INTEGER_TESTS: ReadonlyMap<Bytes, (a: Int, b: Int) => boolean> = new Map(
  Object.entries<(a: Int, b: Int) => boolean>({
    "-eq": (a, b) => a === b,
    "-ne": (a, b) => a !== b,
    "-lt": (a, b) => a < b,
    "-le": (a, b) => a <= b,
    "-gt": (a, b) => a > b,
    "-ge": (a, b) => a >= b,
  }),
);

function files(holds: (a: Stat | undefined, b: Stat | undefined) => boolean): Binary {
  return (shell, left, right) => andThen(statOf(shell, left), (a) => andThen(statOf(shell, right), (b) => holds(a, b)));
}

const modifiedAt = (stat: Stat | undefined): number => stat?.mtimeMs ?? -Infinity;

/** Of text and of files. In `[[`, equality is a pattern match instead. */
export const BINARY_TESTS: ReadonlyMap<Bytes, Binary> = new Map(
  Object.entries<Binary>({
    "=": (_, a, b) => a === b,
    "==": (_, a, b) => a === b,
    "!=": (_, a, b) => a !== b,
    "<": (_, a, b) => a < b,
    ">": (_, a, b) => a > b,
    "-nt": files((a, b) => modifiedAt(a) > modifiedAt(b)),
    "-ot": files((a, b) => modifiedAt(a) < modifiedAt(b)),
    "-ef": files((a, b) => a !== undefined && a.dev === b?.dev && a.ino === b.ino),
  }),
);
