import type { Bytes } from "../../base/bytes.ts";
import { printCommand } from "../../syntax/index.ts";
import { parseDecimal } from "../arithmetic/integer.ts";
import { IndexedArray } from "./arrays.ts";
import { AssociativeArray } from "./associative-array.ts";
import { enabledOptions, SET_OPTIONS, SHOPT_OPTIONS } from "./options.ts";
import type { Frame, ShellState } from "./state.ts";
import { ASSOCIATIVE, type Hooks, INDEXED, INTEGER, READONLY, type Value, Variable } from "./variable.ts";
import { VariableTable } from "./variable-table.ts";
import { WATCHED } from "./watched.ts";

export const BASH_VERSION = "5.2.15(1)-release";
export const MACHINE_TYPE = "x86_64-pc-linux-gnu";

/** A variable that all shells share. With endless users it is copied before any write, and never freed. */
function shared(value: Value | undefined, attributes = 0, hooks?: Hooks): Variable {
  const variable = new Variable(value, attributes, 0, undefined, hooks);
  variable.users = Infinity;
  return variable;
}

/** Likewise, a table. */
function sharedTable(variables: readonly (readonly [Bytes, Variable])[]): VariableTable {
  const table = new VariableTable();
  for (const [name, variable] of variables) table.set(name, variable);
  table.users = Infinity;
  return table;
}

function computed(
  get: (state: ShellState) => Value | number | undefined,
  attributes = 0,
  set?: Hooks["set"],
): Variable {
  return shared(undefined, attributes, {
    get(state) {
      const value = get(state);
      return typeof value === "number" ? String(value) : value;
    },
    set,
  });
}

function list(get: (state: ShellState) => readonly (Bytes | number)[], set?: Hooks["set"]): Variable {
  return computed((state) => new IndexedArray(get(state).map(String)), INDEXED, set);
}

/** Innermost first. */
export function framesOf(state: ShellState): Frame[] {
  const frames: Frame[] = [];
  for (let frame = state.frame; frame; frame = frame.caller) frames.push(frame);
  return frames;
}

/** Of a loop or a `case`, only the heading. */
export function describeCommand(command: ShellState["command"]): Bytes {
  return typeof command === "string" ? command : printCommand(command);
}

function functionNames(state: ShellState): Value | undefined {
  const frames = framesOf(state);
  // An EXIT trap may see frames whose scopes are gone.
  const inFunction =
    state.variables.functionDepth > 0 || frames.some(({ name, callLine }) => name !== "source" && callLine > 0);
  return inFunction ? new IndexedArray(frames.map(({ name }) => name)) : undefined;
}

/** The arguments of functions are listed only under `extdebug`. */
function debuggedFrames(state: ShellState): Frame[] {
  return framesOf(state).filter(({ name }) => state.options.extdebug || name === "main" || name === "source");
}

/** The minimal standard generator, folded to 15 bits: a seeded script gets the numbers that bash gives it. */
function nextRandom(state: ShellState): number {
  if (!state.random) return Math.floor(Math.random() * 0x8000);
  let { seed, last } = state.random;
  while (last === state.random.last) {
    seed = ((seed || 123459876) * 16807) % 0x7fffffff;
    last = ((seed >>> 16) ^ seed) & 0x7fff;
  }
  state.random = { seed, last };
  return last;
}

function epochRealtime(): Bytes {
  return ((performance.timeOrigin + performance.now()) / 1000).toFixed(6);
}

function hashedPaths(state: ShellState): Value {
  const programs = state.hashed.entries();
  return new AssociativeArray(programs.flatMap(([name, { path }]) => (path ? [[name, path] as const] : [])));
}

const numberIn = (text: Bytes): number => Number(parseDecimal(text) ?? 0);

/** What every shell starts with. The environment overrides those that are plain text. */
export const STANDARD_VARIABLES = sharedTable(
  Object.entries({
    BASH: shared("/usr/bin/bash"),
    BASHOPTS: computed((state) => enabledOptions(state.options, SHOPT_OPTIONS), READONLY),
    BASHPID: computed((state) => state.system.processes.shownPid(state.ownPid), INTEGER),
    BASH_ALIASES: computed(
      (state) => new AssociativeArray(state.aliases.entries()),
      ASSOCIATIVE,
      (state, value, key) => state.aliases.set(String(key), value),
    ),
    BASH_ARGC: list((state) => debuggedFrames(state).map(({ args }) => args.length)),
    BASH_ARGV: list((state) => debuggedFrames(state).flatMap(({ args }) => args.toReversed())),
    BASH_ARGV0: computed(
      (state) => state.name,
      0,
      (state, value) => {
        state.name = value || state.name;
      },
    ),
    BASH_CMDS: computed(hashedPaths, ASSOCIATIVE, (state, path, name) => state.rememberProgram(String(name), path)),
    BASH_COMMAND: computed((state) => describeCommand(state.command)),
    BASH_EXECUTION_STRING: computed((state) => state.argumentScript),
    BASH_LINENO: list((state) => framesOf(state).map(({ callLine }) => callLine)),
    BASH_SOURCE: list((state) => framesOf(state).map(({ source }) => source)),
    BASH_SUBSHELL: computed(
      (state) => state.subshellLevel,
      0,
      (state, value) => {
        state.subshellLevel = numberIn(value);
      },
    ),
    BASH_VERSINFO: shared(new IndexedArray(["5", "2", "15", "1", "release", MACHINE_TYPE]), INDEXED | READONLY),
    BASH_VERSION: shared(BASH_VERSION),
    COMP_WORDBREAKS: shared(" \t\n\"'@><=;|&(:"),
    DIRSTACK: list(
      (state) => [state.cwd, ...state.directories],
      (state, value, key) => {
        state.directories = state.directories.map((old, index) => (index + 1 === key ? value : old));
      },
    ),
    EPOCHREALTIME: computed(epochRealtime),
    EPOCHSECONDS: computed(() => Math.floor(Date.now() / 1000)),
    EUID: computed((state) => state.system.identity.uid, INTEGER | READONLY),
    FUNCNAME: computed(functionNames, INDEXED),
    GROUPS: list((state) => [state.system.identity.gid]),
    HISTCMD: computed(() => 0, INTEGER),
    HOSTTYPE: shared("x86_64"),
    IFS: shared(" \t\n", 0, WATCHED.get("IFS")),
    LINENO: computed((state) => state.line),
    MACHTYPE: shared(MACHINE_TYPE),
    OPTERR: shared("1"),
    OPTIND: shared("1", INTEGER, WATCHED.get("OPTIND")),
    OSTYPE: shared("linux-gnu"),
    PIPESTATUS: list((state) => [state.pipeStatus ?? []].flat()),
    PS4: shared("+ "),
    RANDOM: computed(nextRandom, INTEGER, (state, value) => {
      state.random = { seed: numberIn(value) >>> 0, last: 0 };
    }),
    SECONDS: computed(
      (state) => Math.floor((Date.now() - state.startedMs) / 1000),
      INTEGER,
      (state, value) => {
        state.startedMs = Date.now() - numberIn(value) * 1000;
      },
    ),
    SHELL: shared("/bin/bash"),
    SHELLOPTS: computed((state) => enabledOptions(state.options, SET_OPTIONS), READONLY),
    SRANDOM: computed(() => crypto.getRandomValues(new Uint32Array(1))[0], INTEGER),
    TERM: shared("dumb"),
    UID: computed((state) => state.system.identity.uid, INTEGER | READONLY),
    _: computed((state) => state.lastArgument),
  }),
);
