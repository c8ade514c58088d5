import { isRecord, OptionError } from "../../../base/shape.ts";
import { Halt, type HaltStatus } from "../../../kernel/unwind.ts";
import { answered, isAnswered } from "../../../session/calls/questions.ts";
import type { Approval, Approver } from "../../../session/options/options.ts";
import { packFiles, unpackFiles } from "./files.ts";

/** How one kind of value crosses threads. What `pack` gives may hold functions and other such values. */
export interface Codec {
  matches(value: object): boolean;
  pack(value: never): unknown;
  unpack(packed: never): unknown;
}

const ERROR_CLASSES = [OptionError, TypeError, RangeError, SyntaxError, ReferenceError, URIError, Error];

interface PackedError {
  readonly base: number;
  readonly className: string;
  readonly name: string;
  readonly hidden: Record<string, unknown>;
  readonly fields: Record<string, unknown>;
}

const copiedClasses = new Map<string, ErrorConstructor>();

/** Structured cloning would keep neither an error's class nor its `code`. */
const errors: Codec = {
  matches: (value) => value instanceof Error,
  pack(error: Error): PackedError {
    const { name, message, stack, cause } = error;
    // Any other field may lead to a socket, or to a whole client.
    const isSimple = (field: unknown): boolean => (Array.isArray(field) ? field : [field]).every(isPrimitive);
    return {
      base: ERROR_CLASSES.findIndex((base) => error instanceof base),
      className: error.constructor.name,
      name,
      hidden: {
        message,
        stack,
        ...((cause instanceof Error || (cause !== undefined && isSimple(cause))) && { cause }),
      },
      fields: Object.fromEntries(Object.entries(error).filter(([, field]) => isSimple(field))),
    };
  },
  unpack({ base, className, name, hidden, fields }: PackedError): Error {
    const error = Reflect.construct(Error, [], errorClass(base, className));
    for (const [key, value] of Object.entries(error.name === name ? hidden : { ...hidden, name }))
      Object.defineProperty(error, key, { value, writable: true, configurable: true });
    return Object.assign(error, fields);
  },
};

function errorClass(base: number, name: string): ErrorConstructor {
  const Base = ERROR_CLASSES[base] as ErrorConstructor;
  if (Base.name === name) return Base;
  const key = `${base} ${name}`;
  const copy = copiedClasses.get(key) ?? Object.defineProperty(class extends Base {}, "name", { value: name });
  copiedClasses.set(key, copy as ErrorConstructor);
  return copy as ErrorConstructor;
}

/** It passes through a custom command that does not catch it. */
const halts: Codec = {
  matches: (value) => value instanceof Halt,
  pack: ({ status, reason }: Halt) => [status, reason],
  unpack: ([status, reason]: [HaltStatus, string]) => new Halt(status, reason),
};

const answers: Codec = {
  matches: (value) => typeof value === "function" && isAnswered(value as Approver),
  pack: (approve: () => Approval) => approve(),
  unpack: answered,
};

const maps: Codec = {
  matches: (value) => value instanceof Map,
  pack: (map: Map<unknown, unknown>) => [...map],
  unpack: (entries: [unknown, unknown][]) => new Map(entries),
};

/** A stream is read only as far as the other side reads, and is not closed when that stops. */
const iterables: Codec = {
  matches: (value) => Symbol.asyncIterator in value,
  pack(iterable: AsyncIterable<unknown>) {
    let iterator: AsyncIterator<unknown> | undefined;
    const next = (): Promise<unknown> => {
      iterator ??= iterable[Symbol.asyncIterator]();
      return iterator.next();
    };
    const methods = Object.entries(iterable).filter(([, field]) => typeof field === "function");
    return [next, Object.fromEntries(methods)];
  },
  unpack: ([next, methods]: [unknown, object]) => ({ ...methods, [Symbol.asyncIterator]: () => ({ next }) }),
};

const KIND_TESTS = ["isFile", "isDirectory", "isSymbolicLink"] as const;
const [YES, NO] = [() => true, () => false];

/** A `FileStats` or a `FileEntry`, whose tests answer at once. */
const entries: Codec = {
  matches: (value) => isRecord(value) && Object.hasOwn(value, "isFile") && typeof value.isFile === "function",
  pack: (entry: Record<string, () => boolean>) => ({
    ...entry,
    ...Object.fromEntries(KIND_TESTS.map((test) => [test, entry[test]()])),
  }),
  unpack(entry: Record<string, unknown>) {
    for (const test of KIND_TESTS) entry[test] = entry[test] ? YES : NO;
    return entry;
  },
};

const files: Codec = {
  matches: (value) => isRecord(value) && typeof value.createReadStream === "function",
  pack: packFiles,
  unpack: unpackFiles,
};

export const CODECS: readonly Codec[] = [errors, halts, answers, maps, iterables, entries, files];

export function isPrimitive(value: unknown): boolean {
  return value === null || (typeof value !== "object" && typeof value !== "function");
}
