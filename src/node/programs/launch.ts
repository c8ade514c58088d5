import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import type { Duplex } from "node:stream";
import { type Bytes, decode, encode, isAscii, toBuffer } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { basename } from "../../base/path.ts";
import { singleQuote } from "../../base/quoting.ts";
import type { ResourceLimits } from "../../kernel/host-processes.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Process } from "../../kernel/process.ts";
import type { Signal } from "../../kernel/signals.ts";
import type { Environment } from "../../kernel/system.ts";
import { hostCall } from "../files/errors.ts";
import { helperShell } from "../os/helper.ts";
import type { Slot } from "./wiring.ts";

/** A program to start. Its paths are the host's own, spelt as `Platform.toVirtual` gives them. */
export interface Launch {
  readonly file: Bytes;
  readonly argv: readonly Bytes[];
  readonly cwd: Bytes;
  readonly env: Environment;
  readonly confinement?: Confinement;
}

/** Present when `file` is not the program, but what confines it and waits for it. */
export interface Confinement {
  /** Sent through a descriptor of its own, so that no list of processes shows it. */
  readonly settings: Bytes;
  /** The arguments that name that descriptor. They go before the others. */
  settingsArguments(fd: number): Bytes[];
  /** Descriptors of this process that every child inherits, and that this one must not. */
  readonly withheld: readonly number[];
  /** Whether the program may hold this descriptor of a file, which it could open again for writing. */
  mayHold(fd: number): boolean;
}

/** Decides how a host program is started, and so what it can reach. */
export interface Launcher {
  /** Throws a `Failure`, with advice, if the program cannot be held to what the shell may do. */
  prepare(program: Launch, process: Process): Maybe<Launch>;
}

/** What a program inherits from the shell, where that is not what Node would give it. */
export interface Inherited {
  readonly umask: number | undefined;
  readonly ignored: readonly Signal[];
  readonly limits: ResourceLimits | undefined;
  /** The standard descriptors that are closed, which Node would open on `/dev/null`. */
  readonly closed: readonly number[];
}

/** Starts the program in a session of its own, which has no terminal. */
export function startProgram(launch: Launch, slots: Slot[], inherited: Inherited, platform: Platform): ChildProcess {
  const { confinement } = launch;
  if (!confinement) return spawnExactly(launch, slots, inherited, platform);
  const argv = launch.argv.toSpliced(1, 0, ...confinement.settingsArguments(slots.length));
  const stdio: Slot[] = [...slots, "pipe"];
  // `spawn` cannot close a descriptor for the child, only put another in its place.
  const covers: number[] = [];
  try {
    for (const fd of confinement.withheld.filter((fd) => (stdio[fd] ?? "ignore") === "ignore")) {
      // One each, since Deno refuses to pass a descriptor twice.
      const cover = hostCall(() => openSync("/dev/null", "r"));
      covers.push(cover);
      stdio[fd] = cover;
    }
    const child = spawnExactly(
      { ...launch, argv },
      Array.from(stdio, (slot) => slot ?? "ignore"),
      inherited,
      platform,
    );
    const channel = child.stdio?.[slots.length] as Duplex | undefined;
    channel?.on("error", () => undefined).end(toBuffer(confinement.settings), () => channel.destroy());
    return child;
  } finally {
    for (const fd of covers) closeSync(fd);
  }
}

function spawnExactly(wanted: Launch, stdio: Slot[], inherited: Inherited, platform: Platform): ChildProcess {
  const words = [wanted.file, wanted.cwd, ...wanted.argv, ...wanted.env.values()];
  const isPlain =
    inherited.umask === undefined &&
    inherited.ignored.length === 0 &&
    !inherited.limits &&
    inherited.closed.length === 0 &&
    words.every(isUtf8);
  const launch = isPlain || !platform.posix ? wanted : throughShell(wanted, inherited);
  const [argv0, ...args] = launch.argv.map(toText);
  const env: Record<string, string> = Object.create(null);
  for (const [name, value] of launch.env)
    env[toText(name)] = name === "PATH" ? platform.toHostList(value) : toText(value);
  const call = platform.invocation(platform.toHost(launch.file), args);
  const cwd = platform.toHost(launch.cwd);
  const spelling = platform.posix
    ? { argv0, detached: !callsSetsid(wanted.argv) }
    : { windowsVerbatimArguments: call.verbatim ?? false };
  return hostCall(() => spawn(call.file, call.args, { cwd, env, stdio, windowsHide: true, ...spelling }));
}

/** Node can neither make a child inherit these nor pass it bytes that are not UTF-8. A shell can, and then `exec`s it. */
function throughShell({ file, argv, cwd, env }: Launch, { umask, ignored, limits, closed }: Inherited): Launch {
  const shell = helperShell();
  const isBash = basename(shell[0]) === "bash";
  const parameters: Bytes[] = [];
  const word = (value: Bytes): Bytes => (isUtf8(value) ? `"\${${parameters.push(value)}}"` : spellOut(value));
  const rawVariables = [...env].filter(([name, value]) => !isUtf8(value) && /^[A-Za-z_]\w*$/.test(name));
  const steps = [
    ...(umask === undefined ? [] : [`umask ${umask.toString(8)}`]),
    ...(ignored.length === 0 ? [] : [`trap '' ${ignored.join(" ")}`]),
    ...(isUtf8(cwd) ? [] : [`cd ${spellOut(cwd)}`]),
    ...rawVariables.map(([name, value]) => `export ${name}=${spellOut(value)}`),
    ...[...(limits ?? [])].map(([letter, { soft, hard }]) => {
      return `ulimit -${letter} ${spellLimit(hard)} && ulimit -S -${letter} ${spellLimit(soft)}`;
    }),
    ...closed.map((fd) => `exec ${fd}<&-`),
    `exec ${isBash ? `-a ${word(argv[0])} ` : ""}${word(file)}`,
  ];
  const args = argv.slice(1);
  const rest = args.every(isUtf8) && isBash ? `"\${@:${parameters.length + 1}}"` : undefined;
  const script = `${steps.join(" && ")} ${rest ?? args.map(word).join(" ")}`;
  const shellArgv = [...shell, "-c", script, "nacre", ...parameters, ...(rest ? args : [])];
  return { file: shell[0], argv: shellArgv, cwd: isUtf8(cwd) ? cwd : "/", env };
}

function spellLimit(limit: number): Bytes {
  return limit === Infinity ? "unlimited" : String(limit);
}

/**
 * Whether the program is `setsid`, perhaps behind wrappers that `exec` it. If it led a session already, it would fork
 * and exit: `$!` would name nothing, and its exit status would be lost.
 */
function callsSetsid(argv: readonly Bytes[]): boolean {
  const at = argv.findIndex((word) => basename(word) === "setsid");
  const isWrapping = (word: Bytes): boolean => /^(?:nohup|env|nice|ionice|stdbuf)$/.test(basename(word));
  const isSetting = (word: Bytes): boolean => /^(?:-|\w+=|\d+$)/.test(word);
  return at >= 0 && argv.slice(0, at).every((word, index) => isWrapping(word) || (index > 0 && isSetting(word)));
}

/** A word of `sh` in ASCII alone. */
function spellOut(value: Bytes): Bytes {
  const octal = (bytes: string): string => [...bytes].map((byte) => `\\${byte.charCodeAt(0).toString(8)}`).join("");
  const quoted = singleQuote(untilNul(value));
  return quoted.replace(/[\x80-\xff]+/g, (bytes) => `'"$(printf '${octal(bytes)}')"'`);
}

function isUtf8(data: Bytes): boolean {
  return isAscii(data) || encode(decode(data)) === data;
}

/** To the host, a string ends at its first NUL. */
export function untilNul(data: Bytes): Bytes {
  const end = data.indexOf("\0");
  return end < 0 ? data : data.slice(0, end);
}

function toText(data: Bytes): string {
  return decode(untilNul(data));
}
