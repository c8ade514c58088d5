import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import { ensure } from "../../base/maybe.ts";
import type { Process } from "../../kernel/process.ts";
import type {
  CommandSubstitution,
  DeferredSubstitution,
  ProcessSubstitution,
  Word,
  WordPart,
} from "../../syntax/ast.ts";
import type { Expression } from "../arithmetic/parse.ts";
import type { ShellState } from "../state/state.ts";
import type { Piece } from "./pieces.ts";
import type { Separators } from "./separators.ts";
import type { Pattern } from "./word.ts";

/** Words nest in expansions, as in `${x:-$y}`. An expansion compiles those that it holds through this. */
export interface WordCompiler {
  compilePieces(parts: readonly WordPart[], quoted: boolean): Expander<Piece[]>;
  compileString(word: Word, quoted?: boolean): Expander<Bytes>;
  compileValue(word: Word, quoted?: boolean): Expander<Bytes>;
  compileProtected(word: Word, protect: (text: Bytes) => Bytes): Expander<Bytes>;
  compilePattern(word: Word, use: "trim" | "match" | "anchorable"): Expander<Pattern>;
  compileArithmetic(word: Word): Expression;
}

/** All that expansion and arithmetic know of the interpreter. */
export interface Context {
  readonly state: ShellState;
  readonly process: Process;
  /** For words that are compiled only when they are first needed. */
  readonly words: WordCompiler;
  /** For the present value of IFS. */
  readonly separators: Separators;
  /** How many variables are being evaluated as expressions, one inside another. */
  arithmeticDepth: number;
  /** Parses arithmetic. A loop meets the same few texts again, so the latest are kept. */
  expressionOf(text: Bytes): Expression;
  /** Runs the commands, and gives their output less its final newlines. */
  captureOutput(substitution: CommandSubstitution | DeferredSubstitution): Maybe<Bytes>;
  /** Starts the commands, and gives the path of the pipe that leads to them. */
  openPipeTo(substitution: ProcessSubstitution): Bytes;
  /** Prints `bash: line N: message`. */
  warn(message: Bytes): void;
}

export type Expander<T> = (context: Context) => Maybe<T>;

/** For an expansion that may lead back to itself, as `${x@P}` and `${!x}` can. */
export function oneLevelDeeper<T>({ process }: Context, expand: () => Maybe<T>): Maybe<T> {
  process.budget.checkDepth(process.depth + 1);
  process.depth++;
  return ensure(expand, () => process.depth--);
}

/** `andThen` for the hottest paths, where `next` is made once and so cannot close over `given`. */
export function andThenWith<G, T, U>(given: G, value: Maybe<T>, next: (given: G, value: T) => Maybe<U>): Maybe<U> {
  return value instanceof Promise ? value.then(next.bind(undefined, given)) : next(given, value);
}
