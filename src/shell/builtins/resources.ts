import { cpuUsage } from "#runtime/process";
import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { ResourceLimit, ResourceLimits } from "../../kernel/host-processes.ts";
import { Failure } from "../../kernel/unwind.ts";
import type { Shell } from "../evaluation/shell.ts";
import { formatDuration } from "../evaluation/time.ts";
import { parseFlags, printLines, UsageFailure } from "./builtin.ts";

const ALL_PERMISSIONS = 0o777;
const CLASSES: Readonly<Record<string, number>> = { u: 0o700, g: 0o070, o: 0o007, a: 0o777 };
const PERMISSIONS: Readonly<Record<string, number>> = { r: 0o444, w: 0o222, x: 0o111 };

export function umask(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  const { process, state } = shell;
  const { flags, operands } = parseFlags(args, "pS");
  const [mode] = operands;
  if (mode !== undefined)
    process.umask = state.umask = /^\d/.test(mode) ? octalMask(mode) : symbolicMask(mode, process.umask);
  const shown = flags.has("S") ? describeMask(process.umask) : process.umask.toString(8).padStart(4, "0");
  if (mode !== undefined) return flags.has("S") ? printLines(shell, [shown]) : 0;
  return printLines(shell, [flags.has("p") ? `umask${flags.has("S") ? " -S" : ""} ${shown}` : shown]);
}

function octalMask(mode: Bytes): number {
  if (!/^0*[0-7]{1,4}$/.test(mode)) throw new Failure(`${mode}: octal number out of range`);
  return Number.parseInt(mode, 8) & ALL_PERMISSIONS;
}

/** A symbolic mode says what is allowed, and the mask is the rest. */
function symbolicMask(mode: Bytes, mask: number): number {
  const bitsOf = (letters: Bytes, table: typeof CLASSES): number =>
    [...letters].reduce((bits, letter) => bits | table[letter], 0);
  let allowed = ~mask & ALL_PERMISSIONS;
  for (const clause of mode.split(",")) {
    const [, who, operator, what, extra] = /^([ugoa]*)(.?)([rwx]*)(.?)/s.exec(clause) ?? [];
    if (!/^[-+=]$/.test(operator)) throw new Failure(`\`${operator}': invalid symbolic mode operator`);
    if (extra) throw new Failure(`\`${extra}': invalid symbolic mode character`);
    const affected = bitsOf(who || "a", CLASSES);
    const bits = bitsOf(what, PERMISSIONS) & affected;
    allowed = operator === "-" ? allowed & ~bits : (operator === "=" ? allowed & ~affected : allowed) | bits;
  }
  return ~allowed & ALL_PERMISSIONS;
}

function describeMask(mask: number): Bytes {
  const allowedTo = (who: string): Bytes =>
    [..."rwx"].filter((what) => ~mask & CLASSES[who] & PERMISSIONS[what]).join("");
  return [..."ugo"].map((who) => `${who}=${allowedTo(who)}`).join(",");
}

/** By option letter: what it limits, its unit, and the soft and hard limits of an ordinary Linux account. */
// biome-ignore format: a table
const RESOURCES: Readonly<Record<string, readonly [what: string, unit: string, soft?: number, hard?: number]>> = {
  R: ["real-time non-blocking time", "microseconds"], c: ["core file size", "blocks", 0], d: ["data seg size", "kbytes"],
  e: ["scheduling priority", "", 0, 0], f: ["file size", "blocks"], i: ["pending signals", "", 31000, 31000],
  l: ["max locked memory", "kbytes", 8192, 8192], m: ["max memory size", "kbytes"], n: ["open files", "", 1024, 524288],
  p: ["pipe size", "512 bytes", 8, 8], q: ["POSIX message queues", "bytes", 819200, 819200],
  r: ["real-time priority", "", 0, 0], s: ["stack size", "kbytes", 8192], t: ["cpu time", "seconds"],
  u: ["max user processes", "", 31000, 31000], v: ["virtual memory", "kbytes"], x: ["file locks", ""],
};

/** The host's programs start with the limits that are set. In the shell itself only redirections obey any: `-n` and `-f`. */
export async function ulimit(shell: Shell, args: readonly Bytes[]): Promise<number> {
  const { requests, switches } = readRequests(args);
  const inherited = await shell.process.system.processes.host?.resourceLimits();
  for (const [letter, value] of requests) {
    if (value !== undefined) setLimit(shell, letter, limitOf(shell, letter, inherited), value, switches);
    else {
      const [what, unit] = RESOURCES[letter];
      const limit = limitOf(shell, letter, inherited)[
        switches.includes("H") && !switches.includes("S") ? "hard" : "soft"
      ];
      const label =
        requests.length > 1 ? `${what.padEnd(20)} ${`(${unit && `${unit}, `}-${letter}) `.padStart(20)}` : "";
      await printLines(shell, [label + (limit === Infinity ? "unlimited" : limit)]);
    }
  }
  return 0;
}

function readRequests(args: readonly Bytes[]): { requests: [letter: string, value?: Bytes][]; switches: string } {
  const requests: [string, Bytes?][] = [];
  let switches = "";
  let next = 0;
  while (/^-./.test(args[next] ?? "")) {
    const word = args[next++];
    if (word === "--") break;
    for (const letter of word.slice(1)) {
      if ("SHa".includes(letter)) switches += letter;
      else if (letter in RESOURCES) requests.push([letter]);
      else throw new UsageFailure(`-${letter}: invalid option`);
    }
    if (requests.length > 0 && /^[^-]/.test(args[next] ?? "")) requests[requests.length - 1][1] = args[next++];
  }
  if (switches.includes("a")) return { requests: Object.keys(RESOURCES).map((letter) => [letter]), switches };
  if (requests.length === 0) requests.push(["f"]);
  requests[requests.length - 1][1] ??= args[next];
  return { requests, switches };
}

function limitOf({ state }: Shell, letter: string, inherited: ResourceLimits | undefined): ResourceLimit {
  const [, , soft = Infinity, hard = Infinity] = RESOURCES[letter];
  return state.resourceLimits?.get(letter) ?? inherited?.get(letter) ?? { soft, hard };
}

function setLimit(shell: Shell, letter: string, old: ResourceLimit, text: Bytes, switches: string): void {
  const [what, unit] = RESOURCES[letter];
  const named = text === "unlimited" ? Infinity : text === "soft" ? old.soft : text === "hard" ? old.hard : undefined;
  if (named === undefined && !/^\d+$/.test(text)) throw new Failure(`${text}: invalid number`);
  const value = named ?? Number(text);
  if (named === undefined && value * (unit === "blocks" || unit === "kbytes" ? 1024 : 1) >= 2 ** 64) {
    throw new Failure(`${text}: limit out of range`);
  }
  const sets = (which: string): boolean => switches === "" || switches.includes(which);
  const limit = { soft: sets("S") ? value : old.soft, hard: sets("H") ? value : old.hard };
  const reason =
    limit.soft > limit.hard || letter === "p" ? "Invalid argument" : limit.hard > old.hard && "Operation not permitted";
  if (reason) throw new Failure(`${what}: cannot modify limit: ${reason}`);
  shell.state.resourceLimits = new Map(shell.state.resourceLimits).set(letter, limit);
}

/** The first line is the whole Node process's. */
export function times(shell: Shell, args: readonly Bytes[]): Maybe<number> {
  parseFlags(args, "");
  const { user, system } = cpuUsage();
  const line = (...microseconds: number[]): Bytes =>
    microseconds.map((used) => formatDuration(used / 1000, 3, true)).join(" ");
  const children = shell.process.system.processes.host?.childTimes() ?? { user: 0, system: 0 };
  return printLines(shell, [line(user, system), line(children.user, children.system)]);
}
