import { type ChildProcess, spawn } from "node:child_process";
import { type Bytes, beforeNul, decode, encode, isAscii } from "../../base/bytes.ts";
import { basename } from "../../base/path.ts";
import { singleQuote } from "../../base/quoting.ts";
import type { ResourceLimits } from "../../kernel/host-processes.ts";
import type { Platform } from "../../kernel/platform.ts";
import type { Process } from "../../kernel/process.ts";
import type { Signal } from "../../kernel/signals.ts";
import type { Environment } from "../../kernel/system.ts";
import type { Killed } from "../../kernel/unwind.ts";
import { hostCall } from "../files/errors.ts";
import { helperShell } from "../os/helper.ts";
import type { PipeSupply } from "./pipes.ts";
import type { Descendants, TreeMarks } from "./tree.ts";
import { withWindowsPaths } from "./windows/paths.ts";
import type { PipeSlot, Slot } from "./wiring.ts";

/** A program to start. Its paths are the host's own, spelt as `Platform.toVirtual` gives them. */
export interface Launch {
  readonly file: Bytes;
  readonly argv: readonly Bytes[];
  readonly cwd: Bytes;
  readonly env: Environment;
  /** Present when the program is not a child of this process, but is started inside a jail. */
  readonly jail?: ProgramStarter;
}

export interface StartedProgram {
  readonly exit: Promise<number | Killed>;
  readonly tree: Descendants;
}

/** Starts programs where they can inherit no descriptor of ours. They are given pipes of its own instead. */
export interface ProgramStarter {
  readonly pipes: PipeSupply;
  /** Settles once the program holds its ends of the pipes. */
  start(
    launch: Launch,
    slots: readonly (PipeSlot | undefined)[],
    inherited: Inherited,
    marks: TreeMarks,
  ): Promise<StartedProgram>;
}

/** Decides how a host program is started, and so what it can reach. */
export interface Launcher {
  /** Has `run` start it. Throws a `Failure`, with advice, if it cannot be held to what the shell may do. */
  launch(program: Launch, process: Process, run: (launch: Launch) => Promise<number>): Promise<number>;
  /** Present where programs have a root directory of their own. Gives the way to it from outside. */
  root?(process: Process): Promise<string>;
}

/** What a program inherits from the shell, where that is not what Node would give it. */
export interface Inherited {
  readonly umask: number | undefined;
  readonly ignored: readonly Signal[];
  readonly limits: ResourceLimits | undefined;
  /** The standard descriptors that are closed, which Node would open on `/dev/null`. */
  readonly closed: readonly number[];
}

/** Starts the program in a session of its own, which has no terminal unless the program opens one. */
export function startProgram(wanted: Launch, stdio: Slot[], inherited: Inherited, platform: Platform): ChildProcess {
  const words = [wanted.file, wanted.cwd, ...wanted.argv, ...wanted.env.values()];
  const isPlain =
    inherited.umask === undefined &&
    inherited.ignored.length === 0 &&
    !inherited.limits &&
    inherited.closed.length === 0 &&
    words.every(isUtf8);
  const launch = !platform.posix
    ? withWindowsPaths(wanted, platform)
    : isPlain
      ? wanted
      : throughShell(wanted, inherited);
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
function throughShell({ file, argv, cwd, env }: Launch, inherited: Inherited): Launch {
  const shell = helperShell();
  const isBash = basename(shell[0]) === "bash";
  const parameters: Bytes[] = [];
  const word = (value: Bytes): Bytes => (isUtf8(value) ? `"\${${parameters.push(value)}}"` : spellOut(value));
  const rawVariables = [...env].filter(([name, value]) => !isUtf8(value) && /^[A-Za-z_]\w*$/.test(name));
  const steps = [
    ...(isUtf8(cwd) ? [] : [`cd ${spellOut(cwd)}`]),
    ...rawVariables.map(([name, value]) => `export ${name}=${spellOut(value)}`),
    ...inheritanceSteps(inherited),
    `exec ${isBash ? `-a ${word(argv[0])} ` : ""}${word(file)}`,
  ];
  const args = argv.slice(1);
  const rest = args.every(isUtf8) && isBash ? `"\${@:${parameters.length + 1}}"` : undefined;
  const script = `${steps.join(" && ")} ${rest ?? args.map(word).join(" ")}`;
  const shellArgv = [...shell, "-c", script, "nacre", ...parameters, ...(rest ? args : [])];
  return { file: shell[0], argv: shellArgv, cwd: isUtf8(cwd) ? cwd : "/", env };
}

/** The commands by which a shell takes on what the program is to inherit. */
export function inheritanceSteps({ umask, ignored, limits, closed }: Inherited): Bytes[] {
  return [
    ...(umask === undefined ? [] : [`umask ${umask.toString(8)}`]),
    ...(ignored.length === 0 ? [] : [`trap '' ${ignored.join(" ")}`]),
    ...[...(limits ?? [])].map(([letter, { soft, hard }]) => {
      return `ulimit -${letter} ${spellLimit(hard)} && ulimit -S -${letter} ${spellLimit(soft)}`;
    }),
    ...closed.map((fd) => `exec ${fd}<&-`),
  ];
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
  const quoted = singleQuote(beforeNul(value));
  return quoted.replace(/[\x80-\xff]+/g, (bytes) => `'"$(printf '${octal(bytes)}')"'`);
}

function isUtf8(data: Bytes): boolean {
  return isAscii(data) || encode(decode(data)) === data;
}

function toText(data: Bytes): string {
  return decode(beforeNul(data));
}
