import {
  amount,
  boolean,
  byKind,
  callback,
  check,
  isRecord,
  leaf,
  listOf,
  mapOf,
  object,
  oneOf,
  type Shape,
  string,
  stringMatching,
  union,
  type ValuePath,
} from "../../base/shape.ts";
import { RUNTIMES } from "../../commands/catalogue/runtimes.ts";
import type { Volume } from "../../fs/volume/volume.ts";
import { WORKSPACE_LIMITS } from "../../kernel/limits.ts";

const strings = listOf(string);
const bytes = leaf("a Uint8Array", (value) => value instanceof Uint8Array);
const stream = leaf("a stream", (value) => isRecord(value) && Symbol.asyncIterator in value);
const path = stringMatching(/./, "a path");
const commandName = stringMatching(/^[^/\s]+$/, "a command's name");
const variableValue = stringMatching(/^[^\0]*$/, "a string with no NUL");
const variables = mapOf(variableValue, stringMatching(/^[^=\0]+$/, "a variable's name"));

/** JSON has no `Infinity`, so a file lifts a limit with `null`. */
const limit: Shape = { ...amount, schema: () => ({ ...amount.schema(), type: ["number", "null"] }) };

const SMALLEST_HEAP = 32 * 2 ** 20;

const VOLUME_METHODS = ["stat", "readdir", "readFile"];

export function isVolume(backend: unknown): backend is Volume {
  return isRecord(backend) && VOLUME_METHODS.some((method) => typeof backend[method] === "function");
}

const nestedBackend: Shape = {
  expected: "a backend",
  suits: isRecord,
  checkParts(value: Record<string, unknown>, at: ValuePath): void {
    if (isVolume(value)) for (const method of VOLUME_METHODS) check(callback, value[method], [...at, method]);
    else check(BACKEND, value, at);
  },
  schema: () => ({ $ref: "#/$defs/backend" }),
};

export const BACKEND: Shape = byKind({
  memory: object({ kind: oneOf("memory") }, ["kind"]),
  host: object({ kind: oneOf("host"), root: path, followSymlinks: boolean }, ["kind", "root"]),
  read_only: object({ kind: oneOf("read_only"), inner: nestedBackend }, ["kind", "inner"]),
  overlay: object({ kind: oneOf("overlay"), upper: nestedBackend, lower: nestedBackend }, ["kind", "upper", "lower"]),
});

const mount = object({ path: stringMatching(/^\//, "an absolute path"), backend: nestedBackend }, ["path", "backend"]);

const network = object({
  userAgent: string,
  headers: mapOf(
    stringMatching(/^[^\r\n\0]*$/, "a string of one line"),
    stringMatching(/^[\w!#$%&'*+.^`|~-]+$/, "a header's name"),
  ),
  policy: object({
    allow: listOf(object({ protocol: string, hostname: string, port: union(string, amount), pathname: string })),
    methods: strings,
    addresses: object({ allowLoopback: boolean, allowPrivate: boolean, allowLinkLocal: boolean }),
  }),
  limits: object({
    maxRedirects: limit,
    connectTimeoutMs: limit,
    readTimeoutMs: limit,
    requestTimeoutMs: limit,
    maxResponseBytes: limit,
    concurrencyLimit: {
      ...limit,
      expected: "a number, 1 or more",
      suits: (value) => limit.suits(value) && Number(value) >= 1,
    },
  }),
  hostPrograms: boolean,
});

const rules = listOf(stringMatching(/\S/, "a command, with any leading words"));

export const BASH_OPTION_FIELDS = {
  cwd: path,
  files: mapOf(union(string, bytes), path),
  workspace: path,
  worktree: union(boolean, object({ base: string, branch: string, copy: listOf(path), setup: string })),
  filesystem: object({ mounts: listOf(mount) }),
  commands: listOf(stringMatching(/\S/, "a program's name")),
  customCommands: mapOf(union(callback, object({ description: string, run: callback }, ["run"])), commandName),
  runtimes: union(boolean, listOf(oneOf(...Object.keys(RUNTIMES), "python"))),
  python: object({ packages: path }),
  env: object({
    kind: oneOf("empty", "inherit", "allow", "deny", "safe"),
    vars: strings,
    set: variables,
    secrets: variables,
    masked: strings,
  }),
  shared: boolean,
  limits: object(Object.fromEntries(Object.keys(WORKSPACE_LIMITS).map((name) => [name, limit]))),
  network,
  policy: union(
    boolean,
    object({
      mode: oneOf("ask", "auto"),
      deny: rules,
      unban: rules,
      allow: rules,
      allowEdits: boolean,
      trustedDirs: listOf(path),
    }),
  ),
  approve: callback,
  isolation: oneOf("auto", "required", "off"),
  confinement: object({
    writable: listOf(path),
    readable: listOf(path),
    hidden: listOf(path),
    readOnly: listOf(path),
    maxMemorySize: limit,
    maxProcesses: limit,
  }),
  engine: oneOf("builtin", "system"),
  capabilities: strings,
  toolNames: oneOf("default", "claude", "claude-agent"),
  autoBackgroundSecs: limit,
  thread: oneOf("main", "worker"),
  workerHeapSize: leaf(
    "a number of bytes, 32 MiB or more",
    (value) => Number.isFinite(value) && Number(value) >= SMALLEST_HEAP,
    { type: "number", minimum: SMALLEST_HEAP },
  ),
};

export const SESSION_NAME = stringMatching(
  /^[^\0-\x1f\x7f-\x9f\ud800-\udfff]{1,200}$/u,
  "a name of 1 to 200 printable characters",
);
export const CALL_ID = stringMatching(/./s, "a string that is not empty");

/** With those that no configuration file can hold. */
export const BASH_OPTIONS = object({
  ...BASH_OPTION_FIELDS,
  onEvent: callback,
  restore: bytes,
  store: leaf("a store, as from directoryStore", (value) => isRecord(value) && typeof value.lease === "function"),
  session: SESSION_NAME,
});

export const CHECK_OPTIONS = object({ cwd: path });

export const ROLLBACK_OPTIONS = object({ all: boolean });

const EXEC_FIELDS = {
  cwd: path,
  stdin: union(string, bytes, stream),
  env: mapOf(variableValue, stringMatching(/^[A-Za-z_]\w*$/, "a shell variable's name")),
  timeoutMs: amount,
  signal: leaf("an AbortSignal", (value) => isRecord(value) && "aborted" in value),
  onOutput: callback,
  description: string,
  approve: callback,
  outside: boolean,
  callId: CALL_ID,
};

export const EXEC_OPTIONS = object(EXEC_FIELDS);

export const START_OPTIONS = object({ ...EXEC_FIELDS, tty: boolean });
