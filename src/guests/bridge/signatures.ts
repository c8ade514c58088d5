import { isRecord } from "../../base/shape.ts";
import { SIGNALS } from "../../kernel/signals.ts";
import type { Request } from "./protocol.ts";
import type { SystemCalls } from "./system-calls.ts";

// A guest runs a script's code, so nothing that it sends is trusted. These are the arguments that each call accepts.

type Test = (value: unknown) => boolean;

const NOT_A_BYTE = /[^\0-\xff]/;
const NOT_IN_A_NAME = /[^\x01-\xff]/;
const LONGEST_NAME = 16 * 1024 * 1024;
const LONGEST_LIST = 65_536;
/** The range of a `Date`. */
const LATEST_MS = 8.64e15;

const between =
  (least: number, most: number): Test =>
  (value) =>
    typeof value === "number" && value >= least && value <= most;
const integer =
  (least: number, most: number): Test =>
  (value) =>
    Number.isInteger(value) && between(least, most)(value);
const oneOf =
  (...choices: unknown[]): Test =>
  (value) =>
    choices.includes(value);
const orNull =
  (test: Test): Test =>
  (value) =>
    value === null || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.length <= LONGEST_LIST && Array.from(value).every(test);
const tuple =
  (...tests: Test[]): Test =>
  (value) =>
    Array.isArray(value) && value.length === tests.length && tests.every((test, index) => test(value[index]));
const record =
  (fields: Readonly<Record<string, Test>>, ...required: string[]): Test =>
  (value) =>
    isRecord(value) &&
    required.every((key) => value[key] !== undefined) &&
    Object.keys(value).every(
      (key) => Object.hasOwn(fields, key) && (value[key] === undefined || fields[key](value[key])),
    );

const flag = oneOf(true, false);
const bytes: Test = (value) => typeof value === "string" && !NOT_A_BYTE.test(value);
/** A path, an argument or a variable: bytes with no NUL. */
const name: Test = (value) => typeof value === "string" && value.length <= LONGEST_NAME && !NOT_IN_A_NAME.test(value);
const size = integer(0, Number.MAX_SAFE_INTEGER);
const offset = integer(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
const fd = integer(0, 1023);
const mode = integer(0, 0o7777);
const time = between(-LATEST_MS, LATEST_MS);
const duration = between(0, Number.MAX_VALUE);
const signal = oneOf(...SIGNALS);
const pairs = listOf(tuple(name, name));
const openFlags = record({
  read: flag,
  write: flag,
  append: flag,
  create: flag,
  exclusive: flag,
  truncate: flag,
  mode,
});
const request = { url: name, method: name, headers: pairs, body: bytes, timeoutMs: duration, decompress: flag };

const SIGNATURES: Readonly<Record<keyof SystemCalls, Test>> = {
  flush: tuple(),
  grow: tuple(size),
  memory: tuple(),

  stat: tuple(name),
  lstat: tuple(name),
  allows: tuple(name, oneOf("read", "write", "execute")),
  list: tuple(name),
  mkdir: tuple(name, mode),
  mkfifo: tuple(name, mode),
  rmdir: tuple(name),
  unlink: tuple(name),
  rename: tuple(name, name),
  link: tuple(name, name),
  symlink: tuple(name, name),
  readlink: tuple(name),
  realpath: tuple(name),
  chmod: tuple(name, mode),
  setTimes: tuple(name, time, time, flag),
  chdir: tuple(name),
  umask: tuple(orNull(mode)),

  open: tuple(name, openFlags),
  close: tuple(fd),
  read: tuple(fd, size),
  readAhead: tuple(fd, size),
  write: tuple(fd, bytes),
  readAt: tuple(fd, size, size),
  writeAt: tuple(fd, bytes, size),
  writeBehind: tuple(fd, bytes),
  seek: tuple(fd, offset, oneOf("start", "current", "end")),
  truncate: tuple(fd, size),
  fstat: tuple(fd),
  isatty: tuple(fd),
  setRawMode: tuple(fd, oneOf(true, false)),
  isWatched: tuple(fd),
  sync: tuple(fd),
  pathOf: tuple(fd),
  dup: tuple(fd, fd),
  dup2: tuple(fd, fd),
  pipe: tuple(),
  lock: tuple(fd, oneOf("shared", "exclusive", "none"), size, size),
  lockInTheWay: tuple(fd, oneOf("shared", "exclusive", "none"), size, size),
  flock: tuple(fd, oneOf("shared", "exclusive", "none")),
  poll: tuple(listOf(fd), orNull(duration)),

  identity: tuple(),
  which: tuple(name, orNull(name)),
  spawn: tuple(listOf(name), record({ env: pairs, cwd: name, fds: listOf(tuple(fd, fd)) })),
  wait: tuple(orNull(size), orNull(duration)),
  kill: tuple(size, orNull(signal)),
  onSignal: tuple(signal, oneOf("default", "ignore", "catch")),
  alarm: tuple(orNull(duration)),

  httpSend: tuple(record(request, "url", "method", "headers")),
  httpRead: tuple(size),
  httpClose: tuple(size),
};

const isExit: Test = (args) => tuple(offset)(args) || tuple(offset, bytes)(args);

export function isRequest(value: unknown): value is Request {
  if (!isRecord(value) || typeof value.name !== "string" || !bytes(value.output)) return false;
  return value.name === "exit" ? isExit(value.args) : Array.isArray(value.args);
}

export function isSystemCall(name: string): name is keyof SystemCalls {
  return Object.hasOwn(SIGNATURES, name);
}

export function accepts(name: keyof SystemCalls, args: readonly unknown[]): boolean {
  return SIGNATURES[name](args);
}
