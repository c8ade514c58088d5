import type { Bytes } from "../../base/bytes.ts";
import type { Signal } from "../../kernel/signals.ts";
import { parseDecimal } from "../arithmetic/integer.ts";
import { IndexedArray } from "./arrays.ts";
import { AssociativeArray } from "./associative-array.ts";
import { DEFAULT_OPTIONS, type OptionName, type Options } from "./options.ts";
import type { ShellState } from "./state.ts";
import type { Value, Variable } from "./variable.ts";

/** A shell between calls, as plain data. What it has from the session's options, such as the environment, is left out. */
export interface SavedState {
  /** Variables of a fresh shell that this one has unset, though it may have set them again. */
  readonly unset: readonly Bytes[];
  readonly variables: readonly SavedVariable[];
  readonly aliases: readonly Pair[];
  readonly traps: readonly Pair[];
  readonly sourcedTraps: readonly Bytes[];
  /** Those that are on. */
  readonly options: readonly Bytes[];
  readonly params: readonly Bytes[];
  readonly directories: readonly Bytes[];
  readonly disabledBuiltins: readonly Bytes[];
  readonly pipeStatus: readonly number[];
  /** As text, since JSON has no Infinity. */
  readonly resourceLimits: readonly { letter: Bytes; soft: string; hard: string }[];
  readonly jobs: readonly { number: number; pids: readonly number[]; status: number; signal?: Signal | undefined }[];
  readonly fields: Partial<Pick<ShellState, (typeof FIELDS)[number]>>;
}

type Pair = readonly [Bytes, Bytes];

/** With no attributes, it only keeps its name's place in the order of the environment. */
interface SavedVariable {
  readonly name: Bytes;
  readonly attributes?: number;
  readonly text?: Bytes;
  readonly indexed?: readonly Pair[];
  readonly associative?: readonly Pair[];
}

// biome-ignore format: a table
const FIELDS = [
  "cwd", "name", "lastArgument", "status", "pid", "lastBackgroundPid", "subshellLevel", "umask", "random", "startedMs",
  "optionOffset", "paramsWereSet",
] as const;

/** What `wait` gives for a job that was still running. */
const LOST_STATUS = 127;
const ALL_OPTIONS = Object.keys(DEFAULT_OPTIONS) as OptionName[];

/** `fresh` is the shell that `state` started as. */
export function saveState(state: ShellState, fresh: ShellState): SavedState {
  return {
    ...saveVariables(state, fresh),
    aliases: state.aliases.entries(),
    traps: state.traps.entries(),
    sourcedTraps: state.sourcedTraps,
    options: ALL_OPTIONS.filter((name) => state.options[name]),
    params: state.params.all,
    directories: state.directories,
    disabledBuiltins: [...(state.disabledBuiltins ?? [])],
    pipeStatus: [state.pipeStatus ?? []].flat(),
    resourceLimits: [...(state.resourceLimits ?? [])].map(([letter, { soft, hard }]) => ({
      letter,
      soft: String(soft),
      hard: String(hard),
    })),
    jobs: state.jobs.map(({ number, pids, status, signal }) => ({
      number,
      pids,
      status: typeof status === "number" ? status : LOST_STATUS,
      signal,
    })),
    fields: Object.fromEntries(FIELDS.map((name) => [name, state[name]])),
  };
}

function saveVariables(state: ShellState, fresh: ShellState): Pick<SavedState, "unset" | "variables"> {
  const originals = fresh.variables.bindings();
  const places = new Map([...originals.keys()].map((name, place) => [name, place]));
  const unset = new Set(originals.keys());
  const variables: SavedVariable[] = [];
  // A variable that was unset and set again has moved to the end, and so has every one after it.
  let lastPlace = -1;
  for (const [name, variable] of state.variables.bindings()) {
    const [place = -1, original] = [places.get(name), originals.get(name)];
    const hasStayed = place > lastPlace && variable !== undefined && variable.hooks === original?.hooks;
    lastPlace = hasStayed ? place : Infinity;
    if (hasStayed) unset.delete(name);
    const isSame = variable?.value === original?.value && variable?.attributes === original?.attributes;
    if (!hasStayed || !isSame || name === "PWD") variables.push(saveVariable(name, variable));
  }
  return { unset: [...unset], variables };
}

function saveVariable(name: Bytes, variable: Variable | undefined): SavedVariable {
  if (!variable) return { name };
  const { attributes, value } = variable;
  if (value === undefined) return { name, attributes };
  if (typeof value === "string") return { name, attributes, text: value };
  if (value instanceof AssociativeArray) return { name, attributes, associative: value.entries() };
  const values = value.values();
  return { name, attributes, indexed: value.keys().map((index, at) => [String(index), values[at]]) };
}

/** `state` is a fresh shell. */
export function restoreState(state: ShellState, saved: SavedState): void {
  const { variables } = state;
  for (const name of saved.unset) variables.forget(name);
  for (const entry of saved.variables) {
    variables.reserve(entry.name);
    if (entry.attributes === undefined) continue;
    const variable = variables.writable(entry.name);
    variables.store(variable, restoredValue(entry));
    variables.setAttributes(variable, entry.attributes);
  }
  // Setting a variable may have changed an option or a field, so these come after.
  state.options = Object.fromEntries(ALL_OPTIONS.map((name) => [name, saved.options.includes(name)])) as Options;
  for (const name of FIELDS) if (saved.fields[name] !== undefined) Object.assign(state, { [name]: saved.fields[name] });
  for (const [name, text] of saved.aliases) state.aliases.set(name, text);
  for (const [name, action] of saved.traps) state.traps.set(name, action);
  state.sourcedTraps = saved.sourcedTraps;
  state.setParams([...saved.params]);
  state.directories = saved.directories;
  state.pipeStatus = saved.pipeStatus.length > 0 ? saved.pipeStatus : undefined;
  state.jobs = saved.jobs.map((job) => ({ ...job, statement: undefined, processes: [] }));
  if (saved.disabledBuiltins.length > 0) state.disabledBuiltins = new Set(saved.disabledBuiltins);
  if (saved.resourceLimits.length > 0) {
    state.resourceLimits = new Map(
      saved.resourceLimits.map(({ letter, soft, hard }) => [letter, { soft: Number(soft), hard: Number(hard) }]),
    );
  }
}

function restoredValue({ text, indexed, associative }: SavedVariable): Value | undefined {
  if (associative) return new AssociativeArray(associative);
  if (!indexed) return text;
  const array = new IndexedArray();
  for (const [index, value] of indexed) array.set(parseDecimal(index) ?? 0, value);
  return array;
}
