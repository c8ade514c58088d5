import { OptionError } from "../../../base/shape.ts";
import { describeThrown } from "../../../kernel/errno.ts";
import { Halt, type HaltStatus } from "../../../kernel/unwind.ts";
import { answered, isAnswered } from "../../../session/calls/questions.ts";
import { AppFiles, NO, YES } from "../../../session/files/app-files.ts";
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
    return {
      base: ERROR_CLASSES.findIndex((base) => error instanceof base),
      className: error.constructor.name,
      name,
      hidden: {
        message,
        stack,
        ...((cause instanceof Error ? !hasLoop(cause) : cause !== undefined && isSimple(cause)) && { cause }),
      },
      fields: simpleFields(error),
    };
  },
  unpack({ base, className, name, hidden, fields }: PackedError): Error {
    const error = Reflect.construct(Error, [], errorClass(base, className));
    for (const [key, value] of Object.entries(error.name === name ? hidden : { ...hidden, name }))
      Object.defineProperty(error, key, { value, writable: true, configurable: true });
    return Object.assign(error, fields);
  },
};

function hasLoop(error: Error): boolean {
  const causes = new Set<unknown>();
  for (let at: unknown = error; at instanceof Error; at = at.cause) {
    if (causes.has(at)) return true;
    causes.add(at);
  }
  return false;
}

/** With its `code`, even if that is a getter. Other fields may lead to a socket, or to a whole client. */
function simpleFields(thrown: object): Record<string, unknown> {
  const fields = [...Object.entries(thrown), ["code", Reflect.get(thrown, "code")]];
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined && isSimple(field)));
}

function isSimple(field: unknown): boolean {
  return (Array.isArray(field) ? field : [field]).every(isPrimitive);
}

function errorClass(base: number, name: string): ErrorConstructor {
  const Base = ERROR_CLASSES[base] as ErrorConstructor;
  if (Base.name === name) return Base;
  const key = `${base} ${name}`;
  const copy = copiedClasses.get(key) ?? Object.defineProperty(class extends Base {}, "name", { value: name });
  copiedClasses.set(key, copy as ErrorConstructor);
  return copy as ErrorConstructor;
}

/** The copy of a thrown object that is no `Error`. */
class ThrownObject {
  readonly #text: string;

  constructor(text: string, fields: object) {
    this.#text = text;
    Object.assign(this, fields);
  }

  toString(): string {
    return this.#text;
  }
}

const thrownObjects: Codec = {
  matches: (value) => value instanceof ThrownObject,
  pack: (thrown: ThrownObject) => [String(thrown), { ...thrown }],
  unpack: ([text, fields]: [string, object]) => new ThrownObject(text, fields),
};

/** Anything can be thrown, or be the reason for an abort. Of other objects than errors, the text and simple fields cross. */
export function sendableThrown(thrown: unknown): unknown {
  if (isPrimitive(thrown) || thrown instanceof Error || thrown instanceof Halt) return thrown;
  const { message } = thrown as Partial<Error>;
  const fields = { ...simpleFields(thrown as object), ...(typeof message === "string" && { message }) };
  return new ThrownObject(describeThrown(thrown), fields);
}

/** A `Halt` must still stop the run after it has passed through a custom command. */
const halts: Codec = {
  matches: (value) => value instanceof Halt,
  pack: ({ status, reason }: Halt) => [status, reason],
  unpack: ([status, reason]: [HaltStatus, string]) => new Halt(status, reason),
};

/** An `approve` whose answer is known beforehand crosses as that answer. */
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

const sets: Codec = {
  matches: (value) => value instanceof Set,
  pack: (set: Set<unknown>) => [...set],
  unpack: (items: unknown[]) => new Set(items),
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

/** `isFile` and its like must answer at once, so they cross as their answers. */
const kindTests: Codec = {
  matches: (value) => value === YES || value === NO,
  pack: (test: () => boolean) => test(),
  unpack: (answer: boolean) => (answer ? YES : NO),
};

const files: Codec = {
  matches: (value) => value instanceof AppFiles,
  pack: packFiles,
  unpack: unpackFiles,
};

export const CODECS: readonly Codec[] = [
  errors,
  thrownObjects,
  halts,
  answers,
  maps,
  sets,
  iterables,
  kindTests,
  files,
];

export function isPrimitive(value: unknown): boolean {
  return value === null || (typeof value !== "object" && typeof value !== "function");
}
