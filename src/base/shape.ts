import { nearest } from "./suggest.ts";

// Describes a value once, to check it and to publish its JSON Schema. A schema library would cost 120 ms at start-up.

export type JsonSchema = Record<string, unknown>;
export type ValuePath = readonly (string | number)[];

export interface Shape {
  /** What it accepts, in words: "a string". */
  readonly expected: string;
  /** Whether the value is of the right sort, so that a union knows which branch should judge it. */
  suits(value: unknown): boolean;
  /** Judges what lies within a value that suits. */
  checkParts?(value: never, path: ValuePath): void;
  /** Undefined for what JSON cannot hold. */
  schema(): JsonSchema | undefined;
}

/** A wrong or unknown option. `path` leads to it, for callers who can show where it was written. */
export class OptionError extends TypeError {
  readonly path: ValuePath;
  /** The nearest valid name, where the last name of `path` is itself unknown. */
  readonly nearestName: string | undefined;

  constructor(path: ValuePath, message: string, nearestName?: string) {
    super(message);
    this.path = path;
    this.nearestName = nearestName;
  }
}

export function check(shape: Shape, value: unknown, path: ValuePath = []): void {
  if (!shape.suits(value)) {
    const subject = path.length > 0 ? `option "${showPath(path)}"` : "the options";
    throw new OptionError(path, `${subject} must be ${shape.expected}, not ${showValue(value)}`);
  }
  shape.checkParts?.(value as never, path);
}

export function showPath(path: ValuePath): string {
  return path.map((key, index) => (typeof key === "number" ? `[${key}]` : index > 0 ? `.${key}` : key)).join("");
}

function showValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 60));
  if (Array.isArray(value)) return "a list";
  if (typeof value === "function") return "a function";
  return isRecord(value) ? "an object" : String(value);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function leaf(expected: string, suits: (value: unknown) => boolean, schema?: JsonSchema): Shape {
  return { expected, suits, schema: () => schema };
}

export const string = leaf("a string", (value) => typeof value === "string", { type: "string" });
export const boolean = leaf("true or false", (value) => typeof value === "boolean", { type: "boolean" });
export const callback = leaf("a function", (value) => typeof value === "function");

export function stringMatching(pattern: RegExp, expected: string): Shape {
  const suits = (value: unknown): boolean => typeof value === "string" && pattern.test(value);
  return leaf(expected, suits, { type: "string", pattern: pattern.source });
}

/** A size, count or time. `Infinity` is one too. */
export const amount = leaf("a number, 0 or more", (value) => typeof value === "number" && value >= 0, {
  type: "number",
  minimum: 0,
});

export function oneOf(...choices: string[]): Shape {
  const expected = `one of ${choices.map((choice) => `"${choice}"`).join(", ")}`;
  return {
    ...leaf(expected, (value) => typeof value === "string", { type: "string", enum: choices }),
    checkParts(value: string, path: ValuePath): void {
      if (choices.includes(value)) return;
      const problem = `option "${showPath(path)}" must be ${expected}, not ${showValue(value)}`;
      throw new OptionError(path, `${problem}; did you mean "${nearest(value, choices)}"?`);
    },
  };
}

export function listOf(item: Shape): Shape {
  return {
    expected: "a list",
    suits: Array.isArray,
    checkParts(values: unknown[], path: ValuePath): void {
      for (const [index, value] of values.entries()) check(item, value, [...path, index]);
    },
    schema: () => ({ type: "array", items: item.schema() }),
  };
}

/** An object whose keys the user chooses. */
export function mapOf(item: Shape, key: Shape = string): Shape {
  return {
    expected: "an object",
    suits: isRecord,
    checkParts(values: Record<string, unknown>, path: ValuePath): void {
      for (const [name, value] of Object.entries(values)) {
        if (!key.suits(name)) {
          throw new OptionError(
            [...path, name],
            `each key of "${showPath(path)}" must be ${key.expected}, not "${name}"`,
          );
        }
        check(item, value, [...path, name]);
      }
    },
    schema: () => item.schema() && { type: "object", additionalProperties: item.schema() },
  };
}

/** An object with known fields. One that is undefined counts as left out. */
export function object(fields: Readonly<Record<string, Shape>>, required: readonly string[] = []): Shape {
  return {
    expected: "an object",
    suits: isRecord,
    checkParts(values: Record<string, unknown>, path: ValuePath): void {
      for (const [name, value] of Object.entries(values)) {
        const at = [...path, name];
        if (!Object.hasOwn(fields, name)) {
          const guess = nearest(name, Object.keys(fields));
          throw new OptionError(at, `unknown option "${showPath(at)}"; did you mean "${guess}"?`, guess);
        }
        if (value !== undefined) check(fields[name], value, at);
      }
      const missing = required.find((name) => values[name] === undefined);
      if (missing) throw new OptionError(path, `option "${showPath([...path, missing])}" is required`);
    },
    schema(): JsonSchema {
      const properties = Object.entries(fields).map(([name, field]) => [name, field.schema()]);
      return {
        type: "object",
        properties: Object.fromEntries(properties.filter(([, schema]) => schema)),
        ...(required.length > 0 && { required }),
        additionalProperties: false,
      };
    },
  };
}

/** The first branch that suits judges the value. */
export function union(...branches: Shape[]): Shape {
  return {
    expected: branches.map((branch) => branch.expected).join(" or "),
    suits: (value) => branches.some((branch) => branch.suits(value)),
    checkParts: (value, path) => branches.find((branch) => branch.suits(value))?.checkParts?.(value, path),
    schema(): JsonSchema | undefined {
      const schemas = branches.map((branch) => branch.schema()).filter((schema) => schema !== undefined);
      return schemas.length > 1 ? { anyOf: schemas } : schemas[0];
    },
  };
}

/** Objects that are told apart by their `kind`. */
export function byKind(variants: Readonly<Record<string, Shape>>): Shape {
  const kinds = oneOf(...Object.keys(variants));
  return {
    expected: "an object with a kind",
    suits: isRecord,
    checkParts(value: Record<string, unknown>, path: ValuePath): void {
      check(kinds, value.kind, [...path, "kind"]);
      check(variants[String(value.kind)], value, path);
    },
    schema: () => ({ anyOf: Object.values(variants).map((variant) => variant.schema()) }),
  };
}

export function described(description: string, shape: Shape): Shape {
  return { ...shape, schema: () => shape.schema() && { ...shape.schema(), description } };
}
