import type { Node } from "../node.ts";
import type { Expression } from "./parse.ts";

/** What an expression can reach besides its input. */
export interface Surroundings {
  readonly env: ReadonlyMap<string, string>;
  load(path: string): string;
}

/** An expression turns a list of nodes into another. */
export interface Context extends Surroundings {
  readonly nodes: readonly Node[];
  readonly variables: ReadonlyMap<string, readonly Node[]>;
  /** A path to something that is missing gives nothing if this is set, and makes it otherwise. */
  readonly readOnly: boolean;
  /** Under eval-all, an operator sees all the documents at once. */
  readonly together: boolean;
}

/** A call of a function, on one input. */
export interface Call {
  readonly node: Node;
  readonly context: Context;
  /** How many arguments there are. */
  readonly count: number;
  argument(index: number): Expression;
  /** The results of an argument, on the input or on another node. It makes nothing that is missing. */
  all(index: number, on?: Node): Node[];
  /** The first of those, or null. */
  one(index: number, on?: Node): Node;
  /** Runs any expression so that it may change `on`. */
  run(expression: Expression, on: Node): Node[];
}

export type Functions = Readonly<Record<string, (call: Call) => Node | Node[]>>;
