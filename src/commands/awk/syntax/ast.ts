import type { Bytes } from "../../../base/bytes.ts";

export interface Variable {
  readonly type: "variable";
  readonly name: Bytes;
}

export interface Element {
  readonly type: "element";
  readonly array: Reference;
  readonly subscripts: readonly Expression[];
}

/** Something that may hold an array. */
export type Reference = Variable | Element;
export type Assignable = Reference | { readonly type: "field"; readonly index: Expression };

export type Arithmetic = "+" | "-" | "*" | "/" | "%" | "^";
export type Comparison = "<" | "<=" | "==" | "!=" | ">=" | ">";

export interface Redirect {
  readonly mode: "<" | ">" | ">>" | "|" | "|&";
  readonly target: Expression;
}

interface Pair {
  readonly left: Expression;
  readonly right: Expression;
}

export type Expression =
  | Assignable
  | { readonly type: "constant"; readonly value: number | Bytes }
  /** A `typed` one is written `@/…/`, and is a value. A plain one, by itself, matches the record. */
  | { readonly type: "regex"; readonly source: Bytes; readonly typed: boolean }
  /** In parentheses. Only `print` and `in` take more than one item. */
  | { readonly type: "group"; readonly items: readonly Expression[] }
  | { readonly type: "concatenate"; readonly items: readonly Expression[] }
  | { readonly type: "not" | "negate" | "plus"; readonly operand: Expression }
  | ({ readonly type: "and" | "or" | "match" } & Pair)
  | ({ readonly type: "arithmetic"; readonly operator: Arithmetic } & Pair)
  | ({ readonly type: "compare"; readonly operator: Comparison } & Pair)
  | ({ readonly type: "conditional"; readonly test: Expression } & Pair)
  | { readonly type: "in"; readonly subscripts: readonly Expression[]; readonly array: Reference }
  | {
      readonly type: "assign";
      readonly target: Assignable;
      readonly operator: Arithmetic | "";
      readonly value: Expression;
    }
  | { readonly type: "increment"; readonly target: Assignable; readonly step: number; readonly prefix: boolean }
  | { readonly type: "builtin" | "call" | "indirect"; readonly name: Bytes; readonly args: readonly Expression[] }
  | { readonly type: "getline"; readonly target: Assignable | undefined; readonly from: Redirect | undefined };

export type ExpressionOf<Type> = Expression & { readonly type: Type };

export type Jump = "break" | "continue" | "next" | "nextfile";

export type Action =
  | { readonly type: "expression"; readonly expression: Expression }
  | { readonly type: "print" | "printf"; readonly args: readonly Expression[]; readonly to: Redirect | undefined }
  | { readonly type: "block"; readonly body: readonly Statement[] }
  | { readonly type: "if"; readonly test: Expression; readonly yes: Statement; readonly no: Statement | undefined }
  | {
      readonly type: "loop";
      readonly test: Expression | undefined;
      readonly step?: Statement | undefined;
      readonly body: Statement;
      readonly bodyFirst?: boolean;
    }
  | { readonly type: "for-in"; readonly variable: Variable; readonly array: Reference; readonly body: Statement }
  | { readonly type: "switch"; readonly subject: Expression; readonly cases: readonly Case[] }
  | { readonly type: "delete"; readonly target: Reference }
  | { readonly type: "exit" | "return"; readonly value: Expression | undefined }
  | { readonly type: "jump"; readonly jump: Jump }
  /** The rule `from, to { body }`. */
  | { readonly type: "range"; readonly from: Expression; readonly to: Expression; readonly body: Statement };

/** `where` is the place in the source, as messages give it: `cmd. line:3`. */
export type Statement = Action & { readonly where: Bytes };
export type StatementOf<Type> = Statement & { readonly type: Type };

export interface Case {
  /** Undefined for `default`. */
  readonly label: Expression | undefined;
  readonly body: readonly Statement[];
}

export interface FunctionDefinition {
  readonly parameters: readonly Bytes[];
  readonly body: Statement;
}

export type Section = "BEGIN" | "BEGINFILE" | "main" | "ENDFILE" | "END";

export interface Program {
  readonly sections: Record<Section, Statement[]>;
  readonly functions: Map<Bytes, FunctionDefinition>;
  /** What `@include` and `@load` named. */
  readonly libraries: Bytes[];
}

export function isReference(node: Expression): node is Reference {
  return node.type === "variable" || node.type === "element";
}

export function isAssignable(node: Expression): node is Assignable {
  return isReference(node) || node.type === "field";
}

export const WHOLE_RECORD: Assignable = { type: "field", index: { type: "constant", value: 0 } };
