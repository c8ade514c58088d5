import { nearest } from "../../base/suggest.ts";

/** What a file says, in either format. Each `at` is an offset into its text. */
export type Value = Scalar | List | Fields;

export interface Scalar {
  readonly kind: "scalar";
  readonly at: number;
  readonly value: string | number | boolean | null;
  /** Whether the value is a secret, which error messages must not show. */
  readonly secret?: boolean;
}

export interface List<Item = Value> {
  readonly kind: "list";
  readonly at: number;
  readonly items: readonly Item[];
}

export interface Fields<Item = Value> {
  readonly kind: "fields";
  readonly at: number;
  readonly fields: readonly Field<Item>[];
}

export interface Field<Item = Value> {
  readonly name: string;
  readonly at: number;
  readonly value: Item;
  /** Present if it was written as a block. */
  readonly labels?: readonly string[];
}

/** Something wrong at an offset. It reaches the caller as a `ConfigError`, with the line and column. */
export class Mistake {
  readonly at: number;
  readonly message: string;

  constructor(at: number, message: string) {
    this.at = at;
    this.message = message;
  }
}

export function unknown(at: number, what: string, name: string, known: Iterable<string>): Mistake {
  const guess = nearest(name, known);
  return new Mistake(at, `unknown ${what} "${name}"${guess === undefined ? "" : `; did you mean "${guess}"?`}`);
}
