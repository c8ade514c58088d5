import { type Field, Mistake, type Scalar, unknown, type Value } from "../tree.ts";
import type { Call, Expression, Reference, Template } from "./parse.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

const MAX_CHAIN = 200;
/** Locals that each use the last twice would otherwise fill the memory. */
const MAX_WORK = 200_000;

/** Gives expressions their values. Only what is used is evaluated, so other runtimes' blocks may hold anything. */
export class Evaluator {
  /** The values that `secret()` has given. */
  readonly secrets = new Set<string>();
  readonly #locals = new Map<string, Expression>();
  readonly #variables: Variables;
  readonly #resolving = new Set<string>();
  #depth = 0;
  #work = 0;

  constructor(locals: readonly Field<Expression>[], variables: Variables) {
    for (const { name, at, value } of locals) {
      if (this.#locals.has(name)) throw new Mistake(at, `the local "${name}" is set twice`);
      this.#locals.set(name, value);
    }
    this.#variables = variables;
  }

  field(field: Field<Expression>): Field {
    return { ...field, value: this.evaluate(field.value) };
  }

  evaluate(expression: Expression): Value {
    this.#spend(expression.at, 1);
    if (++this.#depth > MAX_CHAIN) throw new Mistake(expression.at, "this is nested too deeply");
    const value = this.#valueOf(expression);
    this.#depth--;
    return value;
  }

  #valueOf(expression: Expression): Value {
    switch (expression.kind) {
      case "scalar":
        return expression;
      case "list":
        return { ...expression, items: expression.items.map((item) => this.evaluate(item)) };
      case "fields":
        return { ...expression, fields: expression.fields.map((field) => this.field(field)) };
      case "template":
        return this.#template(expression);
      case "reference":
        return this.#reference(expression);
      case "call":
        return this.#call(expression);
    }
  }

  #template({ at, parts }: Template): Value {
    if (parts.length === 1 && typeof parts[0] !== "string") return this.evaluate(parts[0]);
    let text = "";
    let secret = false;
    for (const part of parts) {
      const piece = typeof part === "string" ? { value: part, secret: false } : this.#text(part);
      this.#spend(at, piece.value.length >> 9);
      text += piece.value;
      secret ||= piece.secret;
    }
    return { kind: "scalar", at, value: text, secret };
  }

  #text(expression: Expression): { value: string; secret: boolean } {
    const found = this.evaluate(expression);
    if (found.kind !== "scalar" || found.value === null)
      throw new Mistake(expression.at, "expected a string or a number");
    return { value: String(found.value), secret: found.secret ?? false };
  }

  #reference({ at, names: [root, name = "", ...steps] }: Reference): Value {
    if (root !== "locals" && root !== "local") {
      const advice = name === "" ? "put a string in double quotes" : 'did you mean "locals"?';
      throw new Mistake(at, `unknown name "${root}"; ${advice}`);
    }
    const expression = this.#locals.get(name);
    if (!expression) throw unknown(at, "local", name, this.#locals.keys());
    if (this.#resolving.has(name)) throw new Mistake(at, `the local "${name}" depends on itself`);
    this.#resolving.add(name);
    let value = this.evaluate(expression);
    this.#resolving.delete(name);
    for (const step of steps) {
      const members = membersOf(value);
      const member = members.get(step);
      if (!member) throw unknown(at, "member", step, members.keys());
      value = member;
    }
    return value;
  }

  #call({ at, name, args }: Call): Value {
    if (name !== "runtime" && name !== "secret") throw unknown(at, "function", name, ["runtime", "secret"]);
    if (args.length < 1 || args.length > 2)
      throw new Mistake(at, `${name}() takes a variable's name, and a default if you wish`);
    const [subject, fallback] = args;
    const { value: variable, secret: isSecretAlready } = this.#text(subject);
    const scalar = (value: string): Scalar => {
      if (name === "secret") this.secrets.add(value);
      return { kind: "scalar", at, value, secret: name === "secret" };
    };
    // secret() also marks a value that is made some other way, as in secret(runtime("TOKEN")).
    const isQuoted = subject.kind === "template" && subject.parts.every((part) => typeof part === "string");
    if (name === "secret" && !isQuoted) return scalar(variable);
    const value = Object.hasOwn(this.#variables, variable) ? this.#variables[variable] : undefined;
    if (value !== undefined) return scalar(value);
    if (fallback) return name === "secret" ? scalar(this.#text(fallback).value) : this.evaluate(fallback);
    if (name === "secret" && !/^[A-Z_][A-Z\d_]*$/.test(variable)) return scalar(variable);
    throw new Mistake(
      at,
      `the environment variable ${isSecretAlready ? "named here" : variable} is not set, and no default is given`,
    );
  }

  #spend(at: number, work: number): void {
    this.#work += work;
    if (this.#work > MAX_WORK) throw new Mistake(at, "this expands to too much");
  }
}

function membersOf(value: Value): Map<string, Value> {
  if (value.kind === "list") return new Map(value.items.map((item, index) => [String(index), item]));
  return new Map(value.kind === "fields" ? value.fields.map((field) => [field.name, field.value]) : []);
}
