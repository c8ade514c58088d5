import { isRecord } from "../../base/shape.ts";
import type { SessionStore } from "../../session/durable/store.ts";
import { isVolume } from "../../session/options/option-shapes.ts";
import type { Backend, BashOptions } from "../../session/options/options.ts";
import { isPrimitive } from "./channel/codecs.ts";

// The app's own objects may lead to anything: a pool of connections, a whole tree. Only what a session uses is sent.

type Callback = (...args: never[]) => unknown;

const CALLBACK_OPTIONS = ["approve", "onEvent", "onOutput"];

export function sendableOptions(options: BashOptions): BashOptions {
  const { filesystem, customCommands, store, onEvent, ...rest } = ownAndInherited(options);
  const commands = Object.entries(customCommands ?? {}).map(([name, command]) => [
    name,
    typeof command === "function" ? mapResult(command, dataOf) : methodsOf(command),
  ]);
  const mounts = filesystem?.mounts?.map(({ path, backend }) => ({ path, backend: sendableBackend(backend) }));
  return {
    ...withInherited(rest),
    ...(mounts && { filesystem: { mounts } }),
    ...(customCommands && { customCommands: Object.fromEntries(commands) }),
    ...(store && { store: sendableStore(store) }),
    ...(onEvent && { onEvent: sendableListener(onEvent) }),
  };
}

/** Copying would drop the options that an object inherits or that its class has getters for, such as a policy's `deny`. */
export function ownAndInherited<T extends object>(options: T): T {
  if (Object.getPrototypeOf(options) === Object.prototype) return options;
  const fields = fieldsOf(options).flatMap(([name, field]) => {
    if (typeof field !== "function") return [[name, field]];
    return CALLBACK_OPTIONS.includes(name) ? [[name, field.bind(options)]] : [];
  });
  return { ...Object.fromEntries(fields), ...options };
}

/** The same at every depth. */
function withInherited<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withInherited) as T;
  if (!isRecord(value) || value instanceof Uint8Array) return value;
  const fields = Object.entries(ownAndInherited(value)).map(([name, field]) => [name, withInherited(field)]);
  return Object.fromEntries(fields);
}

/** Of a listener's result, only a failure matters. */
export function sendableListener<Listener extends Callback>(listener: Listener): Listener {
  return mapResult(listener, () => undefined);
}

function sendableBackend(backend: Backend): Backend {
  if (isVolume(backend)) return methodsOf(backend);
  if (backend.kind === "read_only") return { kind: "read_only", inner: sendableBackend(backend.inner) };
  if (backend.kind !== "overlay") return backend;
  return { kind: "overlay", upper: sendableBackend(backend.upper), lower: sendableBackend(backend.lower) };
}

function sendableStore(store: SessionStore): SessionStore {
  return {
    ...methodsOf(store),
    lease: mapResult(
      (name: string, ms: number) => store.lease(name, ms),
      (lease) => lease && methodsOf(lease),
    ),
  };
}

/** An object's primitive fields, and its methods with their results reduced to data. */
function methodsOf<T extends object>(object: T): T {
  const methods = fieldsOf(object).filter(([, field]) => typeof field === "function");
  const bound = methods.map(([name]) => [name, mapResult((...args) => Object(object)[name](...args), dataOf)]);
  return { ...(dataOf(object) as T), ...Object.fromEntries(bound) };
}

function dataOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dataOf);
  if (!isRecord(value) || value instanceof Uint8Array) return value;
  return Object.fromEntries(fieldsOf(value).filter(([, field]) => isPrimitive(field) || field instanceof Date));
}

/** An object's own fields, and the methods and getters of its class. */
function fieldsOf(object: object): [string, unknown][] {
  const names = new Set<string>();
  for (let at = object; at && at !== Object.prototype; at = Object.getPrototypeOf(at))
    for (const name of Object.getOwnPropertyNames(at)) if (name !== "constructor") names.add(name);
  return [...names].flatMap((name) => {
    try {
      return [[name, Reflect.get(object, name)]];
    } catch {
      // A getter that throws is one that the session would not have read.
      return [];
    }
  });
}

/** It is not async, so that a listener's exception gets back in time to stop the next command. */
function mapResult<Action extends Callback>(
  action: Action,
  map: (result: Awaited<ReturnType<Action>>) => unknown,
): Action {
  return ((...args) => {
    const result = action(...args) as Awaited<ReturnType<Action>>;
    return typeof Object(result).then === "function" ? Promise.resolve(result).then(map) : map(result);
  }) as Action;
}
