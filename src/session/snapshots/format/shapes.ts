import {
  amount,
  boolean,
  leaf,
  listOf,
  object,
  oneOf,
  type Shape,
  string,
  stringMatching,
} from "../../../base/shape.ts";

// What the plain data in a saved session must look like.

const number = leaf("a number", (value) => typeof value === "number");
const natural = leaf("a whole number", (value) => Number.isSafeInteger(value) && Number(value) >= 0);
const strings = listOf(string);
const numbers = listOf(number);
const isPair = (value: unknown): boolean =>
  Array.isArray(value) && value.length === 2 && value.every((part) => typeof part === "string");

export const PAIRS = leaf("a list of pairs", (value) => Array.isArray(value) && value.every(isPair));

/** Every field is required but those in `optional`. */
function record(fields: Record<string, Shape>, optional: Record<string, Shape> = {}): Shape {
  return object({ ...fields, ...optional }, Object.keys(fields));
}

export const SHELL = record({
  unset: strings,
  variables: listOf(
    record({ name: string }, { attributes: natural, text: string, indexed: PAIRS, associative: PAIRS }),
  ),
  functions: listOf(
    record({
      name: string,
      text: string,
      lines: numbers,
      source: string,
      line: number,
      sourced: boolean,
      attributes: natural,
    }),
  ),
  aliases: PAIRS,
  traps: PAIRS,
  sourcedTraps: strings,
  options: strings,
  params: strings,
  directories: strings,
  disabledBuiltins: strings,
  pipeStatus: numbers,
  resourceLimits: listOf(record({ letter: string, soft: string, hard: string })),
  jobs: listOf(record({ number, pids: numbers, status: number }, { signal: string })),
  fields: object({
    cwd: string,
    name: string,
    lastArgument: string,
    status: number,
    pid: natural,
    lastBackgroundPid: natural,
    subshellLevel: number,
    umask: natural,
    random: record({ seed: natural, last: natural }),
    startedMs: number,
    optionOffset: natural,
    paramsWereSet: boolean,
  }),
});

const halt = record({ status: oneOf("timeout", "limit", "denied", "interrupted"), reason: string });

export const JOBS = listOf(
  record(
    { id: string, script: string, output: natural, written: natural, startedAt: number },
    {
      description: string,
      owner: string,
      reading: record({ cursor: natural, watchFrom: natural, hidden: string, endKnown: boolean }),
      end: record({ exitCode: number, cwd: string, durationMs: number }, { halt }),
    },
  ),
);

export const OUTPUT = listOf(record({ stream: oneOf("stdout", "stderr"), data: string }));

/** Old logs are deleted, so a snapshot must not be able to name any other file as one. */
export const LOGS = record({
  directory: stringMatching(/^\/tmp\/nacre-[\da-z]*$/, "a directory of logs"),
  count: natural,
  entries: listOf(record({ number: natural, size: natural })),
});

export const COUNTERS = record({ lastJobId: natural, nextPid: natural });

export const CHECKPOINTS = listOf(
  record({ id: string, createdAt: string, work: natural, isAutomatic: boolean, weight: amount }, { label: string }),
);
